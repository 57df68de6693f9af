#pragma once

#include <map>
#include <memory>

#include "explorer.h"
#include "support/format.h"

namespace sharedroot::test {

struct Step {
    std::size_t lun = 0;
    sim::Nexus nexus = 0;
    reservation::Command command;
};

inline std::string wwid_of(std::size_t lun) {
    return formatted("naa.5{:015}", lun);
}

/// Replies as small numbers, so that states are cheap to compare.
class ReplyTable {
public:
    int id_of(const reservation::RawReply& reply);
    const reservation::RawReply& operator[](int id) const { return replies_[static_cast<std::size_t>(id)]; }

private:
    std::map<std::pair<reservation::Status, std::string>, int> ids_;
    std::vector<reservation::RawReply> replies_;
};

/// Where a process stands after some rounds: finished, or waiting for the replies to `steps`.
struct Point {
    const Point* parent = nullptr;
    std::vector<int> replies;  ///< Those that led here.
    Outcome outcome = Outcome::running;
    std::vector<Step> steps;
    std::map<std::vector<int>, std::unique_ptr<Point>> next;
};

/// The points of one process, each found when first reached.
class Replayer {
public:
    Replayer(const Scenario& scenario, const Process& process, const ReplyTable& table);

    Point* start() { return start_.get(); }
    Point* advance(Point& from, const std::vector<int>& replies);

private:
    void run_to(Point& point) const;

    const Process& process_;
    const ReplyTable& table_;
    reservation::Luns luns_;
    std::unique_ptr<Point> start_ = std::make_unique<Point>();
};

}  // namespace sharedroot::test
