#include "support/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "support/file.h"
#include "support/text.h"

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
    const pid_t child = fork();
    if (child == 0) {
        // Our caller may wait for end of file on these, and another process for our locks.
        dup2(ends[1], STDOUT_FILENO);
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

std::optional<Fields> run_isolated(const std::function<Fields()>& work, milliseconds timeout) {
    const auto framed = capture(
        [&] {
            std::string text;
            for (const std::string& field : work()) text += std::to_string(field.size()) + ':' + field;
            return write_all(STDOUT_FILENO, text);
        },
        timeout);
    if (!framed) return {};
    Fields fields;
    for (std::string_view rest = *framed; !rest.empty(); rest.remove_prefix(fields.back().size())) {
        const std::string_view size = rest.substr(0, rest.find(':'));
        rest.remove_prefix(size.size() + 1);
        fields.emplace_back(rest.substr(0, parse_integer<std::size_t>(size).value()));
    }
    return fields;
}

std::optional<std::string> output_of(const std::vector<std::string>& command, milliseconds timeout) {
    std::vector<char*> argv;
    argv.reserve(command.size() + 1);
    for (const std::string& word : command) argv.push_back(const_cast<char*>(word.c_str()));
    argv.push_back(nullptr);
    return capture([&] { return execv(argv[0], argv.data()) == 0; }, timeout);
}

}  // namespace sharedroot
