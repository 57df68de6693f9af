#pragma once

#include <map>

#include "reservation/driver.h"
#include "reservation/transport.h"
#include "support/file.h"
#include "support/frames.h"

namespace sharedroot::reservation {

/// Has a child process send the commands. A thread that is stuck on /dev/sdX or on a full queue cannot be
/// killed, and would keep this process, its caller's pipes and its locks until the path fails.
class ChildTransport : public Transport {
public:
    enum class Server {
        child,   ///< Or a thread, while the machine cannot fork.
        thread,  ///< For a sanitizer to watch.
    };

    /// Nothing is started before the first command.
    explicit ChildTransport(const Driver& driver, Server server = Server::child)
        : driver_(driver), server_(server) {}

    Ticket submit(const Path& path, const Command& command) override;
    std::vector<Completion> wait(Time until) override;
    void abandon(Ticket ticket) override;
    Time now() override { return std::chrono::steady_clock::now(); }

private:
    void start_server();
    std::vector<Completion> lose_server();

    Driver driver_;
    Server server_;
    Descriptor socket_;
    FrameReader reader_;
    std::string unsent_;  ///< A round's orders go in one write.
    std::map<Ticket, Command> awaited_;
    Ticket last_ticket_ = 0;
};

}  // namespace sharedroot::reservation
