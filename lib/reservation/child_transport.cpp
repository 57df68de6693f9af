#include "reservation/child_transport.h"

#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <thread>

#include "reservation/command_server.h"
#include "reservation/messages.h"
#include "support/error.h"
#include "support/process.h"

namespace sharedroot::reservation {
namespace {

bool serve_as_child(const Driver& driver) {
    // It ends with its parent, but may have a trial key to take back first.
    for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM}) std::signal(signal, SIG_IGN);
    if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0 && files.rlim_cur < files.rlim_max) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
    serve_commands(STDOUT_FILENO, driver);
    return true;
}

}  // namespace

void ChildTransport::start_server() {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
        fail("cannot start the process that talks to the disks: {}", error_text(errno));
    socket_ = Descriptor(ends[0]);
    Descriptor servers_end(ends[1]);
    if (server_ == Server::child && start_child(ends[1], [&] { return serve_as_child(driver_); }) > 0) return;
    std::thread([socket = std::move(servers_end), driver = driver_] {
        serve_commands(socket.get(), driver);
    }).detach();
}

Ticket ChildTransport::submit(const Path& path, const Command& command) {
    if (!socket_) start_server();
    awaited_[++last_ticket_] = command;
    unsent_ += framed(Order{last_ticket_, command, path});
    return last_ticket_;
}

void ChildTransport::abandon(Ticket ticket) {
    if (awaited_.erase(ticket) > 0)
        send_all(socket_.get(), std::exchange(unsent_, {}) + framed(Order{ticket}));
}

std::vector<Completion> ChildTransport::wait(Time until) {
    if (!send_all(socket_.get(), std::exchange(unsent_, {}))) return lose_server();
    std::vector<Completion> completions;
    while (completions.empty()) {
        const auto left = std::chrono::ceil<std::chrono::milliseconds>(until - now()).count();
        pollfd input{socket_.get(), POLLIN, 0};
        if (poll(&input, 1, static_cast<int>(std::clamp<decltype(+left)>(left, 0, INT32_MAX))) <= 0) break;
        auto frames = reader_.read(socket_.get());
        if (!frames) return lose_server();
        for (Fields& frame : *frames) {
            Outcome outcome = outcome_of(std::move(frame));
            if (const auto command = awaited_.extract(outcome.ticket))
                completions.push_back(
                    {outcome.ticket, driver_.decode(command.mapped(), std::move(outcome.reply))});
        }
    }
    return completions;
}

/// The next command starts another.
std::vector<Completion> ChildTransport::lose_server() {
    std::vector<Completion> completions;
    for (const auto& [ticket, command] : std::exchange(awaited_, {}))
        completions.push_back({ticket, {Status::lost, "the process that talks to the disks has died"}});
    socket_ = Descriptor();
    reader_ = {};
    return completions;
}

}  // namespace sharedroot::reservation
