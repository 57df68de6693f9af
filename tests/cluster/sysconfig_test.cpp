#include "cluster/sysconfig.h"

#include <gmock/gmock.h>

#include "support/process.h"
#include "tools/scratch.h"

namespace sharedroot::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// D stands for the variable's long name.
std::string expanded(const std::string& text) {
    std::string result;
    for (const char c : text) result += c == 'D' ? "SCSI_RESERVATION_DEVICES" : std::string(1, c);
    return result;
}

std::string devices(const std::string& text) {
    const auto list = cluster::parse_sysconfig(expanded(text), "f").devices;
    return list ? list->text : "";
}

TEST(Sysconfig, GivesWhatTheShellWould) {
    const Scratch scratch;
    for (const std::string text :
         {R"(D=/dev/sdb)", R"(export D='a|^/dev/sd[b-c]$|' # why)", R"(D="a|/dev/sd\.$| /dev/x$")",
          "D=\"one\ntwo\"", "D=one\\\ntwo", R"(D=a; D="$D b"; D+=" c")", R"(D="$D b")",
          R"(X=/dev; D=${X}/sdb\ x#y)", "#D=a\nX='\nD=b\n'", "D=a\nunset D", "X=$(echo ')') Y=`echo`\nD=a",
          "f() {\n X=1\n}\nif true; then X=2; fi\nreadonly D=b", R"(D="\"\$\\")", "[ -n \"$X\" ] && X=1\nD=a",
          "X=(1 2)\ncase a in\n a) X=1 ;;\nesac\nD=a\nexport D"}) {
        const std::string script = scratch.write("script", expanded(text + "\nprintf %s \"$D\""));
        EXPECT_EQ(" " + devices(text), (text == R"(D="$D b")" ? "" : " ") +
                                           output_of({"/bin/bash", script}, std::chrono::seconds(60)).value())
            << text;
    }
}

TEST(Sysconfig, AWindowsEditorChangesNothing) {
    EXPECT_EQ(devices("\xEF\xBB\xBF"
                      "D=\"a \\\r\nb\"\r\n"),
              "a b");
}

TEST(Sysconfig, WhatOnlyAShellCouldKnowIsRefusedWithItsLine) {
    for (const std::string text : {"D=$(ls)", "D=\"`ls`\"", "D=$HOME", "D=${X:-a}", "D=/dev/a /dev/b",
                                   "D=/dev/a|/dev/b", "D = a", ": ${D:=a}", "D=(a b)", "true && D=a",
                                   "if true; then D=a; fi", "X=`ls`; D=$X", "D='a", "export D=/dev/a /dev/b"})
        EXPECT_THAT(error_of([&] { devices("\n" + text); }), HasSubstr("f:2: ")) << text;
}

TEST(Sysconfig, InvisibleCharactersDoNotHideAVariable) {
    EXPECT_THAT(error_of([] { devices("# note\rD=a\r"); }), HasSubstr("CR alone"));
    EXPECT_THAT(error_of([] { devices("export\u00a0D=a"); }), HasSubstr("f:1: holds a no-break space"));
    EXPECT_EQ(devices("#\u00a0note\nD=a"), "a");
}

TEST(Sysconfig, VariablesCannotGrowWithoutBound) {
    std::string text = "X=x\n";
    for (int i = 0; i < 64; ++i) text += "X=$X$X\n";
    EXPECT_THAT(error_of([&] { devices(text); }), HasSubstr("size limit"));
}

TEST(Sysconfig, ReadsOurOtherVariables) {
    const auto settings = cluster::parse_sysconfig(
        "LVM_VGS='a b'\nSCSI_RESERVATION_FOREIGN_KEYS='0xF, 10'\nSCSI_RESERVATION_APTPL=No\n", "f");
    EXPECT_THAT(settings.volume_groups, ElementsAre("a", "b"));
    EXPECT_THAT(settings.foreign_keys, ElementsAre(Key{15}, Key{16}));
    EXPECT_EQ(settings.aptpl, false);
    EXPECT_THAT(error_of([] { cluster::parse_sysconfig("SCSI_RESERVATION_FOREIGN_KEYS=zz", "f"); }),
                HasSubstr("f:1: SCSI_RESERVATION_FOREIGN_KEYS: key 'zz'"));
}

}  // namespace
}  // namespace sharedroot::test
