#include "reservation/dispatcher.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "support/format.h"
#include "support/text.h"

namespace sharedroot::reservation {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t window = 128;        // commands in flight, overdue ones aside: a survey of 32 LUNs
constexpr Duration retry_interval = 50ms;  // once the quick retries are used up
constexpr Duration longest_pause = 500ms;
constexpr int quick_retries = 16, max_retries = 24;

const Reply silence{Status::lost, "the path does not answer"};

}  // namespace

class Dispatcher::Round {
public:
    Round(Dispatcher& owner, const std::vector<Request>& requests) : owner_(owner), io_(owner.transport_) {
        jobs_.reserve(requests.size());
        for (const Request& request : requests) jobs_.push_back({{request, {}}, request.path == nullptr});
        for (Job& job : jobs_) enqueue(job, {});
    }

    std::vector<Result> run(Time until, Duration longest_silence) {
        patient_until_ = now_ + (until - now_) / 2;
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
                static_cast<Reply&>(job.result) = {Status::lost, "timed out: " + last};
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
        Time sent;
        bool is_plain_ping = false;
        Time since = sent;  ///< Starts anew each time that it is found overdue.
        bool overdue = false;
        std::optional<Time> give_up;    ///< Of a ping, once another path has answered.
        const Path* voucher = nullptr;  ///< That path.
    };

    Health health(const Path& path) const {
        const auto found = owner_.health_.find(path.device);
        return found == owner_.health_.end() ? Health::fine : found->second;
    }

    bool has_other_working_path(const Lun& lun, const Path& path) const {
        return std::ranges::any_of(lun.paths, [&](const Path& other) {
            return &other != &path && health(other) == Health::fine && !links_given_up_.contains(other.link);
        });
    }

    /// Whether the path is known not to answer. A read goes down it anyway if it is the last hope. A preempt
    /// is repeated down another path in any case, so it does not wait to find a silent link silent.
    bool is_pointless(const Request& request) {
        const Path& path = *request.path;
        if (health(path) == Health::lost && changes_state(request.command.op)) return true;
        if (!has_other_working_path(*request.lun, path)) return false;
        if (links_given_up_.contains(path.link)) owner_.health_[path.device] = Health::lost;
        return health(path) == Health::lost ||
               (is_preempt(request.command.op) && owner_.silent_links_.contains(path.link));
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
            else if (changes_state(result.command.op) && !result.lun->defect.empty())
                settle(job, {Status::refused, result.lun->defect});
            else if (!job.any_path && is_pointless(result))
                settle(job, silence);
            else
                flights_[io_.submit(*result.path, result.command)] = {&job, result.lun, result.path, now_};
            if (result.path) look_again_by(now_ + patience_with(*result.path));
        }
        window_full_ = fresh >= window && !flights_.empty();
    }

    /// A link that has lost a path is suspected sooner, so that its other LUNs cost less than the first did.
    Duration patience_with(const Path& path) const {
        return owner_.silent_links_.contains(path.link) ? overdue_after / 8 : overdue_after;
    }

    void look_again_by(Time time) { next_look_ = std::min(next_look_, time); }

    /// Pings for overdue commands and gives up on silent paths.
    void supervise() {
        next_look_ = Time::max();
        std::set<const Lun*> doubtful;
        std::set<const Path*> silent;
        for (auto& [ticket, flight] : flights_) {
            // The voucher may have refused a command since.
            if (flight.give_up && health(*flight.voucher) != Health::fine) flight.give_up.reset();
            if (flight.give_up && *flight.give_up <= now_) silent.insert(flight.path);
            if (flight.give_up) look_again_by(*flight.give_up);
            if (!flight.job) continue;
            // A link that answers other commands is only busy.
            Time due = std::max(flight.since, last_answer_[flight.path->link]) + patience_with(*flight.path);
            if (due <= now_) {
                window_full_ = window_full_ && flight.overdue;
                flight.overdue = true;
                flight.since = now_;
                due = now_ + patience_with(*flight.path);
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
        // A port that has refused a command answers a plain ping all the same.
        for (const Path& path : lun.paths)
            if (const Op op = health(path) == Health::fine ? Op::ping : Op::read_reservation;
                !pinged.contains(&path))
                flights_[io_.submit(path, {op})] = {nullptr, &lun, &path, now_, op == Op::ping};
    }

    /// With it go the other LUNs' paths on its link, unless that has answered since, or they are their last.
    void lose(const Path& path) {
        const auto is_unanswered = [&](const auto& entry) {
            return entry.second.path == &path && entry.second.job &&
                   entry.second.sent >= last_answer_[path.link];
        };
        if (std::ranges::any_of(flights_, is_unanswered)) links_given_up_.insert(path.link);
        owner_.health_[path.device] = Health::lost;
        owner_.silent_links_.insert(path.link);
        std::erase_if(flights_, [&](const auto& entry) {
            const Flight& flight = entry.second;
            const bool goes_too = flight.path->link == path.link && links_given_up_.contains(path.link) &&
                                  has_other_working_path(*flight.lun, *flight.path);
            if (flight.path != &path && !goes_too) return false;
            owner_.health_[flight.path->device] = Health::lost;
            io_.abandon(entry.first);
            if (flight.job) settle(*flight.job, silence);
            return true;
        });
    }

    void receive(Completion& completion) {
        const auto entry = flights_.extract(completion.ticket);
        if (!entry) return;
        const Flight& flight = entry.mapped();
        const Reply& reply = completion.reply;
        if (reply.answered()) {
            last_answer_[flight.path->link] = now_;
            owner_.silent_links_.erase(flight.path->link);
            links_given_up_.erase(flight.path->link);
            const bool is_served =
                reply.good() && !(flight.job && flight.job->result.command.op == Op::identify);
            if (health(*flight.path) != Health::fine && !flight.is_plain_ping)
                owner_.health_[flight.path->device] = is_served ? Health::fine : Health::failed;
        }
        if (flight.job) return settle(*flight.job, std::move(completion.reply));
        // A ping that the kernel refused says that the command before it is stuck as well.
        if (!reply.answered())
            doomed_.insert(flight.path);
        else if (health(*flight.path) == Health::fine)
            vouch(flight);
    }

    /// The array answers on this ping's path, so silence on the LUN's others is their own fault.
    void vouch(const Flight& ping) {
        const Time give_up = now_ + std::max(ping_patience, 3 * (now_ - ping.since));
        look_again_by(give_up);
        for (auto& [ticket, other] : flights_)
            if (!other.job && other.lun == ping.lun && !other.give_up) {
                other.give_up = give_up;
                other.voucher = ping.path;
            }
        for (const Path& path : ping.lun->paths)
            if (doomed_.erase(&path) > 0 && &path != ping.path) lose(path);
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

    /// A read can go down another path, or be asked for again with its whole survey, and so can a preempt. A
    /// path must take its own registration.
    bool is_worth_waiting_for(const Result& result) const {
        if (!changes_state(result.command.op) || !result.is_transient() || now_ >= patient_until_ ||
            health(*result.path) == Health::lost)
            return false;
        return !has_other_working_path(*result.lun, *result.path) ||
               (result.status == Status::again && result.command.op == Op::register_key);
    }

    bool repeat_on_same_path(Job& job) {
        Result& result = job.result;
        Command& command = result.command;
        const int most_retries = health(*result.path) == Health::fine ? max_retries : quick_retries;
        if (result.status == Status::unsupported && command.aptpl)
            command.aptpl = false;
        else if (result.status == Status::unsupported && command.op == Op::preempt_and_abort)
            command.op = Op::preempt;
        else if ((result.status != Status::again || job.retries >= most_retries) &&
                 !is_worth_waiting_for(result))
            return false;
        enqueue(job, ++job.retries > quick_retries ? now_ + retry_interval : Time{});
        return true;
    }

    bool fail_over(Job& job) {
        Result& result = job.result;
        if (result.good() || result.status == Status::conflict) return false;
        // What a LUN lacks says nothing against the path.
        if (result.status == Status::unsupported) return false;
        if (health(*result.path) == Health::fine) owner_.health_[result.path->device] = Health::failed;
        if (!job.any_path) return false;

        job.retries = 0;
        job.may_recover |= result.is_transient();
        job.failures[result.path] = result.path->device + ": " + result.cause;
        std::vector<std::string> causes;
        causes.reserve(job.failures.size());
        for (const auto& [path, cause] : job.failures) causes.push_back(cause);
        result.cause = joined(causes);
        if (best_untried_path(job)) {
            enqueue(job, {});
        } else if (std::exchange(job.may_recover, false)) {
            job.failures.clear();
            enqueue(job, now_ + recovery_interval);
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
    std::set<std::string> links_given_up_;  ///< For the rest of this round.
    Time now_ = io_.now();                  ///< As of the last wait: reading the clock can be a system call.
    Time last_progress_ = now_, next_look_ = Time::max();
    Time patient_until_;  ///< Half the round's time is kept for what follows a change.
    std::size_t unfinished_ = 0;
    bool window_full_ = false;
};

std::vector<Result> Dispatcher::run(const std::vector<Request>& requests, Time until,
                                    Duration longest_silence) {
    return Round(*this, requests).run(std::min(until, deadline_), longest_silence);
}

bool Dispatcher::wait(Duration duration, Time until) {
    if (now() + duration >= std::min(until, deadline_)) return false;
    transport_.sleep(duration);
    return true;
}

bool Dispatcher::pause() {
    // Leaves time for the attempt, so that its verdict is reported rather than a timeout.
    if (time_left() <= next_pause_ + longest_pause / 2) return false;
    transport_.sleep(next_pause_);
    next_pause_ = std::min<Duration>(2 * next_pause_ + 5ms, longest_pause);
    return true;
}

}  // namespace sharedroot::reservation
