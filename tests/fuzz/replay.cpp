// Runs a fuzz target on the files of a folder, without libFuzzer, so that its finds stay tests.
#include <cstdint>

#include "support/file.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

int main(int argc, char** argv) {
    using namespace sharedroot;
    const std::string folder = argc == 2 ? argv[1] : "";
    const auto names = list_directory(folder);
    for (const std::string& name : names) {
        const std::string input = read_file(folder + '/' + name, mebibyte);
        LLVMFuzzerTestOneInput(reinterpret_cast<const std::uint8_t*>(input.data()), input.size());
    }
    return names.empty() ? 1 : 0;
}
