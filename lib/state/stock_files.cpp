#include "state/stock_files.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "support/error.h"
#include "support/file.h"
#include "support/text.h"

namespace sharedroot::state {
namespace {

using Lines = std::vector<std::string>;

Lines read_lines(const std::string& file) {
    Lines lines;
    const std::string text = read_file_if_present(file, 4 * mebibyte).value_or("");
    for (const auto line : lines_of(text))
        if (!trimmed(line).empty()) lines.emplace_back(trimmed(line));
    return lines;
}

void write_lines(const std::string& file, const Lines& lines) {
    if (lines.empty()) {
        unlink(file.c_str());
        return;
    }
    if (read_lines(file) == lines) return;
    std::error_code ignored;  // The write reports it.
    std::filesystem::create_directories(std::filesystem::path(file).parent_path(), ignored);
    replace_file(file, joined(lines, "\n") + '\n', 0644);
}

/// A line of mpath.devices is DEVICE, a tab and the key.
std::string device_of(const std::string& line) {
    return line.substr(0, line.find('\t'));
}

void add_lines(const std::string& file, const Lines& devices, const std::string& suffix) {
    Lines lines = read_lines(file);
    std::set<std::string> listed;
    for (std::string& line : lines) line = *listed.insert(device_of(line)).first + suffix;
    for (const std::string& device : devices)
        if (listed.insert(device).second) lines.push_back(device + suffix);
    write_lines(file, lines);
}

void remove_lines(const std::string& file, const Lines& devices) {
    Lines lines = read_lines(file);
    if (std::erase_if(lines,
                      [&](const auto& line) { return std::ranges::count(devices, device_of(line)) > 0; }))
        write_lines(file, lines);
}

}  // namespace

std::optional<StockState> StockFiles::load(const FreezeGuard& guard) const {
    const auto lines = [&](const std::string& file) {
        return guard.may_touch(file) ? read_lines(file) : Lines{};
    };
    for (const std::string& stem : stems()) {
        const Lines key = lines(stem + ".key");
        if (key.empty()) continue;
        return StockState{at_place(stem + ".key", [&] { return parse_key(key.front()); }),
                          lines(stem + ".dev")};
    }
    std::optional<StockState> state;
    for (const std::string& line : lines(mpath_file_)) {
        const Key key = at_place(mpath_file_, [&] { return parse_key(line.substr(device_of(line).size())); });
        if (!state) state = {key, {}, true};
        if (key == state->key) state->devices.push_back(device_of(line));
    }
    return state;
}

void StockFiles::add(const StockState& state) const {
    for (const std::string& stem : stems()) {
        write_lines(stem + ".key", {hex(state.key)});
        add_lines(stem + ".dev", state.devices, "");
    }
    if (state.of_fence_mpath) add_lines(mpath_file_, state.devices, '\t' + hex(state.key));
}

void StockFiles::remove(const std::vector<std::string>& devices) const {
    for (const std::string& stem : stems()) remove_lines(stem + ".dev", devices);
    remove_lines(mpath_file_, devices);
}

void StockFiles::remove_all() const {
    for (const std::string& stem : stems())
        for (const char* extension : {".key", ".dev"}) unlink((stem + extension).c_str());
    unlink(mpath_file_.c_str());
}

}  // namespace sharedroot::state
