#include "fencing/problems.h"

#include <algorithm>

#include "support/error.h"
#include "support/text.h"

namespace sharedroot::fencing {

void Problems::add(const scsi::Lun& lun, const std::string& cause) {
    auto known = std::ranges::find(causes_, cause, &Cause::text);
    if (known == causes_.end()) known = causes_.insert(known, {cause, {}});
    if (std::ranges::count(known->luns, lun.label()) == 0) known->luns.push_back(lun.label());
}

void Problems::add(const scsi::Result& result) {
    const std::string path = result.path ? " through " + result.path->device : "";
    add(*result.lun, describe(result.command) + path + " failed: " + result.cause);
}

std::string Problems::text() const {
    std::vector<std::string> parts;
    parts.reserve(causes_.size());
    for (const Cause& cause : causes_) parts.push_back(joined(cause.luns) + ": " + cause.text);
    return joined(parts, "; ");
}

void Problems::raise(const std::string& consequence) const {
    if (!empty()) throw Error(consequence.empty() ? text() : text() + "; " + consequence);
}

}  // namespace sharedroot::fencing
