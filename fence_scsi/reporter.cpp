#include "reporter.h"

#include <fcntl.h>

#include <cerrno>

#include "support/text.h"

namespace sharedroot::agent {
namespace {

bool write_line(const Descriptor& file, const std::string& line) {
    return file && write_all(file.get(), printable(line) + '\n');
}

}  // namespace

bool is_set(const CommandLine& line, std::string_view name) {
    const std::string* value = line.find(name);
    return value && !value->empty() && *value != "0";
}

void Reporter::configure(const CommandLine& line, const FreezeGuard& guard) {
    quiet_ = is_set(line, "quiet") || is_set(line, "suppress-errors");
    verbose_ = is_set(line, "verbose") || is_set(line, "verbose-level");
    logfile_ = open_file(line.find("logfile"), O_TRUNC, guard);
    debug_file_ = open_file(line.find("debug-file"), 0, guard);
}

membership::Log Reporter::log(const Sysroot& sysroot) {
    membership::Log sinks;
    sinks.warn = [this](const std::string& text) { warning(text); };
    sinks.note = [this](const std::string& text) { notes_.push_back("Note: " + text); };
    sinks.change = [this, sysroot](const std::string& text) {
        machine_.log(sysroot, text);
        if (!verbose_) write_line(logfile_, text);
        trace(text);
    };
    if (verbose_ || debug_file_) sinks.trace = [this](const std::string& text) { trace(text); };
    return sinks;
}

/// A log that cannot be written never stops a fence.
Descriptor Reporter::open_file(const std::string* path, int mode, const FreezeGuard& guard) {
    if (!path || path->empty()) return Descriptor();
    if (!guard.may_touch(*path)) {
        warning(*path + ": not written, since it is on a cluster file system");
        return Descriptor();
    }
    Descriptor file(open(path->c_str(), O_WRONLY | O_CREAT | O_APPEND | O_NONBLOCK | O_CLOEXEC | mode, 0644));
    if (!file) warning(*path + ": cannot open: " + error_text(errno));
    return file;
}

void Reporter::result(const std::string& line) {
    // Scripts read the first line.
    notes_.insert(notes_.begin(), line);
    for (const std::string& each : std::exchange(notes_, {}))
        if (!write_line(logfile_, each)) machine_.out(printable(each) + '\n');
}

void Reporter::complain(const std::string& line) {
    write_line(debug_file_, line);
    if (!write_line(logfile_, line) && !quiet_) machine_.err(printable(line) + '\n');
}

void Reporter::trace(const std::string& line) {
    write_line(debug_file_, line);
    if (verbose_ && !write_line(logfile_, line)) machine_.err(printable(line) + '\n');
}

}  // namespace sharedroot::agent
