#include "agent.h"
#include "cli/real_machine.h"
#include "support/text.h"

int main(int argc, char** argv) {
    using namespace sharedroot;
    // The watchdog check runs every few seconds, and must work when the machine can no longer fork.
    const bool watchdog = agent::is_watchdog(base_name(argv[0]));
    cli::run_on_this_machine(agent::run, argc, argv,
                             watchdog ? scsi::Children::forbidden : scsi::Children::allowed);
}
