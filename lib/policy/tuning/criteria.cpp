#include "policy/tuning/criteria.h"

#include <numeric>
#include <random>

#include "policy/questions/names.h"
#include "policy/questions/service.h"
#include "policy/questions/trial.h"
#include "policy/questions/what_if.h"
#include "policy/tuning/rules.h"
#include "support/error.h"
#include "support/text.h"

namespace sharedroot::policy {
namespace {

/// The criteria tell nodes apart only as preferred, current or neither, so three stand for all.
constexpr std::size_t most_nodes = 3;
constexpr std::size_t most_splits = 2000;

using Split = std::vector<int>;  ///< Failures, by counter.

struct Host {
    int node;
    bool pings = true;
    Split failures{};
};

/// Counts upwards in base `radix`. False once it is back at zero.
bool count_up(std::vector<int>& digits, int radix) {
    for (int& digit : digits) {
        digit = (digit + 1) % radix;
        if (digit != 0) return true;
    }
    return false;
}

class Checker {
public:
    Checker(Cluster cluster, const Goal& goal)
        : blank_(std::move(cluster)),
          goal_(goal),
          members_(primitives_of(*blank_.configuration, goal.resource)) {
        // The goal is about normal running, whatever is switched off for now.
        Configuration& configuration = own_configuration(blank_);
        configuration.options.fencing = false;
        configuration.options.maintenance = configuration.options.stop_all = {};
        for (Resource& resource : configuration.resources) {
            resource.managed = {true};
            if (resource.target_role.value == Role::stopped) resource.target_role = {};
        }
        for (const int member : members_)
            for (std::string& name : counters_of(*blank_.configuration, member))
                counters_.emplace_back(member, std::move(name));
        for (int node = 0; node < std::ssize(blank_.nodes); ++node) {
            boot_node(blank_, node);
            std::erase_if(blank_.nodes[node].attributes, [&](const auto& attribute) {
                return FailureAttribute::parse(attribute.first) || attribute.first == goal.ping ||
                       attribute.first == "maintenance";
            });
            blank_.nodes[node].set("standby", "true");
        }
    }

    Verdict run() {
        choose_hosts();
        check_rankings();
        check_splits();
        return verdict_;
    }

private:
    void choose_hosts() {
        const auto can_host = [&](int node) {
            return node_of_group(make_state({{node}}, none), true) == node;
        };
        if (!can_host(goal_.preferred))
            fail("{} cannot run on {} even when all is well; ask explain why",
                 blank_.configuration->resources[goal_.resource].id, blank_.nodes[goal_.preferred].name);
        hosts_ = {{goal_.preferred}};
        for (int node = 0; node < std::ssize(blank_.nodes) && hosts_.size() < most_nodes; ++node)
            if (node != goal_.preferred && can_host(node)) hosts_.push_back({node});
        for (const Host& host : hosts_) verdict_.nodes.push_back(blank_.nodes[host.node].name);
    }

    /// Each node with and without ping, and clean, one failure short or at the limit; the group on each or on
    /// none.
    void check_rankings() {
        const int counts[] = {0, goal_.failures - 1, goal_.failures};
        std::vector<int> digits(hosts_.size());
        do {
            std::vector<Host> hosts = hosts_;
            for (std::size_t i = 0; i < hosts.size(); ++i) {
                hosts[i].pings = digits[i] % 2 == 0;
                hosts[i].failures.resize(counters_.size());
                hosts[i].failures[i % counters_.size()] = counts[digits[i] / 2];
            }
            check(hosts, none);
            for (const Host& host : hosts) check(hosts, host.node);
        } while (count_up(digits, 2 * std::size(counts)));
    }

    /// Lists the splits that grow out of `split` up to the limit, until there are too many.
    void list_splits(Split& split, std::size_t from, std::vector<Split>& splits) const {
        splits.push_back(split);
        for (std::size_t i = from; !exhausted(split) && i < split.size() && splits.size() <= most_splits;
             ++i) {
            ++split[i];
            list_splits(split, i, splits);
            --split[i];
        }
    }

    /// The ways for the members to fail on the node that is best in every other respect.
    void check_splits() {
        std::vector<Split> splits;
        Split split(counters_.size());
        list_splits(split, 0, splits);
        verdict_.every_split = splits.size() <= most_splits;
        std::mt19937 random;  // With its fixed seed, so that one input has one answer.
        for (std::size_t i = 0; !verdict_.every_split && i + 1 < splits.size(); i += 2)
            for (splits[i + 1] = split; !exhausted(splits[i + 1]); ++splits[i + 1][random() % split.size()])
                splits[i] = splits[i + 1];
        std::vector<Host> hosts = hosts_;
        for (const Split& failures : splits) {
            hosts.front().failures = failures;
            check(hosts, goal_.preferred);
        }
    }

    bool exhausted(const Split& failures) const {
        std::map<int, int> sums;
        for (std::size_t i = 0; i < failures.size(); ++i) {
            int& sum = sums[goal_.per_member ? counters_[i].first : none];
            sum += failures[i];
            if (sum >= goal_.failures) return true;
        }
        return false;
    }

    /// The criteria themselves: the nodes that they leave to choose from.
    std::vector<int> acceptable(const std::vector<Host>& hosts, int current) const {
        std::vector<int> usable, pinging;
        for (const Host& host : hosts) {
            if (exhausted(host.failures)) continue;
            usable.push_back(host.node);
            if (host.pings) pinging.push_back(host.node);
        }
        if (usable.empty()) return {none};
        if (std::ranges::count(pinging, current) > 0) return {current};
        const std::vector<int>& best = pinging.empty() ? usable : pinging;
        return std::ranges::count(best, goal_.preferred) > 0 ? std::vector{goal_.preferred} : best;
    }

    Cluster make_state(const std::vector<Host>& hosts, int current) const {
        Cluster cluster = blank_;
        if (current != none) {
            // The group starts there, together with whatever follows it, while it has no other choice.
            auto started = started_.find(current);
            if (started == started_.end())
                started =
                    started_.emplace(current, settled(make_state({{current}}, none), {})->cluster).first;
            cluster = started->second;
        }
        for (const Host& host : hosts) {
            Node& node = cluster.nodes[host.node];
            node.attributes.erase("standby");
            node.set(goal_.ping, host.pings ? "1" : "0");
            for (std::size_t i = 0; i < host.failures.size(); ++i)
                if (host.failures[i] > 0) node.set(counters_[i].second, std::to_string(host.failures[i]));
        }
        return cluster;
    }

    /// None if it is stopped, and no node's index if only a part of it runs.
    int node_of_group(const Cluster& cluster, bool native) const {
        const Plan plan = make_plan(cluster, {.native = native});
        const auto node_of = [&](int member) {
            const Sites sites = serving(plan, member);
            return sites.empty() ? none : sites.front().node;
        };
        const int first = node_of(members_.front());
        return std::ranges::all_of(members_, [&](int member) { return node_of(member) == first; }) ? first
                                                                                                   : split_up;
    }

    void check(const std::vector<Host>& hosts, int current) {
        const Cluster cluster = make_state(hosts, current);
        const std::vector<int> wanted = acceptable(hosts, current);
        ++verdict_.states;
        for (const bool native : {false, true})
            if (const int node = node_of_group(cluster, native); std::ranges::count(wanted, node) == 0)
                report(hosts, current, node, wanted.front());
    }

    [[noreturn]] void report(const std::vector<Host>& hosts, int current, int found, int wanted) const {
        const auto place = [&](int node) {
            return node == none ? "stopped" : node == split_up ? "split up" : "on " + blank_.nodes[node].name;
        };
        std::vector<std::string> facts;
        facts.reserve(hosts.size());
        for (const Host& host : hosts)
            facts.push_back(
                formatted("{} has {} and {}", blank_.nodes[host.node].name, host.pings ? "ping" : "no ping",
                          counted(std::accumulate(host.failures.begin(), host.failures.end(), std::size_t{0}),
                                  "failure")));
        fail("other constraints defeat the goal: when {} is {}, {}, it would end up {}, not {}",
             blank_.configuration->resources[goal_.resource].id, place(current), joined(facts), place(found),
             place(wanted));
    }

    static constexpr int split_up = -2;

    Cluster blank_;  ///< Every node up, clean and on standby.
    const Goal& goal_;
    std::vector<int> members_;
    std::vector<std::pair<int, std::string>> counters_;  ///< Member and attribute.
    std::vector<Host> hosts_;
    mutable std::map<int, Cluster> started_;
    Verdict verdict_;
};

}  // namespace

Verdict check_criteria(Cluster cluster, const Goal& goal) {
    return Checker(std::move(cluster), goal).run();
}

}  // namespace sharedroot::policy
