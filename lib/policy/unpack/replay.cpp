#include "policy/unpack/replay.h"

namespace sharedroot::policy {
namespace {

using Status = Operation::Status;

class Replay {
public:
    Replay(const ClusterState& state, const Resource& resource, const FailCount* count)
        : state_(state), resource_(resource), count_(count) {}

    void apply(Operation entry) {
        if (entry.status == Status::cancelled) return;
        note_definition(entry);
        if (entry.status == Status::pending) return apply_pending(entry);
        outcome.known = true;
        if (entry.code == result::degraded) entry.code = result::ok;
        if (entry.code == result::degraded_promoted) entry.code = result::promoted;
        if (entry.status == Status::not_installed) entry.code = result::not_installed;

        if (went_well(entry)) return succeed(entry, entry.code);
        outcome.failure_outdated |= entry.outdated;
        if (has_expired(entry)) return;
        if (state_.dialect.masks_probe_errors && entry.is_probe() &&
            (entry.code == result::not_installed || entry.code == result::bad_parameters)) {
            outcome.ban_here = Cause{Reason::failed_operation, entry.line};
            return succeed(entry, result::not_running);
        }
        const OnFail policy = policy_for(entry);
        if (policy != OnFail::ignore || entry.status == Status::not_installed) return fail(entry, policy);
        succeed(entry, entry.expected == none ? result::ok : entry.expected);
    }

    Outcome outcome;

private:
    /// Only what has been done since the last start counts, and nothing does if a stop has followed that.
    void note_definition(const Operation& entry) {
        if (entry.verb == Verb::start || entry.verb == Verb::stop) {
            stopped_since_start_ = entry.verb == Verb::stop && started_;
            started_ |= entry.verb == Verb::start;
            outcome.outdated = false;
        }
        outcome.outdated |= entry.outdated && !stopped_since_start_;
    }

    void apply_pending(const Operation& entry) {
        // To the managers, an operation that has been under way for longer than failure-timeout is a lapsed
        // failure.
        if (!state_.corrections.every_step_safe && has_expired(entry)) return;
        if (entry.verb == Verb::start) outcome.active = outcome.start_pending = true;
        if (entry.verb == Verb::promote) outcome.active = outcome.promoted = true;
    }

    bool went_well(const Operation& entry) const {
        return !entry.failed() || (entry.status == Status::done && entry.code == result::not_running &&
                                   !resource_.managed.value);
    }

    bool has_expired(const Operation& entry) const {
        const Time timeout = resource_.failure_timeout;
        if (timeout == 0 || entry.when == 0 || state_.cluster.now < entry.when + timeout) return false;
        // A block that was asked for outlasts the timeout; that of a failed stop without fencing does not.
        const auto asks_to_block = [&](const OperationRule& rule) { return rule.on_fail == OnFail::block; };
        if (policy_for(entry) == OnFail::block && std::ranges::any_of(resource_.operations, asks_to_block))
            return false;
        // It is not yet time to reconnect while the node is still to be fenced.
        if (resource_.reconnect_interval > 0 && state_.options.fencing && entry.interval > 0 &&
            !state_.cluster.nodes[resource_.remote_node].was_fenced)
            return false;
        return !count_ || count_->count == 0 || count_->expired;
    }

    OnFail policy_for(const Operation& entry) const {
        const OperationRule* chosen = nullptr;
        for (const OperationRule& policy : resource_.operations) {
            if (!policy.on_fail || policy.verb != entry.verb ||
                (policy.interval != entry.interval && policy.interval != 0))
                continue;
            if (!chosen || (chosen->interval != entry.interval && policy.interval == entry.interval))
                chosen = &policy;
        }
        // A demotion with no policy of its own has that of the promoted role's monitor.
        if (const OperationRule* monitor = resource_.monitor(true);
            !chosen && entry.verb == Verb::demote && monitor && monitor->on_fail)
            chosen = monitor;
        const bool fencing = state_.options.fencing;
        if (chosen) {
            const bool can_demote =
                entry.verb == Verb::promote || (entry.verb == Verb::monitor && entry.interval > 0);
            if (chosen->on_fail == OnFail::fence && !fencing) return OnFail::stop;
            const bool sound = entry.verb != Verb::stop ||
                               (chosen->on_fail != OnFail::standby && chosen->on_fail != OnFail::stop);
            if (sound && (chosen->on_fail != OnFail::demote || can_demote)) return *chosen->on_fail;
        }
        if (resource_.container != none) return OnFail::restart_container;
        // A connection that fails to start, or to be found, was never up, so its node ran nothing.
        if (resource_.remote_node != none && entry.verb != Verb::start && !entry.is_probe())
            return resource_.managed.value ? OnFail::reconnect : OnFail::stop;
        if (entry.verb == Verb::stop) return fencing ? OnFail::fence : OnFail::block;
        return OnFail::restart;
    }

    /// A later success ends a failure, but not a decision to stop, fence or stand by.
    void clear_failure() {
        if (outcome.recovery == OnFail::stop || outcome.recovery == OnFail::fence ||
            outcome.recovery == OnFail::standby ||
            (outcome.recovery == OnFail::reconnect && resource_.reconnect_interval > 0))
            return;
        outcome.recovery = OnFail::ignore;
        outcome.failed = outcome.promotion_barred = false;
    }

    void succeed(const Operation& entry, int code) {
        if (code == result::not_running || entry.verb == Verb::stop) {
            outcome.active = outcome.promoted = outcome.start_pending = false;
            // The migration stays on record: a stop here says nothing of the other end.
            return clear_failure();
        }
        outcome.active = true;
        if (entry.verb == Verb::monitor || entry.verb == Verb::other) {
            outcome.promoted |= code == result::promoted;
            if (entry.verb == Verb::monitor && entry.interval == failed_monitor_) clear_failure();
            return;
        }
        outcome.promoted = entry.verb == Verb::promote;
        outcome.start_pending = false;
        outcome.migration = entry.verb == Verb::migrate_to ? std::optional(entry) : std::nullopt;
        if (entry.verb != Verb::migrate_to &&
            (entry.verb != Verb::demote || outcome.recovery == OnFail::demote))
            clear_failure();
    }

    void fail(const Operation& entry, OnFail policy) {
        const Dialect& dialect = state_.dialect;
        const Cause cause{Reason::failed_operation, entry.line};
        outcome.failed = outcome.active = true;
        outcome.failure_line = entry.line;
        outcome.recovery = std::max({outcome.recovery, policy, OnFail::demote});
        failed_monitor_ = entry.verb == Verb::monitor ? entry.interval : none;
        if (entry.verb == Verb::migrate_to || entry.verb == Verb::migrate_from) outcome.migration = entry;
        if (entry.verb == Verb::promote || entry.code == result::failed_promoted ||
            entry.code == result::promoted)
            outcome.promoted = true;
        if (entry.verb == Verb::stop && policy == OnFail::restart_container) {
            outcome.active = false;  // Restarting the container is what stops it.
            return;
        }
        if (entry.verb == Verb::promote && policy != OnFail::demote) outcome.promotion_barred = true;
        if (entry.verb == Verb::demote) outcome.promoted = policy == OnFail::block;
        if (entry.is_probe() && entry.code == result::not_installed) outcome.active = false;

        const bool soft = entry.code == result::unimplemented && entry.interval > 0;
        const bool hard =
            !soft && entry.code >= result::bad_parameters && entry.code <= result::not_installed;
        const bool fatal_start = entry.verb == Verb::start && dialect.failed_start_bans &&
                                 state_.options.start_failure_is_fatal.value;
        if (hard || entry.status == Status::unsupported || entry.verb == Verb::stop) outcome.ban_here = cause;
        if (fatal_start) outcome.ban_here = Cause{Reason::fatal_start, entry.line};
        if (policy == OnFail::stop || (policy == OnFail::reconnect && resource_.reconnect_interval > 0) ||
            entry.code == result::not_configured ||
            (entry.code == result::bad_parameters && dialect.bad_parameters_ban_everywhere))
            outcome.ban_everywhere = cause;
    }

    const ClusterState& state_;
    const Resource& resource_;
    const FailCount* count_;
    bool started_ = false, stopped_since_start_ = false;
    std::int64_t failed_monitor_ = none;  ///< Its interval.
};

}  // namespace

Outcome replay(const ClusterState& state, std::span<const Operation> entries, const FailCount* count) {
    Replay replayed(state, state.configuration.resources[entries.front().subject.resource], count);
    for (const Operation& entry : entries) replayed.apply(entry);
    return replayed.outcome;
}

}  // namespace sharedroot::policy
