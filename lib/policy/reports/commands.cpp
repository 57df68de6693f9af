#include <set>

#include "policy/reports/reports.h"
#include "support/error.h"
#include "support/text.h"

namespace sharedroot::policy {
namespace {

using Action = Step::Action;
using Words = std::vector<std::string>;

std::string shell_word(const std::string& word) {
    if (printable(word) != word) fail("'{}' holds a control character, so it cannot go into a command", word);
    const auto is_plain = [](unsigned char letter) {
        return std::isalnum(letter) != 0 ||
               std::string_view("_-.:=/@+,").find(static_cast<char>(letter)) != std::string_view::npos;
    };
    if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
    std::string quoted = "'";
    for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
    return quoted + "'";
}

std::string shell_line(Words words) {
    std::ranges::transform(words, words.begin(), shell_word);
    return joined(words, " ") + "\n";
}

class Script {
public:
    explicit Script(const Plan& plan) : plan_(plan), state_(plan.state) {}

    std::string write() {
        text_ = "#!/bin/sh\nset -e\n";
        for (const Step& step : plan_.transition.steps) {
            comment(formatted("{}: {}", describe(state_, step), step.reason));
            if (const Words words = command_for(step); !words.empty()) text_ += shell_line(words);
        }
        if (!steered_.empty()) {
            if (!is(heartbeat)) text_ += "crm_resource --wait\n";
            comment("These moves leave constraints behind. Once the causes are mended, clear them:");
            for (const int top : steered_)
                text_ += "# " + shell_line({"crm_resource", "-U", "-r", state_.instances[top].resource->id});
        }
        for (const Step& step : plan_.transition.blocked)
            text_ +=
                ">&2 " +
                shell_line({"printf", "%s\\n",
                            printable(formatted("blocked: {}: {}", describe(state_, step), step.reason))});
        return plan_.transition.blocked.empty() ? text_ : text_ + "exit 1\n";
    }

private:
    bool is(const Dialect& dialect) const { return state_.dialect.name == dialect.name; }
    void comment(const std::string& text) { text_ += "# " + printable(text) + "\n"; }

    Words command_for(const Step& step) {
        const std::string& node = state_.cluster.nodes[step.node].name;
        if (step.action == Action::fence || step.action == Action::unfence) return fencing_for(step, node);
        if (step.instance == none || step.action == Action::clean_up) return {};
        // Without a status, moves would pin what is really running to nodes that are only guessed at.
        if (!is(rgmanager)) return state_.cluster.status_assumed ? Words() : steering_for(step, node);
        const std::string& service = state_.instances[step.instance].resource->id;
        if (step.action == Action::stop) return {"clusvcadm", "-s", service};
        return {"clusvcadm", step.action == Action::migrate ? "-M" : "-e", service, "-m", node};
    }

    /// Heartbeat has no command that fences and tells the cluster, and a guest is fenced by its container's
    /// stop. In both cases the manager does it, and its starts wait for that.
    Words fencing_for(const Step& step, const std::string& node) const {
        const bool unfences = step.action == Action::unfence;
        if (is(heartbeat) || state_.cluster.nodes[step.node].kind == Node::Kind::guest) return {};
        if (!is(rgmanager)) {
            if (unfences && state_.cluster.status_assumed) return {};
            return {"stonith_admin",
                    unfences                          ? "--unfence"
                    : state_.options.fence_powers_off ? "--fence"
                                                      : "--reboot",
                    node};
        }
        Words words{"fence_node"};
        if (unfences) words.emplace_back("-U");
        if (node.starts_with('-')) words.emplace_back("--");
        words.push_back(node);
        return words;
    }

    /// A CIB's manager stops and starts things itself, and can only be told where they belong. So there is
    /// no command for the stop within a move, for a restart, for a clone's start, or for a second member. Nor
    /// is there one for a promotion: the constraint that it left would outweigh an agent that finds its data
    /// stale.
    Words steering_for(const Step& step, const std::string& node) {
        const Instance& instance = state_.instances[step.instance];
        const int top = state_.top_of(step.instance);
        const Resource& holder = *state_.instances[top].resource;
        if (holder.implicit || holder.bundle != none) return {};
        const bool cloned = holder.kind == Resource::Kind::clone;
        const Sites after = placement_of(plan_, instance.resource_index);
        const std::string& id = cloned || holder.colocated ? holder.id : instance.resource->id;
        Words words;
        if (step.action == Action::stop && !is(heartbeat) && !includes_node(after, step.node) &&
            (cloned || after.empty()) && plan_.assignment[step.instance].scores[step.node] >= 0 &&
            plan_.assignment[step.instance].tie_break == TieBreak::search) {
            // The manager would leave it running: only our search wants it out of the way.
            words = {"crm_resource", "--ban", "--resource", cloned ? id : instance.resource->id,
                     "--node",       node};
        } else if ((step.action == Action::start || step.action == Action::migrate) && !cloned &&
                   !instance.active_on(step.node)) {
            // Without --force, a move fails if the manager has made it already.
            words = is(heartbeat)
                        ? Words{"crm_resource", "-M", "-r", id, "-H", node}
                        : Words{"crm_resource", "--move", "--force", "--resource", id, "--node", node};
        }
        if (words.empty() || !issued_.insert(words).second) return {};
        steered_.insert(cloned || id == holder.id ? top : step.instance);
        return words;
    }

    const Plan& plan_;
    const ClusterState& state_;
    std::string text_;
    std::set<Words> issued_;
    std::set<int> steered_;
};

}  // namespace

std::string plan_as_commands(const Plan& plan) {
    return Script(plan).write();
}

}  // namespace sharedroot::policy
