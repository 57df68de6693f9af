#include "scsi/device_io.h"

#include <fcntl.h>
#include <scsi/sg_pt.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <map>
#include <memory>
#include <mutex>

#include "scsi/wire.h"
#include "support/file.h"
#include "support/format.h"
#include "support/sysroot.h"

namespace sharedroot::scsi {
namespace {

using namespace reservation;

// The dispatcher keeps the deadline. A short timeout here would only make the kernel reset the device.
constexpr std::chrono::seconds kernel_timeout{60};

RawReply os_failure(int code) {
    return {Status::unreachable, error_text(code)};
}

std::uint8_t* bytes(std::string& text) {
    return reinterpret_cast<std::uint8_t*>(text.data());
}

int length(const std::string& text) {
    return static_cast<int>(text.size());
}

RawReply transfer(int fd, Encoded encoded) {
    const std::unique_ptr<sg_pt_base, void (*)(sg_pt_base*)> request(construct_scsi_pt_obj_with_fd(fd, 0),
                                                                     destruct_scsi_pt_obj);
    sg_pt_base* pt = request.get();
    if (!pt) return os_failure(ENOMEM);
    std::string sense(64, '\0'), data(encoded.reply_length, '\0');
    set_scsi_pt_cdb(pt, bytes(encoded.cdb), length(encoded.cdb));
    set_scsi_pt_sense(pt, bytes(sense), length(sense));
    if (!data.empty()) set_scsi_pt_data_in(pt, bytes(data), length(data));
    if (!encoded.parameters.empty())
        set_scsi_pt_data_out(pt, bytes(encoded.parameters), length(encoded.parameters));

    if (const int result = do_scsi_pt(pt, fd, kernel_timeout.count(), 0); result != 0)
        return os_failure(result < 0 ? -result : EIO);
    const int status = get_scsi_pt_status_response(pt);
    // A lost command has a good status byte. Some kernels report a conflict as a transport error too.
    if (status == 0 && get_scsi_pt_result_category(pt) != SCSI_PT_RESULT_GOOD)
        return {Status::lost, formatted("transport error {:#x}", get_scsi_pt_transport_err(pt))};
    sense.resize(static_cast<std::size_t>(std::clamp(get_scsi_pt_sense_len(pt), 0, length(sense))));
    RawReply reply = classify(status, sense);
    if (reply.status == Status::good) {
        const int missing = std::clamp(get_scsi_pt_resid(pt), 0, length(data));
        reply.data = data.substr(0, data.size() - static_cast<std::size_t>(missing));
    }
    return reply;
}

RawReply pass_through(int fd, const Path& path, const Command& command) {
    Encoded encoded = encode(command, path);
    if (command.op == Op::rewrite_block) {
        RawReply block = transfer(fd, encode({.op = Op::read_bytes, .length = path.block_size}, path));
        if (block.status != Status::good) return block;
        if (block.data.size() != path.block_size) return {Status::refused, "the first block was read short"};
        encoded.parameters = std::move(block.data);
    }
    return transfer(fd, std::move(encoded));
}

RawReply read_uncached(int fd, const Command& command) {
    // Another node may have written since our cache was filled. Files on tmpfs refuse, and need no more.
    fcntl(fd, F_SETFL, O_DIRECT);
    const std::unique_ptr<void, void (*)(void*)> buffer(std::aligned_alloc(4096, command.length), std::free);
    const ssize_t count = pread(fd, buffer.get(), command.length, static_cast<off_t>(command.offset));
    if (count < 0) return os_failure(errno);
    return {Status::good, {}, {static_cast<const char*>(buffer.get()), static_cast<std::size_t>(count)}};
}

Descriptor open_read_only(const std::string& node) {
    return Descriptor(open(node.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
}

/// Keeps generic nodes open from round to round, since opening one costs more than a command.
class OpenNodes {
public:
    using Handle = std::shared_ptr<const Descriptor>;

    /// Null also if it is so busy that the sg driver would refuse another command on it.
    Handle find(const std::string& node) {
        constexpr long most_commands = 16;
        const std::lock_guard lock(mutex_);
        const auto found = open_.find(node);
        return found == open_.end() || found->second.use_count() >= most_commands ? nullptr : found->second;
    }

    /// Null forgets the node.
    void keep(const std::string& node, const Handle& handle) {
        const std::lock_guard lock(mutex_);
        if (!handle)
            open_.erase(node);
        else if (open_.size() < most_kept_)
            open_.emplace(node, handle);
    }

private:
    /// Most descriptors are left for the commands in flight.
    static std::size_t share_of_descriptors() {
        rlimit files{};
        getrlimit(RLIMIT_NOFILE, &files);
        return files.rlim_cur / 4;
    }

    const std::size_t most_kept_ = share_of_descriptors();
    std::mutex mutex_;
    std::map<std::string, Handle> open_;
};

OpenNodes& open_nodes() {
    static auto& nodes = *new OpenNodes;  // Never destroyed: a stuck thread may outlive main().
    return nodes;
}

/// A command queued on a blocked path lands whenever that heals, perhaps after this node was fenced.
std::optional<RawReply> refusal_by_state(const Path& path) {
    const std::string state = path.state_file.empty() ? "" : Sysroot().attribute(path.state_file);
    if (state.empty() || state == "running") return {};
    const bool recovering = state.ends_with("blocked") || state == "quiesce";
    return RawReply{recovering ? Status::blocked : Status::unreachable, "the path is " + state};
}

RawReply through_block_node(const Path& path, const Command& command) {
    const Descriptor device = open_read_only(path.block_node);
    if (!device) return os_failure(errno);
    if (command.op == Op::read_bytes) return read_uncached(device.get(), command);
    return pass_through(device.get(), path, command);
}

RawReply send_once(const Path& path, const Command& command) {
    OpenNodes::Handle device = open_nodes().find(path.generic_node);
    if (!device || changes_state(command.op) || command.op == Op::ping)
        if (auto refusal = refusal_by_state(path)) return *refusal;
    if (!device && !path.generic_node.empty()) {
        Descriptor opened = open_read_only(path.generic_node);
        // SELinux lets a fence agent open the block device, but not this one.
        if (!opened && errno != ENOENT && errno != EACCES && errno != EPERM) return os_failure(errno);
        if (opened)
            open_nodes().keep(path.generic_node, device = std::make_shared<Descriptor>(std::move(opened)));
    }
    if (!device) return through_block_node(path, command);
    RawReply reply = pass_through(device->get(), path, command);
    // The name may come back for another device.
    if (reply.status == Status::lost || reply.status == Status::unreachable)
        open_nodes().keep(path.generic_node, nullptr);
    return reply;
}

RawReply send(const Path& path, const Command& command) {
    return exchange(command, [&](const Command& each) { return send_once(path, each); });
}

/// libsgutils2 sets up unlocked globals on first use.
void prepare() {
    const Descriptor null = open_read_only("/dev/null");
    if (sg_pt_base* request = construct_scsi_pt_obj_with_fd(null.get(), 0)) destruct_scsi_pt_obj(request);
}

}  // namespace

const Driver driver{prepare, send, decode};

}  // namespace sharedroot::scsi
