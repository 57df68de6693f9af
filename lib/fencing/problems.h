#pragma once

#include <string>
#include <vector>

#include "scsi/dispatcher.h"

namespace sharedroot::fencing {

/// What is wrong with which LUNs, told in one line with the LUNs of each cause together.
class Problems {
public:
    void add(const scsi::Lun& lun, const std::string& cause);

    /// A command that failed.
    void add(const scsi::Result& result);

    bool empty() const { return causes_.empty(); }
    std::string text() const;

    /// Throws Error, ending with `consequence`, unless there are none.
    void raise(const std::string& consequence = {}) const;

private:
    struct Cause {
        std::string text;
        std::vector<std::string> luns;
    };

    std::vector<Cause> causes_;
};

}  // namespace sharedroot::fencing
