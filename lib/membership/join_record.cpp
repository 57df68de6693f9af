#include "membership/join_record.h"

#include <algorithm>

#include "cluster/nodes.h"
#include "devices/reservation_devices.h"
#include "membership/attribution.h"
#include "support/text.h"

namespace sharedroot::membership {
namespace {

using state::Names;

Names texts_of(const std::vector<devices::Entry>& entries) {
    Names texts;
    for (const devices::Entry& entry : entries) texts.insert(entry.text);
    return texts;
}

std::vector<devices::Entry> entries_of(const std::string& list) {
    return devices::parse_entries({list, "devices"});
}

void drop_from_lists(std::vector<std::string>& lists, const Names& retired) {
    for (std::string& list : lists) {
        std::vector<std::string> kept;
        for (const devices::Entry& entry : entries_of(list))
            if (!retired.contains(entry.text)) kept.push_back(entry.text);
        list = joined(kept, " ");
    }
    std::erase(lists, "");
}

/// As the caller spelt it, if the stock watchdog scripts can send commands to that.
std::string name_to_record(const reservation::Lun& lun, const devices::Selection& selection,
                           devices::BlockTree& tree) {
    using Kind = devices::BlockDevice::Kind;
    const auto chosen = selection.chosen.find(lun.wwid);
    const devices::BlockDevice* device =
        chosen == selection.chosen.end() ? nullptr : tree.at_path(chosen->second.text);
    return device && (device->kind == Kind::scsi_disk || device->kind == Kind::multipath)
               ? chosen->second.text
               : lun.name;
}

void note_key(state::Record& record, const Facts& facts, const KeyPlan& plan, const fencing::Survey& states) {
    record.key = plan.key;
    record.key_being_left.reset();
    record.key_by_hand = plan.by_hand;
    if (facts.settings.own_key) record.agent_gave_key = facts.settings.caller != Caller::operator_or_script;
    if (facts.stock && plan.by_hand == facts.stock->key) record.agent_gave_key = true;
    if (facts.settings.key_value)
        record.key_value = {*facts.settings.key_value, configured_key_value(facts.configuration)};
    record.aptpl = facts.aptpl();

    const KeySet listed = fencing::keys_in(states);
    if (plan.replaces) record.earlier_keys.insert(*plan.replaces);
    std::erase_if(record.earlier_keys, [&](Key key) { return key == plan.key || !listed.contains(key); });
    record.initiators.insert(plan.old_hardware.begin(), plan.old_hardware.end());
    for (const reservation::Registration& entry : entries_in(states))
        if (entry.key == plan.key && facts.disks.initiators.contains(entry.initiator))
            record.initiators.insert(entry.initiator);
}

}  // namespace

state::Record without_retired_luns(const Facts& facts) {
    state::Record record = facts.record;
    if (facts.configuration_fault || record.entries_from_files.empty()) return record;
    Names wanted = texts_of(devices::configured_entries(facts.configuration)), retired, wwids;
    if (facts.settings.devices) wanted.merge(texts_of(entries_of(*facts.settings.devices)));
    std::ranges::set_difference(record.entries_from_files, wanted, std::inserter(retired, retired.end()));
    if (retired.empty()) return record;

    for (const std::string& entry : retired) {
        wwids.merge(record.matches[entry]);
        record.matches.erase(entry);
        record.entries_from_files.erase(entry);
    }
    for (const auto& [entry, matched] : record.matches)
        if (!entry.starts_with(devices::volume_prefix))
            for (const std::string& wwid : matched) wwids.erase(wwid);
    for (const std::string& wwid : wwids) record.drop_lun(wwid);
    drop_from_lists(record.device_lists, retired);
    return record;
}

state::Record with_join(const Facts& facts, const KeyPlan& plan, const devices::Selection& selection,
                        const fencing::Survey& states, devices::BlockTree& tree) {
    state::Record record = facts.record;
    note_key(record, facts, plan, states);
    for (const fencing::LunState& state : states) {
        record.luns[state.lun->wwid] = name_to_record(*state.lun, selection, tree);
        record.stopped_luns.erase(state.lun->wwid);
        record.forgotten_luns.erase(state.lun->wwid);
    }
    for (const auto& [entry, wwids] : selection.matches)
        for (const std::string& wwid : wwids)
            if (record.luns.contains(wwid)) record.matches[entry].insert(wwid);

    std::vector<std::string> lists;
    if (selection.source == devices::callers_source) lists.push_back(*facts.settings.devices);
    if (facts.stock && !facts.stock->devices.empty()) lists.push_back(joined(facts.stock->devices, " "));
    for (const std::string& list : lists)
        if (std::ranges::count(record.device_lists, list) == 0) record.device_lists.push_back(list);
    if (!facts.configuration_fault)
        for (const std::string& entry : texts_of(devices::configured_entries(facts.configuration)))
            if (record.matches.contains(entry)) record.entries_from_files.insert(entry);
    return record;
}

}  // namespace sharedroot::membership
