#include "policy/search/problem.h"

#include "policy/search/search.h"
#include "policy/transition/agenda.h"

namespace sharedroot::policy {
namespace {

using Kind = Resource::Kind;

class Poser {
public:
    Poser(const Situation& situation, const Assignment& first)
        : situation_(situation), items_(situation.items), first_(first), problem_{situation} {}

    Problem run() {
        problem_.units.resize(items_.size());
        std::map<Score, int, std::greater<>> levels;
        for (int item = 0; item < std::ssize(items_); ++item) levels[priority_of(situation_, item)];
        problem_.levels = 0;
        for (auto& [priority, level] : levels) level = problem_.levels++;
        for (int item = 0; item < std::ssize(items_); ++item) {
            problem_.units[item].level = levels[priority_of(situation_, item)];
            if (items_[item].is(Kind::primitive)) list_nodes(item);
        }
        for (const Tie& tie : situation_.ties) add(tie);
        for (const Link& link : situation_.links) add(link);
        return std::move(problem_);
    }

private:
    void list_nodes(int index) {
        const Item& item = items_[index];
        Unit& unit = problem_.units[index];
        const int chosen = first_[index].node, home = item.home(), clone = situation_.clone_of(index);
        if (home != none && item.scores[home] > -infinity) unit.home = home;
        const bool anchored = chosen != none && chosen == home && item.resource->stickiness.value >= infinity;
        unit.pinned = !item.managed || anchored || first_[index].promoted;
        unit.bound_by_roles = situation_.promotable(index);
        for (int node = 0; node < situation_.node_count(); ++node) {
            const bool allowed =
                item.scores[node] >= 0 && (clone == none || (items_[clone].scores[node] >= 0 &&
                                                             items_[clone].resource->clone_node_max > 0));
            if (node == chosen || (allowed && !unit.pinned)) unit.nodes.push_back(node);
        }
        std::ranges::sort(unit.nodes, {}, [&](int node) {
            return std::tuple(node != home, -item.scores[node],
                              std::string_view(situation_.cluster.nodes[node].name));
        });
    }

    /// The primitives that stand for an item in a role: one for each instance of a clone.
    std::vector<int> ends_of(int holder, Role role, bool at_last) const {
        std::vector<int> ends;
        for (const int instance : items_[holder].is(Kind::clone) ? std::span(items_[holder].children)
                                                                 : std::span<const int>(&holder, 1))
            for (const int member : bound_members(situation_, instance, at_last))
                if (role == Role::any || !situation_.promotable(member) ||
                    first_[member].promoted == (role == Role::promoted))
                    ends.push_back(member);
        return ends;
    }

    void add(Need need) {
        if (!items_[need.unit].managed) return;
        const int index = static_cast<int>(problem_.needs.size());
        problem_.units[need.unit].needs.push_back(index);
        for (const int option : need.options) problem_.units[option].needed_by.push_back(index);
        problem_.needs.push_back(std::move(need));
    }

    void add(const Tie& tie) {
        const auto* sites = &situation_.sites[tie.sites];
        if (items_[tie.primary].primitives.empty() ||
            (tie.score > 0 && tie.dependant_role == Role::unpromoted))
            return;
        std::vector<int> primaries = ends_of(tie.primary, tie.primary_role, tie.score >= infinity);
        if (tie.score >= infinity && items_[tie.primary].is(Kind::clone))
            std::erase_if(primaries, [&](int primary) { return items_[primary].blocked; });
        std::vector<int> dependants = ends_of(tie.dependant, tie.dependant_role, false);
        for (const int primary : primaries)
            problem_.units[primary].bound_by_roles |= tie.dependant_role != Role::any;
        // An unmanaged member stays where it is, so it cannot pass the tie on to those after it.
        const Item& holder = items_[tie.dependant];
        if (holder.is(Kind::group) &&
            !std::ranges::all_of(holder.children, [&](int member) { return items_[member].managed; }))
            dependants = holder.children;
        for (const int dependant : dependants) {
            problem_.units[dependant].bound_by_roles |= tie.primary_role != Role::any;
            if (tie.score >= infinity) {
                const Cause cause{Reason::primary, tie.line, items_[tie.primary].resource_index};
                add(Need{.unit = dependant, .options = primaries, .sites = sites, .cause = cause});
            } else {
                const auto list = tie.score <= -infinity ? &Unit::rivals : &Unit::preferences;
                for (const int primary : primaries) {
                    (problem_.units[dependant].*list).push_back({primary, tie.score, sites});
                    (problem_.units[primary].*list).push_back({dependant, tie.score, sites});
                }
            }
            if (!tie.influence && std::abs(tie.score) >= infinity && first_[dependant].node == none)
                spare(primaries, dependant, tie);
        }
    }

    /// A dependant without influence gets only the nodes on which its active primary need not move for it.
    void spare(const std::vector<int>& primaries, int dependant, const Tie& tie) {
        if (items_[tie.primary].active.empty()) return;
        const auto& sites = situation_.sites[tie.sites];
        std::erase_if(problem_.units[dependant].nodes, [&](int node) {
            const auto is_there = [&](int primary) {
                return first_[primary].node != none && sites[first_[primary].node] == sites[node];
            };
            return std::ranges::any_of(primaries, is_there) != (tie.score > 0);
        });
    }

    void add(const Link& link) {
        const Order& order = *link.order;
        const auto role_after = [](Verb verb) { return verb == Verb::promote ? Role::promoted : Role::any; };
        const auto winds_up = [](Verb verb) { return verb == Verb::start || verb == Verb::promote; };
        if (order.kind != Order::Kind::mandatory || !winds_up(order.first_verb) || !winds_up(order.then_verb))
            return;
        Need need{.least = std::max(1, least_instances(situation_, link)),
                  .sites = interleaved(situation_, link) ? &situation_.sites.front() : nullptr,
                  .cause = {Reason::order, order.line, items_[link.first.front()].resource_index}};
        for (const int first : link.first) {
            if (items_[first].primitives.empty()) return;
            for (const int option : ends_of(first, role_after(order.first_verb), true))
                need.options.push_back(option);
        }
        const Item& leader = items_[link.first.front()];
        if (link.first.size() == 1 && leader.is(Kind::group)) {
            need.options = leader.children;
            need.least = static_cast<int>(need.options.size());
        }
        std::erase_if(need.options, [&](int option) { return items_[option].blocked; });
        for (const int then : items_[link.then].primitives) {
            if (order.then_verb == Verb::promote && !first_[then].promoted) continue;
            need.unit = then;
            problem_.units[then].bound_by_roles |= order.first_verb == Verb::promote;
            need.waived_on = order.symmetrical || items_[then].needs_restart ? none : items_[then].home();
            add(need);
        }
    }

    const Situation& situation_;
    const std::vector<Item>& items_;
    const Assignment& first_;
    Problem problem_;
};

}  // namespace

Score priority_of(const Situation& situation, int item) {
    return situation.items[item].priority;
}

Problem pose_problem(const Situation& situation, const Assignment& first) {
    return Poser(situation, first).run();
}

}  // namespace sharedroot::policy
