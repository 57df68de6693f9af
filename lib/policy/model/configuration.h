#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "policy/model/dialect.h"
#include "policy/model/rule.h"
#include "policy/model/score.h"
#include "policy/model/time.h"

namespace sharedroot::policy {

/// Nodes, resources and the like are named by their index; `none` is no index.
inline constexpr int none = -1;

enum class Role : std::uint8_t { any, stopped, started, unpromoted, promoted };
enum class Verb : std::uint8_t { start, stop, promote, demote, monitor, migrate_to, migrate_from, other };

/// As an operation is named in a CIB.
std::string_view name_of(Verb verb);
Verb verb_named(std::string_view name);

/// In rising severity.
enum class OnFail : std::uint8_t {
    ignore,
    demote,
    restart,
    reconnect,
    restart_container,
    standby,
    block,
    stop,
    fence
};
enum class Requires : std::uint8_t { nothing, quorum, fencing, unfencing };
enum class MultipleActive : std::uint8_t { stop_start, stop_only, block, stop_unexpected };
enum class NoQuorum : std::uint8_t { stop, freeze, ignore, demote, suicide };
enum class Strategy : std::uint8_t { by_score, utilization, balanced, minimal };

/// A value with the line that set it; 0 for a default.
template <class Value>
struct Sourced {
    Value value{};
    int line = 0;
};

/// One number for each of Configuration::capacity_kinds; missing ones are zero.
using Amounts = std::vector<std::int64_t>;

/// An <op>, or the defaults for an operation that has none.
struct OperationRule {
    Verb verb = Verb::monitor;
    std::int64_t interval = 0;  ///< Milliseconds.
    Role role = Role::any;
    bool enabled = true;
    std::optional<OnFail> on_fail;

    bool recurs() const { return enabled && verb == Verb::monitor && interval > 0; }
};

/// What a primitive's agent is given. A change of it restarts the resource.
struct Definition {
    std::string agent;  ///< "class:provider:type"
    Attributes parameters;
    std::map<int, Attributes> parameters_by_node;  ///< Only where rules make them differ.

    bool reloadable = true;  ///< A reload does not take the parameters of the start operation.

    /// Those that a reload cannot change, if the history shows that the agent can reload.
    std::optional<std::string> restart_parameters;

    const Attributes& parameters_on(int node) const;
    std::string_view parameter(std::string_view name) const;  ///< Empty if unset.
};

inline constexpr std::string_view connection_agent = "ocf:pacemaker:remote";

struct PrimitiveOptions {
    Sourced<Score> stickiness, failure_stickiness;
    Sourced<Score> migration_threshold{infinity};
    bool threshold_stops = false;  ///< Reaching the threshold stops it everywhere.
    Time failure_timeout = 0;
    Requires needs = Requires::quorum;
    bool fence_device = false, unfences = false;
    bool allow_migrate = false;
    int container = none;    ///< The resource that it runs inside.
    int remote_node = none;  ///< The node that it is the connection to.
    bool may_nest = false;   ///< A connection whose container may itself run on a remote node.
    Time reconnect_interval = 0;
    bool scores_from_host = false;  ///< In a bundle, it reads the attributes of its container's host.
    std::vector<OperationRule> operations;
    Amounts utilization;
    Definition definition;

    /// The recurring monitor that watches it in that role, or null.
    const OperationRule* monitor(bool promoted) const;
};

/// For a bundle, its replicas are the instances.
struct CloneOptions {
    int clone_max = 0, clone_node_max = 1, clone_min = 0, promoted_max = 1, promoted_node_max = 1;
    bool promotable = false, unique = false, interleave = false;
};

struct Resource : PrimitiveOptions, CloneOptions {
    /// A bundle's children are its containers. Its other parts stand beside it; see Bundle.
    enum class Kind : std::uint8_t { primitive, group, clone, bundle };

    std::string id;
    Kind kind = Kind::primitive;
    int line = 0;
    int parent = none;
    std::vector<int> children;
    int bundle = none;  ///< Index in Configuration::bundles, for a bundle and all of its parts.

    Score priority = 0;
    Sourced<Role> target_role{Role::any};
    Sourced<bool> managed{true};
    bool orphan = false;    ///< Known only from the history.
    bool implicit = false;  ///< Made by the cluster for a bundle or a guest node.
    bool critical = true;
    bool allow_unhealthy_nodes = false;
    bool repeats_optional_orders = false;  ///< It restarts with what it is only optionally ordered after.
    MultipleActive multiple_active = MultipleActive::stop_start;
    bool ordered = false;    ///< Of a group's members, or a clone's instances.
    bool colocated = false;  ///< Of a group's members.

    bool has_replicas() const { return kind == Kind::clone || kind == Kind::bundle; }
};

/// The resources that a <bundle> stands for. Instance N of `clone` runs on the guest node of replica N.
struct Bundle {
    struct Replica {
        int container = none, address = none, connection = none;
    };

    int resource = none;
    int clone = none;  ///< Holds the bundle's primitive, if it has one.
    std::vector<Replica> replicas;
};

/// A resource, or one numbered instance of it.
struct Reference {
    int resource = none;
    int number = none;
    bool operator==(const Reference&) const = default;
};

struct Location {
    std::string id;
    int line = 0;
    Reference subject;
    Role role = Role::any;
    int node = none;  ///< If none, every node that meets the condition.
    Condition condition;
    Score score = 0;
    std::string score_attribute;
    bool only_where_active = false;
    bool exclusive = false;     ///< The subject runs only on nodes that such a location names.
    bool probes = true;         ///< Whether the subject is looked for on those nodes.
    std::optional<Time> until;  ///< When a date in its rule ends it, or did.
};

struct Colocation {
    int line = 0;
    Reference dependant, primary;
    Score score = infinity;
    Role dependant_role = Role::any, primary_role = Role::any;
    std::string node_attribute;
    bool influence = true;  ///< The dependant may move a primary that is already active.
    bool mutual = false;    ///< Neither leads: whichever is placed first keeps the other away.
};

struct Order {
    enum class Kind : std::uint8_t { optional, mandatory, serialize };

    int line = 0;
    std::vector<Reference> first;  ///< Any one of them is enough.
    Reference then;
    Verb first_verb = Verb::start, then_verb = Verb::start;
    Kind kind = Kind::mandatory;
    bool symmetrical = true;
    int least_instances = 0;  ///< Of a clone that comes first; 0 leaves it to the clone.
    bool from_sets = false;   ///< Pacemaker then heeds neither that nor the clone's own minimum.
};

/// The subject, or its promoted role, needs a ticket that one site of a geo cluster holds at a time.
struct TicketConstraint {
    enum class Loss : std::uint8_t { stop, demote, fence, freeze };

    int line = 0;
    std::string ticket;
    Reference subject;
    Role role = Role::any;
    Loss loss = Loss::stop;
};

/// One step of a node's fencing: all of its devices must succeed.
struct FencingLevel {
    int line = 0;
    int node = none;
    std::vector<std::string> devices;
};

struct Options {
    bool symmetric = true;
    bool fencing = false;
    bool startup_fencing = true;
    bool has_watchdog = false;     ///< The scheduler then asks for no fence device.
    bool watchdog_fences = false;  ///< And the cluster waits for it, so that it does fence.
    bool unfencing = false;        ///< A node must be unfenced before it runs anything.
    bool stop_orphans = true;
    Sourced<bool> start_failure_is_fatal{true}, maintenance, stop_all;
    Sourced<bool> shutdown_locks;  ///< What a node stops in order to shut down waits for it to return.
    Time shutdown_lock_limit = 0;  ///< 0 is for ever.
    Time pending_timeout = 0;      ///< For a member whose controller has not joined; 0 is for ever.
    bool startup_probes = true;
    bool fence_powers_off = false;  ///< Rather than rebooting the node.
    NoQuorum no_quorum = NoQuorum::stop;
    Strategy strategy = Strategy::by_score;
    bool health = false;
    Score health_base = 0, red = 0, yellow = 0, green = 0;
};

/// What the administrator wrote, in no dialect's spelling.
struct Configuration {
    std::string file;
    Dialect dialect;
    Options options;
    std::vector<Resource> resources;  ///< Parents precede their children.
    std::map<std::string, int, std::less<>> resource_ids;
    std::vector<Location> locations;
    std::vector<Colocation> colocations;
    std::vector<Order> orders;
    std::vector<TicketConstraint> tickets;
    std::vector<Bundle> bundles;
    std::vector<FencingLevel> fencing_levels;
    Attributes fence_agents;  ///< By device, for cluster.conf. A CIB's devices are resources.
    std::vector<std::string> capacity_kinds;
    std::vector<std::string> warnings;

    /// Throws on a duplicate id, and past the limit.
    int add(Resource resource);

    /// Reads "db" and "db:2". The resource is none if there is no such id.
    Reference find(std::string_view id) const;
    int top_of(int resource) const;

    /// "FILE:LINE: text", or "FILE: text" for line 0.
    std::string at(int line, std::string_view text) const;

    /// Throws if `count` of `what` is past `limit`.
    void check_limit(int line, std::size_t count, std::size_t limit, std::string_view what) const;
    void check_constraint_limit(int line) const;
};

}  // namespace sharedroot::policy
