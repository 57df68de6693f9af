#include <ctime>

#include "policy/readers/cib.h"

namespace sharedroot::policy {
namespace {

std::tm local_fields(Time time) {
    const std::time_t seconds = time;
    std::tm fields{};
    localtime_r(&seconds, &fields);
    return fields;
}

std::optional<Time> read_time(const Reading& reading, const Setting& setting) {
    if (setting.text.empty()) return {};
    const auto time = parse_time(setting.text);
    if (!time) reading.refuse(setting, "an ISO 8601 date");
    return time;
}

Time after_duration(const Reading& reading, Time start, const Element& duration) {
    const auto amount = [&](std::string_view unit) { return reading.count(attribute(duration, unit), 0); };
    std::tm fields = local_fields(start);
    fields.tm_year += amount("years");
    fields.tm_mon += amount("months");
    fields.tm_mday += 7 * amount("weeks") + amount("days");
    fields.tm_hour += amount("hours");
    fields.tm_min += amount("minutes");
    fields.tm_sec += amount("seconds");
    fields.tm_isdst = -1;
    return std::mktime(&fields);
}

std::optional<Time> read_end(const Reading& reading, const Element& expression) {
    if (const auto end = read_time(reading, attribute(expression, "end"))) return end;
    const auto start = read_time(reading, attribute(expression, "start"));
    const auto durations = expression.all("duration");
    if (!start || durations.empty()) return {};
    return after_duration(reading, *start, *durations.front());
}

/// Ranges are "9", "9-16", "9-" or "-16".
bool in_range(const Reading& reading, const Setting& range, int value) {
    const std::size_t dash = range.text.find('-');
    const auto bound = [&](std::string_view text) {
        if (text.empty() && dash != std::string_view::npos) return value;
        const auto number = parse_integer<int>(trimmed(text));
        if (!number) reading.refuse(range, "a number or a range such as 9-16");
        return *number;
    };
    const int low = bound(range.text.substr(0, dash));
    const int high = dash == std::string_view::npos ? low : bound(range.text.substr(dash + 1));
    return low <= value && value <= high;
}

bool date_spec_holds(const Reading& reading, const Element& spec) {
    if (spec.find("moon")) reading.refuse(spec, "phases of the moon are not supported");
    const std::tm now = local_fields(reading.cluster.now);
    constexpr std::pair<std::string_view, const char*> fields[] = {
        {"years", "%Y"},   {"months", "%m"},   {"monthdays", "%d"}, {"hours", "%H"}, {"minutes", "%M"},
        {"seconds", "%S"}, {"yeardays", "%j"}, {"weekyears", "%G"}, {"weeks", "%V"}, {"weekdays", "%u"}};
    return std::ranges::all_of(fields, [&](const auto& field) {
        const Setting range = attribute(spec, field.first);
        char digits[16];
        const std::size_t length = std::strftime(digits, sizeof digits, field.second, &now);
        return !range || in_range(reading, range, parse_integer<int>({digits, length}).value_or(0));
    });
}

}  // namespace

bool date_expression_holds(const Reading& reading, const Element& expression) {
    enum class Test { in_range, gt, lt, eq, neq, date_spec };
    using enum Test;
    const Test test = reading.choice(
        attribute(expression, "operation"), in_range,
        {{"in_range", in_range}, {"gt", gt}, {"lt", lt}, {"eq", eq}, {"neq", neq}, {"date_spec", date_spec}});
    const Time now = reading.cluster.now;
    const auto start = read_time(reading, attribute(expression, "start"));
    const auto end = read_end(reading, expression);
    switch (test) {
        case in_range: return (start || end) && now >= start.value_or(now) && now <= end.value_or(now);
        case gt: return start && now > *start;
        case lt: return end && now < *end;
        case eq: return start == now;
        case neq: return start != now;
        case date_spec: break;
    }
    const auto specs = expression.all("date_spec");
    if (specs.empty()) reading.refuse(expression, "<date_expression> has no <date_spec>");
    return date_spec_holds(reading, *specs.front());
}

std::optional<Time> end_of_rule(const Reading& reading, const Element& rule) {
    if (rule.find("boolean-op") == "or" && rule.children.size() > 1) return {};
    for (const Element* expression : rule.all("date_expression"))
        if (const std::string_view test = expression->find("operation").value_or("in_range");
            test == "lt" || test == "in_range")
            if (const auto end = read_end(reading, *expression)) return end;
    return {};
}

}  // namespace sharedroot::policy
