#pragma once

#include <string>
#include <vector>

#include "reservation/dispatcher.h"

namespace sharedroot::fencing {

struct Problem {
    std::string cause;
    std::string kind;  ///< A fixed name, for the scripts that read `check`.
    std::string fix;
    std::vector<std::string> luns;

    /// The LUNs come last, since cluster managers log only the start of a line.
    std::string text() const;
};

/// What is wrong with which LUNs, told in one line with the LUNs of each cause together.
class Problems {
public:
    void add(const Problem& problem);
    void add(const reservation::Lun& lun, Problem problem);
    void add(const reservation::Lun& lun, const std::string& cause) { add(lun, Problem{cause}); }
    void add(const Problems& more);

    /// A command that failed.
    void add(const reservation::Result& result);

    bool empty() const { return list_.empty(); }
    const std::vector<Problem>& list() const { return list_; }

    /// `advice` stands in for each problem's own fix.
    std::string text(const std::string& advice = {}) const;

    /// Throws Error.
    void throw_if_any(const std::string& advice = {}) const;

private:
    std::vector<Problem> list_;
};

}  // namespace sharedroot::fencing
