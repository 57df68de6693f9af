#pragma once

#include "reservation/command.h"
#include "reservation/lun.h"

namespace sharedroot::reservation {

/// A reply whose data is still as it came off the wire.
struct RawReply {
    Status status = Status::unreachable;
    std::string cause, data;
};

/// Speaks one kind of wire.
struct Driver {
    /// Runs once in the process that sends, before it has threads.
    void (*prepare)();

    /// Blocks for as long as the path hangs, unless a signal interrupts it. Runs on many threads at once.
    RawReply (*send)(const Path&, const Command&);

    Reply (*decode)(const Command&, RawReply);
};

}  // namespace sharedroot::reservation
