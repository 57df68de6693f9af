#include <gmock/gmock.h>

#include <filesystem>

#include "policy/questions/explain.h"
#include "policy/questions/names.h"
#include "policy/readers/read.h"
#include "support/process.h"
#include "tools/scratch.h"

namespace sharedroot::policy {
namespace {

namespace fs = std::filesystem;

Score sum_of(const Scores& scores, int node) {
    Score sum = 0;
    for (const Term& term : scores.terms(node)) sum = add_scores(sum, term.points);
    return sum;
}

/// `used` is planned without keeping terms, as `plan` does it. Returns how many scores were compared.
int compare_sums(const Plan& explained, const Plan& used) {
    int compared = 0;
    for (int instance = 0; instance < std::ssize(used.assignment); ++instance) {
        EXPECT_EQ(explained.assignment[instance].node, used.assignment[instance].node);
        for (const auto scores : {&Choice::scores, &Choice::promotion})
            for (int node = 0; node < (used.assignment[instance].*scores).size(); ++node, ++compared)
                EXPECT_EQ(sum_of(explained.assignment[instance].*scores, node),
                          (used.assignment[instance].*scores)[node])
                    << used.state.name_of(instance);
    }
    return compared;
}

TEST(Explanation, TermsAddUpToTheScoresUsedOnTheWholeCorpus) {
    const std::string archive = SHARED_DIR "/data/placement/corpus.tar.xz";
    if (!fs::exists(archive)) GTEST_SKIP() << "no " << archive;
    const test::Scratch scratch;
    ASSERT_TRUE(
        output_of({"/usr/bin/env", "tar", "-C", scratch.root(), "-xf", archive}, std::chrono::minutes(2)));
    int files = 0, scores = 0;
    for (const auto& entry : fs::recursive_directory_iterator(scratch.root())) {
        if (entry.path().extension() != ".xml") continue;
        SCOPED_TRACE(entry.path());
        const Cluster cluster = read_cluster(entry.path());
        ++files;
        for (const bool native : {false, true}) {
            const Plan plan = make_plan(cluster, {.native = native, .explain = true});
            scores += compare_sums(plan, make_plan(cluster, {.native = native}));
            for (const int resource : configured_primitives(*cluster.configuration))
                if (falls_short(plan, resource)) {
                    EXPECT_FALSE(chain_of_causes(plan, resource).front().facts.empty());
                }
        }
    }
    EXPECT_GT(files, 1000);
    std::printf("%d scores in %d files\n", scores, files);
}

}  // namespace
}  // namespace sharedroot::policy
