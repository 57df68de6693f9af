#pragma once

#include <functional>

#include "policy/questions/service.h"

namespace sharedroot::policy {

/// What a scenario does to one primitive.
struct Effect {
    enum class Kind {
        moved,     ///< From the lost node, or because it failed itself.
        dragged,   ///< Moved, restarted or cut back, though it and its node were well.
        reduced,   ///< A clone has lost the instance that was hit, and runs on.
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
    int failures = 0;  ///< Until it leaves the node; 0 if it never does.
    bool quorum = true;
    std::vector<Effect> effects;
};

struct Rehearsal {
    std::vector<Sites> baseline;  ///< By resource, once the present plan is done.
    Scenario present;             ///< What is stranded even then.
    std::vector<Scenario> losses, failures;

    bool strands_anything() const;
};

struct RehearsalOptions {
    bool pairs = false;  ///< Lose each two nodes, too.
    bool losses = true, failures = true;
    std::function<void(std::size_t done, std::size_t total)> progress = [](auto, auto) {};
};

Rehearsal rehearse(const Cluster& cluster, Mode mode, const RehearsalOptions& options);

std::string_view name_of(Effect::Kind kind);

}  // namespace sharedroot::policy
