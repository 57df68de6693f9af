#include "sim/transport.h"

#include <algorithm>

namespace sharedroot::sim {

using scsi::Status;

scsi::Ticket Transport::submit(const scsi::Path& path, const scsi::Command& command) {
    sent.push_back({path.device, command});
    arrivals_.emplace(now_ + (changes_state(command.op) ? change_latency : latency), sent.size() - 1);
    most_in_flight = std::max(most_in_flight, arrivals_.size());
    return sent.size() - 1;
}

std::vector<scsi::Completion> Transport::wait(Time until) {
    std::vector<scsi::Completion> done;
    while (!arrivals_.empty() && arrivals_.begin()->first <= (done.empty() ? until : now_)) {
        const auto arrival = arrivals_.extract(arrivals_.begin());
        now_ = std::max(now_, arrival.key());
        const Sent request = sent[arrival.mapped()];
        if (auto reply = deliver(request)) done.push_back({arrival.mapped(), std::move(*reply)});
        if (after) after(request);
    }
    if (done.empty()) now_ = std::max(now_, until);
    return done;
}

std::optional<scsi::Reply> Transport::deliver(const Sent& request) {
    if (before)
        if (auto reply = before(request)) return reply;
    const auto found = wires.find(request.device);
    if (found == wires.end()) return scsi::Reply{Status::unreachable, "No such device"};
    const Wire& wire = found->second;
    const scsi::Command& command = request.command;
    switch (wire.fault) {
        case Wire::Fault::hung: return {};
        case Wire::Fault::dead: return scsi::Reply{Status::unreachable, "the path is offline"};
        case Wire::Fault::blocked: return scsi::Reply{Status::blocked, "the path is blocked"};
        case Wire::Fault::none: break;
    }
    if (command.op == scsi::Op::identify)
        return scsi::Reply{Status::good, {}, identification_page(wire.wwid)};
    if (command.op != scsi::Op::read_bytes) return wire.lun->execute(wire.nexus, command);
    const bool within = wire.contents && command.offset < wire.contents->size();
    return scsi::Reply{Status::good, {}, within ? wire.contents->substr(command.offset, command.length) : ""};
}

void Transport::abandon(scsi::Ticket ticket) {
    std::erase_if(arrivals_, [&](const auto& arrival) { return arrival.second == ticket; });
}

std::size_t Transport::changes_sent() const {
    return static_cast<std::size_t>(
        std::ranges::count_if(sent, [](const Sent& request) { return changes_state(request.command.op); }));
}

}  // namespace sharedroot::sim
