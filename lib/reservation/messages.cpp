#include "reservation/messages.h"

#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

namespace sharedroot::reservation {
namespace {

struct OrderHead {
    Ticket ticket;
    std::optional<Command> command;
    std::uint64_t first_byte;
    std::uint32_t block_size;
};

struct OutcomeHead {
    Ticket ticket;
    Status status;
};

template <class Head>
std::string bytes_of(const Head& head) {
    static_assert(std::is_trivially_copyable_v<Head>);
    return {reinterpret_cast<const char*>(&head), sizeof head};
}

template <class Head>
Head head_of(const Fields& fields) {
    Head head{};
    std::memcpy(static_cast<void*>(&head), fields.front().data(), sizeof head);
    return head;
}

}  // namespace

std::string framed(const Order& order) {
    const Path& path = order.path;
    return frame_of({bytes_of(OrderHead{order.ticket, order.command, path.first_byte, path.block_size}),
                     path.block_node, path.generic_node, path.state_file});
}

std::string framed(const Outcome& outcome) {
    return frame_of({bytes_of(OutcomeHead{outcome.ticket, outcome.reply.status}), outcome.reply.cause,
                     outcome.reply.data});
}

Order order_of(Fields fields) {
    const auto head = head_of<OrderHead>(fields);
    return {head.ticket,
            head.command,
            {.block_node = std::move(fields[1]),
             .generic_node = std::move(fields[2]),
             .state_file = std::move(fields[3]),
             .first_byte = head.first_byte,
             .block_size = head.block_size}};
}

Outcome outcome_of(Fields fields) {
    const auto head = head_of<OutcomeHead>(fields);
    return {head.ticket, {head.status, std::move(fields[1]), std::move(fields[2])}};
}

bool send_all(int socket, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t count = TEMP_FAILURE_RETRY(send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL));
        if (count < 0) return false;
        bytes.remove_prefix(static_cast<std::size_t>(count));
    }
    return true;
}

}  // namespace sharedroot::reservation
