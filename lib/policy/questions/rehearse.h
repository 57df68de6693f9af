#pragma once

#include <functional>

#include "policy/questions/service.h"
#include "policy/questions/traps.h"

namespace sharedroot::policy {

/// What a scenario does to one primitive.
struct Effect {
    enum class Kind {
        moved,     ///< From the lost node, or because it failed itself.
        dragged,   ///< Moved, restarted or cut back, though it and its node were well.
        reduced,   ///< A clone has lost the instance that was hit, and runs on.
        idle,      ///< A fence device runs nowhere, which matters only if a node then cannot be fenced.
        stranded,  ///< It runs nowhere, or is promoted nowhere.
    };

    int resource = none;
    Kind kind = Kind::moved;
    Sites arrivals;      ///< Where it is started or promoted.
    std::string reason;  ///< Why it is stranded.
};

struct Scenario {
    std::vector<int> nodes;  ///< Those that are lost, or the one on which `resource` fails.
    int resource = none;
    int failures = 0;       ///< Until it leaves the node; 0 if it never does.
    bool monitored = true;  ///< Otherwise the cluster never learns of the failure.
    bool promoted = false;  ///< It is the promoted instance that fails.
    bool quorum = true;
    std::vector<std::pair<int, std::string>> unfenceable;  ///< Lost nodes that nothing can fence, and why.
    std::vector<Effect> effects;
};

struct Rehearsal {
    std::vector<Sites> baseline;  ///< By resource, once the present plan is done.
    Scenario present;             ///< What is stranded even then.
    std::vector<Scenario> losses, failures;

    std::vector<Trap> traps;

    bool strands_anything() const;
    bool can_fence_all() const;
    bool passes() const { return !strands_anything() && can_fence_all(); }
};

struct RehearsalOptions {
    std::optional<bool> quorum;  ///< After a loss, in place of the count of votes.
    bool pairs = false;          ///< Lose each two nodes, too.
    bool losses = true, failures = true;
    std::function<void(std::size_t done, std::size_t total)> progress = [](auto, auto) {};
};

Rehearsal rehearse(const Cluster& cluster, Mode mode, const RehearsalOptions& options);

/// One reason why a rehearsal fails, in names that hold from one configuration to another.
struct Fault {
    /// The last two fail no rehearsal. They are faults only of a change that brings them about.
    enum class Kind { unfenceable, stranded, unnoticed, unmoved };

    Kind kind;
    std::string when;     ///< "without n1"
    std::string subject;  ///< A node or a resource.
    std::string reason;
};

/// A node that cannot be fenced is listed once.
std::vector<Fault> faults_of(const Cluster& cluster, const Rehearsal& rehearsal);

/// "as things stand", "without n1+n2", "when db fails"
std::string title_of(const Cluster& cluster, const Scenario& scenario);

/// "n1+n2"
std::string nodes_of(const Cluster& cluster, const Scenario& scenario);

std::string_view name_of(Effect::Kind kind);

}  // namespace sharedroot::policy
