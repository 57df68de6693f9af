#include "policy/questions/history.h"

#include <tuple>

#include "policy/questions/names.h"
#include "policy/readers/files.h"
#include "support/error.h"
#include "support/regex.h"
#include "support/text.h"

namespace sharedroot::policy {
namespace {

/// The number in "pe-input-20.bz2"; nothing for any other kind of name. crmsh adds ".raw" to what it unpacks.
std::optional<int> serial_of(std::string_view name) {
    static const Regex pattern(R"(pe-(?:input|warn|error)-(\d{1,9})(?:\.(?:raw|xml|bz2|gz|xz))*)",
                               {.whole = true});
    const auto groups = pattern.captures(name);
    return groups ? parse_integer<int>(groups->at(1)) : std::nullopt;
}

/// The serial numbers wrap around, and each node and series has its own, so they only break ties.
auto position_of(const Episode& episode) {
    return std::tuple(episode.when, episode.revision.numbers, serial_of(base_name(episode.file)));
}

/// Lines shift from one input to the next.
std::string without_lines(std::string reason) {
    for (std::size_t start = 0; (start = reason.find(" (line ", start)) != std::string::npos;)
        reason.erase(start, reason.find(')', start) + 1 - start);
    return reason;
}

/// A transition that is cut short is planned again from where it got to, which is no news.
bool repeats(const Movement& movement, const std::vector<Movement>& earlier) {
    return std::ranges::any_of(earlier, [&](const Movement& other) {
        if (other.subject != movement.subject ||
            (movement.failed_call != none && movement.failed_call != other.failed_call))
            return false;
        if (movement.actions.empty()) return other.summary == movement.summary;
        return std::ranges::all_of(
                   movement.actions,
                   [&](const auto& action) { return std::ranges::count(other.actions, action) > 0; }) &&
               (movement.actions.size() < other.actions.size() ||
                without_lines(movement.reason) == without_lines(other.reason));
    });
}

}  // namespace

History read_history(const std::string& path, const HistoryOptions& options) {
    History history;
    std::vector<Episode> all;
    bool resource_known = options.resource.empty();
    const auto read_one = [&](const std::string& name, const xml::Source& bytes) {
        Cluster cluster = read_cluster_stream(bytes, name, options.reading);
        options.prepare(cluster);
        const Configuration& configuration = *cluster.configuration;
        const int subject = configuration.find(options.resource).resource;
        resource_known |= subject != none;
        const auto wanted = [&](int resource) {
            return options.resource.empty() ||
                   (subject != none && is_within(configuration, resource, subject));
        };
        const Plan plan = make_plan(cluster, {.native = options.mode.native, .explain = true});
        std::vector<Movement> movements = movements_of(plan, wanted);
        const auto is_fence = [](const Movement& movement) {
            return !movement.actions.empty() && movement.actions.front().action == Step::Action::fence;
        };
        if (!options.resource.empty() && std::ranges::all_of(movements, is_fence)) movements.clear();
        all.push_back({name, cluster.revision.dated ? std::optional(cluster.now) : std::nullopt,
                       cluster.revision, false, std::move(movements)});
    };
    visit_files(path, {[](std::string_view name) { return serial_of(name).has_value(); }, read_one,
                       [&](const Error& error) {
                           history.warnings.push_back(formatted("{}; it is left out", error.what()));
                       }});
    if (all.empty() && !history.warnings.empty()) fail("no input can be read: {}", history.warnings.front());
    if (all.empty())
        fail("{}: there are no pe-input files in it; they are kept in /var/lib/pacemaker/pengine",
             name_of_input(path));
    if (!resource_known) fail("{}: no input has a resource '{}'", name_of_input(path), options.resource);

    history.inputs = all.size();
    std::ranges::stable_sort(all, {}, position_of);
    for (std::size_t i = 0; i < all.size(); ++i) {
        Episode episode = all[i];
        if (i > 0) {
            const auto &now = episode.revision.numbers, &before = all[i - 1].revision.numbers;
            episode.reconfigured = now[0] != before[0] || now[1] != before[1];
            const auto is_old = [&](const Movement& movement) {
                return repeats(movement, all[i - 1].movements);
            };
            // All that a new failure drags along is news too.
            if (std::ranges::all_of(episode.movements, [&](const Movement& movement) {
                    return movement.failed_call == none || is_old(movement);
                }))
                std::erase_if(episode.movements, is_old);
        }
        if (!episode.movements.empty()) history.episodes.push_back(std::move(episode));
    }
    return history;
}

}  // namespace sharedroot::policy
