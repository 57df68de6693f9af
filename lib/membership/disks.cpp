#include "membership/disks.h"

#include <algorithm>

#include "devices/reservation_devices.h"
#include "support/error.h"

namespace sharedroot::membership {
namespace {

using devices::Selection;
using devices::Source;

constexpr const char* from_record = "this boot's record";

class DiskReader {
public:
    DiskReader(const Facts& facts, Luns wanted, devices::Inventory& inventory, reservation::Dispatcher& io)
        : facts_(facts),
          record_(facts.record),
          wanted_(wanted),
          inventory_(inventory),
          io_(io),
          earlier_{record_.matches, record_.luns_without_reservations} {
        if (wanted != Luns::joined) earlier_.never_scanned.merge(silent_forgotten_luns());
    }

    Disks read() {
        disks_.initiators = inventory_.initiators();
        disks_.joined = choose([&] { return joined(false); });
        if (wanted_ == Luns::joined) return std::move(disks_);
        disks_.own = choose([&] { return own(); });
        if (disks_.own.fault) disks_.own.selection = disks_.joined.selection;
        if (wanted_ == Luns::of_all_nodes && facts_.cluster) read_peers();
        return std::move(disks_);
    }

private:
    /// One that answers may have been put to use again, so LVM's labels on it still count.
    std::set<std::string> silent_forgotten_luns() const {
        reservation::Luns luns;
        for (const std::string& wwid : record_.forgotten_luns) luns.push_back(inventory_.lun(wwid));
        std::vector<reservation::Request> reads;
        for (const reservation::Lun& lun : luns)
            reads.push_back({&lun, nullptr, {reservation::Op::read_bytes}});
        std::set<std::string> silent;
        for (const reservation::Result& result :
             io_.run(reads, io_.now() + 2 * reservation::time_to_give_up_a_path))
            if (!result.good()) silent.insert(result.lun->wwid);
        return silent;
    }

    Selection apply(const Source& source) const {
        const auto patience = wanted_ == Luns::own ? devices::Patience::brief : devices::Patience::thorough;
        return select(source, earlier_, inventory_, io_, patience);
    }

    template <class Select>
    Choice choose(const Select& select) {
        Choice choice;
        try {
            choice.selection = select();
        } catch (const Error& error) {
            choice.fault = Fault::caught(error);
        }
        for (const auto& [wwid, entry] : choice.selection.chosen) {
            if (record_.forgotten_luns.contains(wwid)) choice.forgotten.insert(wwid);
            if (disks_.luns.contains(wwid)) continue;
            reservation::Lun& lun = disks_.luns[wwid] = inventory_.lun(wwid);
            if (lun.name.empty() && record_.luns.contains(wwid)) lun.name = record_.luns.at(wwid);
        }
        for (const std::string& wwid : choice.forgotten) choice.selection.chosen.erase(wwid);
        std::erase_if(choice.forgotten,
                      [&](const std::string& wwid) { return !choice.selection.matched_now.contains(wwid); });
        return choice;
    }

    /// The stock agents never take a retired device out of their file, so beside other lists it only adds.
    Selection joined(bool beside_others) const {
        Selection selection{.source = "record"};
        for (const auto& [wwid, name] : record_.luns)
            selection.chosen[wwid] = {.text = name, .origin = from_record};
        if (!facts_.stock || facts_.stock->devices.empty()) return selection;
        Source stock{.name = "the stock agent's state file", .only_adds = beside_others};
        for (const std::string& device : facts_.stock->devices)
            stock.entries.push_back({devices::Entry::Kind::path, device, device, stock.name});
        selection.merge(apply(stock));
        return selection;
    }

    Source source_for(const cluster::Node* node) const {
        const Settings& settings = facts_.settings;
        Source source = devices::first_source(
            {facts_.configuration, node, settings.devices, settings.caller == Caller::fenced});
        const bool named_by_callers = (!record_.device_lists.empty() && !record_.luns.empty()) ||
                                      (facts_.stock && !facts_.stock->devices.empty());
        source.only_adds = source.is_fallback() && named_by_callers;
        return source;
    }

    bool files_have_a_say() const {
        return !facts_.settings.devices || facts_.settings.caller == Caller::fenced;
    }

    Selection own() const {
        if (files_have_a_say()) {
            facts_.configuration_fault.throw_if_any();
            const auto has_lists = [](const cluster::Node& node) { return !node.devices.empty(); };
            if (!facts_.local() && facts_.cluster && std::ranges::any_of(facts_.cluster->nodes, has_lists))
                throw NotYet(facts_.why_no_local_node);
        }
        const Source source = source_for(facts_.local());
        Selection selection = apply(source);
        if (source.name == devices::callers_source) return selection;
        const std::set<std::string> configured = selection.matched_now;
        for (const std::string& list : record_.device_lists)
            selection.merge(apply({.name = "record",
                                   .entries = devices::parse_entries({list, from_record}),
                                   .only_adds = true}));
        selection.merge(joined(!source.is_fallback()));
        // Earlier callers' lists cannot be edited, so `forget` has the last word on them.
        for (const std::string& wwid : record_.forgotten_luns)
            if (!configured.contains(wwid)) selection.matched_now.erase(wwid);
        return selection;
    }

    void read_peers() {
        if (!files_have_a_say()) return;
        const auto texts_of = [](const cluster::Node* node) {
            std::vector<std::pair<std::string, bool>> texts;
            if (node)
                for (const cluster::DeviceList& list : node->devices)
                    texts.emplace_back(list.text, list.volume_group);
            return texts;
        };
        std::map<decltype(texts_of(nullptr)), const Choice*> done;
        for (const cluster::Node& node : facts_.cluster->nodes) {
            const auto texts = texts_of(&node);
            if (texts == texts_of(facts_.local())) continue;
            const Choice*& same = done[texts];
            same = &(disks_.of_peers[node.name] =
                         same ? *same : choose([&] { return apply(source_for(&node)); }));
        }
    }

    const Facts& facts_;
    const state::Record& record_;
    Luns wanted_;
    devices::Inventory& inventory_;
    reservation::Dispatcher& io_;
    devices::Earlier earlier_;
    Disks disks_;
};

}  // namespace

Disks read_disks(const Facts& facts, Luns wanted, devices::Inventory& inventory,
                 reservation::Dispatcher& io) {
    return DiskReader(facts, wanted, inventory, io).read();
}

}  // namespace sharedroot::membership
