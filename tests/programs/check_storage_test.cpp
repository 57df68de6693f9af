#include "cluster_fixture.h"
#include "recovery_plan/program.h"

namespace sharedroot::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// A node whose output is kept here, since the node only launches the fencing programs.
struct Console : cli::Machine {
    explicit Console(Node& host) : node(host) {}

    reservation::Transport& transport() override { return node.array; }
    void out(std::string_view more) override { text += more; }
    void err(std::string_view more) override { text += more; }
    std::string read_input() override { return {}; }
    std::string read_line() override { return {}; }
    void log(const Sysroot&, const std::string&) override {}
    void never_block(const FreezeGuard&) override {}
    void exit_after(Duration) override {}
    void catch_interrupts() override {}
    bool is_interrupted() override { return false; }
    void reboot() override {}

    Node& node;
    std::string text;
};

class CheckStorage : public Cluster {
protected:
    /// Asked on node2, of a Heartbeat cluster without fencing in which node1 was running db.
    std::string plan_without_node1() {
        std::string nodes, status;
        for (const char* name : {"node1", "node2"}) {
            nodes += formatted("<node id='{0}' uname='{0}'/>", name);
            status += formatted(
                "<node_state id='{}' ha='active' in_ccm='true' crmd='online' join='member' "
                "expected='member'>{}</node_state>",
                name,
                status.empty()
                    ? "<lrm><lrm_resource id='db'><lrm_rsc_op operation='start' call_id='1' rc_code='0' "
                      "op_status='0' interval='0'/></lrm_resource></lrm>"
                    : "");
        }
        const std::string cib = etc.write(
            "cib.xml",
            formatted("<cib have_quorum='1'><configuration><nodes>{}</nodes><resources><primitive id='db'/>"
                      "</resources></configuration><status>{}</status></cib>",
                      nodes, status));
        cli::Invocation invocation{"recovery_plan", {"plan", cib, "--lose=node1", "--check-storage"}};
        for (const auto& [name, value] : b.locations)
            invocation.arguments.push_back("--" + name + '=' + value);
        Console console(b);
        EXPECT_EQ(policy::program::run(invocation, console), 0) << console.text;
        return console.text;
    }
};

TEST_F(CheckStorage, ATakeoverWaitsForTheKeysToGoEvenWithFencingOff) {
    form();
    EXPECT_THAT(plan_without_node1(), HasSubstr("db  STOPPED: node1 is still registered on"));
    ASSERT_THAT(b.run("fence_scsi -o off -n node1"), Succeeds());
    EXPECT_THAT(plan_without_node1(), AllOf(HasSubstr("db  node2"), Not(HasSubstr("Blocked"))));
}

TEST_F(CheckStorage, ALunThatCannotBeReadProvesNothing) {
    form();
    ASSERT_THAT(b.run("fence_scsi -o off -n node1"), Succeeds());
    for (const int path : {0, 1}) b.unplug(2, path);
    EXPECT_THAT(plan_without_node1(), AllOf(HasSubstr("STOPPED: node1 may still write"), HasSubstr(wwid(2))));
}

TEST_F(CheckStorage, AStrangersKeyMayBeTheLostNodes) {
    build();
    ASSERT_THAT(a.run("scsi_reserve start --key beef"), Succeeds());
    ASSERT_THAT(b.run("scsi_reserve start"), Succeeds());
    EXPECT_THAT(plan_without_node1(), AllOf(HasSubstr("STOPPED: node1 may still write"), HasSubstr("beef")));
}

}  // namespace
}  // namespace sharedroot::test
