#include "scsi/wire.h"

#include <scsi/sg_lib.h>

#include <algorithm>
#include <array>

#include "support/error.h"
#include "support/text.h"

namespace sharedroot::scsi {
namespace {

std::uint64_t get(std::string_view data, std::size_t offset, std::size_t size) {
    if (data.size() < offset + size) fail("the array's reply is cut short at {} bytes", data.size());
    std::uint64_t value = 0;
    for (const char byte : data.substr(offset, size)) value = value << 8 | static_cast<unsigned char>(byte);
    return value;
}

void put(std::string& data, std::size_t offset, std::size_t size, std::uint64_t value) {
    for (; size > 0; value >>= 8) data[offset + --size] = static_cast<char>(value);
}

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
    put(encoded.cdb, 2, 1, static_cast<unsigned>(command.type));
    put(encoded.cdb, 5, 4, encoded.parameters.size());
    put(encoded.parameters, 0, 8, static_cast<std::uint64_t>(command.key));
    put(encoded.parameters, 8, 8, static_cast<std::uint64_t>(command.action_key));
    put(encoded.parameters, 20, 1, command.aptpl);
    return encoded;
}

Status status_of(const sg_scsi_sense_hdr& sense) {
    const bool becoming_ready = sense.asc == 0x04 && (sense.ascq == 0x01 || sense.ascq == 0x0a);
    const bool table_full = sense.asc == 0x55;
    switch (sense.sense_key) {
        case SPC_SK_RECOVERED_ERROR: return Status::good;
        case SPC_SK_UNIT_ATTENTION:
        case SPC_SK_ABORTED_COMMAND: return Status::again;
        case SPC_SK_NOT_READY: return becoming_ready ? Status::again : Status::refused;
        case SPC_SK_ILLEGAL_REQUEST: return table_full ? Status::refused : Status::unsupported;
        default: return Status::refused;
    }
}

enum Designator : unsigned { t10_vendor = 1, eui64 = 2, naa = 3, name_string = 8 };

/// Linux's order of preference, so that nodes with and without device/wwid agree. Zero is unusable.
int rank(std::uint64_t type, std::string_view id) {
    if (id.empty()) return 0;
    switch (type) {
        case name_string: return 9;
        case naa: return id.size() == 16 ? 8 : get(id, 0, 1) >> 4 == 3 ? 2 : 5;
        case eui64: return id.size() == 16 ? 7 : id.size() == 12 ? 6 : 3;
        case t10_vendor: return 1;
        default: return 0;
    }
}

std::string spelling(std::uint64_t type, std::string_view id) {
    if (type == name_string || type == t10_vendor)
        return (type == t10_vendor ? "t10." : "") + std::string(id.substr(0, id.find('\0')));
    std::string text = type == naa ? "naa." : "eui.";
    for (std::size_t i = 0; i < id.size(); ++i) text += formatted("{:02x}", get(id, i, 1));
    return text;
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
        case Op::register_key: return reserve_out(0, command);
        case Op::reserve: return reserve_out(1, command);
        case Op::clear: return reserve_out(3, command);
        case Op::preempt_and_abort: return reserve_out(5, command);
        case Op::register_ignoring: return reserve_out(6, command);
    }
    fail("unknown SCSI operation");
}

std::string describe(const Command& command) {
    const std::string key = hex(command.key), other = hex(command.action_key);
    switch (command.op) {
        case Op::ping: return "INQUIRY";
        case Op::identify: return "INQUIRY page 0x83";
        case Op::read_bytes: return formatted("READ at byte {}", command.offset);
        case Op::read_keys: return "READ KEYS";
        case Op::read_reservation: return "READ RESERVATION";
        case Op::read_capabilities: return "REPORT CAPABILITIES";
        case Op::read_full_status: return "READ FULL STATUS";
        case Op::register_key: return formatted("REGISTER from {} to {}", key, other);
        case Op::register_ignoring: return "REGISTER AND IGNORE " + other;
        case Op::reserve: return formatted("RESERVE type {} as {}", static_cast<int>(command.type), key);
        case Op::preempt_and_abort: return formatted("PREEMPT AND ABORT {} as {}", other, key);
        case Op::clear: return "CLEAR as " + key;
    }
    fail("unknown SCSI operation");
}

Reply classify(int status, std::string_view sense) {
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

bool is_truncated(std::string_view data) {
    return data.size() >= 8 && get(data, 4, 4) > data.size() - 8;
}

std::vector<Key> decode_keys(std::string_view data) {
    const std::uint64_t length = get(data, 4, 4);
    if (length % 8 != 0) fail("the array's key list has an impossible length of {} bytes", length);
    std::vector<Key> keys;
    for (std::size_t offset = 0; offset < length; offset += 8) keys.push_back(Key{get(data, 8 + offset, 8)});
    std::ranges::sort(keys);
    return keys;
}

std::vector<Registration> decode_full_status(std::string_view data) {
    constexpr std::size_t header = 8, fixed_part = 24, id_length_at = 20;
    std::string_view rest = data.substr(0, header + get(data, 4, 4)).substr(header);
    std::vector<Registration> entries;
    while (rest.size() >= fixed_part && rest.size() - fixed_part >= get(rest, id_length_at, 4)) {
        const std::string_view id = rest.substr(fixed_part, get(rest, id_length_at, 4));
        entries.push_back({Key{get(rest, 0, 8)}, initiator_of(id)});
        rest.remove_prefix(fixed_part + id.size());
    }
    std::ranges::sort(entries);
    return entries;
}

std::uint32_t decode_generation(std::string_view data) {
    return static_cast<std::uint32_t>(get(data, 0, 4));
}

std::optional<Reservation> decode_reservation(std::string_view data) {
    if (get(data, 4, 4) == 0) return {};
    return Reservation{Key{get(data, 8, 8)}, static_cast<ReservationType>(get(data, 21, 1) & 0x0f)};
}

Capabilities decode_capabilities(std::string_view data) {
    return {(get(data, 2, 1) & 1) != 0, (get(data, 3, 1) & 1) != 0};
}

std::string decode_wwid(std::string_view page) {
    if (get(page, 1, 1) != 0x83) return {};
    std::string_view rest = page.substr(0, 4 + get(page, 2, 2)).substr(4);
    std::string best;
    for (int best_rank = 0; rest.size() >= 4 && rest.size() >= 4 + get(rest, 3, 1);) {
        const std::string_view id = rest.substr(4, get(rest, 3, 1));
        const std::uint64_t association = get(rest, 1, 1) & 0x30, type = get(rest, 1, 1) & 0x0f;
        // Other associations name the port or the array, not the LUN.
        if (association == 0 && rank(type, id) > best_rank) {
            best_rank = rank(type, id);
            best = spelling(type, id);
        }
        rest.remove_prefix(4 + id.size());
    }
    return best;
}

}  // namespace sharedroot::scsi
