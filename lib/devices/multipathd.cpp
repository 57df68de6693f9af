#include "devices/multipathd.h"

#include "support/error.h"
#include "support/file.h"
#include "support/text.h"

namespace sharedroot::devices {
namespace {

template <class Action>
void for_each_line(const std::string& file, const FreezeGuard& guard, const Action& action) {
    if (!guard.may_touch(file)) return;
    const std::string text = read_file_if_present(file, 4 * mebibyte).value_or("");
    int number = 0;
    for (const auto line : lines_of(text))
        action(split(line.substr(0, line.find_first_of("#!")), " \t\""), formatted("{}:{}", file, ++number));
}

}  // namespace

std::string multipath_wwid(const std::string& wwid) {
    const char* type = wwid.starts_with("naa.") ? "3" : wwid.starts_with("eui.") ? "2" : "1";
    return type + wwid.substr(wwid.find('.') + 1);
}

MultipathKeys::MultipathKeys(const Sysroot& sysroot, const FreezeGuard& guard) {
    const std::string pid_file = "/run/multipathd.pid", folder = "/etc/multipath/conf.d/";
    const std::string pid = guard.may_touch(sysroot.outside(pid_file)) ? sysroot.attribute(pid_file) : "";
    if (pid.empty() || sysroot.attribute("/proc/" + pid + "/comm") != "multipathd") return;
    read_configuration(sysroot.outside("/etc/multipath.conf"), guard);
    if (guard.may_touch(sysroot.outside(folder)))
        for (const std::string& name : sysroot.list(folder))
            if (name.ends_with(".conf")) read_configuration(sysroot.outside(folder + name), guard);
    for_each_line(sysroot.outside(key_file_), guard, [&](const auto& words, const std::string& origin) {
        if (words.size() == 2) stored_[std::string(words[1])] = {std::string(words[0]), origin};
    });
}

void MultipathKeys::read_configuration(const std::string& file, const FreezeGuard& guard) {
    std::string section, wwid;
    std::optional<Setting> setting;
    for_each_line(file, guard, [&](const auto& words, const std::string& origin) {
        if (words.empty()) return;
        if (words.back().ends_with('{')) {
            section = words[0].substr(0, words[0].find('{'));
            wwid.clear();
            setting.reset();
        }
        if (words.size() < 2) return;
        if (words[0] == "prkeys_file") key_file_ = words[1];
        if (words[0] == "wwid") wwid = words[1];
        if (words[0] == "reservation_key") setting = {std::string(words[1]), origin};
        if (setting && (section == "defaults" || (section == "multipath" && !wwid.empty())))
            configured_[wwid] = *setting;
    });
}

std::optional<MultipathKey> MultipathKeys::of(const std::string& wwid) const {
    const std::string id = multipath_wwid(wwid);
    auto found = configured_.find(configured_.contains(id) ? id : "");
    if (found == configured_.end()) return {};
    const bool stored = found->second.value == "file";
    if (stored && !stored_.contains(id)) return {};
    if (stored) found = stored_.find(id);

    const std::string value = lower_case(found->second.value), number = value.substr(0, value.find(':'));
    const auto key = number.starts_with("0x") ? parse_integer<std::uint64_t>(number.substr(2), 16)
                                              : parse_integer<std::uint64_t>(number);
    if (key.value_or(0) == 0) return {};
    const bool aptpl = stored ? found->second.value.starts_with("0X") : value.ends_with(":aptpl");
    return MultipathKey{Key{*key}, aptpl, found->second.origin};
}

}  // namespace sharedroot::devices
