#include "policy/questions/explain.h"

#include "policy/questions/names.h"
#include "policy/questions/shortfall.h"
#include "support/text.h"

namespace sharedroot::policy {

Explanation explain(const Plan& plan, int resource) {
    const std::vector<int> primitives = primitives_of(plan.state.configuration, resource);
    Explanation result{resource};
    for (const int primitive : primitives) {
        const auto& instances = plan.state.instances_of[primitive];
        result.instances.insert(result.instances.end(), instances.begin(), instances.end());
        if (!result.causes.empty() || !falls_short(plan, primitive)) continue;
        result.causes = chain_of_causes(plan, primitive);
        result.remedy = find_remedy(plan, result.causes);
    }
    result.traps = standing_traps(plan.state.cluster, resource);
    for (Trap& trap : pending_traps(plan, resource)) result.traps.push_back(std::move(trap));

    const Shortfall shortfall = native_shortfall(plan);
    bool concerned = false;
    for (const Shortfall::Loss& loss : shortfall.losses)
        if (std::ranges::count(primitives, loss.resource) > 0) {
            result.traps.push_back({"native-strands", loss.text});
            concerned = true;
        }
    if (concerned) result.traps.push_back({"native-strands", advice_for(shortfall)});
    return result;
}

}  // namespace sharedroot::policy
