#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/freeze_guard.h"
#include "support/key.h"

namespace sharedroot::state {

struct StockState {
    Key key{};
    std::vector<std::string> devices;
    bool of_fence_mpath = false;  ///< Which derives no keys: it is told them.
};

/// The state files of the Python and RHEL6 agents, which their watchdog scripts read.
class StockFiles {
public:
    /// `run` stands for /var/run; `mpath_store` is fence_mpath's store_path.
    StockFiles(std::string run, const std::optional<std::string>& mpath_store)
        : run_(std::move(run)), mpath_file_(mpath_store.value_or(run_ + "/cluster") + "/mpath.devices") {}

    /// Nothing if no agent has left a key and devices.
    std::optional<StockState> load(const FreezeGuard& guard) const;

    void add(const StockState& state) const;

    /// Whether `guard` lets them be written.
    bool may_touch(const FreezeGuard& guard) const {
        return guard.may_touch(run_ + "/cluster") && guard.may_touch(mpath_file_);
    }

    void remove(const std::vector<std::string>& devices) const;
    void remove_all() const;

private:
    /// Each has a .key and a .dev file.
    std::vector<std::string> stems() const { return {run_ + "/cluster", run_ + "/cluster/fence_scsi"}; }

    std::string run_, mpath_file_;
};

}  // namespace sharedroot::state
