#include "fence_scsi/options.h"
#include "fence_scsi/request.h"
#include "fuzz.h"

void parse(std::string_view input) {
    using namespace sharedroot;
    std::vector<std::string> warnings;
    agent::parse_request(agent::read_stdin(input, warnings), "fence_scsi", {});
}
