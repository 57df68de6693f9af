#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "reservation/transport.h"

namespace sharedroot::reservation {

/// A command is overdue after this much silence on its link, and its LUN's paths are pinged.
inline constexpr Duration overdue_after = std::chrono::milliseconds(200);

/// How long a path may stay silent after another has answered its ping.
inline constexpr Duration ping_patience = std::chrono::milliseconds(350);

inline constexpr Duration time_to_give_up_a_path = overdue_after + ping_patience;

/// Between attempts, while no path of a LUN works.
inline constexpr Duration recovery_interval = std::chrono::milliseconds(200);

struct Request {
    const Lun* lun = nullptr;
    const Path* path = nullptr;  ///< Null for a read that any path may answer.
    Command command;
};

/// A request, with the path that it last went down and the reply.
struct Result : Request, Reply {};

/// Sends commands in rounds: all of a round overlap, and each has its result by the deadline.
///
/// Unit attentions and busy replies are retried, and a LUN's last path is waited for. When a command is
/// overdue, every path of its LUN is pinged, and a path that stays silent while a working one answers is
/// given up. So a hung path costs about half a second, while a slow array or a failover is waited out.
///
/// Where a LUN lacks APTPL, or the abort of a preempt, the command is sent without; the result shows that.
class Dispatcher {
public:
    using Trace = std::function<void(const std::string&)>;

    Dispatcher(Transport& transport, Duration timeout, Trace trace = {})
        : transport_(transport),
          start_(transport.now()),
          deadline_(start_ + timeout),
          trace_(std::move(trace)) {}

    /// The results are in the order of the requests.
    std::vector<Result> run(const std::vector<Request>& requests) { return run(requests, deadline_); }

    /// Gives up at `until`, or once no command has completed for `longest_silence`.
    std::vector<Result> run(const std::vector<Request>& requests, Time until,
                            Duration longest_silence = std::chrono::hours(48));

    /// Waits before another attempt, longer each time. False if the deadline leaves no room for one.
    bool pause();

    /// False, at once, if that would not end before `until` and the deadline.
    bool wait(Duration duration, Time until = Time::max());

    Time now() const { return transport_.now(); }

    /// A deadline for a round that must leave time for more.
    Time halfway() const { return now() + time_left() / 2; }

    Duration time_used() const { return now() - start_; }
    Duration time_left() const { return deadline_ - now(); }

private:
    class Round;

    enum class Health { fine, failed, lost };

    Transport& transport_;
    Time start_, deadline_;
    Trace trace_;
    Duration next_pause_{};
    std::map<std::string, Health> health_;  ///< By device.
    std::set<std::string> stalled_links_;   ///< A command on them has been overdue.
    std::set<std::string> silent_links_;    ///< They have lost a path, and not answered since.
};

}  // namespace sharedroot::reservation
