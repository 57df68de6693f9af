#pragma once

#include <array>

#include "policy/transition/transition.h"

namespace sharedroot::policy {

/// Why a task is wanted, or is not possible.
struct Motive {
    enum class Kind : std::uint8_t {
        placement,
        failure,
        multiple_active,
        pending,
        order,
        colocation,
        rival,
        capacity,
        quorum,
        fencing,
        unmanaged,
        cycle
    };
    Kind kind = Kind::placement;
    int other = none;  ///< The item at the other end of an order or colocation.
    int line = 0;
};

/// One of start, stop, promote and demote, for one primitive.
struct Task {
    bool wanted = false, possible = true;
    Motive motive, obstacle;

    bool happens() const { return wanted && possible; }
};

/// One direction of an order, between items, after interleaved clones have been paired.
struct Sequence {
    std::vector<int> first;
    Verb first_verb = Verb::start;
    int then = none;
    Verb then_verb = Verb::start;
    enum class Force : std::uint8_t {
        optional,
        repeat,   ///< `then` is repeated when `first` is, but can do without it.
        gate,     ///< `then` cannot happen unless `first` can, but what runs is left alone.
        forward,  ///< `then` cannot run unless `first` can, and is repeated when `first` is.
        reverse,  ///< `first` must happen if `then` does.
    } force = Force::optional;
    int least = 0;  ///< Instances of a clone that must be able to run; 0 for any one.
    int line = 0;
};

/// Which tasks an assignment calls for, and which of them can be done.
class Agenda {
public:
    Agenda(const Situation& situation, const Assignment& assignment);

    const Task& task(int item, Verb verb) const { return tasks_[item][static_cast<int>(verb)]; }
    const std::vector<Sequence>& sequences() const { return sequences_; }
    bool migrates(int item) const { return migrates_[item] && task(item, Verb::start).happens(); }

    /// Where an item is stopped, if its stop happens; an unclean node among them is fenced instead.
    std::vector<Presence> stop_sites(int item) const;
    bool awaits_fencing(int item) const;

    /// For breaking cycles; call settle() afterwards.
    void forgo_migration(int item) { migrates_[item] = false; }
    void forbid(int item, Verb verb, const Motive& obstacle);

    /// Spreads consequences along orders and colocations until nothing changes.
    void settle();

private:
    Task& at(int item, Verb verb) { return tasks_[item][static_cast<int>(verb)]; }
    void want(int item, Verb verb, const Motive& motive);
    void list_tasks(int item);
    void list_obstacles(int item);
    void apply(const Sequence& sequence);
    void apply(const Tie& tie);
    void keep_apart(int staying, int arriving, const Tie& tie);
    void keep_within_capacity();
    bool holds_up(int later, int earlier) const;
    bool overstays(int item, int node) const;
    bool arrives(int item) const {
        return task(item, Verb::start).happens() && !items_[item].active_on(assignment_[item].node);
    }
    bool can(int item, Verb verb) const;
    int cause_on(int item, Verb verb, int dependant, bool where_active) const;

    const Situation& situation_;
    const Assignment& assignment_;
    const std::vector<Item>& items_;
    std::vector<std::array<Task, 4>> tasks_;
    std::vector<bool> migrates_;
    std::vector<Sequence> sequences_;
    bool changed_ = false;
};

std::vector<Sequence> list_sequences(const Situation& situation, const Assignment& assignment);

/// Whether each instance of the link's `then` clone depends only on the `first` instance on its own node.
bool interleaved(const Situation& situation, const Link& link);

/// How many instances of `first` a link needs; 0 for any one.
int least_instances(const Situation& situation, const Link& link);

/// In words, for a step that happens or for one that cannot.
std::string reason_for(const Situation& situation, const Assignment& assignment, int item, Verb verb,
                       const Motive& motive);

}  // namespace sharedroot::policy
