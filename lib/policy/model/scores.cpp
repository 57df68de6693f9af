#include "policy/model/scores.h"

namespace sharedroot::policy {

int Scores::allowed_count() const {
    return static_cast<int>(std::ranges::count_if(values_, [](Score score) { return score >= 0; }));
}

void Scores::ban_everywhere(const Cause& cause) {
    for (int node = 0; node < size(); ++node) ban(node, cause);
}

void Scores::replace(int node, Score points, const Cause& cause) {
    values_[node] = points;
    if (records(node)) terms_.push_back({node, points, cause, true});
}

void Scores::roll_back(Mark mark) {
    values_ = std::move(mark.values);
    terms_.resize(mark.terms);
}

std::vector<Term> Scores::terms(int node) const {
    std::vector<Term> found;
    for (const Term& term : terms_) {
        if (term.node != node) continue;
        if (term.replaces) found.clear();
        found.push_back(term);
    }
    return found;
}

}  // namespace sharedroot::policy
