#pragma once

#include <deque>
#include <memory>

#include "edition.h"
#include "programs/node.h"

/// A cluster's life on the simulated array. The programs run whole; this side knows the truth.
namespace sharedroot::lifecycle {

inline constexpr int machine_count = 5, lun_count = 3, most_paths = 2;

/// What stays the same through one history.
struct Setup {
    Stack stack{};
    bool hashed = false;
    sim::Fabric fabric{};     ///< On SAS, as in a guest, a node knows none of its initiators.
    bool full_status = true;  ///< Whether the array has READ FULL STATUS.
    int nodes = 2, paths = 1;

    bool array_tells() const { return full_status && fabric != sim::Fabric::sas; }
};

/// A machine's /sys, /dev and /etc. They are slow to make, so the histories share them.
struct Hardware {
    explicit Hardware(int number);
    void prepare(const Setup& setup);

    test::Scratch etc;
    test::Node node;
    std::optional<std::pair<sim::Fabric, int>> prepared_for;
};

/// What a machine has had the chance to learn in this boot.
struct Experience {
    std::set<std::size_t> editions;    ///< Of the files that it has acted on.
    std::set<std::size_t> node_lists;  ///< The same without cib.xml's.
    bool has_forgotten_a_lun = false;
    std::set<int> adapters;  ///< Seen while every key was where its files said.
    std::set<std::pair<Key, int>>
        keys;            ///< That its files have given to machines, and that may still be theirs.
    std::set<int> luns;  ///< Those that it has joined by no file's entry, so that only `forget` retires them.
    std::optional<std::pair<std::size_t, std::size_t>>
        recorded;                 ///< The editions of its files and CIB, as its record has them.
    bool misled = false;          ///< It has seen a key on another machine than its files said.
    bool has_vouched = false;     ///< For its old hardware, by joining. A stock agent does not.
    std::size_t reloaded_at = 0;  ///< The latest edition when it last joined or reloaded.
    std::size_t cib_at_reload = 0;
};

struct Machine {
    int number = 0;
    Hardware* hardware = nullptr;
    bool is_up = false;       ///< One that has crashed may still write: that is why it is fenced.
    bool has_joined = false;  ///< And has been neither fenced nor stopped since.
    bool is_frozen = false;   ///< Its files are on the shared root, and a fence is pending.
    std::optional<Member> booted_as;
    std::optional<int> clone_of;      ///< It boots with that machine's host name.
    std::size_t files = 0, cib = 0;   ///< Its editions.
    std::vector<sim::Nexus> nexuses;  ///< By path.
    KeySet fenced_keys;               ///< Those that it lost to a fence after our programs had joined it.
    Experience experience;

    test::Node& node() const { return hardware->node; }
};

/// A promise was broken.
struct Violation {
    std::string promise, details;
};

class World {
public:
    World(const Setup& chosen, std::deque<Hardware>& hardware, bool narrated);

    const Setup setup;
    std::deque<Edition> editions;
    std::vector<Machine> machines;
    std::vector<sim::Lun> luns;
    std::map<int, int> adapter_owners;  ///< Every adapter that has existed, with its machine.
    std::vector<std::string> story;     ///< Empty unless narrated.
    const bool is_narrated;

    const Edition& latest() const { return editions.back(); }
    std::size_t latest_edition() const { return editions.size() - 1; }
    const Member* member(const Machine& machine) const { return latest().member_on(machine.number); }
    sim::Lun& lun(int number) { return luns.at(number - 1); }
    const sim::Lun& lun(int number) const { return luns.at(number - 1); }
    int owner_of(sim::Nexus nexus) const { return adapter_owners.at(sim::adapter_of(nexus)); }

    template <class... Args>
    void tell(fmt::format_string<const Args&...> pattern, const Args&... arguments) {
        if (is_narrated) story.push_back(formatted<Args...>(pattern, arguments...));
    }

    /// A command line, or with `agent` the lines of its standard input.
    test::Ran run(Machine& machine, const std::string& words, const std::string& agent = {});

    void publish(Edition edition);
    void copy_files(Machine& machine);
    void copy_cib(Machine& machine);

    /// Empties /run, and takes the name that the latest files give it.
    void power_on(Machine& machine, bool new_sessions);
    void replace_adapter(Machine& machine, int path);
    void set_frozen(Machine& machine, bool frozen);
    void set_fault(Machine& machine, int lun, int path, sim::Wire::Fault fault);
    bool has_disk_trouble(const Machine& machine) const;
    void repair_disks(Machine& machine);

    /// The keys that the machine's paths are registered under on the LUNs that it is meant to use.
    KeySet keys_of(const Machine& machine) const;

private:
    void connect(Machine& machine);

    int next_adapter_ = 1;
};

}  // namespace sharedroot::lifecycle
