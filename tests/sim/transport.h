#pragma once

#include <functional>
#include <vector>

#include "scsi/transport.h"
#include "sim/array.h"

namespace sharedroot::sim {

/// Where a device of one host leads, and what is wrong on the way.
struct Wire {
    enum class Fault { none, dead, blocked, hung };

    Lun* lun = nullptr;
    Nexus nexus = 0;
    std::string wwid;
    const std::string* contents = nullptr;
    Fault fault = Fault::none;
};

/// One host's view of the simulated array, on a clock that only moves when the host waits.
class Transport : public scsi::Transport {
public:
    struct Sent {
        std::string device;
        scsi::Command command;
    };

    std::map<std::string, Wire> wires;  ///< By device.
    Duration latency = std::chrono::milliseconds(1), change_latency = latency;
    std::vector<Sent> sent;
    std::size_t most_in_flight = 0;

    /// Runs as each command arrives. A reply stands in for the array's.
    std::function<std::optional<scsi::Reply>(const Sent&)> before;
    std::function<void(const Sent&)> after;

    scsi::Ticket submit(const scsi::Path& path, const scsi::Command& command) override;
    std::vector<scsi::Completion> wait(Time until) override;
    void abandon(scsi::Ticket ticket) override;
    Time now() override { return now_; }

    std::size_t changes_sent() const;

private:
    std::optional<scsi::Reply> deliver(const Sent& request);

    Time now_{std::chrono::hours(1)};
    std::multimap<Time, scsi::Ticket> arrivals_;
};

}  // namespace sharedroot::sim
