#include "fuzz.h"
#include "state/record_format.h"

void parse(std::string_view input) {
    using namespace sharedroot;
    state::encode(state::decode_record(input, "input"));
}
