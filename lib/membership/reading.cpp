#include "membership/reading.h"

#include <algorithm>

#include "cluster/cib.h"
#include "cluster/cman.h"
#include "cluster/load.h"
#include "cluster/nodes.h"
#include "membership/disks.h"
#include "membership/this_node.h"
#include "state/known_nodes.h"
#include "state/record_format.h"
#include "support/error.h"

namespace sharedroot::membership {
namespace {

using namespace std::chrono_literals;
using State = cluster::File::State;

// How long the files may take before the record stands in for them.
constexpr Duration patience_for_files = 700ms, patience_for_cib = 3s;
constexpr int share_of_deadline = 4;

FreezeGuard guard_for(const Context& context, Root root) {
    return root == Root::may_be_frozen ? context.settings.locations.guard : FreezeGuard();
}

Facts with_record(const Context& context, Root root) {
    Facts facts{.settings = context.settings, .record = context.store.blank()};
    try {
        facts.record = context.store.load();
    } catch (const Error& error) {
        facts.record_fault = Fault::caught(error);
    }
    if (!facts.record.key && !facts.record.follows_earlier_boot)
        facts.stock = stock_files(context.settings.locations).load(guard_for(context, root));
    return facts;
}

/// The files are preferred to the record, since nodes get added and changed. Where a fence may be pending a
/// child reads them, in case they hang in a way that the guard cannot know of.
Sources read_sources(Context& context, Root root, const std::optional<cluster::Configuration>& past) {
    const bool frozen = root == Root::may_be_frozen;
    const auto fetch = [&](const std::function<Fields()>& work, Duration patience) {
        if (!frozen) return std::optional(work());
        const Duration left = context.io.time_left();
        return context.system.isolated(work, past ? std::min(patience, left / share_of_deadline) : left / 2);
    };
    const auto cman = frozen && past && past->node_list ? cluster::Cman::skip : cluster::Cman::ask;
    auto fields = fetch(
        [&] {
            return fields_of(read_files(context.settings.locations.files, cman, guard_for(context, root)));
        },
        patience_for_files);
    Sources sources{root, fields ? cluster::files_of(std::move(*fields))
                                 : cluster::unavailable_files("timed out reading the configuration")};

    const cluster::File& file = sources.files.cib;
    if (file.state != State::read || (past && past->cib.stamp == file.text && past->cib.file == file.path))
        return sources;
    const auto answer = fetch(
        [&] {
            try {
                return Fields{state::encode(cluster::read_cib(file.path)), {}};
            } catch (const Error& error) {
                return Fields{{}, error.what()};
            }
        },
        patience_for_cib);
    sources.why_no_cib = answer ? answer->back() : file.path + ": timed out reading it";
    if (sources.why_no_cib.empty()) sources.cib.emplace(state::decode_cib(answer->front())).stamp = file.text;
    return sources;
}

/// Pacemaker runs from memory and passes its own values, so a bad cib.xml stops nothing.
cluster::Cib cib_of(const Sources& sources, const cluster::Configuration* past) {
    if (sources.cib) return *sources.cib;
    const cluster::File& file = sources.files.cib;
    if (file.state == State::missing && !(past && past->cib.file == file.path)) throw Error(file.text);
    cluster::Cib cib = past ? past->cib : cluster::Cib{};
    const std::string& why = file.state == State::unreadable ? file.text : sources.why_no_cib;
    if (why.empty()) return cib;
    cib.stamp.clear();
    cib.warnings = {why};
    return cib;
}

cluster::KeyValue key_value_of(const Facts& facts) {
    if (facts.settings.key_value) return *facts.settings.key_value;
    const auto in_files = configured_key_value(facts.configuration);
    const auto& earlier = facts.record.key_value;
    if (earlier && earlier->in_files == in_files) return earlier->given;
    return in_files.value_or(cluster::KeyValue::id);
}

Facts with_configuration(const Context& context, const Sources& sources, Facts facts) {
    const cluster::Configuration* past = facts.record.configuration ? &*facts.record.configuration : nullptr;
    try {
        facts.configuration = parse_files(sources.files, past);
        facts.configuration.cib = cib_of(sources, past);
        facts.cluster = cluster_of(facts.configuration, key_value_of(facts));
    } catch (const Error& error) {
        facts.configuration_fault = Fault::caught(error);
        facts.settings.key_value.reset();
        facts.configuration = past ? *past : cluster::Configuration{};
        facts.cluster = cluster_of(facts.configuration, key_value_of(facts));
    }
    facts.known_nodes = facts.record.known_nodes;
    if (facts.cluster) facts.known_nodes = state::with_members(std::move(facts.known_nodes), *facts.cluster);
    state::note_names_in_cib(facts.known_nodes, facts.configuration.cib);

    const LocalNode local = find_local_node(facts, cluster::parse_cman_status(sources.files.cman_status),
                                            guard_for(context, sources.root));
    if (local.node) facts.local_position = local.node - facts.cluster->nodes.data();
    facts.why_no_local_node = local.why_not;
    return facts;
}

Facts with_disks(Context& context, Root root, Luns luns, Facts facts) {
    if (luns == Luns::none) return facts;
    devices::Inventory inventory(context.settings.locations.sysroot, context.io, guard_for(context, root));
    facts.disks = read_disks(facts, luns, inventory, context.io);
    return facts;
}

}  // namespace

Sources read_sources(Context& context, Root root) {
    return read_sources(context, root,
                        root == Root::usable ? std::nullopt : read_record(context).record.configuration);
}

Facts read_facts(Context& context, const Sources& sources) {
    return with_configuration(context, sources, with_record(context, sources.root));
}

Facts read_facts(Context& context, Root root, Luns luns) {
    Facts facts = with_record(context, root);
    const Sources sources = read_sources(context, root, facts.record.configuration);
    return with_disks(context, root, luns, with_configuration(context, sources, std::move(facts)));
}

Facts read_record(Context& context) {
    return with_record(context, Root::may_be_frozen);
}

Facts read_record_and_luns(Context& context) {
    Facts facts = read_record(context);
    const Luns luns = facts.has_started() ? Luns::joined : Luns::none;
    return with_disks(context, Root::may_be_frozen, luns, std::move(facts));
}

void warn_of_damaged_record(const Context& context, const Facts& facts) {
    if (facts.record_fault) context.log.warn(facts.record_fault.text);
}

void require_configuration(const Facts& facts, bool has_keys) {
    const Settings& settings = facts.settings;
    const cluster::NamedFiles& named = settings.locations.files;
    if (!has_keys || !settings.devices || settings.caller == Caller::fenced || settings.local_node ||
        named.cluster_conf || named.corosync_conf || named.sysconfig || named.cib)
        facts.configuration_fault.throw_if_any();
}

}  // namespace sharedroot::membership
