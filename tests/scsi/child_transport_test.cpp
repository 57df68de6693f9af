#include "reservation/child_transport.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include <atomic>
#include <deque>
#include <mutex>

#include "reservation/dispatcher.h"
#include "scsi/device_io.h"
#include "scsi/wire.h"
#include "sim/array.h"
#include "tools/scratch.h"

namespace sharedroot::test {
namespace {

using namespace std::chrono_literals;
using namespace reservation;
using Server = ChildTransport::Server;

template <class Condition>
bool eventually(const Condition& holds) {
    for (int attempt = 0; attempt < 100'000 && !holds(); ++attempt) usleep(1000);
    return holds();
}

std::size_t await(Transport& transport, std::size_t count) {
    std::size_t completed = 0;
    for (const Time give_up = transport.now() + 100s; completed < count && transport.now() < give_up;)
        completed += transport.wait(give_up).size();
    return completed;
}

TEST(CommandServer, ManyRoundsOnPlainFilesGetEachItsOwnReply) {
    const Scratch scratch;
    ChildTransport transport(scsi::driver, Server::thread);
    Dispatcher io(transport, 300s);
    std::deque<Lun> luns;
    std::vector<Request> requests;
    for (int i = 0; i < 200; ++i) {
        const std::string name = std::to_string(i), file = scratch.write(name, name);
        // A plain file is no generic node, so each read fails over to the second path.
        luns.push_back({.wwid = name,
                        .paths = {{.device = "a" + name, .generic_node = file},
                                  {.device = "b" + name, .block_node = file}}});
        requests.push_back({&luns.back(), nullptr, {Op::read_bytes}});
    }
    for (int round = 0; round < 3; ++round)
        for (const auto& result : io.run(requests)) {
            ASSERT_TRUE(result.good()) << result.cause;
            EXPECT_EQ(result.as<std::string>(), result.lun->wwid);
        }
}

TEST(CommandServer, CommandsOverlapAndAnAbandonedOneIsInterrupted) {
    constexpr int count = 32;
    static std::atomic<int> arrived, freed;
    const auto send = [](const Path& path, const Command&) {
        ++arrived;
        if (path.block_node == "hung" && sleep(500) > 0) ++freed;
        while (arrived <= count) usleep(1000);
        return RawReply{Status::good};
    };
    ChildTransport transport({[] {}, send, scsi::decode}, Server::thread);
    const Ticket hung = transport.submit({.block_node = "hung"}, {});
    for (int i = 0; i < count; ++i) transport.submit({}, {});
    EXPECT_EQ(await(transport, count), count);
    transport.sleep(200ms);
    transport.abandon(hung);
    EXPECT_TRUE(eventually([] { return freed == 1; }));
    EXPECT_TRUE(transport.wait(transport.now() + 10ms).empty());
}

/// A LUN whose one path hangs until the test heals it.
class LateRegistration : public testing::Test {
protected:
    LateRegistration() {
        const std::lock_guard lock(mutex);
        lun = {};
        arrived = executed = 0;
        healed = loses_first_reply = false;
    }

    static RawReply send(const Path&, const Command& command) {
        ++arrived;
        while (!healed) usleep(1000);
        const std::lock_guard lock(mutex);
        ++executed;
        const RawReply reply = lun.execute(0, command);
        return loses_first_reply.exchange(false) ? RawReply{Status::lost} : reply;
    }

    Ticket register_path() {
        const Ticket ticket = transport->submit(
            {}, {.op = Op::register_key, .action_key = trial_key(real), .starts_trial = true});
        transport->wait({});
        EXPECT_TRUE(eventually([] { return arrived > 0; }));
        return ticket;
    }

    /// After the start and one more command.
    static Key key_once_healed() {
        healed = true;
        EXPECT_TRUE(eventually([] { return executed == 2; }));
        const std::lock_guard lock(mutex);
        return lun.registrations.contains(0) ? lun.registrations.at(0) : Key{};
    }

    static constexpr Key real{1};
    static inline std::atomic<bool> loses_first_reply;
    static inline std::mutex mutex;
    static inline sim::Lun lun;
    static inline std::atomic<int> arrived, executed;
    static inline std::atomic<bool> healed;
    std::optional<ChildTransport> transport{std::in_place, Driver{[] {}, send, scsi::decode}, Server::thread};
};

TEST_F(LateRegistration, IsTakenBackOnceAbandoned) {
    transport->abandon(register_path());
    EXPECT_EQ(key_once_healed(), Key{});
}

TEST_F(LateRegistration, IsTakenBackIfTheProgramDiesOnTrial) {
    register_path();
    healed = true;
    EXPECT_EQ(await(*transport, 1), 1U);
    transport.reset();
    EXPECT_EQ(key_once_healed(), Key{});
}

TEST_F(LateRegistration, IsTakenBackIfItsReplyCrossesTheAbandoning) {
    const Ticket ticket = register_path();
    healed = true;
    ASSERT_TRUE(eventually([] { return executed == 1; }));
    transport->abandon(ticket);
    EXPECT_EQ(key_once_healed(), Key{});
}

TEST_F(LateRegistration, IsTakenBackAfterTheProgramIfItsReplyWasLost) {
    loses_first_reply = true;
    register_path();
    healed = true;
    EXPECT_EQ(await(*transport, 1), 1U);
    transport.reset();
    EXPECT_EQ(key_once_healed(), Key{});
}

TEST(ChildTransport, AChildThatDiesLosesItsCommandsAndIsReplaced) {
    const auto send = [](const Path& path, const Command&) {
        if (path.block_node == "fatal") kill(getpid(), SIGKILL);
        return RawReply{Status::good};
    };
    ChildTransport transport({[] {}, send, scsi::decode});
    for (const auto& [node, status] : {std::pair{"fatal", Status::lost}, {"fine", Status::good}}) {
        transport.submit({.block_node = node}, {});
        EXPECT_EQ(transport.wait(transport.now() + 100s).at(0).reply.status, status);
    }
}

}  // namespace
}  // namespace sharedroot::test
