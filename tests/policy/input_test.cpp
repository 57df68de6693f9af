#include "cib.h"

namespace sharedroot::policy {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string refusal(const Cib& cib) {
    try {
        Planned{cib.read()};
    } catch (const Error& error) {
        return error.what();
    }
    return "accepted";
}

TEST(Input, WhatIsWrongOrNotModelledIsRefusedWithItsLine) {
    const std::string r = primitive("r");
    EXPECT_EQ(refusal({.resources = "<bundle id='b'/>"}),
              "cib.xml:3: bundle 'b' has no <docker>, <podman> or <rkt>");
    EXPECT_EQ(refusal({.constraints = "<rsc_ticket/>"}), "cib.xml:4: <rsc_ticket> has no rsc");
    EXPECT_THAT(refusal({.resources = primitive("r", {{"remote-node", "A"}})}),
                HasSubstr(":3: node 'A' is already defined"));
    EXPECT_THAT(refusal({.resources = r + r}), HasSubstr(":3: the id 'r' is already used"));
    EXPECT_THAT(refusal({.resources = r, .constraints = "<rsc_location rsc='r' node='A' score='high'/>"}),
                HasSubstr(":4: score is 'high'"));
    EXPECT_THAT(refusal({.resources = "<group>"}), HasSubstr("malformed XML"));
    EXPECT_THAT(refusal({.resources = holder("clone", "c", r, {{"clone-max", "99999"}})}),
                HasSubstr("limit of 4096"));
    EXPECT_THAT(refusal({.resources = r,
                         .constraints =
                             "<rsc_location rsc='r'><rule id='x'><rule id-ref='x'/></rule></rsc_location>"}),
                HasSubstr(":4: the rule refers to itself"));
}

TEST(Input, WhatTheClusterToleratesIsWarnedOfOnce) {
    Cib cib{.resources = holder("group", "g", primitive("a") + primitive("b"), {{"priority", "high"}}) +
                         primitive("off", {{"target-role", "Stopped"}})};
    cib.order("off", "b", "kind='Firm'");
    const Planned now(cib.read());
    EXPECT_THAT(now.steps(), ElementsAre("start a on A"));
    EXPECT_THAT(now.plan.warnings(),
                ElementsAre(HasSubstr(":3: priority is 'high'"), HasSubstr(":4: kind is 'Firm'")));
}

TEST(Input, ReferencesThatMultiplyAreRefused) {
    std::string rules = "<rule id='r0'/>";
    for (int i = 1; i < 40; ++i)
        rules += formatted("<rule id='r{0}'><rule id-ref='r{1}'/><rule id-ref='r{1}'/></rule>", i, i - 1);
    EXPECT_THAT(refusal({.resources = primitive("r"),
                         .constraints = "<rsc_location rsc='r'>" + rules + "</rsc_location>"}),
                HasSubstr(":4: more than the limit of"));
}

TEST(Input, WorkThatGrowsWithTheSquareIsBounded) {
    Cib web;
    std::string members;
    for (int i = 0; i < 400; ++i) {
        web.resources += primitive(formatted("r{}", i));
        members += formatted("<resource_ref id='r{}'/>", i);
    }
    web.constraints =
        "<rsc_colocation score='-9'><resource_set>" + members + "</resource_set></rsc_colocation>";
    EXPECT_THAT(refusal(web), HasSubstr("a web of colocations"));
}

TEST(Input, DanglingReferencesAndOrderingCyclesAreWarnedOf) {
    Cib cib{.resources = primitive("a") + primitive("b") + primitive("c")};
    cib.order("a", "b");
    cib.order("b", "a");
    cib.order("ghost", "c");
    const Planned now(cib.read());
    EXPECT_THAT(now.steps(), ElementsAre("start c on A"));
    EXPECT_THAT(now.plan.warnings(),
                ElementsAre(HasSubstr(":4: there is no resource 'ghost'"),
                            HasSubstr(":4: this constraint is part of an ordering cycle")));
}

TEST(Input, ABomCrlfAndCommentsChangeNothing) {
    const Cib cib{.resources = primitive("r")};
    std::string saved = "\xEF\xBB\xBF<!-- note -->";
    for (const char letter : cib.text()) saved += letter == '\n' ? "\r\n" : std::string(1, letter);
    EXPECT_EQ(plan_as_json(Planned(read_cluster_text(saved, "cib.xml")).plan),
              plan_as_json(Planned(cib.read()).plan));
}

TEST(Input, LinesAreCountedWhateverEndsThem) {
    const Cib cib{.resources = primitive("r"),
                  .constraints = "<rsc_location rsc='ghost' node='A' score='1'/>"};
    for (const char* line_end : {"\n", "\r\n", "\r"}) {
        std::string saved;
        for (const char letter : cib.text()) saved += letter == '\n' ? line_end : std::string(1, letter);
        EXPECT_THAT(read_cluster_text(saved, "cib.xml").configuration->warnings,
                    ElementsAre(HasSubstr("cib.xml:4:")));
    }
}

TEST(Input, NamesStayText) {
    const Planned now(Cib{.resources = primitive("a&quot;\\&#10;b")}.read());
    EXPECT_THAT(plan_as_json(now.plan), HasSubstr(R"("a\"\\\nb")"));
    EXPECT_THAT(plan_as_dot(now.plan), HasSubstr(R"(start a\"\\\\)"));
    EXPECT_THAT(plan_as_text(now.plan), testing::Not(HasSubstr("\nb")));
}

TEST(Input, DatesAndDurations) {
    for (const char* date : {"2021-01-04T00:00:00Z", "2021-004 01:00:00 +01:00", "2021-W01-1T00:00Z"})
        EXPECT_EQ(parse_time(date), 1609718400) << date;
    EXPECT_EQ(parse_time("soon"), std::nullopt);
    for (const char* span : {"90", "90s", "90seconds", "90000ms", "PT1M30S"})
        EXPECT_EQ(parse_interval(span), 90'000) << span;
}

}  // namespace
}  // namespace sharedroot::policy
