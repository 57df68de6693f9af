#pragma once

#include "devices/reservation_devices.h"
#include "fencing/survey.h"
#include "host/settings.h"
#include "state/stock_files.h"
#include "state/store.h"

namespace sharedroot::host {

/// What one command knows of this machine: its files, its record and its disks, each read when first
/// needed. The deadline runs from its construction.
class Host {
public:
    Host(Settings settings, scsi::Transport& transport);

    const Settings& settings() const { return settings_; }
    scsi::Dispatcher& io() { return io_; }
    const state::Store& store() const { return store_; }
    state::StockFiles stock_files() const;
    devices::Inventory& inventory();

    /// From now on nothing on a cluster file system is touched, and the record stands in for what is.
    void expect_frozen_root();

    state::Record& record();

    /// After taking its lock, since another process may have changed it meanwhile.
    void reread_record();

    /// For commands that can do without: warns of a damaged record, and goes on with a blank one.
    void tolerate_damaged_record();

    /// What an older agent registered in this boot, unless we have a record of our own.
    const std::optional<state::StockState>& stock_state();

    const cluster::Configuration& configuration();

    /// Null if it cannot be read, and nobody named its files: given keys and devices, none is needed.
    const cluster::Configuration* configuration_if_usable();

    /// The keys that this node may have registered, the likeliest first.
    std::vector<Key> own_keys();

    /// The one among them that the LUNs list, else the one that it would register.
    Key own_key(const fencing::Survey& states);

    /// Whether --node names another node than the one that this boot registered as.
    bool contradicts_record();

    bool aptpl();

    /// "node2 (a0002)", or the key alone.
    std::string describe(Key key);

private:
    cluster::Configuration load_without_blocking(const cluster::Remembered& remembered);

    Settings settings_;
    scsi::Dispatcher io_;
    state::Store store_;
    cluster::FreezeGuard guard_;
    bool root_may_be_frozen_ = false, record_is_damaged_ = false;
    std::optional<state::Record> record_;
    std::optional<std::optional<state::StockState>> stock_state_;
    std::optional<cluster::Configuration> configuration_;
    std::optional<devices::Inventory> inventory_;
};

}  // namespace sharedroot::host
