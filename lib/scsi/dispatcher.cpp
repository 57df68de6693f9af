#include "scsi/dispatcher.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "scsi/wire.h"
#include "support/format.h"
#include "support/text.h"

namespace sharedroot::scsi {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t window = 96;            // commands in flight, overdue ones aside: a survey of 32 LUNs
constexpr Duration retry_interval = 50ms;     // once the quick retries are used up
constexpr Duration restart_interval = 200ms;  // when every path is recovering
constexpr Duration longest_pause = 500ms;
constexpr int quick_retries = 16, max_retries = 24;

}  // namespace

class Dispatcher::Round {
public:
    Round(Dispatcher& owner, const std::vector<Request>& requests) : owner_(owner), io_(owner.transport_) {
        jobs_.reserve(requests.size());
        for (const Request& request : requests) jobs_.push_back({{request, {}}, request.path == nullptr});
        for (Job& job : jobs_) enqueue(job, {});
    }

    std::vector<Result> run(Time until, Duration longest_silence) {
        const auto end = [&] { return std::min(until, last_progress_ + longest_silence); };
        while (unfinished_ > 0 && now_ < end()) {
            launch();
            if (now_ >= next_look_) supervise();
            if (unfinished_ == 0) break;
            const Time next_launch = window_full_ || queue_.empty() ? Time::max() : queue_.begin()->first;
            std::vector<Completion> completions = io_.wait(std::min({end(), next_look_, next_launch}));
            now_ = io_.now();
            for (Completion& completion : completions) receive(completion);
        }
        for (const auto& [ticket, flight] : flights_) io_.abandon(ticket);
        std::vector<Result> results;
        results.reserve(jobs_.size());
        for (Job& job : jobs_) {
            if (!job.finished) {
                const std::string last = job.result.cause.empty() ? "no answer" : job.result.cause;
                static_cast<Reply&>(job.result) = {Status::unreachable, "timed out: " + last};
            }
            results.push_back(std::move(job.result));
        }
        return results;
    }

private:
    struct Job {
        Result result;
        bool any_path = false, finished = false, may_recover = false;
        int retries = 0;
        std::map<const Path*, std::string> failures;
    };

    struct Flight {
        Job* job;  ///< Null for a ping.
        const Lun* lun;
        const Path* path;
        Time since;
        bool overdue = false;
        std::optional<Time> give_up;  ///< Of a ping, once another path has answered.
    };

    Health health(const Path& path) const {
        const auto found = owner_.health_.find(path.device);
        return found == owner_.health_.end() ? Health::fine : found->second;
    }

    /// A preempt is repeated down another path anyway, so it does not wait to find a silent link silent.
    bool is_pointless(const Request& request) const {
        return health(*request.path) == Health::lost || (request.command.op == Op::preempt_and_abort &&
                                                         owner_.silent_links_.contains(request.path->link));
    }

    const Path* best_untried_path(const Job& job) const {
        const auto rank = [&](const Path& path) {
            return std::pair(health(path), owner_.stalled_links_.contains(path.link));
        };
        const Path* best = nullptr;
        for (const Path& path : job.result.lun->paths)
            if (!job.failures.contains(&path) && (!best || rank(path) < rank(*best))) best = &path;
        return best;
    }

    void enqueue(Job& job, Time not_before) {
        queue_.emplace(not_before, &job);
        ++unfinished_;
    }

    void launch() {
        auto fresh = static_cast<std::size_t>(std::ranges::count_if(
            flights_, [](const auto& entry) { return entry.second.job && !entry.second.overdue; }));
        for (; fresh < window && !queue_.empty() && queue_.begin()->first <= now_; ++fresh) {
            Job& job = *queue_.extract(queue_.begin()).mapped();
            Result& result = job.result;
            if (job.any_path && job.retries == 0) result.path = best_untried_path(job);
            if (!result.path)
                settle(job, {Status::unreachable, "this host has no path to it"});
            else if (!job.any_path && is_pointless(result))
                settle(job, {Status::unreachable, "the path does not answer"});
            else
                flights_[io_.submit(*result.path, result.command)] = {&job, result.lun, result.path, now_};
        }
        look_again_by(now_ + overdue_after);
        window_full_ = fresh >= window && !flights_.empty();
    }

    void look_again_by(Time time) { next_look_ = std::min(next_look_, time); }

    /// Pings for overdue commands and gives up on silent paths.
    void supervise() {
        next_look_ = Time::max();
        std::set<const Lun*> doubtful;
        std::set<const Path*> silent;
        for (auto& [ticket, flight] : flights_) {
            if (flight.give_up && *flight.give_up <= now_) silent.insert(flight.path);
            if (flight.give_up) look_again_by(*flight.give_up);
            if (!flight.job) continue;
            // A link that answers other commands is only busy.
            Time due = std::max(flight.since, last_answer_[flight.path->link]) + overdue_after;
            if (due <= now_) {
                window_full_ = window_full_ && flight.overdue;
                flight.overdue = true;
                flight.since = now_;
                due = now_ + overdue_after;
                owner_.stalled_links_.insert(flight.path->link);
                doubtful.insert(flight.lun);
            }
            look_again_by(due);
        }
        for (const Path* path : silent) lose(*path);
        for (const Lun* lun : doubtful) ping_paths(*lun);
    }

    void ping_paths(const Lun& lun) {
        if (lun.paths.size() < 2) return;
        std::set<const Path*> pinged;
        for (const auto& [ticket, flight] : flights_)
            if (!flight.job && flight.lun == &lun) pinged.insert(flight.path);
        for (const Path& path : lun.paths)
            if (!pinged.contains(&path) && health(path) != Health::lost)
                flights_[io_.submit(path, {Op::ping})] = {nullptr, &lun, &path, now_};
    }

    void lose(const Path& path) {
        owner_.health_[path.device] = Health::lost;
        owner_.silent_links_.insert(path.link);
        std::erase_if(flights_, [&](const auto& entry) {
            if (entry.second.path != &path) return false;
            io_.abandon(entry.first);
            if (entry.second.job)
                settle(*entry.second.job, {Status::unreachable, "the path does not answer"});
            return true;
        });
    }

    void receive(Completion& completion) {
        const auto entry = flights_.extract(completion.ticket);
        if (!entry) return;
        const Flight& flight = entry.mapped();
        const bool answered = completion.reply.answered();
        if (answered) {
            last_answer_[flight.path->link] = now_;
            owner_.silent_links_.erase(flight.path->link);
            if (health(*flight.path) == Health::lost) owner_.health_[flight.path->device] = Health::failed;
        }
        if (flight.job) return settle(*flight.job, std::move(completion.reply));

        // A ping that the kernel refused says that the command before it is stuck as well.
        if (!answered) {
            doomed_.insert(flight.path);
        } else {
            const Time give_up = now_ + std::max(ping_patience, 3 * (now_ - flight.since));
            look_again_by(give_up);
            for (auto& [ticket, other] : flights_)
                if (!other.job && other.lun == flight.lun && !other.give_up) other.give_up = give_up;
            for (const Path& path : flight.lun->paths)
                if (doomed_.erase(&path) > 0 && &path != flight.path) lose(path);
        }
    }

    /// Ends the job with this reply, or queues its next attempt.
    void settle(Job& job, Reply reply) {
        Result& result = job.result;
        static_cast<Reply&>(result) = std::move(reply);
        --unfinished_;
        if (result.good()) last_progress_ = now_;
        if (result.path) {
            if (owner_.trace_)
                owner_.trace_(formatted("{}: {}: {}", result.path->device, describe(result.command),
                                        result.good() ? "good" : result.cause));
            if (repeat_on_same_path(job) || fail_over(job)) return;
        }
        job.finished = true;
    }

    bool repeat_on_same_path(Job& job) {
        Result& result = job.result;
        Command& command = result.command;
        if (result.good() && command.op == Op::read_keys && is_truncated(result.data) &&
            command.length < largest_reply)
            command.length = largest_reply;
        else if (result.status == Status::unsupported && command.aptpl)
            command.aptpl = false;
        else if (result.status != Status::again || job.retries >= max_retries)
            return false;
        enqueue(job, ++job.retries > quick_retries ? now_ + retry_interval : Time{});
        return true;
    }

    bool fail_over(Job& job) {
        Result& result = job.result;
        if (result.good() || result.status == Status::conflict) return false;
        // Many arrays lack this command, which says nothing against the path.
        if (result.command.op == Op::read_full_status && result.status == Status::unsupported) return false;
        Health& known = owner_.health_[result.path->device];
        known = std::max(known, Health::failed);
        if (!job.any_path || result.status == Status::unsupported) return false;

        job.retries = 0;
        job.may_recover |= result.status == Status::again || result.status == Status::blocked;
        job.failures[result.path] = result.path->device + ": " + result.cause;
        std::vector<std::string> causes;
        causes.reserve(job.failures.size());
        for (const auto& [path, cause] : job.failures) causes.push_back(cause);
        result.cause = joined(causes);
        if (best_untried_path(job)) {
            enqueue(job, {});
        } else if (std::exchange(job.may_recover, false)) {
            job.failures.clear();
            enqueue(job, now_ + restart_interval);
        } else {
            return false;
        }
        return true;
    }

    Dispatcher& owner_;
    Transport& io_;
    std::vector<Job> jobs_;
    std::multimap<Time, Job*> queue_;
    std::map<Ticket, Flight> flights_;
    std::map<std::string, Time> last_answer_;  ///< By link.
    std::set<const Path*> doomed_;
    Time now_ = io_.now();  ///< As of the last wait: reading the clock can be a system call.
    Time last_progress_ = now_, next_look_ = Time::max();
    std::size_t unfinished_ = 0;
    bool window_full_ = false;
};

std::vector<Result> Dispatcher::run(const std::vector<Request>& requests, Time until,
                                    Duration longest_silence) {
    return Round(*this, requests).run(std::min(until, deadline_), longest_silence);
}

bool Dispatcher::pause() {
    // Leaves time for the attempt, so that its verdict is reported rather than a timeout.
    if (time_left() <= next_pause_ + longest_pause / 2) return false;
    transport_.sleep(next_pause_);
    next_pause_ = std::min<Duration>(2 * next_pause_ + 5ms, longest_pause);
    return true;
}

}  // namespace sharedroot::scsi
