#pragma once

#include "fencing/registration.h"

namespace sharedroot::fencing {

/// What one survey shows about one victim.
struct Verdict {
    KeySet victim_keys;  ///< Those that are listed, and may be removed.
    Problems access;     ///< Where it can write: its key is listed, or nothing is reserved.
    Problems doubts;     ///< Why it might write even without that access.
    Problems unfit;      ///< Why this node could not fence. It says nothing about the victim.

    bool is_cut_off() const { return access.empty() && doubts.empty(); }

    /// All that would stop a fence.
    Problems obstacles() const;
};

struct FenceOrder {
    Registrant self;
    std::function<Verdict(const Survey&)> judge;

    /// False where the array cannot tell whose `self.key` is. Then one of our paths must show that it has it.
    bool key_is_ours = true;

    /// A plain preempt leaves writes that the array has accepted to run their course, so success waits this
    /// long.
    Duration drain_wait{};
    bool lacks_abort = false;  ///< Known beforehand, so a rival's preempt may have been a plain one.

    /// Runs a step that registers paths, while no other process of this node does; or throws why it may not.
    std::function<void(const std::function<void()>&)> alone = [](const auto& step) { step(); };
};

/// One fence of one victim. Returning from run() is a proof: read back after the last change, the LUNs
/// show the victim cut off.
///
/// Arbitration is virtual so that the model checker can take it out and show that it is needed.
class Fence {
public:
    Fence(reservation::Dispatcher& io, FenceOrder order) : io_(io), order_(std::move(order)) {}
    virtual ~Fence() = default;

    /// `first` is round 1, through every path. Returns the other keys that have lost entries
    /// meanwhile. Throws Error.
    Problems run(const Survey& first);

    /// What run() would send first. Throws as run() does, and changes nothing.
    std::vector<reservation::Request> rehearse(const Survey& states);

    bool changed_anything() const { return changed_; }

protected:
    /// Whether we may go on to the LUNs after `arbiter`.
    virtual bool arbitrate(const LunState& arbiter);
    void preempt(const Survey& states);

private:
    Verdict require_able_to_finish(const Survey& states);
    void repair_paths(Survey& states);
    void send(const std::vector<reservation::Request>& requests);
    Survey listing_victim(Survey states) const;
    void drain();

    reservation::Dispatcher& io_;
    FenceOrder order_;
    KeySet victim_keys_;
    bool changed_ = false;
    std::set<const reservation::Lun*> unproven_;  ///< No path to these is known to have our key.
    Problems refusals_;                           ///< Since the last repair.
};

}  // namespace sharedroot::fencing
