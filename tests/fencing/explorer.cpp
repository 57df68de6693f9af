#include "explorer.h"

#include <algorithm>
#include <deque>
#include <unordered_set>

#include "replay.h"
#include "support/error.h"

namespace sharedroot::test {
namespace {

struct Actor {
    Point* point = nullptr;  ///< Null once it has finished.
    int kills = 0;
    /// For each step: what a read could return so far, or the reply to a change once it has arrived.
    std::vector<std::set<int>> replies;
};

struct State : World {
    std::vector<Actor> actors;
    std::vector<const Step*> strays;  ///< Changes whose sender no longer waits.
};

class Explorer {
public:
    explicit Explorer(const Scenario& scenario) : scenario_(scenario) {
        const std::size_t count = scenario.processes.size();
        start_.luns = scenario.luns;
        for (sim::Lun& lun : start_.luns) lun.raises_attentions = false;
        start_.outcomes.resize(count);
        start_.actors.resize(count);
        for (std::size_t a = 0; a < count; ++a) {
            start_.actors[a].kills = scenario.processes[a].kills;
            move_to(start_, a, replayers_.emplace_back(scenario, scenario.processes[a], table_).start());
        }
    }

    Exploration all() {
        visit(start_);
        return result_;
    }

    Exploration one(std::mt19937& random, double fault_rate) {
        const auto below = [&](std::size_t bound) { return std::size_t{random() % bound}; };
        for (State state = start_; examine(state) && !state.finished();) {
            const std::size_t a = below(state.actors.size());
            const Actor& actor = state.actors[a];
            const bool fault = std::bernoulli_distribution(fault_rate)(random);
            if (!state.strays.empty() && below(8) == 0) land_stray(state, below(state.strays.size()));
            if (!actor.point) continue;
            if (fault && actor.kills > 0) {
                kill(state, a);
            } else if (const std::size_t step = below(actor.replies.size()); fault) {
                disturb(state, a, step, below(3));
            } else if (actor.replies[step].empty()) {
                land(state, a, step);
            } else if (is_answered(actor)) {
                std::vector<int> replies;
                replies.reserve(actor.replies.size());
                for (const auto& options : actor.replies)
                    replies.push_back(*std::next(options.begin(), static_cast<long>(below(options.size()))));
                move_to(state, a, replayers_[a].advance(*actor.point, replies));
            }
        }
        return result_;
    }

private:
    static bool is_answered(const Actor& actor) {
        return std::ranges::none_of(actor.replies, &std::set<int>::empty);
    }

    void move_to(State& state, std::size_t a, Point* point) {
        Actor& actor = state.actors[a];
        state.outcomes[a] = point->outcome;
        actor.point = point->outcome == Outcome::running ? point : nullptr;
        actor.replies.assign(point->steps.size(), {});
        if (!actor.point) actor.kills = 0;
        offer_reads(state, actor);
    }

    static reservation::RawReply read(State& state, const Step& step) {
        if (step.command.op == reservation::Op::identify)
            return {reservation::Status::good, {}, sim::identification_page(wwid_of(step.lun))};
        return state.luns[step.lun].execute(step.nexus, step.command);
    }

    void offer_reads(State& state, Actor& actor) {
        for (std::size_t i = 0; i < actor.replies.size(); ++i)
            if (const Step& step = actor.point->steps[i]; !changes_state(step.command.op))
                actor.replies[i].insert(table_.id_of(read(state, step)));
    }

    int execute(State& state, const Step& step) {
        const int reply = table_.id_of(state.luns[step.lun].execute(step.nexus, step.command));
        trail_.emplace_back(&step, reply);
        for (Actor& actor : state.actors) offer_reads(state, actor);
        return reply;
    }

    void land(State& state, std::size_t a, std::size_t step) {
        const Step& change = state.actors[a].point->steps[step];
        state.actors[a].replies[step] = {execute(state, change)};
        // A change follows a read on its path, which anything sent before on that path cannot outlast.
        std::erase_if(state.strays, [&](const Step* stray) {
            return stray->lun == change.lun && stray->nexus == change.nexus;
        });
    }

    void land_stray(State& state, std::size_t index) {
        execute(state, *state.strays[index]);
        state.strays.erase(state.strays.begin() + static_cast<long>(index));
    }

    void kill(State& state, std::size_t a) {
        Actor& actor = state.actors[a];
        for (std::size_t step = 0; step < actor.replies.size(); ++step)
            if (actor.replies[step].empty()) state.strays.push_back(&actor.point->steps[step]);
        --actor.kills;
        move_to(state, a, replayers_[a].start());
    }

    /// A unit attention, a lost reply, or a command that is given up and may arrive later.
    void disturb(State& state, std::size_t a, std::size_t step, std::size_t kind) {
        Actor& actor = state.actors[a];
        const bool unsent = actor.replies[step].empty();
        if (!unsent && changes_state(actor.point->steps[step].command.op)) return;
        if (unsent && kind == 1) land(state, a, step);
        if (unsent && kind == 2) state.strays.push_back(&actor.point->steps[step]);
        actor.replies[step] = {table_.id_of(
            {kind == 0 ? reservation::Status::again : reservation::Status::unreachable, "fault"})};
    }

    static std::string fingerprint(const State& state) {
        std::string bytes;
        const auto add = [&](auto value) {
            bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
        };
        for (const sim::Lun& lun : state.luns) {
            add(static_cast<char>(lun.registrations.size()));
            for (const auto& [nexus, key] : lun.registrations) add(static_cast<char>(nexus)), add(key);
            add(static_cast<char>(lun.reservation ? lun.reservation->holder : -1));
        }
        for (std::size_t a = 0; a < state.actors.size(); ++a) {
            add(reinterpret_cast<std::uintptr_t>(state.actors[a].point)), add(state.outcomes[a]);
            add(static_cast<char>(state.actors[a].kills));
            for (const auto& options : state.actors[a].replies) {
                add(static_cast<char>(options.size()));
                for (const int reply : options) add(static_cast<short>(reply));
            }
        }
        for (const Step* stray : state.strays) add(reinterpret_cast<std::uintptr_t>(stray));
        return bytes;
    }

    /// False once a promise is broken.
    bool examine(const State& state) {
        ++result_.states;
        if (state.finished()) result_.endings.insert(state.outcomes);
        result_.violation = scenario_.check(state);
        if (result_.violation.empty()) return true;
        for (const auto& [step, reply] : trail_)
            result_.violation +=
                formatted("\n  LUN {}, nexus {}: {}: {}", step->lun, step->nexus, describe(step->command),
                          table_[reply].cause.empty() ? "good" : table_[reply].cause);
        return false;
    }

    template <class Move>
    void branch(State state, const Move& move) {
        const std::size_t depth = trail_.size();
        move(state);
        visit(state);
        trail_.resize(depth);
    }

    void visit(const State& state) {
        if (!result_.violation.empty() || !seen_.insert(fingerprint(state)).second || !examine(state)) return;
        for (std::size_t i = 0; i < state.strays.size(); ++i)
            branch(state, [&](State& next) { land_stray(next, i); });
        for (std::size_t a = 0; a < state.actors.size(); ++a) {
            const Actor& actor = state.actors[a];
            if (!actor.point) continue;
            if (actor.kills > 0) branch(state, [&](State& next) { kill(next, a); });
            for (std::size_t step = 0; step < actor.replies.size(); ++step)
                if (actor.replies[step].empty()) branch(state, [&](State& next) { land(next, a, step); });
            std::vector<int> chosen;
            if (is_answered(actor)) choose_replies(state, a, chosen);
        }
    }

    void choose_replies(const State& state, std::size_t a, std::vector<int>& chosen) {
        const Actor& actor = state.actors[a];
        if (chosen.size() == actor.replies.size())
            return branch(
                state, [&](State& next) { move_to(next, a, replayers_[a].advance(*actor.point, chosen)); });
        for (const int reply : actor.replies[chosen.size()]) {
            chosen.push_back(reply);
            choose_replies(state, a, chosen);
            chosen.pop_back();
        }
    }

    const Scenario& scenario_;
    ReplyTable table_;
    std::deque<Replayer> replayers_;
    State start_;
    std::unordered_set<std::string> seen_;
    std::vector<std::pair<const Step*, int>> trail_;
    Exploration result_;
};

}  // namespace

bool World::finished() const {
    return std::ranges::count(outcomes, Outcome::running) == 0;
}

Exploration explore_all(const Scenario& scenario) {
    return Explorer(scenario).all();
}

Exploration explore_one(const Scenario& scenario, std::mt19937& random, double fault_rate) {
    return Explorer(scenario).one(random, fault_rate);
}

}  // namespace sharedroot::test
