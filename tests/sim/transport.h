#pragma once

#include <functional>
#include <vector>

#include "reservation/transport.h"
#include "sim/array.h"

namespace sharedroot::sim {

/// Where a device of one host leads, and what is wrong on the way.
struct Wire {
    enum class Fault { none, dead, blocked, hung, flaky, standby, in_transition, unmapped };

    Lun* lun = nullptr;
    Nexus nexus = 0;
    std::string wwid;
    const std::string* contents = nullptr;
    Fault fault = Fault::none;
};

/// One host's view of the simulated array, on a clock that only moves when the host waits.
class Transport : public reservation::Transport {
public:
    struct Sent {
        std::string device;
        reservation::Command command;
    };

    std::map<std::string, Wire> wires;  ///< By device.
    Duration latency = std::chrono::milliseconds(1), change_latency = latency;
    std::vector<Sent> sent;
    std::size_t most_in_flight = 0;

    /// Runs as each command arrives. A reply stands in for the array's.
    std::function<std::optional<reservation::RawReply>(const Sent&)> before;
    std::function<void(const Sent&)> after;

    reservation::Ticket submit(const reservation::Path& path, const reservation::Command& command) override;
    std::vector<reservation::Completion> wait(Time until) override;
    void abandon(reservation::Ticket ticket) override;
    Time now() override { return now_; }

    std::size_t changes_sent() const;

private:
    std::optional<reservation::RawReply> deliver(const Sent& request);

    Time now_{std::chrono::hours(1)};
    std::multimap<Time, reservation::Ticket> arrivals_;
};

}  // namespace sharedroot::sim
