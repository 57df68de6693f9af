#include "sim/transport.h"

#include <algorithm>

#include "scsi/wire.h"

namespace sharedroot::sim {

using reservation::Status;

constexpr int not_ready = 2, illegal_request = 5;

reservation::Ticket Transport::submit(const reservation::Path& path, const reservation::Command& command) {
    sent.push_back({path.device, command});
    arrivals_.emplace(now_ + (changes_state(command.op) ? change_latency : latency), sent.size() - 1);
    most_in_flight = std::max(most_in_flight, arrivals_.size());
    return sent.size() - 1;
}

std::vector<reservation::Completion> Transport::wait(Time until) {
    std::vector<reservation::Completion> done;
    while (!arrivals_.empty() && arrivals_.begin()->first <= (done.empty() ? until : now_)) {
        const auto arrival = arrivals_.extract(arrivals_.begin());
        now_ = std::max(now_, arrival.key());
        const Sent request = sent[arrival.mapped()];
        if (auto reply = deliver(request))
            done.push_back({arrival.mapped(), scsi::decode(request.command, std::move(*reply))});
        if (after) after(request);
    }
    if (done.empty()) now_ = std::max(now_, until);
    return done;
}

std::optional<reservation::RawReply> Transport::deliver(const Sent& request) {
    if (before)
        if (auto reply = before(request)) return reply;
    const auto found = wires.find(request.device);
    if (found == wires.end()) return reservation::RawReply{Status::unreachable, "No such device"};
    const Wire& wire = found->second;
    const reservation::Command& command = request.command;
    switch (wire.fault) {
        case Wire::Fault::hung: return {};
        case Wire::Fault::dead: return reservation::RawReply{Status::unreachable, "the path is offline"};
        case Wire::Fault::blocked: return reservation::RawReply{Status::blocked, "the path is blocked"};
        case Wire::Fault::flaky: return reservation::RawReply{Status::lost, "transport error 0xe"};
        case Wire::Fault::unmapped: return check_condition(illegal_request, 0x25, 0);
        case Wire::Fault::standby:
        case Wire::Fault::in_transition:
            if (command.op == reservation::Op::ping || command.op == reservation::Op::identify) break;
            return check_condition(not_ready, 0x04, wire.fault == Wire::Fault::standby ? 0x0b : 0x0a);
        case Wire::Fault::none: break;
    }
    if (command.op == reservation::Op::identify)
        return reservation::RawReply{Status::good, {}, identification_page(wire.wwid)};
    if (command.op != reservation::Op::read_bytes)
        return scsi::exchange(
            command, [&](const reservation::Command& each) { return wire.lun->execute(wire.nexus, each); });
    const bool within = wire.contents && command.offset < wire.contents->size();
    return reservation::RawReply{
        Status::good, {}, within ? wire.contents->substr(command.offset, command.length) : ""};
}

void Transport::abandon(reservation::Ticket ticket) {
    std::erase_if(arrivals_, [&](const auto& arrival) { return arrival.second == ticket; });
}

std::size_t Transport::changes_sent() const {
    return static_cast<std::size_t>(
        std::ranges::count_if(sent, [](const Sent& request) { return changes_state(request.command.op); }));
}

}  // namespace sharedroot::sim
