#include "fencing/drill.h"

#include <algorithm>
#include <array>
#include <bitset>

#include "fencing/rekey.h"
#include "support/text.h"

namespace sharedroot::fencing {
namespace {

using namespace reservation;
using namespace std::chrono_literals;
using Grade = Finding::Grade;

constexpr int fences_by_each_side = 8, races = 8;
constexpr Duration poll_interval = 20ms;
// A key shows before its REGISTER has finished. Linux's target can lock up if it is preempted just then.
constexpr Duration settling_time = 250ms;

constexpr Type fencing_type = Type::write_exclusive_registrants_only;

/// What a side can report. All but the last stay set once they are.
enum Flag {
    paths_disagree,
    members_refused,
    preempt_failed,
    victim_writes,
    victim_fences_back,
    race_drawn,
    no_abort,
    won_race,
    flag_count
};
using Flags = std::bitset<flag_count>;

/// What a side tells the other, by registering it as its key.
struct Signal {
    static constexpr std::uint64_t tag = 0x5d21;

    std::uint32_t nonce = 0;
    std::uint8_t turn = 0;
    Flags flags;

    Key key() const {
        return Key{tag << 48 | std::uint64_t{nonce} << 16 | std::uint64_t{turn} << 8 | flags.to_ulong()};
    }

    static std::optional<Signal> of(Key key) {
        const auto bits = static_cast<std::uint64_t>(key);
        if (bits >> 48 != tag && static_cast<std::uint64_t>(trial_key(key)) >> 48 != tag) return {};
        return Signal{static_cast<std::uint32_t>(bits >> 16), static_cast<std::uint8_t>(bits >> 8), bits};
    }
};

struct Side {
    std::vector<const Path*> paths;  ///< None for another node's side.
    Signal signal;

    bool is_local() const { return !paths.empty(); }
};

class Drill {
public:
    Drill(Transport& transport, const DrillOrder& order)
        : transport_(transport), order_(order), lun_(*order.lun) {}

    /// Until its first change.
    void prepare() {
        const LunState state = read();
        const auto is_waiting_peer = [&](Key key) {
            return order_.has_peer && Signal::of(key) && Signal::of(key)->turn == 0;
        };
        if (state.discord) throw Error(state.discord->text());
        if (state.reservation || !std::ranges::all_of(state.keys, is_waiting_peer) ||
            with_trial_keys(state.keys).size() > 2)
            fail(
                "{} has keys ({}), so it is not spare; if nothing uses it, run 'scsi_reserve clear --devices "
                "{}'",
                lun_.label(), hex(keys_in({state})), lun_.name);
        if (!state.dead_paths.empty())
            fail("a path is down, so it cannot be tried: {}", joined(state.dead_paths));
        sides_ = {Side{state.live_paths, {order_.nonce}}, Side{{}, {order_.nonce + 1}}};
        if (!order_.has_peer) share_out_paths();
    }

    void run() {
        meet();
        if (flags_[paths_disagree]) return;
        turn(sides_[0], [&] { reserve(sides_[0]); });
        turn(sides_[1], [&] { check_member(sides_[1]); });
        for (int round = 0; round < 2 * fences_by_each_side; ++round)
            fence(sides_.at(round % 2), sides_.at(1 - round % 2), round / 2);
        for (int round = 0; round < races; ++round) race(round);
        turn(sides_[0], [] {});
        turn(sides_[1], [] {});
        // The other node has yet to read our last word.
        if (!sides_[0].is_local())
            await([&](const LunState& state) { return !signal_in(state, sides_[0]); }, order_.timeout);
        has_finished_ = true;
    }

    /// Throws Error if a key stays.
    void clean_up() {
        Dispatcher io = dispatcher();
        std::vector<Request> requests;
        requests.reserve(lun_.paths.size());
        for (const Path& path : lun_.paths) requests.push_back({&lun_, &path, {Op::register_ignoring}});
        io.run(requests);
        const LunState state = survey(io, {&lun_}, Reach::every_path).front();
        const auto is_left = [&](const Side& side) { return side.is_local() && signal_in(state, side); };
        if (!state.unreadable.empty() || std::ranges::any_of(sides_, is_left))
            fail("the drill's keys may still be on {}; run 'scsi_reserve clear --devices {}'", lun_.label(),
                 lun_.name);
    }

    bool has_failed() const { return Flags(flags_).reset(no_abort).reset(won_race).any(); }

    std::vector<Finding> findings() const {
        const auto test = [&](const char* subject, Flag flag, const char* good, const char* bad,
                              Grade grade = Grade::fail) {
            return flags_[flag]    ? Finding{subject, grade, bad}
                   : has_finished_ ? Finding{subject, Grade::pass, good}
                                   : Finding{subject, Grade::untested};
        };
        const auto feature = [&](const char* subject, bool has_it, const char* good, const char* bad) {
            return has_it ? Finding{subject, Grade::pass, good} : Finding{subject, Grade::remark, bad};
        };
        return {
            test("paths", paths_disagree, "every path shows the same keys and reservation",
                 "the paths do not show the same keys: the ports do not share reservations"),
            test("members", members_refused, "every registered path can write, and the reservation lasts",
                 "a registered path is refused, or the reservation is lost"),
            test("preempt", preempt_failed, "each path can remove all of the other side's entries",
                 "a preempt fails, or leaves the victim's key"),
            test("fenced write", victim_writes, "refused on every path", "a fenced path can write"),
            test("fenced preempt", victim_fences_back, "refused",
                 "a fenced side can remove the winner's key"),
            test("race", race_drawn, "one winner each time", "both sides won, or neither"),
            test("abort", no_abort, "PREEMPT AND ABORT is accepted",
                 "only a plain PREEMPT is accepted, so each fence waits for drain_wait", Grade::remark),
            feature("APTPL", has_aptpl_, "accepted and active",
                    "missing, so the array's power cycle unfences every node"),
            feature("initiators", names_holders_, "READ FULL STATUS names them",
                    "not named, so an edit that shifts keys leaves more doubts"),
        };
    }

private:
    Dispatcher dispatcher() const { return {transport_, order_.timeout, order_.trace}; }

    LunState read() const {
        if (order_.is_interrupted()) fail("interrupted");
        Dispatcher io = dispatcher();
        const Survey states = survey_holders(io, {&lun_}, Reach::every_path_patiently);
        require_readable(states);
        return states.front();
    }

    std::vector<Result> send(const std::vector<const Path*>& paths, const Command& command) const {
        Dispatcher io = dispatcher();
        std::vector<Result> results = on_live_paths(io, {{.lun = &lun_, .live_paths = paths}}, command);
        // A path that fails says nothing about reservations.
        Problems silent;
        for (const Result& result : results)
            if (!result.answered()) silent.add(result);
        silent.throw_if_any();
        return results;
    }

    /// One initiator against the others, since some arrays keep one entry for each.
    void share_out_paths() {
        std::vector<const Path*>&first = sides_[0].paths, &second = sides_[1].paths;
        const std::string initiator = first.front()->initiator;
        const auto is_other = [&](const Path* path) { return path->initiator != initiator; };
        std::ranges::copy_if(first, std::back_inserter(second), is_other);
        std::erase_if(first, is_other);
        if (!second.empty()) return;
        second = {first.back()};
        first.pop_back();
    }

    static std::optional<Signal> signal_in(const LunState& state, const Side& side) {
        for (const Key key : state.keys)
            if (const auto signal = Signal::of(key); signal && signal->nonce == side.signal.nonce)
                return signal;
        return {};
    }

    bool await(const std::function<bool(const LunState&)>& is_there, Duration patience) const {
        for (const Time until = transport_.now() + patience; !is_there(read());
             transport_.sleep(poll_interval))
            if (transport_.now() >= until) return false;
        return true;
    }

    /// Registers the side's signal on all its paths, which also ends its being fenced.
    void announce(Side& side, const Signal& signal) {
        Dispatcher io = dispatcher();
        const Registrant self{signal.key()};
        Survey states{{.lun = &lun_, .live_paths = side.paths}};
        change_key(io, states, side.signal.key(), self);
        // Where the old key was still there, this only confirms the new one.
        states.front().keys = {self.key};
        const Problems refusals = register_outright(io, states, self);
        report(members_refused, turn_ > 0 && !refusals.empty() && states.front().dead_paths.empty());
        const bool is_second_side = turn_ == 0 && &side == &sides_[1];
        refusals.throw_if_any(is_second_side ? "if the array takes this node's paths for one registrant, run "
                                               "the drill on two nodes, with --peer"
                                             : "");
        side.signal = signal;
    }

    void meet() {
        for (Side& side : sides_)
            if (side.is_local()) announce(side, side.signal);
        const auto is_peer = [&](Key key) {
            return Signal::of(key) && Signal::of(key)->nonce != order_.nonce;
        };
        const auto has_met = [&](const LunState& state) {
            const auto peer = std::ranges::find_if(state.keys, is_peer);
            if (peer != state.keys.end() && order_.has_peer) sides_[1].signal = {Signal::of(*peer)->nonce};
            return peer != state.keys.end() || state.discord;
        };
        if (order_.has_peer && !await(has_met, order_.meeting_time))
            fail(
                "no second node has joined the drill on {}; if one is running it, the two do not share "
                "reservations",
                lun_.label());
        const LunState state = read();
        flags_[paths_disagree] = state.discord.has_value();
        names_holders_ = !state.holders.empty();
        const Result capabilities =
            send({lun_.paths.data()}, {.op = Op::read_capabilities, .length = 8}).front();
        has_aptpl_ = capabilities.good() && capabilities.as<Capabilities>().aptpl_active;
        std::ranges::sort(sides_, {}, [](const Side& side) { return side.signal.nonce; });
    }

    /// One side acts and says how it went, while the other waits to hear that.
    void turn(Side& side, const std::function<void()>& act) {
        ++turn_;
        flags_.reset(won_race);
        if (side.is_local()) {
            act();
            return announce(side, {side.signal.nonce, turn_, flags_});
        }
        const auto has_spoken = [&](const LunState& state) {
            const auto signal = signal_in(state, side);
            if (!signal || signal->turn < turn_ ||
                state.count(signal->key()) != state.keys.size() - own_entries(state))
                return false;
            side.signal = *signal;
            return true;
        };
        if (!await(has_spoken, order_.timeout)) fail("the other node has left the drill");
        flags_ |= side.signal.flags;
    }

    /// The other side has finished changing its key when every entry but these has the new one.
    std::size_t own_entries(const LunState& state) const {
        return state.count(sides_.at(sides_[0].is_local() ? 0 : 1).signal.key());
    }

    void report(Flag flag, bool is_so) { flags_[flag] = flags_[flag] || is_so; }

    /// Whether any of the side's paths is answered with `status`. A port in standby takes no write from
    /// anyone.
    bool any_write_gets(const Side& side, Status status) const {
        std::vector<Result> results = send(side.paths, {Op::rewrite_block});
        std::erase_if(results, [](const Result& result) { return result.status == Status::standby; });
        Problems failures;
        for (const Result& result : results)
            if (!result.good() && result.status != Status::conflict) failures.add(result);
        failures.throw_if_any();
        if (results.empty())
            fail("one side has only paths in standby, so run the drill on two nodes, with --peer");
        return std::ranges::count(results, status, &Result::status) > 0;
    }

    void reserve(const Side& side) {
        send({side.paths.front()}, {.op = Op::reserve, .key = side.signal.key(), .type = fencing_type});
        check_member(side);
    }

    void check_member(const Side& side) {
        const LunState state = read();
        report(paths_disagree, state.discord.has_value());
        report(members_refused, !state.fences() || any_write_gets(side, Status::conflict));
    }

    Request preempt_request(const Side& by, const Side& of, int round) const {
        return {&lun_,
                by.paths[static_cast<std::size_t>(round) % by.paths.size()],
                {Op::preempt_and_abort, by.signal.key(), of.signal.key(), fencing_type}};
    }

    bool preempt(const Side& by, const Side& of, int round) {
        if (order_.has_peer) transport_.sleep(settling_time);
        const Request request = preempt_request(by, of, round);
        const Result result = send({request.path}, request.command).front();
        report(no_abort, result.command.op == Op::preempt);
        return result.good();
    }

    void fence(Side& fencer, Side& victim, int round) {
        turn(fencer, [&] {
            report(preempt_failed, !preempt(fencer, victim, round) || read().lists(victim.signal.key()));
            check_member(fencer);
        });
        turn(victim, [&] {
            report(paths_disagree, read().discord.has_value());
            report(victim_writes, any_write_gets(victim, Status::good));
            report(victim_fences_back, preempt(victim, fencer, round));
        });
    }

    void race(int round) {
        turn(sides_[0], [] {});
        turn(sides_[1], [] {});
        if (order_.has_peer) transport_.sleep(settling_time);
        // The side that spoke last has a head start, of up to one poll.
        if (!sides_[0].is_local()) transport_.sleep(poll_interval * round / races);
        std::vector<Request> requests;
        for (const int who : {round % 2, 1 - round % 2})
            if (sides_.at(who).is_local())
                requests.push_back(preempt_request(sides_.at(who), sides_.at(1 - who), round));
        const std::vector<Result> results = dispatcher().run(requests);
        int winners = 0;
        for (Side& side : sides_) {
            const auto is_its_win = [&](const Result& result) {
                return result.good() && result.command.key == side.signal.key();
            };
            turn(side, [&] { flags_[won_race] = std::ranges::any_of(results, is_its_win); });
            winners += flags_[won_race] ? 1 : 0;
        }
        report(race_drawn, winners != 1);
    }

    Transport& transport_;
    const DrillOrder& order_;
    const Lun& lun_;
    std::array<Side, 2> sides_;
    std::uint8_t turn_ = 0;
    Flags flags_;
    bool has_aptpl_ = false, names_holders_ = false, has_finished_ = false;
};

}  // namespace

std::vector<Finding> drill(Transport& transport, const DrillOrder& order) {
    if (!order.lun->defect.empty()) return {{"target", Grade::fail, order.lun->defect}};
    Drill drill(transport, order);
    drill.prepare();
    try {
        drill.run();
    } catch (const Error&) {
        // An array that has failed a test may well be unable to go on.
        if (!drill.has_failed()) {
            drill.clean_up();
            throw;
        }
    }
    drill.clean_up();
    return drill.findings();
}

}  // namespace sharedroot::fencing
