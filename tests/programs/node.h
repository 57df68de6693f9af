#pragma once

#include "cli/machine.h"
#include "sim/sysfs.h"
#include "sim/transport.h"

namespace sharedroot::test {

struct Ran {
    int status = 0;
    std::string out, err;
};

std::ostream& operator<<(std::ostream& stream, const Ran& ran);

std::string wwid(int lun);

/// One node: its own /sys, /dev and state, and its wires to the array. It runs the programs whole.
class Node : public cli::Machine {
public:
    Node(int number, const std::string& shared_files);

    /// A command line, split at blanks, with this node's locations added.
    Ran run(const std::string& command);

    /// The agent without arguments. Blanks in `lines` become line ends.
    Ran call(const std::string& lines, const std::string& name = "fence_scsi");
    Ran call_verbatim(const std::string& text, const std::string& name = "fence_scsi");

    /// Path `path` of LUN 1 is /dev/sda, /dev/sdb...; of LUN 2, /dev/sde...
    static std::string device(int lun, int path = 0);
    void plug(sim::Lun& target, int lun, int path);
    void unplug(int lun, int path);
    sim::Wire& wire(int lun, int path = 0) { return array.wires.at(device(lun, path)); }
    void new_boot() { files.write("proc/sys/kernel/random/boot_id", formatted("boot-{}\n", ++boots_)); }

    void set_host_name(const std::string& name) const {
        files.write("proc/sys/kernel/hostname", name + '\n');
    }

    /// How many of its paths can write.
    int writable_paths() const;

    sim::Sysfs files;
    sim::Transport array;
    std::vector<std::string> logged;
    std::string input;
    std::vector<std::vector<std::string>> told_multipathd;
    bool interrupted = false;
    int reboots = 0;
    bool reads_files_in_a_child = true;  ///< As the real programs do. Without, it is many times faster.

    /// Where the configuration is.
    std::vector<std::pair<std::string, std::string>> locations;

private:
    Ran launch(const cli::Invocation& invocation);

    reservation::Transport& transport() override { return array; }
    std::optional<Fields> isolated(const std::function<Fields()>& work, Duration patience) override {
        return reads_files_in_a_child ? Machine::isolated(work, patience) : work();
    }
    void out(std::string_view text) override { ran_.out += text; }
    void err(std::string_view text) override { ran_.err += text; }
    std::string read_input() override { return input; }
    std::string read_line() override { return input; }
    void log(const Sysroot&, const std::string& line) override { logged.push_back(line); }
    void never_block(const FreezeGuard&) override {}
    void exit_after(Duration) override {}
    void catch_interrupts() override {}
    bool is_interrupted() override { return interrupted; }
    bool multipathd(const std::vector<std::string>& words, Duration) override {
        told_multipathd.push_back(words);
        return true;
    }
    void reboot() override { ++reboots; }

    int number_, boots_ = 1;
    Ran ran_;
};

}  // namespace sharedroot::test
