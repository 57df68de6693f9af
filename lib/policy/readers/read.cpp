#include "policy/readers/read.h"

#include <cstring>
#include <ctime>
#include <tuple>
#include <utility>

#include "policy/model/limits.h"
#include "policy/readers/cib.h"
#include "policy/readers/files.h"
#include "policy/readers/rgmanager.h"
#include "policy/readers/votes.h"
#include "support/file.h"

namespace sharedroot::policy {
namespace {

/// Keeps a document as a tree, except for a CIB's operation history, which is most of a real file.
class Document : public xml::Handler {
public:
    explicit Document(std::string file) : name(std::move(file)) {}

    void start(const xml::Tag& tag) override {
        if (history_depth_ > 0 || tag.name == "lrm") {
            if (history_depth_++ == 0) history.begin_node(state_count_ - 1);
            history.read(tag, name);
            return;
        }
        if (++elements_ > limits::configuration_elements)
            fail("{}:{}: more than the limit of {} elements", name, tag.line, limits::configuration_elements);
        state_count_ += tag.name == "node_state";
        tree.start(tag);
    }

    void end() override {
        if (history_depth_ > 0)
            --history_depth_;
        else
            tree.end();
    }

    std::string name;
    xml::TreeBuilder tree;
    HistoryReader history;

private:
    int history_depth_ = 0, state_count_ = 0;
    std::size_t elements_ = 0;
};

/// Markup starts with "<" or a byte order mark, and what crmsh and pcs print with a word or a comment.
void require_markup(std::string_view start, const std::string& name) {
    for (const auto& [magic, format] : {std::pair("PK\3\4", "zip"), {"\x28\xb5\x2f\xfd", "zstd"}})
        if (start.starts_with(magic)) fail("{}: this is a {} file; unpack it first", name, format);
    start = trimmed(without_bom(start));
    if (start.empty() ||
        (std::isalpha(static_cast<unsigned char>(start.front())) == 0 && start.front() != '#'))
        return;
    fail(
        "{}: this is text, not XML. For what crm configure show or pcs config prints, use the output of "
        "cibadmin --query instead, which has the status too",
        name);
}

Document parse(const xml::Source& bytes, const std::string& name) {
    Document document(name);
    bool first = true, wide = false, after_return = false;
    // libxml2 counts only line feeds as lines, so each kind of line end is made one. UTF-16 is left alone.
    const auto with_line_feeds = [&](std::span<char> block) {
        if (wide || (!after_return && !std::memchr(block.data(), '\r', block.size()))) return block.size();
        std::size_t kept = 0;
        for (const char byte : block)
            if (!std::exchange(after_return, byte == '\r') || byte != '\n')
                block[kept++] = byte == '\r' ? '\n' : byte;
        return kept;
    };
    xml::stream(
        [&](char* buffer, std::size_t capacity) -> std::size_t {
            while (const std::size_t count = bytes(buffer, capacity)) {
                if (std::exchange(first, false)) {
                    require_markup({buffer, count}, name);
                    wide = std::memchr(buffer, '\0', count) != nullptr;
                }
                if (const std::size_t kept = with_line_feeds({buffer, count})) return kept;
            }
            return 0;
        },
        name, document);
    return document;
}

Revision revision_of(const xml::Element& root) {
    const auto number = [&](std::string_view name) {
        return parse_integer<std::int64_t>(root.find(name).value_or("")).value_or(0);
    };
    return {{number("admin_epoch"), number(root.name == "cluster" ? "config_version" : "epoch"),
             number("num_updates")},
            std::string(root.find("update-client").value_or("")),
            root.find("execution-date").has_value()};
}

/// Every node of a report has its copy. The best has a status, and the highest version.
auto rank_of(const Document& document) {
    const xml::Element& root = document.tree.root;
    return std::tuple(root.name == "cib", !root.all("status/node_state").empty(), revision_of(root).numbers);
}

/// crm_report's cib.xml is the file on disk, which has no status. That is in cib.xml.live.
bool describes_cluster(std::string_view name) {
    return name == "cib.xml" || name == "cib.xml.live" || name == "cluster.conf";
}

struct Report {
    std::optional<Document> document;
    std::optional<Document> cman;  ///< The cluster.conf beside a CIB.
    std::string corosync_name, corosync_text;
    std::vector<std::string> unreadable;  ///< A node that was down leaves an empty copy, or an error message.

    void add(Document found) {
        if (document && rank_of(found) > rank_of(*document)) std::swap(found, *document);
        if (!document)
            document = std::move(found);
        else if (found.tree.root.name == "cluster" && (!cman || rank_of(found) > rank_of(*cman)))
            cman = std::move(found);
    }
};

Report load(const std::string& path) {
    Report report;
    const auto visit = [&](const std::string& name, const xml::Source& bytes) {
        if (name == path || base_name(name) != "corosync.conf") return report.add(parse(bytes, name));
        report.corosync_text = read_to_end(bytes);
        report.corosync_name = name;
    };
    visit_files(path,
                {[](std::string_view name) { return describes_cluster(name) || name == "corosync.conf"; },
                 visit, [&](const Error& error) { report.unreadable.emplace_back(error.what()); }});
    if (!report.document && !report.unreadable.empty()) throw Error(report.unreadable.front());
    if (!report.document)
        fail("{}: there is no cib.xml or cluster.conf in it; for a folder of pe-input files, use history",
             name_of_input(path));
    return report;
}

/// With no status there is nothing to recover from, so the question is about a healthy cluster.
void assume_status(Reading& reading) {
    Cluster& cluster = reading.cluster;
    cluster.status_assumed = cluster.quorum = true;
    for (Node& node : cluster.nodes) bring_up(node);
    assume_promotion_scores(cluster);
    for (const TicketConstraint& constraint : reading.configuration.tickets)
        cluster.tickets.emplace(constraint.ticket, Ticket{.granted = true});
}

Cluster interpret(Report report, const ReadOptions& options) {
    Document& document = *report.document;
    xml::Element& root = document.tree.root;
    const auto configuration = std::make_shared<Configuration>();
    configuration->file = document.name;
    Cluster cluster{.configuration = configuration, .revision = revision_of(root)};
    const auto recorded = parse_integer<Time>(root.find("execution-date").value_or(""));
    cluster.now = options.now.value_or(recorded.value_or(std::time(nullptr)));
    Reading reading{*configuration, cluster};
    for (const std::string& fault : report.unreadable)
        configuration->warnings.push_back(fault + "; it is left out");

    if (root.name == "cluster") {
        if (!options.overrides.empty())
            reading.refuse(root, "--option is for a CIB; edit a copy and use diff");
        if (!options.corosync_file.empty())
            reading.warn(0, "its own votes count, and not those of " + options.corosync_file);
        read_rgmanager(reading, root);
        read_cman_votes(reading, root);
        assume_status(reading);
        if (options.status_file.empty()) return cluster;
        const Report status = load(options.status_file);
        read_clustat(reading, status.document->tree.root, status.document->name);
        return cluster;
    }
    if (root.name != "cib" && root.name != "configuration")
        reading.refuse(
            root,
            formatted(
                "expected <cib>, <configuration> or <cluster>, found <{}>; cibadmin --query prints a CIB",
                root.name));
    if (!options.status_file.empty())
        reading.refuse(root, "a CIB holds its own status; --status is for a cluster.conf");
    read_cib(reading, root, document.history, options.overrides);
    if (root.all(options.literal_status ? "status" : "status/node_state").empty()) {
        if (options.status_needed)
            reading.warn(0,
                         "it has no status, so nodes are taken to be up, idle and fit for promotion, and "
                         "tickets to be granted");
        assume_status(reading);
    }
    if (!options.corosync_file.empty())
        read_corosync_votes(reading, read_file(options.corosync_file, mebibyte), options.corosync_file);
    else if (!report.corosync_text.empty())
        read_corosync_votes(reading, report.corosync_text, report.corosync_name);
    else if (report.cman)
        at_place(report.cman->name, [&] { read_cman_votes(reading, report.cman->tree.root); });
    return cluster;
}

}  // namespace

Cluster read_cluster(const std::string& path, const ReadOptions& options) {
    return interpret(load(path), options);
}

Cluster read_cluster_stream(const xml::Source& bytes, const std::string& name, const ReadOptions& options) {
    return interpret({parse(bytes, name)}, options);
}

Cluster read_cluster_text(std::string_view text, const std::string& name, const ReadOptions& options) {
    return read_cluster_stream(
        [&](char* buffer, std::size_t capacity) {
            const std::size_t count = text.copy(buffer, capacity);
            text.remove_prefix(count);
            return count;
        },
        name, options);
}

std::string read_cluster_source(const std::string& path) {
    std::map<std::string, std::string> texts;
    visit_files(path,
                {describes_cluster,
                 [&](const std::string& name, const xml::Source& bytes) { texts[name] = read_to_end(bytes); },
                 [](const Error&) {}});
    return texts.size() == 1 ? texts.begin()->second : texts[load(path).document->name];
}

}  // namespace sharedroot::policy
