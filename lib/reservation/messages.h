#pragma once

#include "reservation/driver.h"
#include "reservation/transport.h"
#include "support/frames.h"

/// What passes between ChildTransport and the command server. Both ends are the same program.
namespace sharedroot::reservation {

struct Order {
    Ticket ticket = 0;
    std::optional<Command> command;  ///< Nothing abandons the one that had this ticket.
    Path path;                       ///< Only what it takes to reach the device.
};

struct Outcome {
    Ticket ticket = 0;
    RawReply reply;
};

std::string framed(const Order& order);
std::string framed(const Outcome& outcome);
Order order_of(Fields fields);
Outcome outcome_of(Fields fields);

/// False once the other end has gone.
bool send_all(int socket, std::string_view bytes);

}  // namespace sharedroot::reservation
