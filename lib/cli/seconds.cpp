#include "cli/seconds.h"

#include "support/error.h"
#include "support/text.h"

namespace sharedroot::cli {

Duration parse_seconds(const std::string& text, std::string_view option) {
    constexpr double one_day = 86400;
    std::string_view number = trimmed(text);
    if (number.ends_with('s')) number.remove_suffix(1);  // As Pacemaker's users write it.
    double seconds = -1;
    const auto parsed = std::from_chars(number.begin(), number.end(), seconds, std::chars_format::fixed);
    if (parsed.ptr != number.end() || !(seconds >= 0 && seconds <= one_day))
        fail("{} must be a number of seconds from 0 to {}, not '{}'", option, one_day, text);
    return std::chrono::duration_cast<Duration>(std::chrono::duration<double>(seconds));
}

}  // namespace sharedroot::cli
