#include "host/host.h"

#include <unistd.h>

#include <algorithm>

#include "cluster/keys.h"
#include "support/process.h"

namespace sharedroot::host {
namespace {

using namespace std::chrono_literals;

/// Leaves time to say why, and to exit, before the caller's deadline.
scsi::Duration working_time(scsi::Duration timeout) {
    return timeout - std::min<scsi::Duration>(timeout / 8, 400ms);
}

}  // namespace

Host::Host(Settings settings, scsi::Transport& transport)
    : settings_(std::move(settings)),
      io_(transport, working_time(settings_.timeout), settings_.trace),
      store_(settings_.state_dir.value_or(state::default_directory),
             settings_.sysroot.attribute("/proc/sys/kernel/random/boot_id"), settings_.guard) {}

state::StockFiles Host::stock_files() const {
    // Whoever moves our state does not expect us to write elsewhere.
    if (settings_.state_dir && *settings_.state_dir != state::default_directory)
        return {*settings_.state_dir, settings_.mpath_store};
    const bool has_var_run = !guard_.may_touch("/var/run") || access("/var/run", F_OK) == 0;
    return {has_var_run ? "/var/run" : "/run", settings_.mpath_store};
}

devices::Inventory& Host::inventory() {
    if (!inventory_) inventory_.emplace(settings_.sysroot, io_);
    return *inventory_;
}

void Host::expect_frozen_root() {
    guard_ = settings_.guard;
    root_may_be_frozen_ = true;
}

state::Record& Host::record() {
    if (!record_) record_ = store_.load();
    return *record_;
}

void Host::reread_record() {
    if (record_is_damaged_) return;
    record_.reset();
    stock_state_.reset();
}

void Host::tolerate_damaged_record() {
    try {
        record();
    } catch (const Error& error) {
        settings_.warn(error.what());
        record_is_damaged_ = true;
        record_ = store_.blank();
        stock_state_ = stock_files().load(guard_);
    }
}

const std::optional<state::StockState>& Host::stock_state() {
    if (!stock_state_)
        stock_state_ = record().key || store_.has_old_record() ? std::nullopt : stock_files().load(guard_);
    return *stock_state_;
}

const cluster::Configuration& Host::configuration() {
    if (configuration_) return *configuration_;
    const auto& past = record().configuration;
    const cluster::Remembered remembered{past ? &*past : nullptr,
                                         root_may_be_frozen_ && past && past->cluster};
    if (!root_may_be_frozen_)
        return configuration_.emplace(
            load_configuration(settings_.inputs, remembered, settings_.sysroot, guard_));
    try {
        return configuration_.emplace(load_without_blocking(remembered));
    } catch (const cluster::Unavailable& error) {
        if (!past) fail("{}, and this boot has no record; run 'scsi_reserve start' at boot", error.what());
        if (settings_.trace) settings_.trace(formatted("{}; using this boot's record", error.what()));
        return configuration_.emplace(*past);
    }
}

/// The files are preferred to the record, since a node may have been added or changed since this boot.
/// A child reads them, in case they hang in a way that the guard cannot know of.
cluster::Configuration Host::load_without_blocking(const cluster::Remembered& remembered) {
    constexpr char loaded = '+', unavailable = '?', wrong = '-';
    const scsi::Duration patience =
        remembered.configuration ? std::min<scsi::Duration>(700ms, io_.time_left() / 4) : io_.time_left();
    const auto answer = run_isolated(
        [&] {
            try {
                return loaded + state::encode(load_configuration(settings_.inputs, remembered,
                                                                 settings_.sysroot, guard_));
            } catch (const cluster::Unavailable& error) {
                return unavailable + std::string(error.what());
            } catch (const Error& error) {
                return wrong + std::string(error.what());
            }
        },
        std::chrono::ceil<std::chrono::milliseconds>(patience));
    if (!answer) throw cluster::Unavailable("timed out reading the configuration");
    if (answer->front() == unavailable) throw cluster::Unavailable(answer->substr(1));
    if (answer->front() == wrong) throw Error(answer->substr(1));
    return state::decode_configuration(answer->substr(1), "the configuration");
}

const cluster::Configuration* Host::configuration_if_usable() {
    try {
        return &configuration();
    } catch (const Error&) {
        const cluster::Inputs& named = settings_.inputs;
        if (named.cluster_conf || named.corosync_conf || named.sysconfig || named.node) throw;
        return nullptr;
    }
}

bool Host::contradicts_record() {
    const auto& past = record().configuration;
    return settings_.inputs.node && record().key && past && !past->local_node.empty() &&
           configuration().local_node != past->local_node;
}

std::vector<Key> Host::own_keys() {
    if (settings_.own_key) return {*settings_.own_key};
    if (record().key && !contradicts_record()) return {*record().key};
    if (!stock_state() || settings_.inputs.node) return configuration().local().keys;
    std::vector<Key> keys{stock_state()->key};
    const auto* known = configuration_if_usable();
    if (const auto* node = known ? known->find_local() : nullptr)
        keys.insert(keys.end(), node->keys.begin(), node->keys.end());
    return keys;
}

Key Host::own_key(const fencing::Survey& states) {
    const std::vector<Key> keys = own_keys();
    if (keys.size() == 1 || states.empty()) return keys.front();
    const KeySet in_use = fencing::keys_in(states);
    const auto listed = std::ranges::find_if(keys, [&](Key key) { return in_use.contains(key); });
    if (listed != keys.end()) return *listed;
    return cluster::key_to_register(*configuration().cluster, configuration().local(), in_use);
}

bool Host::aptpl() {
    if (settings_.aptpl) return *settings_.aptpl;
    // A fence does not read the files for this alone.
    const cluster::Configuration* known = configuration_ ? &*configuration_ : nullptr;
    if (known && known->cluster && known->cluster->aptpl) return *known->cluster->aptpl;
    if (known && known->sysconfig.aptpl) return *known->sysconfig.aptpl;
    return record().aptpl;
}

std::string Host::describe(Key key) {
    const auto& known = configuration_ ? configuration_ : record().configuration;
    const cluster::Node* node = known && known->cluster ? owner_of(*known->cluster, key) : nullptr;
    return node ? formatted("{} (key {})", node->name, hex(key)) : "key " + hex(key);
}

}  // namespace sharedroot::host
