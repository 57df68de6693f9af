#include "agent.h"
#include "cli/real_machine.h"

int main(int argc, char** argv) {
    using namespace sharedroot;
    cli::run_on_this_machine(agent::run, argc, argv);
}
