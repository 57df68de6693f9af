#include "host/real_machine.h"
#include "policy/cli/program.h"

int main(int argc, char** argv) {
    using namespace sharedroot;
    host::run_on_this_machine(policy::cli::run, argc, argv, scsi::Children::allowed);
}
