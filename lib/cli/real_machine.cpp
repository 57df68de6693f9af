#include "cli/real_machine.h"

#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <sys/reboot.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <csignal>
#include <utility>

#include "reservation/child_transport.h"
#include "scsi/device_io.h"
#include "support/file.h"
#include "support/format.h"
#include "support/text.h"

namespace sharedroot::cli {
namespace {

constexpr std::size_t longest_log_line = 960;  // The kernel refuses more.
constexpr int reader_patience_ms = 200;

bool is_writable(int fd, int timeout_ms) {
    pollfd output{fd, POLLOUT, 0};
    return poll(&output, 1, timeout_ms) == 1 && output.revents == POLLOUT;
}

class Stream {
public:
    explicit Stream(int fd) : fd_(fd) {}

    void write(std::string_view text) {
        if (may_block_) {
            lost_ |= !write_all(fd_, text);
            return;
        }
        // A writable pipe takes PIPE_BUF bytes without blocking. fenced reads ours only after we exit.
        for (; !text.empty() && !frozen_; text.remove_prefix(std::min<std::size_t>(text.size(), PIPE_BUF))) {
            if (!is_writable(fd_, std::exchange(patience_ms_, 0))) return;
            write_all(fd_, text.substr(0, PIPE_BUF));
            if (++waits_ < max_waits) patience_ms_ = reader_patience_ms;
        }
    }

    void never_block(const FreezeGuard& guard) {
        const std::string file = Sysroot().link_target(formatted("/proc/self/fd/{}", fd_));
        may_block_ = false;
        frozen_ = file.starts_with('/') && !file.starts_with("/dev/") && !guard.may_touch(file);
    }

    bool lost_output() const { return lost_; }
    bool frozen() const { return frozen_; }

private:
    static constexpr int max_waits = 4;  // So that a slow reader cannot slow a fence.

    int fd_, patience_ms_ = reader_patience_ms, waits_ = 0;
    bool may_block_ = true, frozen_ = false, lost_ = false;
};

volatile std::sig_atomic_t may_explain_timeout = 1, interrupted = 0;

void on_alarm(int) {
    constexpr std::string_view message = "Failed: timed out\n";
    if (may_explain_timeout && is_writable(STDERR_FILENO, 0)) write_all(STDERR_FILENO, message);
    _exit(1);
}

class RealMachine : public Machine {
public:
    explicit RealMachine(std::string name) : name_(std::move(name)) {}

    reservation::Transport& transport() override { return transport_; }
    void out(std::string_view text) override { out_.write(text); }
    void err(std::string_view text) override { err_.write(text); }
    std::string read_input() override { return read_all(STDIN_FILENO, "standard input", mebibyte); }

    std::string read_line() override {
        std::array<char, 256> line;
        const ssize_t count = read(STDIN_FILENO, line.data(), line.size());
        return {line.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0))};
    }

    // syslog(3) would block on a daemon that is stuck writing to the frozen root.
    void log(const Sysroot& sysroot, const std::string& line) override {
        constexpr int daemon_notice = 3 * 8 + 5;
        const std::string message =
            formatted("<{}>{}[{}]: {}", daemon_notice, name_, getpid(), printable(line));
        sockaddr_un address{.sun_family = AF_UNIX};
        sysroot.outside("/dev/log").copy(address.sun_path, sizeof address.sun_path - 1);
        const Descriptor daemon(socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
        if (sendto(daemon.get(), message.data(), message.size(), 0, reinterpret_cast<sockaddr*>(&address),
                   sizeof address) >= 0)
            return;
        const Descriptor kernel(
            open(sysroot.outside("/dev/kmsg").c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC));
        if (kernel) write_all(kernel.get(), message.substr(0, longest_log_line) + '\n');
    }

    void never_block(const FreezeGuard& guard) override {
        out_.never_block(guard);
        err_.never_block(guard);
        may_explain_timeout = !err_.frozen();
    }

    void exit_after(Duration limit) override {
        const auto micros = std::chrono::duration_cast<std::chrono::microseconds>(limit).count();
        const itimerval timer{.it_value = {micros / 1'000'000, micros % 1'000'000}};
        std::signal(SIGALRM, on_alarm);
        setitimer(ITIMER_REAL, &timer, nullptr);
    }

    void catch_interrupts() override {
        for (const int signal : {SIGHUP, SIGINT, SIGTERM}) std::signal(signal, [](int) { interrupted = 1; });
    }

    bool is_interrupted() override { return interrupted != 0; }

    void reboot() override { ::reboot(RB_AUTOBOOT); }

    bool lost_output() const { return out_.lost_output(); }

private:
    std::string name_;
    reservation::ChildTransport transport_{scsi::driver};
    Stream out_{STDOUT_FILENO}, err_{STDERR_FILENO};
};

/// Undoes what a daemon may have left us: closed descriptors, and signals blocked or ignored.
void take_over_process() {
    // Otherwise a disk could be opened as descriptor 1 or 2.
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; ++fd)
        if (fcntl(fd, F_GETFD) < 0) open("/dev/null", O_RDWR);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    std::signal(SIGCHLD, SIG_DFL);
    // Output that cannot be written must not turn a fence into a failure.
    for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, SIG_IGN);
}

}  // namespace

void run_on_this_machine(Program program, int argc, char** argv) {
    take_over_process();
    mallopt(M_ARENA_MAX, 1);  // The threads only wait, and setting up a heap for each costs more.
    const Invocation invocation{std::string(base_name(argv[0])), {argv + 1, argv + argc}};
    RealMachine machine(invocation.name);
    const int status = program(invocation, machine);
    _exit(status == 0 && machine.lost_output() ? 1 : status);
}

}  // namespace sharedroot::cli
