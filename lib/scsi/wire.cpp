#include "scsi/wire.h"

#include <scsi/sg_lib.h>

#include <algorithm>
#include <array>

#include "scsi/bytes.h"
#include "scsi/identity.h"
#include "support/text.h"

namespace sharedroot::scsi {
namespace {

using namespace reservation;

constexpr std::array<std::pair<Type, unsigned>, 6> type_numbers = {
    {{Type::write_exclusive, 1},
     {Type::exclusive_access, 3},
     {Type::write_exclusive_registrants_only, 5},
     {Type::exclusive_access_registrants_only, 6},
     {Type::write_exclusive_all_registrants, 7},
     {Type::exclusive_access_all_registrants, 8}}};

constexpr std::size_t list_header_size = 8;  // The generation, and the length of what follows.

Encoded command_block(unsigned opcode, std::size_t size, std::uint32_t reply_length = 0) {
    Encoded encoded{std::string(size, '\0'), {}, reply_length};
    put(encoded.cdb, 0, 1, opcode);
    return encoded;
}

Encoded inquiry(unsigned page, std::uint32_t length) {
    Encoded encoded = command_block(0x12, 6, length);
    put(encoded.cdb, 1, 1, page != 0);
    put(encoded.cdb, 2, 1, page);
    put(encoded.cdb, 3, 2, length);
    return encoded;
}

Encoded read_blocks(const Command& command, const Path& path) {
    const std::uint64_t first = (path.first_byte + command.offset) / path.block_size;
    // Old disks lack READ(16).
    const bool far = first > UINT32_MAX;
    Encoded encoded = far ? command_block(0x88, 16, command.length) : command_block(0x28, 10, command.length);
    put(encoded.cdb, 2, far ? 8 : 4, first);
    put(encoded.cdb, far ? 10 : 7, far ? 4 : 2, command.length / path.block_size);
    return encoded;
}

/// The caller adds the data.
Encoded write_first_block() {
    Encoded encoded = command_block(0x2a, 10);
    put(encoded.cdb, 7, 2, 1);
    return encoded;
}

Encoded reserve_in(unsigned action, const Command& command) {
    Encoded encoded = command_block(0x5e, 10, command.length);
    put(encoded.cdb, 1, 1, action);
    put(encoded.cdb, 7, 2, command.length);
    return encoded;
}

Encoded reserve_out(unsigned action, const Command& command) {
    Encoded encoded = command_block(0x5f, 10);
    encoded.parameters.resize(24);
    put(encoded.cdb, 1, 1, action);
    put(encoded.cdb, 2, 1, number_of(command.type));
    put(encoded.cdb, 5, 4, encoded.parameters.size());
    put(encoded.parameters, 0, 8, static_cast<std::uint64_t>(command.key));
    put(encoded.parameters, 8, 8, static_cast<std::uint64_t>(command.action_key));
    put(encoded.parameters, 20, 1, command.aptpl);
    return encoded;
}

Status status_of_not_ready(const sg_scsi_sense_hdr& sense) {
    constexpr unsigned not_ready = 0x04, becoming_ready = 0x01, in_transition = 0x0a, in_standby = 0x0b,
                       unavailable = 0x0c;
    if (sense.asc != not_ready) return Status::refused;
    if (sense.ascq == becoming_ready || sense.ascq == in_transition) return Status::again;
    return sense.ascq == in_standby || sense.ascq == unavailable ? Status::standby : Status::refused;
}

Status status_of(const sg_scsi_sense_hdr& sense) {
    constexpr unsigned invalid_opcode = 0x20, invalid_field = 0x24, invalid_parameter = 0x26;
    // Other illegal requests, such as for a LUN that is not mapped to this port, may concern one path.
    const bool lacks_it =
        sense.asc == invalid_opcode || sense.asc == invalid_field || sense.asc == invalid_parameter;
    switch (sense.sense_key) {
        case SPC_SK_RECOVERED_ERROR: return Status::good;
        case SPC_SK_UNIT_ATTENTION:
        case SPC_SK_ABORTED_COMMAND: return Status::again;
        case SPC_SK_NOT_READY: return status_of_not_ready(sense);
        case SPC_SK_ILLEGAL_REQUEST: return lacks_it ? Status::unsupported : Status::refused;
        default: return Status::refused;
    }
}

std::string initiator_of(std::string_view transport_id) {
    constexpr unsigned fibre_channel = 0, iscsi = 5;
    switch (get(transport_id, 0, 1) & 0x0f) {
        case fibre_channel: {
            const std::uint64_t port_name = get(transport_id, 8, 8);
            return port_name == 0 ? "" : formatted("{:#018x}", port_name);
        }
        case iscsi: {
            const std::string_view name = transport_id.substr(std::min<std::size_t>(4, transport_id.size()));
            return printable(lower_case(name.substr(0, std::min(name.find('\0'), name.find(",i,")))));
        }
        default: return {};
    }
}

KeyList decode_keys(std::string_view data) {
    const std::uint64_t length = get(data, 4, 4);
    if (length % 8 != 0) fail("the array's key list has an impossible length of {} bytes", length);
    std::vector<Key> keys;
    for (std::size_t offset = 0; offset < length; offset += 8) keys.push_back(Key{get(data, 8 + offset, 8)});
    std::ranges::sort(keys);
    return {std::move(keys), static_cast<std::uint32_t>(get(data, 0, 4))};
}

Registrations decode_full_status(std::string_view data) {
    constexpr std::size_t header = 8, fixed_part = 24, id_length_at = 20;
    std::string_view rest = data.substr(0, header + get(data, 4, 4)).substr(header);
    Registrations entries;
    while (rest.size() >= fixed_part && rest.size() - fixed_part >= get(rest, id_length_at, 4)) {
        const std::string_view id = rest.substr(fixed_part, get(rest, id_length_at, 4));
        entries.push_back({Key{get(rest, 0, 8)}, initiator_of(id)});
        rest.remove_prefix(fixed_part + id.size());
    }
    std::ranges::sort(entries);
    return entries;
}

std::optional<Reservation> decode_reservation(std::string_view data) {
    if (get(data, 4, 4) == 0) return {};
    const auto* type =
        std::ranges::find(type_numbers, get(data, 21, 1) & 0x0f, &std::pair<Type, unsigned>::second);
    return Reservation{Key{get(data, 8, 8)}, type == type_numbers.end() ? Type::other : type->first};
}

Answer answer_of(Op op, std::string& data) {
    switch (op) {
        case Op::read_bytes: return std::move(data);
        case Op::identify:
            // The peripheral qualifier.
            if (get(data, 0, 1) >> 5 != 0) fail("the array has no LUN at this address");
            return decode_identity(data);
        case Op::read_keys: return decode_keys(data);
        case Op::read_reservation: return decode_reservation(data);
        case Op::read_capabilities:
            return Capabilities{(get(data, 2, 1) & 1) != 0, (get(data, 3, 1) & 1) != 0};
        case Op::read_full_status: return decode_full_status(data);
        default: return {};
    }
}

}  // namespace

Encoded encode(const Command& command, const Path& path) {
    switch (command.op) {
        case Op::ping: return inquiry(0, 36);
        // Old devices read only the low byte of the length.
        case Op::identify: return inquiry(0x83, 0x3fc);
        case Op::read_bytes: return read_blocks(command, path);
        case Op::read_keys: return reserve_in(0, command);
        case Op::read_reservation: return reserve_in(1, command);
        case Op::read_capabilities: return reserve_in(2, command);
        case Op::read_full_status: return reserve_in(3, command);
        case Op::rewrite_block: return write_first_block();
        case Op::register_key: return reserve_out(0, command);
        case Op::reserve: return reserve_out(1, command);
        case Op::clear: return reserve_out(3, command);
        case Op::preempt: return reserve_out(4, command);
        case Op::preempt_and_abort: return reserve_out(5, command);
        case Op::register_ignoring: return reserve_out(6, command);
    }
    fail("unknown SCSI operation");
}

RawReply classify(int status, std::string_view sense) {
    if (status == SAM_STAT_GOOD) return {Status::good};
    if (status == SAM_STAT_RESERVATION_CONFLICT) return {Status::conflict, "reservation conflict"};
    if (status == SAM_STAT_BUSY || status == SAM_STAT_TASK_SET_FULL || status == SAM_STAT_TASK_ABORTED)
        return {Status::again, "the array is busy"};
    sg_scsi_sense_hdr header{};
    if (status != SAM_STAT_CHECK_CONDITION ||
        !sg_scsi_normalize_sense(reinterpret_cast<const std::uint8_t*>(sense.data()),
                                 static_cast<int>(sense.size()), &header))
        return {Status::refused, formatted("SCSI status {:#04x}", status)};
    std::array<char, 128> key{}, detail{};
    sg_get_sense_key_str(header.sense_key, key.size(), key.data());
    sg_get_asc_ascq_str(header.asc, header.ascq, detail.size(), detail.data());
    const std::string_view words = detail.data();
    return {status_of(header), formatted("{} ({})", lower_case(key.data()),
                                         lower_case(trimmed(words.substr(words.find(':') + 1))))};
}

RawReply exchange(Command command, const std::function<RawReply(const Command&)>& send) {
    for (;;) {
        RawReply reply = send(command);
        if (command.op != Op::read_keys || reply.data.size() < list_header_size) return reply;
        // No more than is announced: QEMU hangs up on a request above 8 KiB.
        const auto needed = std::min<std::uint64_t>(list_header_size + get(reply.data, 4, 4), largest_reply);
        if (needed <= command.length) return reply;
        command.length = static_cast<std::uint32_t>(needed);
    }
}

Reply decode(const Command& command, RawReply raw) {
    if (raw.status == Status::conflict && (command.op == Op::read_keys || command.op == Op::read_reservation))
        return {Status::refused,
                "a host holds an old SCSI-2 RESERVE on it, which shuts out persistent reservations"};
    if (raw.status != Status::good) return {raw.status, std::move(raw.cause)};
    try {
        return {Status::good, {}, answer_of(command.op, raw.data)};
    } catch (const Error& error) {
        return {Status::refused, error.what()};
    }
}

unsigned number_of(Type type) {
    const auto* found = std::ranges::find(type_numbers, type, &std::pair<Type, unsigned>::first);
    return found == type_numbers.end() ? 0 : found->second;
}

}  // namespace sharedroot::scsi
