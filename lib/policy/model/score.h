#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sharedroot::policy {

using Score = int;
inline constexpr Score infinity = 1'000'000;

constexpr Score clamped(std::int64_t value) {
    return static_cast<Score>(std::clamp<std::int64_t>(value, -infinity, infinity));
}

/// -INFINITY wins, then INFINITY; other sums are clamped.
constexpr Score add_scores(Score a, Score b) {
    if (a <= -infinity || b <= -infinity) return -infinity;
    if (a >= infinity || b >= infinity) return infinity;
    return clamped(a + b);
}

/// A number or a signed INFINITY. As in the resource managers, what follows the digits is dropped.
std::optional<Score> parse_score(std::string_view text);
std::string score_text(Score score);

}  // namespace sharedroot::policy
