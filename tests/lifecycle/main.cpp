// lifecycle FIRST COUNT: lives through the histories with those seeds, and tells the shortest form of each
// kind of failure.
#include <cstdlib>
#include <iostream>

#include "events.h"
#include "support/text.h"

namespace sharedroot::lifecycle {
namespace {

class Runner {
public:
    Runner() {
        for (int number = 0; number < machine_count; ++number) hardware_.emplace_back(number);
    }

    std::optional<Violation> violation_in(const History& history, Tally& tally,
                                          std::vector<std::string>* story = nullptr) {
        World world(history.setup, hardware_, story != nullptr);
        std::optional<Violation> found;
        try {
            live(history, world, tally);
        } catch (const Violation& violation) {
            found = violation;
        }
        if (story) *story = std::move(world.story);
        return found;
    }

    /// Leaves out events, and nodes, for as long as the same promise is broken.
    History shrunk(History history, const std::string& promise) {
        const auto keep_if_it_fails = [&](const History& shorter) {
            Tally unused;
            const auto violation = violation_in(shorter, unused);
            const bool fails = violation && violation->promise == promise;
            if (fails) history = shorter;
            return fails;
        };
        for (bool shrank = true; std::exchange(shrank, false);) {
            for (std::size_t i = history.events.size(); i-- > 0;) {
                History shorter = history;
                shorter.events.erase(shorter.events.begin() + static_cast<long>(i));
                shrank |= keep_if_it_fails(shorter);
            }
            History smaller = history;
            if (--smaller.setup.nodes >= 2) shrank |= keep_if_it_fails(smaller);
        }
        return history;
    }

    void tell(std::uint64_t seed, const History& history) {
        Tally unused;
        std::vector<std::string> story;
        const Violation violation = violation_in(history, unused, &story).value();
        std::cout << "\nSeed " << seed << ": " << violation.promise << ". " << violation.details
                  << "\n  The array " << (history.setup.array_tells() ? "names" : "does not name")
                  << " initiators.\n";
        for (const std::string& line : story) std::cout << "  " << line << '\n';
    }

private:
    std::deque<Hardware> hardware_;
};

int run(std::uint64_t first, std::uint64_t count) {
    Runner runner;
    Tally tally;
    std::map<std::string, std::vector<std::uint64_t>> failures;
    for (std::uint64_t seed = first; seed < first + count; ++seed) {
        const History history = random_history(seed);
        const auto violation = runner.violation_in(history, tally);
        if (!violation) continue;
        if (failures[violation->promise].empty())
            runner.tell(seed, runner.shrunk(history, violation->promise));
        failures[violation->promise].push_back(seed);
    }
    std::cout << '\n';
    for (const auto& [what, times] : tally) std::cout << times << '\t' << what << '\n';
    std::size_t failed = 0;
    for (const auto& [promise, seeds] : failures) {
        constexpr std::size_t most_shown = 12;
        std::cout << "BROKEN: " << promise << ": " << counted(seeds.size(), "seed") << ':';
        for (std::size_t i = 0; i < std::min(seeds.size(), most_shown); ++i) std::cout << ' ' << seeds[i];
        std::cout << '\n';
        failed += seeds.size();
    }
    std::cout << "histories: " << count - failed << " passed, " << failed << " failed\n";
    return failed == 0 ? 0 : 1;
}

}  // namespace
}  // namespace sharedroot::lifecycle

int main(int argc, char** argv) {
    using namespace sharedroot;
    const auto first = argc == 3 ? parse_integer<std::uint64_t>(argv[1]) : std::nullopt;
    const auto count = argc == 3 ? parse_integer<std::uint64_t>(argv[2]) : std::nullopt;
    if (!first || count.value_or(0) == 0) {
        std::cerr << "Usage: lifecycle FIRST_SEED COUNT\n";
        return 2;
    }
    // Every record is synced, which costs nothing in memory.
    setenv("TMPDIR", "/dev/shm", 0);
    // No cman_tool of this machine is to be asked.
    setenv("PATH", "", 1);
    return lifecycle::run(*first, *count);
}
