#include "policy/model/rule.h"

#include <strings.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "support/text.h"

namespace sharedroot::policy {
namespace {

using Test = Condition::Test;
using Type = Condition::Type;

template <class Number>
int sign_of_difference(Number a, Number b) {
    return (a > b) - (a < b);
}

/// Nothing if either side does not begin with a number in range.
template <class Parse>
std::optional<int> compare_numbers(const std::string& a, const std::string& b, Parse parse) {
    char *a_stop = nullptr, *b_stop = nullptr;
    errno = 0;
    const auto left = parse(a.c_str(), &a_stop), right = parse(b.c_str(), &b_stop);
    if (errno != 0 || a_stop == a.c_str() || b_stop == b.c_str()) return {};
    return sign_of_difference(left, right);
}

int compare(const std::string& a, const std::string& b, Type type) {
    std::optional<int> order;
    if (type == Type::version) order = compare_versions(a, b);
    if (type == Type::number) order = compare_numbers(a, b, std::strtod);
    if (type == Type::integer)
        order =
            compare_numbers(a, b, [](const char* text, char** stop) { return std::strtoll(text, stop, 10); });
    return order ? *order : strcasecmp(a.c_str(), b.c_str());
}

}  // namespace

int compare_versions(std::string_view a, std::string_view b) {
    const auto left = split(a, "."), right = split(b, ".");
    const auto piece = [](const auto& pieces, std::size_t i) {
        return i < pieces.size() ? std::strtoll(std::string(pieces[i]).c_str(), nullptr, 10) : 0;
    };
    for (std::size_t i = 0; i < std::max(left.size(), right.size()); ++i)
        if (const int order = sign_of_difference(piece(left, i), piece(right, i))) return order;
    return 0;
}

bool Condition::holds(const Attributes& attributes, const Dialect& dialect) const {
    const auto child_holds = [&](const Condition& child) { return child.holds(attributes, dialect); };
    if (test == Test::all) return std::ranges::all_of(children, child_holds);
    if (test == Test::any) return std::ranges::any_of(children, child_holds);

    const auto found = attributes.find(attribute);
    if (found == attributes.end()) return test == Test::not_defined || test == Test::ne;
    if (test == Test::defined || test == Test::not_defined) return test == Test::defined;

    Type as = type;
    if (as == Type::unstated && dialect.orderings_are_numeric && test != Test::eq && test != Test::ne)
        as = (found->second + value).find('.') == std::string::npos ? Type::integer : Type::number;
    const int order = compare(found->second, value, as);
    switch (test) {
        case Test::eq: return order == 0;
        case Test::ne: return order != 0;
        case Test::lt: return order < 0;
        case Test::lte: return order <= 0;
        case Test::gt: return order > 0;
        default: return order >= 0;
    }
}

}  // namespace sharedroot::policy
