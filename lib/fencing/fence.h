#pragma once

#include "fencing/registration.h"

namespace sharedroot::fencing {

struct FenceOrder {
    std::vector<Key> own_keys;  ///< We act with the first that is listed.
    bool aptpl = true;
    KeySet victim_keys;  ///< Every key that the victim may have, trial keys included.

    /// Why another key may be the victim's real one; empty if it cannot. Asked of each listed key for as
    /// long as none of `victim_keys` has been seen.
    std::function<std::string(Key)> suspicion;

    /// Runs a step that registers paths, while no other process of this node does.
    std::function<void(const std::function<void()>&)> alone = [](const auto& step) { step(); };
};

/// One fence of one victim. Returning from run() is a proof: read back after the last change, every LUN
/// has a reservation that fences, lists our key and lists none of the victim's.
///
/// Arbitration is virtual so that the model checker can take it out and show that it is needed.
class Fence {
public:
    /// `luns` in the order of their WWIDs, which all rivals agree on.
    Fence(scsi::Dispatcher& io, LunList luns, FenceOrder order)
        : io_(io), luns_(std::move(luns)), order_(std::move(order)) {}
    virtual ~Fence() = default;

    /// Throws Error, naming the LUNs and the cause.
    void run();

    /// What run() would send first, from one survey. Throws as run() does, and changes nothing.
    std::vector<scsi::Request> rehearse();

    bool changed_anything() const { return changed_; }
    Key own_key() const { return key_; }
    const KeySet& seen_keys() const { return seen_; }

protected:
    /// Whether we may go on to the LUNs after `arbiter`.
    virtual bool arbitrate(const LunState& arbiter);
    void preempt(const Survey& states);

private:
    Survey survey_all();
    void require_able_to_finish(const Survey& states);
    void require_victim_identified(const Survey& states) const;
    void repair_paths(Survey& states);
    void send(const std::vector<scsi::Request>& requests);
    Survey listing_victim(Survey states) const;
    std::vector<scsi::Request> preempts(const Survey& states) const;
    Problems doubts(const Survey& states) const;

    scsi::Dispatcher& io_;
    LunList luns_;
    FenceOrder order_;
    Key key_{};
    KeySet seen_;
    bool changed_ = false;
    std::map<const scsi::Lun*, scsi::Result> refused_;  ///< Since the last repair.
};

}  // namespace sharedroot::fencing
