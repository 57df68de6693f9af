#pragma once

#include <map>
#include <string>
#include <vector>

#include "policy/model/dialect.h"

namespace sharedroot::policy {

using Attributes = std::map<std::string, std::string, std::less<>>;

/// A test of a node's attributes. What does not depend on a node, such as a date, is decided by the reader.
struct Condition {
    enum class Test { all, any, defined, not_defined, eq, ne, lt, lte, gt, gte };
    enum class Type { unstated, string, integer, number, version };

    Test test = Test::all;  ///< With no children, `all` always holds and `any` never does.
    Type type = Type::unstated;
    std::string attribute, value;
    std::vector<Condition> children;

    static Condition constant(bool truth) { return {.test = truth ? Test::all : Test::any}; }
    bool holds(const Attributes& attributes, const Dialect& dialect) const;
};

/// Negative, zero or positive, comparing dotted numbers piece by piece.
int compare_versions(std::string_view a, std::string_view b);

}  // namespace sharedroot::policy
