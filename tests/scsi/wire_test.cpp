#include "scsi/wire.h"

#include <gmock/gmock.h>

#include "scsi/identity.h"
#include "sim/array.h"

namespace sharedroot::test {
namespace {

using namespace std::string_literals;
using reservation::Op;
using reservation::Status;
using testing::ElementsAre;
using testing::HasSubstr;

std::string cause_for(Op op, const std::string& data) {
    return scsi::decode({op}, {Status::good, {}, data}).cause;
}

std::vector<std::string> wwids(const std::vector<std::pair<char, std::string>>& designators) {
    std::string body;
    for (const auto& [type, id] : designators)
        body += std::string{1, type, 0, static_cast<char>(id.size())} + id;
    return scsi::decode_identity("\0\x83\0"s + static_cast<char>(body.size()) + body).wwids;
}

TEST(Wire, AShortReplyIsNeverReadAsEmpty) {
    EXPECT_THAT(cause_for(Op::read_keys, ""), HasSubstr("cut short"));
    EXPECT_THAT(cause_for(Op::read_keys, "\0\0\0\0\0\0\0\x10"s + std::string(8, 'k')),
                HasSubstr("cut short"));
    EXPECT_THAT(cause_for(Op::read_reservation, "\0\0\0\0\0\0\0\x10"s), HasSubstr("cut short"));
}

TEST(Wire, SenseDataDecidesWhatIsRetriedAndWhere) {
    EXPECT_EQ(sim::check_condition(2, 0x04, 0x0a).status, Status::again);
    EXPECT_EQ(sim::check_condition(2, 0x04, 0x0c).status, Status::standby);
    for (const int asc : {0x25, 0x55, 0x94})
        EXPECT_EQ(sim::check_condition(5, asc, 0).status, Status::refused);
    for (const int asc : {0x20, 0x24, 0x26})
        EXPECT_EQ(sim::check_condition(5, asc, 0).status, Status::unsupported);
    EXPECT_EQ(sim::check_condition(5, 0x20, 0).cause, "illegal request (invalid command operation code)");
}

TEST(Wire, AnAddressWithoutALunHasNoIdentity) {
    for (const char qualifier : {'\x3f', '\x7f'})
        EXPECT_THAT(cause_for(Op::identify, qualifier + "\x83\0\0"s), HasSubstr("no LUN at this address"));
}

TEST(Wire, AConflictOnAReadIsAnOldReserve) {
    EXPECT_THAT(scsi::decode({Op::read_keys}, scsi::classify(0x18, {})).cause, HasSubstr("SCSI-2 RESERVE"));
}

TEST(Wire, ALongKeyListIsAskedForAtItsOwnLength) {
    sim::Lun lun;
    for (int nexus = 0; nexus < 600; ++nexus) lun.registrations[nexus] = Key{1};
    std::vector<std::uint32_t> lengths;
    scsi::exchange({Op::read_keys}, [&](const reservation::Command& command) {
        lengths.push_back(command.length);
        return lun.execute(0, command);
    });
    EXPECT_THAT(lengths, ElementsAre(4096, 4808));
}

TEST(Wire, EveryIdentifierIsKeptAndLinuxsChoiceComesFirst) {
    const std::pair<char, std::string> t10{1, "ACME  disk"}, naa2{3, "\x20\0\0\0\0\0\0\1"s},
        naa5{3, "\x50\0\0\0\0\0\0\1"s};
    EXPECT_EQ(wwids({naa2, t10}).front(), "t10.ACME_disk");
    EXPECT_THAT(wwids({naa5, naa2}), ElementsAre("naa.5000000000000001", "naa.2000000000000001"));
    EXPECT_THAT(wwids({{1, "A\0B\1\0"s}}), testing::Contains(scsi::tidy_wwid("t10.A\\0B\\001\\0")));
}

}  // namespace
}  // namespace sharedroot::test
