#pragma once

#include <functional>
#include <memory>

#include "scsi/transport.h"

namespace sharedroot::scsi {

/// Overlaps blocking commands on a bounded pool of threads, started as they are needed.
class ThreadedTransport : public Transport {
public:
    /// Blocks until the command ends or a signal interrupts it.
    using Executor = std::function<Reply(const Path&, const Command&)>;

    explicit ThreadedTransport(Executor executor);
    ~ThreadedTransport() override;

    Ticket submit(const Path& path, const Command& command) override;
    std::vector<Completion> wait(Time until) override;
    void abandon(Ticket ticket) override;
    Time now() override { return std::chrono::steady_clock::now(); }

private:
    struct Pool;
    std::shared_ptr<Pool> pool_;  ///< Shared with the threads, since a stuck one outlives us.
};

}  // namespace sharedroot::scsi
