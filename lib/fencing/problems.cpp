#include "fencing/problems.h"

#include <algorithm>

#include "support/error.h"
#include "support/text.h"

namespace sharedroot::fencing {

std::string Problem::text() const {
    return cause + (fix.empty() ? "" : "; " + fix) + (luns.empty() ? "" : " [" + joined(luns) + ']');
}

void Problems::add(const Problem& problem) {
    const auto known = std::ranges::find(list_, problem.cause, &Problem::cause);
    if (known == list_.end()) return list_.push_back(problem);
    for (const std::string& lun : problem.luns)
        if (std::ranges::count(known->luns, lun) == 0) known->luns.push_back(lun);
}

void Problems::add(const reservation::Lun& lun, Problem problem) {
    problem.luns = {lun.label()};
    add(problem);
}

void Problems::add(const Problems& more) {
    for (const Problem& problem : more.list_) add(problem);
}

void Problems::add(const reservation::Result& result) {
    const std::string path = result.path ? " through " + result.path->device : "";
    add(*result.lun, describe(result.command) + path + " failed: " + result.cause);
}

std::string Problems::text(const std::string& advice) const {
    std::vector<std::string> parts;
    parts.reserve(list_.size());
    for (Problem problem : list_) {
        if (!advice.empty()) problem.fix = advice;
        parts.push_back(problem.text());
    }
    return joined(parts, "; ");
}

void Problems::throw_if_any(const std::string& advice) const {
    if (!empty()) throw Error(text(advice));
}

}  // namespace sharedroot::fencing
