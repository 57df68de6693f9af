#include "cluster/files.h"

#include <sys/stat.h>

#include <array>
#include <cerrno>

#include "cluster/cman.h"
#include "cluster/configuration.h"
#include "support/error.h"
#include "support/file.h"

namespace sharedroot::cluster {
namespace {

using State = File::State;
using Contents = std::optional<std::string>;

constexpr const char* debian_sysconfig = "/etc/default/cluster";

Contents bytes_of(const std::string& path) {
    return read_file_if_present(path, max_file_size);
}

Contents stamp_of(const std::string& path) {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0) {
        if (errno == ENOENT) return {};
        fail("{}: cannot open: {}", path, error_text(errno));
    }
    return formatted("{}:{} {} {}.{:09}", status.st_dev, status.st_ino, status.st_size, status.st_ctim.tv_sec,
                     status.st_ctim.tv_nsec);
}

File fetch(const std::optional<std::string>& named, const char* usual, const FreezeGuard& guard,
           Contents (*read)(const std::string&) = bytes_of) {
    const std::string path = named.value_or(usual);
    if (!guard.may_touch(path))
        return {State::unavailable, path,
                path + ": is on a cluster file system, which a pending fence freezes"};
    try {
        if (Contents text = read(path)) return {State::read, path, std::move(*text)};
    } catch (const Error& error) {
        return {State::unreadable, path, error.what()};
    }
    return named ? File{State::missing, path, path + ": cannot open: " + error_text(ENOENT)} : File{};
}

std::array<File*, 4> each_file(Files& files) {
    return {&files.cluster_conf, &files.corosync_conf, &files.sysconfig, &files.cib};
}

}  // namespace

Files read_files(const NamedFiles& named, Cman cman, const FreezeGuard& guard) {
    Files files;
    if (named.cluster_conf || !named.corosync_conf)
        files.cluster_conf = fetch(named.cluster_conf, default_cluster_conf, guard);
    if (files.cluster_conf.state == State::absent)
        files.corosync_conf = fetch(named.corosync_conf, default_corosync_conf, guard);
    files.sysconfig = fetch(named.sysconfig, default_sysconfig, guard);
    if (files.sysconfig.state == State::absent) files.sysconfig = fetch({}, debian_sysconfig, guard);
    files.cib = fetch(named.cib, default_cib, guard, stamp_of);
    if (cman == Cman::ask && files.corosync_conf.state == State::absent) files.cman_status = ask_cman(guard);
    return files;
}

Files unavailable_files(const std::string& why) {
    Files files;
    for (File* file : each_file(files)) *file = {State::unavailable, {}, why};
    return files;
}

Fields fields_of(Files files) {
    Fields fields{std::move(files.cman_status)};
    for (File* file : each_file(files)) {
        fields.emplace_back(1, static_cast<char>(file->state));
        fields.push_back(std::move(file->path));
        fields.push_back(std::move(file->text));
    }
    return fields;
}

Files files_of(Fields fields) {
    std::size_t next = 0;
    const auto take = [&] { return std::move(fields.at(next++)); };
    Files files{.cman_status = take()};
    for (File* file : each_file(files)) *file = {static_cast<State>(take().front()), take(), take()};
    return files;
}

}  // namespace sharedroot::cluster
