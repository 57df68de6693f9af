#include "policy/model/score.h"

#include <cstdlib>

#include "support/text.h"

namespace sharedroot::policy {

std::optional<Score> parse_score(std::string_view text) {
    const std::string word = lower_case(trimmed(text));
    if (word == "infinity" || word == "+infinity") return infinity;
    if (word == "-infinity") return -infinity;
    char* stop = nullptr;
    const long long value = std::strtoll(word.c_str(), &stop, 10);
    if (stop == word.c_str()) return {};
    return clamped(value);
}

std::string score_text(Score score) {
    if (score >= infinity) return "INFINITY";
    return score <= -infinity ? "-INFINITY" : std::to_string(score);
}

}  // namespace sharedroot::policy
