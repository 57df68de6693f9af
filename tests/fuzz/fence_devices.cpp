#include "cluster/cib.h"
#include "cluster/nodes.h"
#include "fuzz.h"

void parse(std::string_view input) {
    using namespace sharedroot;
    const auto source = [&](xml::Handler& handler) { xml::stream_text(input, "input", handler); };
    cluster_of({.cib = cluster::parse_cib(source, "input")}, cluster::KeyValue::hash);
}
