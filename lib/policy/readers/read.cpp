#include "policy/readers/read.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <ctime>

#include "policy/model/limits.h"
#include "policy/readers/cib.h"
#include "policy/readers/rgmanager.h"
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

Document load(const std::string& path) {
    const bool piped = path == "-";
    Document document(piped ? "<stdin>" : path);
    const Descriptor file(piped ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file) fail("{}: cannot open: {}", document.name, error_text(errno));
    xml::stream_descriptor(file.get(), document.name, limits::file_mebibytes * mebibyte, document);
    return document;
}

Cluster interpret(Document document, const ReadOptions& options) {
    xml::Element& root = document.tree.root;
    const auto configuration = std::make_shared<Configuration>();
    configuration->file = document.name;
    Cluster cluster{.configuration = configuration};
    const auto recorded = parse_integer<Time>(root.find("execution-date").value_or(""));
    cluster.now = options.now.value_or(recorded.value_or(std::time(nullptr)));
    Reading reading{*configuration, cluster};

    if (root.name == "cluster") {
        read_rgmanager(reading, root);
        if (options.status_file.empty()) return cluster;
        const Document status = load(options.status_file);
        read_clustat(reading, status.tree.root, status.name);
    } else if (root.name == "cib") {
        if (!options.status_file.empty())
            reading.refuse(root, "a CIB holds its own status; --status is for a cluster.conf");
        read_cib(reading, root, document.history);
    } else {
        reading.refuse(root, formatted("expected <cib> or <cluster>, found <{}>", root.name));
    }
    return cluster;
}

}  // namespace

Cluster read_cluster(const std::string& path, const ReadOptions& options) {
    return interpret(load(path), options);
}

Cluster read_cluster_text(std::string_view text, const std::string& name, const ReadOptions& options) {
    Document document(name);
    xml::stream_text(text, name, document);
    return interpret(std::move(document), options);
}

}  // namespace sharedroot::policy
