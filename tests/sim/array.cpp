#include "sim/array.h"

#include <algorithm>

#include "scsi/wire.h"
#include "support/format.h"
#include "support/text.h"

namespace sharedroot::sim {
namespace {

using reservation::Command;
using reservation::Op;
using reservation::RawReply;

constexpr int illegal_request = 5, unit_attention = 6;

RawReply good(std::string data = {}) {
    return {reservation::Status::good, {}, std::move(data)};
}

RawReply conflict() {
    return scsi::classify(0x18, {});
}

std::string big_endian(std::uint64_t value, int size) {
    std::string bytes;
    while (size-- > 0) bytes += static_cast<char>(value >> (8 * size));
    return bytes;
}

std::string bytes_of(Key key) {
    return big_endian(static_cast<std::uint64_t>(key), 8);
}

std::string with_header(const std::string& body) {
    return big_endian(0, 4) + big_endian(body.size(), 4) + body;
}

constexpr std::uint64_t first_port_name = 0x21000024ff000000;

std::string transport_id(Fabric fabric, Nexus nexus) {
    const std::string port = big_endian(first_port_name + adapter_of(nexus), 8);
    if (fabric == Fabric::fibre_channel) return big_endian(0, 8) + port + big_endian(0, 8);
    if (fabric == Fabric::sas) return big_endian(0x06000000, 4) + port + std::string(12, '\0');
    std::string name = formatted("{},i,0x{:012x}", initiator_name(fabric, adapter_of(nexus)), nexus);
    name.resize(name.size() / 4 * 4 + 4);
    return big_endian(0x4500, 2) + big_endian(name.size(), 2) + name;
}

}  // namespace

std::string initiator_name(Fabric fabric, int adapter) {
    return fabric == Fabric::iscsi ? formatted("iqn.2003-01.test:{}", adapter)
                                   : formatted("{:#x}", first_port_name + adapter);
}

RawReply check_condition(int sense_key, int asc, int ascq) {
    std::string sense(18, '\0');
    sense[0] = 0x70;
    sense[2] = static_cast<char>(sense_key);
    sense[7] = 10;
    sense[12] = static_cast<char>(asc);
    sense[13] = static_cast<char>(ascq);
    return scsi::classify(0x02, sense);
}

std::string identification_page(const std::string& wwid) {
    std::string id;
    for (std::size_t i = 4; i + 1 < wwid.size(); i += 2)
        id += static_cast<char>(parse_integer<int>(wwid.substr(i, 2), 16).value());
    const std::string port = big_endian(0x01130008, 4) + big_endian(0x5000000000000bad, 8);
    const std::string body = port + big_endian(0x010300, 3) + big_endian(id.size(), 1) + id;
    return big_endian(0x83, 2) + big_endian(body.size(), 2) + body;
}

bool Lun::is_holder(Nexus nexus) const {
    if (!reservation) return false;
    return held_by_all(reservation->type) ? registrations.contains(nexus) : reservation->holder == nexus;
}

bool Lun::can_write(Nexus nexus) const {
    nexus = entry_of(nexus);
    return !reservation || is_holder(nexus) || (fences(reservation->type) && registrations.contains(nexus));
}

std::size_t Lun::count(Key key) const {
    return static_cast<std::size_t>(
        std::ranges::count_if(registrations, [&](const auto& entry) { return entry.second == key; }));
}

void Lun::power_cycle() {
    for (const auto& [nexus, key] : registrations) attention(nexus);
    if (aptpl) return;
    registrations.clear();
    reservation.reset();
}

void Lun::attention(Nexus nexus) {
    if (raises_attentions) ++unit_attentions[nexus];
}

RawReply Lun::execute(Nexus nexus, const Command& command) {
    if (command.op == Op::ping) return good();
    nexus = entry_of(nexus);
    if (const auto pending = unit_attentions.find(nexus); pending != unit_attentions.end()) {
        if (--pending->second == 0) unit_attentions.erase(pending);
        return check_condition(unit_attention, 0x2a, 0x05);
    }
    if (command.op == Op::rewrite_block) return can_write(nexus) ? good() : conflict();
    if (command.op == Op::preempt_and_abort && !supports_abort)
        return check_condition(illegal_request, 0x24, 0);
    if (!supports_reservations) return check_condition(illegal_request, 0x20, 0);
    if (!changes_state(command.op)) return read(command);
    if (ignores == command.op) return good();
    if (command.op == Op::register_key || command.op == Op::register_ignoring)
        return register_key(nexus, command);

    const auto own = registrations.find(nexus);
    if (own == registrations.end() || own->second != command.key) return conflict();
    if (is_preempt(command.op)) return preempt(nexus, command);
    if (command.op == Op::reserve) {
        if (reservation) return is_holder(nexus) && reservation->type == command.type ? good() : conflict();
        reservation = Held{nexus, command.type};
        return good();
    }
    for (const auto& [other, key] : registrations)
        if (other != nexus) attention(other);
    registrations.clear();
    reservation.reset();
    return good();
}

/// As Linux's target does, it leaves out what does not fit without saying so.
RawReply Lun::full_status(std::size_t room) const {
    if (!supports_full_status) return check_condition(illegal_request, 0x24, 0);
    std::string data;
    for (const auto& [nexus, key] : registrations) {
        const std::string id = transport_id(fabric, nexus);
        const std::string entry = bytes_of(key) + big_endian(is_holder(nexus), 5) + big_endian(1, 7) +
                                  big_endian(id.size(), 4) + id;
        if (8 + data.size() + entry.size() > room) break;
        data += entry;
    }
    return good(with_header(data));
}

RawReply Lun::read(const Command& command) const {
    if (command.op == Op::read_full_status) return full_status(command.length);
    std::string data;
    if (command.op == Op::read_keys) {
        for (const auto& [nexus, key] : registrations) data += bytes_of(key);
        data = with_header(data);
    } else if (command.op == Op::read_capabilities) {
        data = big_endian(8, 2) + big_endian(supports_aptpl, 1) + big_endian(aptpl, 1) + big_endian(0, 4);
    } else if (reservation) {
        const Key holder = held_by_all(reservation->type) ? Key{} : registrations.at(reservation->holder);
        data = with_header(bytes_of(holder) + big_endian(scsi::number_of(reservation->type), 6) +
                           big_endian(0, 2));
    } else {
        data = with_header({});
    }
    return good(data.substr(0, command.length));
}

RawReply Lun::register_key(Nexus nexus, const Command& command) {
    if (command.aptpl && !supports_aptpl) return check_condition(illegal_request, 0x26, 0);
    const Key current = registrations.contains(nexus) ? registrations[nexus] : Key{};
    if (command.op == Op::register_key && command.key != current) return conflict();
    if (current == Key{} && command.action_key == Key{}) return good();
    aptpl = command.aptpl;
    if (command.action_key != Key{}) {
        registrations[nexus] = command.action_key;
        return good();
    }
    if (is_holder(nexus) && (!held_by_all(reservation->type) || registrations.size() == 1))
        reservation.reset();
    registrations.erase(nexus);
    return good();
}

void Lun::muddle(Key victim) {
    std::vector<Key> keys;
    for (const auto& [nexus, key] : registrations)
        if (key != victim) keys.push_back(key);
    while (registrations.size() > keys.size()) registrations.erase(std::prev(registrations.end()));
    auto next = keys.begin();
    for (auto& [nexus, key] : registrations) key = *next++;
    if (reservation && !registrations.contains(reservation->holder))
        reservation->holder = registrations.begin()->first;
}

RawReply Lun::preempt(Nexus nexus, const Command& command) {
    if (command.action_key == Key{}) return check_condition(illegal_request, 0x26, 0);
    if (count(command.action_key) == 0) return conflict();
    if (muddles_table) {
        muddle(command.action_key);
        return good();
    }
    const bool takes_over = reservation && !held_by_all(reservation->type) &&
                            registrations.at(reservation->holder) == command.action_key;
    std::erase_if(registrations, [&](const auto& entry) {
        if (entry.second != command.action_key || (takes_over && entry.first == nexus)) return false;
        if (entry.first != nexus) attention(entry.first);
        return true;
    });
    // SPC leaves an all-registrants type alone; Linux's target changes it, which is the harder case.
    if (takes_over || (reservation && held_by_all(reservation->type)))
        reservation = Held{nexus, command.type};
    return good();
}

}  // namespace sharedroot::sim
