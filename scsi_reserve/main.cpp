#include "cli/real_machine.h"
#include "program.h"

int main(int argc, char** argv) {
    using namespace sharedroot;
    cli::run_on_this_machine(reserve::run, argc, argv);
}
