#pragma once

#include <gmock/gmock.h>

#include <deque>

#include "cli/machine.h"
#include "sim/sysfs.h"
#include "sim/transport.h"

namespace sharedroot::test {

struct Ran {
    int status = 0;
    std::string out, err;
};

std::ostream& operator<<(std::ostream& stream, const Ran& ran);

MATCHER(Succeeds, "") {
    return arg.status == 0;
}

MATCHER_P(Prints, text, "") {
    return arg.status == 0 && arg.out == text && arg.err.empty();
}

MATCHER_P2(Exits, status, text, "") {
    return arg.status == status && (arg.out + arg.err).find(text) != std::string::npos;
}

/// Exit 1, and one line on standard error alone.
MATCHER_P(FailsWith, text, "") {
    return arg.status == 1 && arg.out.empty() && arg.err.find(text) != std::string::npos &&
           arg.err.find('\n') == arg.err.size() - 1;
}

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
    void new_boot() const { files.write("proc/sys/kernel/random/boot_id", "second-boot\n"); }

    /// How many of its paths can write.
    int writable_paths() const;

    sim::Sysfs files;
    sim::Transport array;
    std::vector<std::string> logged;
    std::string input;
    int reboots = 0;

    /// Where the configuration is.
    std::vector<std::pair<std::string, std::string>> locations;

private:
    Ran launch(const cli::Invocation& invocation);

    scsi::Transport& transport() override { return array; }
    void out(std::string_view text) override { ran_.out += text; }
    void err(std::string_view text) override { ran_.err += text; }
    std::string read_input() override { return input; }
    std::string read_line() override { return input; }
    void log(const Sysroot&, const std::string& line) override { logged.push_back(line); }
    void never_block(const cluster::FreezeGuard&) override {}
    void exit_after(scsi::Duration) override {}
    void reboot() override { ++reboots; }

    int number_;
    Ran ran_;
};

/// Nodes a, b and c are node1 to node3 of cluster 10, so their keys are a0001 to a0003.
class Cluster : public testing::Test {
protected:
    static constexpr Key key_a{0xa0001}, key_b{0xa0002};

    /// Blank LUNs, all chosen by cluster.conf.
    void build(int lun_count = 3, int paths = 2);

    /// As build(), and a and b have started; a holds the reservations.
    void form(int lun_count = 3, int paths = 2);

    void write_cluster_conf(const std::string& devices = "<scsi device='/dev/sd.*'/>",
                            const std::string& cman = "<cman cluster_id='10'/>",
                            const std::string& more_nodes = "");
    void use_corosync(const std::vector<std::string>& names);

    sim::Lun& lun(int number) { return luns.at(static_cast<std::size_t>(number - 1)); }
    static std::string wwid(int lun);

    Scratch etc;
    std::deque<sim::Lun> luns;
    Node a{1, etc.root()}, b{2, etc.root()}, c{3, etc.root()};

    friend class Node;
};

}  // namespace sharedroot::test
