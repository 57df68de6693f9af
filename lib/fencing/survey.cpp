#include "fencing/survey.h"

#include <algorithm>
#include <span>
#include <utility>

#include "support/format.h"
#include "support/text.h"

namespace sharedroot::fencing {
namespace {

using namespace reservation;
using namespace std::chrono_literals;

constexpr std::uint32_t reservation_length = 256;
constexpr std::uint32_t usual_status_length = 8192;  // The most that QEMU passes on.
constexpr int status_attempts = 3;

// The reads of one round are not simultaneous, and a controller may hear of a change a moment late.
constexpr int readings_of_a_discord = 3;
constexpr Duration between_readings = 20ms;

/// What one path says.
struct View {
    const Path* path;
    KeySet keys;
    std::optional<Reservation> held;
    std::uint32_t generation;

    bool agrees_with(const View& other) const { return keys == other.keys && held == other.held; }
    bool operator==(const View&) const = default;

    std::string text() const {
        return formatted("{} lists {} and {}", path->device, keys.empty() ? "no key" : hex(keys),
                         held ? "a reservation by " + hex(held->holder) : "no reservation");
    }
};

bool knows_initiators(const Lun& lun) {
    return !lun.paths.empty() && std::ranges::count(lun.paths, "", &Path::initiator) == 0;
}

/// Reads one LUN, as often as it takes.
class LunReader {
public:
    LunReader(const Lun& lun, Reach reach, bool wants_holders)
        : state{&lun}, reach_(reach), wants_holders_(wants_holders && knows_initiators(lun)) {}

    std::vector<Request> requests() const {
        std::vector<Request> all;
        const auto ask = [&](const Path* path) {
            all.push_back({state.lun, path, {Op::read_keys}});
            all.push_back({state.lun, path, {.op = Op::read_reservation, .length = reservation_length}});
            if (path) all.push_back({state.lun, path, {Op::identify}});
        };
        if (reach_ == Reach::any_path)
            ask(nullptr);
        else
            for (const Path& path : state.lun->paths) ask(&path);
        // A second mismatch is likely to be a reply that was cut short.
        const std::uint32_t room = status_reads_ > 1 ? largest_reply : usual_status_length;
        if (wants_holders_) all.push_back({state.lun, nullptr, {.op = Op::read_full_status, .length = room}});
        return all;
    }

    /// Takes the results of requests(). Returns how soon to ask again, if that is worth it.
    std::optional<Duration> absorb(std::span<const Result> results, bool is_patient) {
        state = {state.lun};
        const std::vector<View> earlier = std::exchange(views_, {});
        failures_.clear();
        const std::size_t per_path = reach_ == Reach::any_path ? 2 : 3;
        for (; results.size() >= per_path; results = results.subspan(per_path))
            absorb_path(results.first(per_path));
        if (views_.empty()) return give_up_or_wait();

        const auto is_in_transition = [](const Reply& reply) { return reply.status == Status::again; };
        if (is_patient && reach_ == Reach::every_path_patiently &&
            std::ranges::any_of(failures_, is_in_transition))
            return recovery_interval;
        if (note_disagreement()) {
            same_readings_ = views_ == earlier ? same_readings_ + 1 : 1;
            return same_readings_ < readings_of_a_discord ? std::optional(between_readings) : std::nullopt;
        }
        if (wants_holders_ && !absorb_holders(results.front()) && ++status_reads_ < status_attempts)
            return Duration{};
        return {};
    }

    LunState state;

private:
    /// The keys, the reservation and, if a path was named, the identity.
    void absorb_path(std::span<const Result> results) {
        const Result &keys = results[0], &held = results[1], &last = results.back();
        if (last.command.op == Op::identify && last.good() && !note_identity(last)) return;
        if (const auto failed = std::ranges::find(results, false, &Result::good); failed != results.end()) {
            failures_.push_back(*failed);
            if (reach_ != Reach::any_path)
                state.dead_paths.push_back(failed->path->device + ": " + failed->cause);
            return;
        }
        const auto& list = keys.as<KeyList>();
        views_.push_back({keys.path,
                          {list.keys.begin(), list.keys.end()},
                          held.as<std::optional<Reservation>>(),
                          list.generation});
        state.live_paths.push_back(keys.path);
        if (views_.size() > 1) return;
        state.keys = list.keys;
        state.generation = list.generation;
        state.reservation = views_.front().held;
    }

    /// False if the path leads elsewhere. sysfs keeps the WWID that it had at the last scan.
    bool note_identity(const Result& result) {
        const std::vector<std::string>& wwids = result.as<Identity>().wwids;
        if (state.lun->wwid.empty()) return true;
        if (std::ranges::count(wwids, state.lun->wwid) > 0) {
            state.best_wwid = wwids.front();
            return true;
        }
        state.discord = Problem{
            formatted("{} leads to {} now", result.path->device,
                      wwids.empty() ? "a LUN without an identifier" : "LUN " + wwids.front()),
            "remapped-path", "correct the array's mapping; or delete that device in sysfs, and scan again"};
        return false;
    }

    bool note_disagreement() {
        const View& first = views_.front();
        const auto odd =
            std::ranges::find_if(views_, [&](const View& view) { return !view.agrees_with(first); });
        if (state.discord || odd == views_.end()) return false;
        state.discord = Problem{
            formatted("the paths disagree: {}, but {}", first.text(), odd->text()), "paths-disagree",
            "different LUNs have this WWID, or the array's ports do not share reservations: give each "
            "LUN its own identifier, or use one gateway"};
        return true;
    }

    std::optional<Duration> give_up_or_wait() {
        const auto lacks_them = [](const Reply& reply) { return reply.status == Status::unsupported; };
        if (state.lun->paths.empty()) {
            state.unreadable = "a LUN has vanished from this host";
        } else if (state.discord) {
            state.unreadable = state.discord->cause;
        } else if (std::ranges::all_of(failures_, lacks_them)) {
            state.supports_reservations = false;
            state.unreadable = "a LUN does not support persistent reservations: " + failures_.front().cause;
        } else {
            state.unreadable =
                "a LUN cannot be read: " +
                (reach_ == Reach::any_path ? failures_.front().cause : joined(state.dead_paths));
        }
        return std::ranges::any_of(failures_, &Reply::is_transient) ? std::optional(recovery_interval)
                                                                    : std::nullopt;
    }

    /// False if the reply is worth asking for again. It counts only if it agrees with the keys: a
    /// registration can fall between the two reads, and Linux's target cuts a long reply short without saying
    /// so.
    bool absorb_holders(const Result& result) {
        if (!result.good()) return result.status == Status::unsupported;
        const auto& holders = result.as<Registrations>();
        if (!std::ranges::equal(holders, state.keys, {}, &Registration::key)) return false;
        if (std::ranges::count(holders, "", &Registration::initiator) == 0) state.holders = holders;
        return true;
    }

    Reach reach_;
    bool wants_holders_;
    std::vector<View> views_;
    std::vector<Reply> failures_;
    int same_readings_ = 0, status_reads_ = 0;
};

/// Asks for the holders of the first `with_holders` LUNs.
Survey read_luns(Dispatcher& io, const LunList& luns, Reach reach, Time until, std::size_t with_holders) {
    std::vector<LunReader> readers;
    readers.reserve(luns.size());
    std::vector<LunReader*> pending;
    for (const Lun* lun : luns)
        pending.push_back(&readers.emplace_back(*lun, reach, readers.size() < with_holders));
    const Time patient_until = io.halfway();
    for (Duration pause{}; !pending.empty(); pause = {}) {
        std::vector<Request> requests;
        for (const LunReader* reader : pending)
            std::ranges::move(reader->requests(), std::back_inserter(requests));
        const std::vector<Result> results = io.run(requests, until);
        const bool is_patient = io.now() < patient_until;
        auto first = results.begin();
        std::erase_if(pending, [&](LunReader* reader) {
            const auto last = std::find_if(
                first, results.end(), [&](const Result& result) { return result.lun != reader->state.lun; });
            const auto again = reader->absorb({std::exchange(first, last), last}, is_patient);
            pause = std::max(pause, again.value_or(Duration{}));
            return !again;
        });
        if (!pending.empty() && !io.wait(pause, until)) break;
    }
    Survey states;
    states.reserve(readers.size());
    for (LunReader& reader : readers) states.push_back(std::move(reader.state));
    return states;
}

}  // namespace

Survey survey(Dispatcher& io, const LunList& luns, Reach reach, Time until) {
    return read_luns(io, luns, reach, until, 0);
}

Survey survey_holders(Dispatcher& io, const LunList& luns, Reach reach, Time until) {
    return read_luns(io, luns, reach, until, luns.size());
}

Survey survey_again(Dispatcher& io, const Survey& earlier) {
    const bool asks_first = !earlier.empty() && !earlier.front().holders.empty();
    Survey states = read_luns(io, luns_of(earlier), Reach::every_path, Time::max(), asks_first ? 1 : 0);
    LunList changed;
    for (std::size_t i = 1; i < states.size(); ++i) {
        LunState& state = states[i];
        if (earlier[i].holders.empty()) continue;
        for (const Registration& entry : earlier[i].holders)
            if (state.lists(entry.key)) state.holders.push_back(entry);
        if (!std::ranges::equal(state.holders, state.keys, {}, &Registration::key))
            changed.push_back(state.lun);
    }
    for (LunState& state : survey_holders(io, changed, Reach::every_path))
        *std::ranges::find(states, state.lun, &LunState::lun) = std::move(state);
    return states;
}

}  // namespace sharedroot::fencing
