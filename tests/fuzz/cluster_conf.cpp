#include "cluster/cluster_conf.h"
#include "fuzz.h"

void parse(std::string_view input) {
    using namespace sharedroot;
    find_node(cluster::parse_cluster_conf(input, "input"), "1");
}
