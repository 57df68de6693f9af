#include "policy/model/time.h"

#include <ctime>
#include <string>

#include "support/text.h"

namespace sharedroot::policy {
namespace {

constexpr std::int64_t second = 1000, minute = 60 * second, hour = 60 * minute, day = 24 * hour;

/// Reads the first of `formats` that fits, and moves past it.
bool scan(const char*& text, std::initializer_list<const char*> formats, std::tm& fields) {
    for (const char* format : formats) {
        std::tm attempt = fields;
        if (const char* rest = strptime(text, format, &attempt)) {
            text = rest;
            fields = attempt;
            return true;
        }
    }
    return false;
}

bool scan_date(const char*& text, std::tm& fields) {
    if (scan(text, {"%Y-%m-%d", "%Y-%j", "%Y%m%d"}, fields)) return true;
    // strptime has no ISO weeks, so the week is read as a second and counted from 4 January.
    if (!scan(text, {"%Y-W%S-%u"}, fields)) return false;
    std::tm fourth{.tm_mday = 4, .tm_year = fields.tm_year};
    timegm(&fourth);
    const int monday = 4 - (fourth.tm_wday + 6) % 7;
    fields = {.tm_mday = monday + 7 * (fields.tm_sec - 1) + (fields.tm_wday + 6) % 7,
              .tm_year = fields.tm_year};
    return true;
}

std::optional<std::int64_t> unit_length(std::string_view unit, bool iso, bool after_t) {
    if (iso && unit == "m" && !after_t) return 30 * day;
    constexpr std::pair<std::string_view, std::int64_t> units[] = {
        {"", second},  {"s", second},   {"sec", second}, {"ms", 1},    {"msec", 1},
        {"m", minute}, {"min", minute}, {"h", hour},     {"hr", hour}, {"hour", hour},
        {"d", day},    {"w", 7 * day},  {"y", 365 * day}};
    // As in the resource managers, "10seconds" and "5mins" will do.
    for (const auto& [name, length] : units)
        if (name == unit || (name.size() > 2 && unit.starts_with(name))) return length;
    return {};
}

}  // namespace

std::optional<Time> parse_time(std::string_view text) {
    const std::string copy(trimmed(text));
    const char* rest = copy.c_str();
    std::tm fields{.tm_mday = 1};
    if (!scan_date(rest, fields)) return {};
    scan(rest, {"T%H:%M:%S", " %H:%M:%S", "T%H:%M", " %H:%M", "T%H%M%S"}, fields);
    const bool has_offset = scan(rest, {" %z"}, fields);
    if (*rest != '\0') return {};
    const Time offset = fields.tm_gmtoff;
    fields.tm_isdst = -1;
    return has_offset ? timegm(&fields) - offset : std::mktime(&fields);
}

std::optional<std::int64_t> parse_interval(std::string_view text) {
    const std::string word = lower_case(trimmed(text));
    const bool iso = word.starts_with('p');
    std::string_view rest = std::string_view(word).substr(iso ? 1 : 0);
    const auto take = [&](std::size_t length) {
        const std::string_view taken = rest.substr(0, length);
        rest.remove_prefix(taken.size());
        return taken;
    };
    std::int64_t total = 0;
    bool after_t = false;
    do {
        if (iso && rest.starts_with('t')) after_t = !take(1).empty();
        const auto count = parse_integer<int>(take(rest.find_first_not_of("0123456789")));
        const auto unit = unit_length(trimmed(take(iso ? 1 : rest.size())), iso, after_t);
        std::int64_t length = 0;
        if (!count || !unit || __builtin_mul_overflow(*count, *unit, &length) ||
            __builtin_add_overflow(total, length, &total))
            return {};
    } while (!rest.empty());
    return total;
}

std::string time_text(Time time) {
    const std::time_t seconds = time;
    std::tm fields{};
    char text[64];
    return gmtime_r(&seconds, &fields)
               ? std::string(text, std::strftime(text, sizeof text, "%F %TZ", &fields))
               : std::to_string(time);
}

}  // namespace sharedroot::policy
