#include <gmock/gmock.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <csignal>

#include "state/store.h"
#include "tools/scratch.h"

namespace sharedroot::test {
namespace {

using testing::HasSubstr;

TEST(Store, TrustsOnlyThisBootsPrivateRecord) {
    const Scratch scratch;
    const state::Store store(scratch.root(), "now");
    store.save({.boot_id = "now", .key = Key{1}});
    EXPECT_EQ(store.load().key, Key{1});
    EXPECT_EQ(state::Store(scratch.root(), "later").load().key, std::nullopt);
    chmod(store.file().c_str(), 0666);
    EXPECT_THAT(error_of([&] { store.load(); }), HasSubstr("only root can write"));
}

TEST(Store, AWriterKilledAtAnyMomentLeavesAWholeRecordAndNoLock) {
    const Scratch scratch;
    const state::Store store(scratch.root(), "now");
    state::Record record{.boot_id = "now", .key = Key{1}};
    for (int i = 0; i < 500; ++i) record.luns[std::to_string(i)] = "/dev/sda";
    store.save(record);
    for (unsigned attempt = 0; attempt < 40; ++attempt) {
        const pid_t writer = fork();
        if (writer == 0) {
            const Descriptor lock = store.lock_record({});
            for (;;) store.save(record);
        }
        ASSERT_GT(writer, 0);
        usleep(attempt * 370);
        kill(writer, SIGKILL);
        waitpid(writer, nullptr, 0);
        EXPECT_EQ(store.load().luns, record.luns);
        EXPECT_TRUE(store.lock_record({}));
    }
}

}  // namespace
}  // namespace sharedroot::test
