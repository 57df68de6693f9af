#include "audit.h"

#include <algorithm>

#include "cluster/keys.h"
#include "fencing/registration.h"
#include "host/start.h"
#include "host/victim.h"
#include "support/text.h"

namespace sharedroot::reserve {
namespace {

using fencing::LunState;
using fencing::Problems;

constexpr bool fatal = true, warning = false;
constexpr const char* run_start = "run 'scsi_reserve start'";

class Audit {
public:
    explicit Audit(host::Host& host) : host_(host) {}

    std::vector<Finding> run() {
        attempt("record", "run 'scsi_reserve start --force'", [&] { host_.record(); });
        host_.tolerate_damaged_record();
        attempt("configuration", "correct the file", [&] { check_configuration(); });
        if (!attempt("devices", "correct the entry, or bring the device back", [&] { choose_luns(); }))
            attempt("devices", "bring the device back", [&] { targets_ = recorded_luns(host_); });
        survey();
        check_reservations();
        check_key_sets();
        if (cluster_) check_strangers();
        attempt("local-node", "pass --node, or correct the node list", [&] { check_this_node(); });
        return std::move(findings_);
    }

private:
    template <class Step>
    bool attempt(const char* kind, const char* fix, const Step& step) {
        try {
            step();
            return true;
        } catch (const Error& error) {
            // One bad file fails every later step in the same words.
            if (std::ranges::count(findings_, std::string(error.what()), &Finding::problem) == 0)
                findings_.push_back({fatal, kind, error.what(), fix});
            return false;
        }
    }

    void note(bool severity, const char* kind, const Problems& problems, const std::string& fix) {
        if (!problems.empty()) findings_.push_back({severity, kind, problems.text(), fix});
    }

    void check_configuration() {
        const cluster::Configuration& configuration = host_.configuration();
        for (const std::string& text : configuration.sysconfig.warnings)
            findings_.push_back({warning, "configuration", text,
                                 "set each of our variables in this file, by its documented name"});
        if (!configuration.cluster) return;
        cluster_ = &*configuration.cluster;
        for (const cluster::Node& node : cluster_->nodes)
            if (!node.has_fence_method)
                findings_.push_back(
                    {fatal, "no-fence-method",
                     formatted("{}: node '{}' has no fence method that uses fence_scsi", node.origin,
                               node.name),
                     "give it a <fence><method> whose <device> names the fence_scsi <fencedevice>"});
    }

    void choose_luns() {
        targets_ = luns_in_scope(host_);
        for (const devices::Entry& entry : targets_.selection.stale)
            findings_.push_back(
                {warning, "stale-entry",
                 formatted("{}: '{}' matches no device now, only what it matched earlier in this boot",
                           entry.origin, entry.text),
                 "name the LUN by a stable link, such as /dev/disk/by-id/..."});
    }

    void survey() {
        states_ =
            fencing::survey(host_.io(), targets_.list(), fencing::Reach::every_path, host_.io().halfway());
        Problems unreadable, dead;
        for (const LunState& state : states_) {
            if (!state.unreadable.empty()) unreadable.add(*state.lun, state.unreadable);
            if (!state.unreadable.empty()) continue;
            for (const std::string& path : state.dead_paths) dead.add(*state.lun, "a path is down: " + path);
        }
        note(fatal, "unreadable-lun", unreadable, "restore access to it, or take it out of the device list");
        note(warning, "dead-path", dead, "repair the path, then run 'scsi_reserve start'");
        std::erase_if(states_, [](const LunState& state) { return !state.unreadable.empty(); });
    }

    void check_reservations() {
        Problems missing, wrong, forgetful, unable;
        for (const LunState& state : states_)
            if (!state.fences())
                (state.reservation ? wrong : missing).add(*state.lun, reservation_fault(state));
        note(fatal, "no-reservation", missing, run_start);
        note(fatal, "wrong-reservation", wrong,
             "have its holder release it, or stop all use of the LUN and run 'scsi_reserve clear'");

        std::vector<scsi::Request> requests;
        for (const LunState& state : states_)
            if (!state.keys.empty())
                requests.push_back({state.lun, nullptr, {.op = scsi::Op::read_capabilities, .length = 8}});
        for (const scsi::Result& result : host_.io().run(requests)) {
            if (!result.good() || result.data.size() < 4) continue;
            const scsi::Capabilities capabilities = scsi::decode_capabilities(result.data);
            if (capabilities.aptpl_active)
                persistent_.insert(result.lun);
            else
                (capabilities.aptpl_supported ? forgetful : unable)
                    .add(*result.lun, "APTPL is off, so the array's power cycle would unfence every node");
        }
        note(warning, "aptpl-off", forgetful,
             "remove aptpl=0 from every node's settings and run 'scsi_reserve start'");
        note(warning, "aptpl-off", unable,
             "this array cannot keep keys; after it restarts, run 'scsi_reserve start --force' on each "
             "healthy node");
    }

    void check_key_sets() {
        for (const Key key : fencing::keys_in(states_)) {
            if (cluster_ && !owner_of(*cluster_, key)) continue;
            Problems lacking;
            for (const LunState& state : states_)
                if (!state.lists(key) && !state.lists(trial_key(key)))
                    lacking.add(*state.lun, "lacks " + host_.describe(key) + ", which other LUNs list");
            note(fatal, "key-sets-differ", lacking,
                 "if that node is healthy, run 'scsi_reserve start' on it; otherwise fence it again");
        }
    }

    void check_strangers() {
        const KeySet known = accounted_keys(host_);
        for (const Key key : fencing::keys_in(states_)) {
            if (known.contains(key)) continue;
            Problems listing;
            for (const LunState& state : states_)
                if (state.lists(key))
                    listing.add(*state.lun, "unknown key " + hex(key) + " belongs to no node, and can write");
            note(fatal, "unknown-key", listing,
                 formatted("run 'scsi_reserve evict {}', or add it to SCSI_RESERVATION_FOREIGN_KEYS",
                           hex(key)));
        }
        if (cluster_->ambiguous_id)
            findings_.push_back({warning, "ambiguous-cluster-id",
                                 formatted("{}: the cluster id is ambiguous: RHEL5 and RHEL6 hash the name "
                                           "'{}' differently, so older "
                                           "agents may derive other keys",
                                           cluster_->file, cluster_->name),
                                 formatted("set <cman cluster_id=\"{}\"/>", cluster_id_in_use())});
    }

    std::uint32_t cluster_id_in_use() const {
        const cluster::Node probe{.keys = {cluster::cman_key(cluster::shift_cluster_id(cluster_->name), 1),
                                           cluster::cman_key(cluster::fnv_cluster_id(cluster_->name), 1)}};
        const Key key = cluster::key_to_register(*cluster_, probe, fencing::keys_in(states_));
        return static_cast<std::uint32_t>(static_cast<std::uint64_t>(key) >> 16);
    }

    void check_this_node() {
        const Key key = host_.own_key(states_);
        const bool started = host_.record().key || host_.stock_state();
        if (!started)
            findings_.push_back({fatal, "not-started", "this node has not started in this boot", run_start});
        fencing::Survey joined_luns, new_luns;
        for (const LunState& state : states_)
            (host_.record().luns.contains(state.lun->wwid) ? joined_luns : new_luns).push_back(state);
        note(fatal, "fenced", missing_key(joined_luns, key),
             "this node has been fenced: reboot it, or run 'scsi_reserve start --force'");
        note(fatal, "not-registered", missing_key(new_luns, key), run_start);
        check_paths(key);
        check_multipathd(key);
    }

    /// READ KEYS does not say which entry is whose path. REGISTER from no key to no key does, and changes
    /// nothing: it conflicts on a registered path, and is ignored on any other.
    void check_paths(Key key) {
        std::vector<scsi::Request> probes;
        for (const LunState& state : states_) {
            const fencing::Registrant self{key, persistent_.contains(state.lun)};
            if (!state.lists(key)) continue;
            for (const scsi::Path* path : state.live_paths)
                probes.push_back({state.lun, path, self.change({}, {})});
        }
        Problems unregistered;
        for (const scsi::Result& result : host_.io().run(probes))
            if (result.good())
                unregistered.add(*result.lun, "path " + result.path->device + " is not registered");
        note(fatal, "unregistered-path", unregistered, run_start);
    }

    void check_multipathd(Key key) {
        const devices::MultipathKeys multipathd(host_.settings().sysroot);
        Problems clashes, differences;
        for (const LunState& state : states_) {
            const auto theirs = multipathd.of(state.lun->wwid);
            if (const std::string clash = host::multipathd_clash(multipathd, state, key); !clash.empty())
                clashes.add(*state.lun, clash);
            else if (theirs && theirs->key != key)
                differences.add(*state.lun,
                                theirs->origin + ": multipathd has another key, " + hex(theirs->key));
            else if (theirs && theirs->aptpl != host_.aptpl())
                differences.add(*state.lun,
                                theirs->origin + ": multipathd would change APTPL when a path returns");
        }
        const std::string fix =
            formatted("set reservation_key to 0x{}{}, or remove it", hex(key), host_.aptpl() ? ":aptpl" : "");
        note(fatal, "multipathd-key", clashes, fix);
        note(warning, "multipathd-key", differences, fix);
    }

    host::Host& host_;
    const cluster::Cluster* cluster_ = nullptr;
    host::Targets targets_;
    fencing::Survey states_;
    std::set<const scsi::Lun*> persistent_;  ///< Where APTPL is on.
    std::vector<Finding> findings_;
};

}  // namespace

std::vector<Finding> audit(host::Host& host) {
    return Audit(host).run();
}

}  // namespace sharedroot::reserve
