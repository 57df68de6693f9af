#include <gmock/gmock.h>

#include "support/file.h"
#include "support/text.h"
#include "support/xml.h"
#include "tools/scratch.h"

namespace sharedroot::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

std::string xml_error(const std::string& text) {
    return error_of([&] { xml::parse_tree(text, "f"); });
}

TEST(Xml, KeepsLinesAndDecodesReferences) {
    const auto root = xml::parse_tree("<a>\n<!-- c -->\n<b x='1 &amp; &#65;'/></a>", "f");
    ASSERT_EQ(root.all("b").size(), 1U);
    EXPECT_EQ(root.all("b")[0]->line, 3);
    EXPECT_EQ(root.all("b")[0]->find("x"), "1 & A");
}

TEST(Xml, EncodingsGiveTheSameText) {
    using namespace std::string_literals;
    for (const std::string& text :
         {"\xEF\xBB\xBF<a x='\xC3\xA9'/>"s, "<?xml version='1.0' encoding='ISO-8859-1'?><a x='\xE9'/>"s,
          "<?xml version='1.0' encoding='windows-1252'?><a x='\xE9'/>"s,
          "\xFF\xFE<\0a\0 \0x\0=\0'\0\xE9\0'\0/\0>\0"s})
        EXPECT_EQ(xml::parse_tree(text, "f").find("x"), "\xC3\xA9");
}

TEST(Xml, MalformedInputNamesTheLine) {
    EXPECT_THAT(xml_error("<a>\n<b>\n</a>"), StartsWith("f:3: malformed XML"));
    EXPECT_THAT(xml_error(""), StartsWith("f:1: malformed XML"));
}

TEST(Xml, ADoctypeIsAcceptedButNeverLoaded) {
    const Scratch scratch;
    const std::string doctype =
        "<!DOCTYPE a SYSTEM '" + scratch.write("a.dtd", "<!ENTITY e 'loaded'>") + "'>";
    EXPECT_EQ(xml::parse_tree(doctype + "<a/>", "f").name, "a");
    EXPECT_THAT(xml_error(doctype + "<a x='&e;'/>"), HasSubstr("'e' not defined"));
}

TEST(Xml, EntitiesAndDeepNestingAreRefused) {
    EXPECT_THAT(xml_error("<!DOCTYPE a [<!ENTITY e 'x'>]><a>&e;</a>"), HasSubstr("declares the entity 'e'"));
    std::string deep;
    for (int i = 0; i < 100000; ++i) deep += "<a>";
    EXPECT_THAT(xml_error(deep), HasSubstr("nest deeper"));
}

TEST(File, EndlessAndUnreadableInputsAreRefused) {
    EXPECT_THAT(error_of([] { read_file("/dev/zero", mebibyte); }), HasSubstr("larger than the limit"));
    EXPECT_THAT(error_of([] { read_file("/", mebibyte); }), HasSubstr("Is a directory"));
}

TEST(File, ReplacingLeavesNoDraft) {
    const Scratch scratch;
    replace_file(scratch.write("f", "old"), "new", 0600);
    EXPECT_EQ(read_file(scratch.path("f"), mebibyte), "new");
    EXPECT_THAT(list_directory(scratch.root()), ElementsAre("f"));
}

TEST(Text, ControlCharactersCannotForgeALine) {
    EXPECT_EQ(printable("a\nb\x1b[0m"), "a\\x0ab\\x1b[0m");
}

}  // namespace
}  // namespace sharedroot::test
