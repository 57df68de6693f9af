#include "state/store.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <thread>

#include "state/record_format.h"
#include "support/error.h"

namespace sharedroot::state {
namespace {

constexpr std::size_t max_record_size = 16 * mebibyte;

bool make_directory(const std::string& directory) {
    const auto make = [&] { return mkdir(directory.c_str(), 0700) == 0 || errno == EEXIST; };
    if (make()) return true;
    std::error_code ignored;  // The second attempt reports it.
    std::filesystem::create_directories(std::filesystem::path(directory).parent_path(), ignored);
    return make();
}

void take(const Descriptor& lock, int mode, Store::Patience patience, const std::string& name) {
    const auto deadline = std::chrono::steady_clock::now() + patience;
    while (flock(lock.get(), mode | LOCK_NB) != 0) {
        if (errno != EWOULDBLOCK) fail("{}: cannot lock: {}", name, error_text(errno));
        if (std::chrono::steady_clock::now() >= deadline)
            fail("{}: timed out waiting for another scsi_reserve or fence_scsi on this node", name);
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
}

}  // namespace

Record Store::load() const {
    if (!usable_) return blank();
    struct stat status {};
    if (stat(file().c_str(), &status) != 0) {
        if (errno == ENOENT || errno == ENOTDIR) return blank();
        fail("{}: cannot read: {}", file(), error_text(errno));
    }
    // Whoever writes the record decides whom we fence.
    const bool trusted = (status.st_uid == 0 || status.st_uid == geteuid()) && (status.st_mode & 022) == 0;
    if (!trusted || !S_ISREG(status.st_mode))
        fail("{}: unusable record: it is not a file that only root can write", file());
    Record record = decode_record(read_file(file(), max_record_size), file());
    if (record.boot_id == boot_id_) return record;
    return {.boot_id = boot_id_, .follows_earlier_boot = true};
}

bool Store::has_file() const {
    return usable_ && access(file().c_str(), F_OK) == 0;
}

void Store::save(const Record& record) const {
    replace_file(file(), encode(record), 0600);
}

Descriptor Store::lock_record_if_possible(Patience patience) const {
    if (!usable_ || !make_directory(directory_)) return Descriptor();
    const std::string name = directory_ + "/lock";
    Descriptor lock(open(name.c_str(), O_RDONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600));
    if (lock) take(lock, LOCK_EX, patience, name);
    return lock;
}

Descriptor Store::lock_record(Patience patience) const {
    if (!usable_)
        fail("{}: cannot keep this boot's record on a cluster file system; mount a tmpfs there", directory_);
    Descriptor lock = lock_record_if_possible(patience);
    if (!lock) fail("{}: cannot keep this boot's record here: {}", directory_, error_text(errno));
    // A new record is written beside the old one, so there must be room for a file.
    const std::string probe = directory_ + "/probe";
    replace_file(probe, "\n", 0600);
    unlink(probe.c_str());
    return lock;
}

Descriptor Store::lock_membership(Role role, Patience patience) const {
    if (!usable_ || !make_directory(directory_)) return Descriptor();
    Descriptor lock(open(directory_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (lock) take(lock, role == Role::fence ? LOCK_SH : LOCK_EX, patience, directory_);
    return lock;
}

}  // namespace sharedroot::state
