#include "replay.h"

#include "scsi/wire.h"
#include "support/error.h"

namespace sharedroot::test {
namespace {

struct OutOfReplies {};

/// Answers each round from the history, and stops the process at the first one beyond it.
class ReplayTransport : public reservation::Transport {
public:
    ReplayTransport(Point& target, const ReplyTable& table) : target_(target), table_(table) {
        for (const Point* point = &target; point->parent; point = point->parent)
            history_.push_back(&point->replies);
    }

    reservation::Ticket submit(const reservation::Path& path, const reservation::Command& command) override {
        round_.push_back({path.first_byte, std::stoi(path.link), command});
        return answered_ + round_.size() - 1;
    }

    std::vector<reservation::Completion> wait(Time until) override {
        std::vector<reservation::Completion> completions;
        if (round_.empty()) {
            now_ = until;
        } else if (history_.empty()) {
            target_.steps = round_;
            throw OutOfReplies{};
        } else {
            for (const int reply : *history_.back())
                completions.push_back(
                    {answered_++, scsi::decode(round_[completions.size()].command, table_[reply])});
            history_.pop_back();
            round_.clear();
        }
        return completions;
    }

    void abandon(reservation::Ticket) override {}
    Time now() override { return now_; }

private:
    Point& target_;
    const ReplyTable& table_;
    std::vector<const std::vector<int>*> history_;  ///< The oldest last.
    std::vector<Step> round_;
    reservation::Ticket answered_ = 0;
    Time now_{std::chrono::hours(1)};
};

}  // namespace

int ReplyTable::id_of(const reservation::RawReply& reply) {
    const auto [entry, added] = ids_.emplace(std::pair(reply.status, reply.data), replies_.size());
    if (added) replies_.push_back(reply);
    return entry->second;
}

Replayer::Replayer(const Scenario& scenario, const Process& process, const ReplyTable& table)
    : process_(process), table_(table) {
    for (std::size_t index = 0; index < scenario.luns.size(); ++index) {
        reservation::Lun& lun = luns_.emplace_back(reservation::Lun{.wwid = wwid_of(index)});
        // The transport finds the nexus in `link`, and the LUN in `first_byte`.
        for (int path = 0; path < scenario.paths; ++path)
            lun.paths.push_back({.device = formatted("l{}p{}", index, path),
                                 .link = std::to_string(nexus_of(process.node, path)),
                                 .first_byte = index});
    }
    run_to(*start_);
}

Point* Replayer::advance(Point& from, const std::vector<int>& replies) {
    std::unique_ptr<Point>& next = from.next[replies];
    if (!next) {
        next = std::make_unique<Point>(Point{&from, replies});
        run_to(*next);
    }
    return next.get();
}

void Replayer::run_to(Point& point) const {
    ReplayTransport transport(point, table_);
    reservation::Dispatcher io(transport, std::chrono::seconds(20));
    try {
        process_.body(io, fencing::pointers_to(luns_));
        point.outcome = Outcome::succeeded;
    } catch (const OutOfReplies&) {
        point.outcome = Outcome::running;
    } catch (const Error&) {
        point.outcome = io.time_left() > std::chrono::seconds(1) ? Outcome::failed : Outcome::timed_out;
    }
}

}  // namespace sharedroot::test
