#include "cluster/corosync_conf.h"
#include "fuzz.h"

void parse(std::string_view input) {
    using namespace sharedroot;
    find_node(cluster::parse_corosync_conf(input, "input", cluster::KeyValue::hash), "1");
}
