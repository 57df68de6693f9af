#include "support/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "support/file.h"

namespace sharedroot {
namespace {

using std::chrono::milliseconds;
using std::chrono::steady_clock;

std::optional<std::string> read_until_closed(int fd, milliseconds timeout) {
    const auto deadline = steady_clock::now() + timeout;
    std::string text;
    std::array<char, 4096> buffer;
    while (text.size() < 64 * mebibyte) {
        const auto left = std::chrono::ceil<milliseconds>(deadline - steady_clock::now()).count();
        pollfd input{fd, POLLIN, 0};
        if (left <= 0 || poll(&input, 1, static_cast<int>(left)) <= 0) break;
        const ssize_t count = read(fd, buffer.data(), buffer.size());
        if (count == 0) return text;
        if (count < 0) break;
        text.append(buffer.data(), static_cast<std::size_t>(count));
    }
    return {};
}

/// Collects what `child_main` writes to its standard output, if it returns true.
std::optional<std::string> capture(const std::function<bool()>& child_main, milliseconds timeout) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) return {};
    const Descriptor reader(ends[0]);
    const pid_t child = start_child(ends[1], child_main);
    close(ends[1]);
    if (child < 0) return {};
    auto text = read_until_closed(reader.get(), timeout);
    if (!text) kill(child, SIGKILL);
    int status = -1;
    TEMP_FAILURE_RETRY(waitpid(child, &status, text ? 0 : WNOHANG));
    if (status != 0) return {};
    return text;
}

}  // namespace

pid_t start_child(int output, const std::function<bool()>& child_main) {
    if (const pid_t child = fork(); child != 0) return child;
    // Our caller may wait for end of file on these, and another process for our locks.
    dup2(output, STDOUT_FILENO);
    close(STDIN_FILENO);
    close(STDERR_FILENO);
    closefrom(STDERR_FILENO);
    if (open("/dev/null", O_RDWR) == STDIN_FILENO) dup2(STDIN_FILENO, STDERR_FILENO);
    try {
        _exit(child_main() ? 0 : 1);
    } catch (...) {
        _exit(1);
    }
}

std::optional<Fields> run_isolated(const std::function<Fields()>& work, milliseconds timeout) {
    const auto frame = capture([&] { return write_all(STDOUT_FILENO, frame_of(work())); }, timeout);
    if (!frame) return {};
    std::string_view bytes = *frame;
    return take_frame(bytes);
}

std::optional<std::string> output_of(const std::vector<std::string>& command, milliseconds timeout) {
    std::vector<char*> argv;
    argv.reserve(command.size() + 1);
    for (const std::string& word : command) argv.push_back(const_cast<char*>(word.c_str()));
    argv.push_back(nullptr);
    return capture([&] { return execv(argv[0], argv.data()) == 0; }, timeout);
}

}  // namespace sharedroot
