// Whether the fencer has a device for a node. The scheduler never asks: it waits for the fence for ever.
#include "policy/model/fence_agents.h"
#include "policy/unpack/cluster_state.h"
#include "support/format.h"
#include "support/text.h"

namespace sharedroot::policy {
namespace {

/// Whether the device's own settings rule the node out.
bool leaves_out(const Definition& device, std::string_view node) {
    const std::string_view check = device.parameter("pcmk_host_check");
    if (!check.empty() && check != "static-list") return false;
    constexpr std::string_view separators = " \t\n,;";
    auto hosts = split(device.parameter("pcmk_host_list"), separators);
    for (const std::string_view entry : split(device.parameter("pcmk_host_map"), " \t\n;"))
        hosts.push_back(entry.substr(0, entry.find_first_of(":=")));
    // Heartbeat's plug-ins have lists of their own. Their names have no "fence_" in them.
    if (hosts.empty() && check.empty() && device.agent.find("fence_") == std::string::npos)
        for (const std::string_view name : {"hostlist", "hostname"})
            for (const std::string_view host : split(device.parameter(name), separators))
                hosts.push_back(host.substr(0, host.find(':')));
    if (hosts.empty()) return !check.empty();
    return std::ranges::none_of(hosts,
                                [&](std::string_view host) { return equal_ignoring_case(host, node); });
}

std::string cannot_fence(std::string_view device) {
    return formatted("{} cannot fence a node by itself", device);
}

class Fencer {
public:
    Fencer(const ClusterState& state, int node, const std::vector<int>& lost)
        : state_(state), configuration_(state.configuration), node_(node), lost_(lost) {}

    std::string obstacle() const {
        if (!state_.options.fencing) return "fencing is off";
        if (state_.cluster.nodes[node_].kind == Node::Kind::guest) return {};
        std::vector<std::string> faults;
        for (const FencingLevel& level : configuration_.fencing_levels) {
            if (level.node != node_) continue;
            const std::string fault = fault_of(level);
            if (fault.empty()) return {};
            faults.push_back(formatted("{} (line {})", fault, level.line));
        }
        if (!faults.empty() && !watchdog_covers()) return joined(faults, "; ");
        if (state_.dialect.fences_by_method) return "it has no fence method";
        if (watchdog_covers()) return {};

        bool any_device = false;
        for (int device = 0; device < std::ssize(configuration_.resources); ++device) {
            const Resource& resource = configuration_.resources[device];
            any_device |= resource.fence_device;
            if (!resource.fence_device || leaves_out(resource.definition, name())) continue;
            faults.push_back(fences_by_itself(resource.definition.agent) ? fault_of(device)
                                                                         : cannot_fence(resource.id));
            if (faults.back().empty()) return {};
        }
        if (!faults.empty()) return joined(faults, "; ");
        return any_device ? "no fence device lists it" : "there is no fence device";
    }

private:
    const std::string& name() const { return state_.cluster.nodes[node_].name; }

    /// A fence_watchdog device narrows down the nodes that are trusted to reset themselves. Under
    /// two_node both halves of a split keep quorum, so sbd has no safe half to leave running.
    bool watchdog_covers() const {
        return state_.options.watchdog_fences && !state_.cluster.voting.two_node &&
               std::ranges::none_of(configuration_.resources, [&](const Resource& device) {
                   return device.definition.agent.ends_with(":fence_watchdog") &&
                          leaves_out(device.definition, name());
               });
    }

    bool is_allowed(int instance, int host) const {
        const Instance& device = state_.instances[instance];
        return device.scores[host] >= 0 &&
               (device.parent == none || state_.instances[device.parent].scores[host] >= 0);
    }

    std::string fault_of(int device) const {
        const Resource& resource = configuration_.resources[device];
        if (resource.target_role.value == Role::stopped) return resource.id + " is disabled";
        if (leaves_out(resource.definition, name())) return resource.id + " does not list it";
        for (const int instance : state_.instances_of[device])
            for (int host = 0; host < state_.node_count(); ++host)
                if (host != node_ && std::ranges::count(lost_, host) == 0 && state_.nodes[host].online &&
                    !state_.cluster.nodes[host].is_remote() && is_allowed(instance, host))
                    return {};
        return resource.id + " may run on no node that is left";
    }

    std::string fault_of(const FencingLevel& level) const {
        if (level.devices.empty()) return "its method has no device";
        bool effective = false;
        for (const std::string& device : level.devices) {
            if (const auto agent = configuration_.fence_agents.find(device);
                agent != configuration_.fence_agents.end()) {
                // Nothing after fence_manual happens without an operator, either.
                if (agent->second.ends_with("fence_manual")) return cannot_fence(device);
                effective |= fences_by_itself(agent->second);
            } else if (device == "watchdog" && watchdog_covers()) {
                effective = true;
            } else {
                const int found = configuration_.find(device).resource;
                if (found == none || !configuration_.resources[found].fence_device)
                    return formatted("there is no fence device '{}'", device);
                if (std::string fault = fault_of(found); !fault.empty()) return fault;
                effective |= fences_by_itself(configuration_.resources[found].definition.agent);
            }
        }
        return effective ? "" : cannot_fence(level.devices.front());
    }

    const ClusterState& state_;
    const Configuration& configuration_;
    int node_;
    const std::vector<int>& lost_;
};

}  // namespace

std::string why_unfenceable(const ClusterState& state, int node, const std::vector<int>& lost) {
    return Fencer(state, node, lost).obstacle();
}

}  // namespace sharedroot::policy
