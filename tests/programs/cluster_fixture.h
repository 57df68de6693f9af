#pragma once

#include <gmock/gmock.h>

#include <deque>

#include "node.h"

namespace sharedroot::test {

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

/// The same, and the line names the cause before that LUN.
MATCHER_P2(FailsOn, lun, cause, "") {
    return testing::Value(arg, FailsWith(cause)) &&
           arg.err.find(wwid(lun), arg.err.find(cause)) != std::string::npos;
}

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

    /// A CIB with one fence device. Blanks separate its `parameters`, which are NAME=VALUE.
    void write_cib(const std::string& agent, const std::string& parameters,
                   const std::string& more_resources = "");

    /// The array no longer says which initiator holds a key.
    void hide_holders();

    sim::Lun& lun(int number) { return luns.at(static_cast<std::size_t>(number - 1)); }

    Scratch etc;
    std::deque<sim::Lun> luns;
    Node a{1, etc.root()}, b{2, etc.root()}, c{3, etc.root()};
};

}  // namespace sharedroot::test
