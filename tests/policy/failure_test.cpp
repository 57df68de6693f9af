#include "cib.h"

namespace sharedroot::policy {
namespace {

constexpr int a = 0, b = 1;

Cib heartbeat_cib(Score per_failure) {
    Cib cib{.heartbeat = true, .resources = primitive("r")};
    cib.options["default-resource-stickiness"] = "500";
    cib.options["default-resource-failure-stickiness"] = score_text(per_failure);
    return cib;
}

/// The resource prefers A by 1500 and B by 1000, and has just failed on `host` unless that is empty.
Planned after(Score per_failure, const std::string& host, int on_a, int on_b) {
    Cib cib = heartbeat_cib(per_failure);
    cib.locate("r", "A", 1500);
    cib.locate("r", "B", 1000);
    if (!host.empty()) cib.ran("r", host, {{"start", 0}, {"monitor", 7}});
    cib.attributes = {{"A", {{"fail-count-r", std::to_string(on_a)}}},
                      {"B", {{"fail-count-r", std::to_string(on_b)}}}};
    return Planned(cib.read());
}

/// Fails it wherever it runs until it stops: "NODE FAILURE: SCORE-A SCORE-B -> NEXT", for each move.
std::vector<std::string> life_story(Score per_failure) {
    std::vector<std::string> story;
    std::map<std::string, int> counts;
    for (std::string host = "A"; !host.empty() && counts[host] < 100;) {
        ++counts[host];
        const Planned now = after(per_failure, host, counts["A"], counts["B"]);
        if (now.where("r") != host)
            story.push_back(formatted("{} {}: {} {} -> {}", host, counts[host], now.score("r", a),
                                      now.score("r", b), now.where("r")));
        host = now.where("r");
    }
    return story;
}

TEST(Scores, MinusInfinityWinsThenInfinity) {
    EXPECT_EQ(add_scores(infinity, -infinity), -infinity);
    EXPECT_EQ(add_scores(infinity, -5), infinity);
    EXPECT_EQ(add_scores(-infinity, 5), -infinity);
    EXPECT_EQ(add_scores(999'999, 999'999), infinity);
    EXPECT_EQ(parse_score("-99999999999"), -infinity);
}

TEST(FailureStickiness, FailureByFailure) {
    EXPECT_THAT(life_story(-100),
                testing::ElementsAre("A 11: 900 1000 -> B", "B 11: 400 400 -> A", "A 21: -100 -100 -> "));
    EXPECT_THAT(life_story(-1001),
                testing::ElementsAre("A 1: 999 1000 -> B", "B 1: 499 499 -> A", "A 2: -2 -1 -> "));
    for (int n = 1; n <= 10; ++n) {
        EXPECT_EQ(after(-100, "A", n, 0).score("r", a), 2000 - 100 * n);
        EXPECT_EQ(after(-100, "B", 11, n).score("r", b), 1500 - 100 * n);
        EXPECT_EQ(after(-100, "A", 10 + n, 11).score("r", a), 1000 - 100 * n);
    }
    EXPECT_EQ(after(-1000, "A", 1, 0).where("r"), "A");
}

TEST(FailureStickiness, TheScoreIsASumOfNamedTerms) {
    const Planned now = after(-100, "A", 11, 0);
    EXPECT_EQ(now.terms(now.plan.assignment[0].scores, a),
              "1500 location (line 4), 500 stickiness (line 2), -1100 11 failures (line 5)");
}

TEST(FailureStickiness, HowManyFailuresAnIdleNodeTolerates) {
    struct Row {
        Score per_failure;
        int on_a, on_b;
    };
    for (const auto [cost, on_a, on_b] :
         {Row{-100, 15, 10}, {-1001, 1, 0}, {-376, 3, 2}, {-500, 3, 2}, {-501, 2, 1}, {-750, 2, 1}}) {
        EXPECT_EQ(after(cost, "", on_a, on_b + 1).where("r"), "A") << cost;
        EXPECT_EQ(after(cost, "", on_a + 1, on_b).where("r"), "B") << cost;
        EXPECT_EQ(after(cost, "", on_a + 1, on_b + 1).where("r"), "") << cost;
    }
    EXPECT_EQ(after(-100, "B", 99, 15).where("r"), "B");
    EXPECT_EQ(after(-100, "B", 99, 16).where("r"), "");
}

/// Three members on A: 1000 + 3 * 500 - failures * 3 * 200 there, against 1000 on B.
Planned trio(const std::vector<int>& failures, bool as_group, Mode mode = {}) {
    Cib cib = heartbeat_cib(-200);
    cib.resources = primitive("x") + primitive("y") + primitive("z");
    if (as_group) {
        cib.resources = holder("group", "g", cib.resources);
    } else {
        cib.colocate("y", "x", infinity);
        cib.colocate("z", "y", infinity);
    }
    for (const char* node : {"A", "B"}) cib.locate(as_group ? "g" : "x", node, 1000);
    for (const char* member : {"x", "y", "z"}) cib.ran(member, "A");
    Cluster cluster = cib.read();
    for (int i = 0; i < 3; ++i)
        add_failure(cluster,
                    {.resource = i + (as_group ? 1 : 0), .node = a, .times = failures[i], .just_now = false});
    return Planned(cluster, mode);
}

TEST(FailureStickiness, MembersSumAndTheirFailuresAccumulate) {
    for (const bool as_group : {true, false}) {
        EXPECT_EQ(trio({0, 0, 0}, as_group).score("x", a), 2500);
        EXPECT_EQ(trio({0, 0, 0}, as_group).score("x", b), 1000);
        EXPECT_EQ(trio({0, 1, 1}, as_group).score("x", a), 1300);
        EXPECT_EQ(trio({0, 0, 2}, as_group).where("z"), "A");
        for (const std::vector<int>& three : {std::vector{3, 0, 0}, {0, 0, 3}, {1, 1, 1}}) {
            EXPECT_EQ(trio(three, as_group).score("x", a), 700);
            EXPECT_EQ(trio(three, as_group).where("z"), "B");
        }
        EXPECT_EQ(trio({1, 1, 1}, as_group, {.native = true}).score("x", a), 1900);
    }
}

}  // namespace
}  // namespace sharedroot::policy
