#include "cluster/sysconfig.h"
#include "fuzz.h"

void parse(std::string_view input) {
    using namespace sharedroot;
    cluster::parse_sysconfig(input, "input");
}
