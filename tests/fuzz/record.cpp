#include "state/record.h"
#include "fuzz.h"

void parse(std::string_view input) {
    using namespace sharedroot;
    state::encode(state::decode_record(input, "input"));
}
