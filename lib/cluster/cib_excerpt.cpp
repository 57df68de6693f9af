#include "cluster/cib_excerpt.h"

#include "support/error.h"
#include "support/text.h"

namespace sharedroot::cluster {
namespace {

struct ReadEnough {};

class Filter : public xml::Handler {
public:
    explicit Filter(const std::string& file) : file_(file) {}

    void start(const xml::Tag& tag) override {
        ++depth_;
        if (depth_ == 1 && tag.name != "cib")
            fail("{}:{}: the root element is <{}>, not <cib>", file_, tag.line, tag.name);
        if (depth_ == 2) in_configuration_ = tag.name == "configuration";
        if (depth_ == section_depth) section_ = in_configuration_ ? tag.name : "";
        if (!kept_in_) choose(tag);
        if (kept_in_) tree_.start(tag);
    }

    void end() override {
        if (kept_in_) tree_.end();
        if (kept_in_ && tree_.complete()) std::exchange(kept_in_, nullptr)->push_back(std::move(tree_.root));
        if (!parents_.empty() && parents_.back().depth == depth_) leave_parent();
        if (depth_-- != section_depth) return;
        sections_read_.insert(std::exchange(section_, {}));
        if (sections_read_.contains("nodes") && sections_read_.contains("resources")) throw ReadEnough{};
    }

    CibExcerpt excerpt;

private:
    static constexpr int section_depth = 3;  // cib/configuration/resources

    /// A group or clone that is open. Its attributes may come before or after its members.
    struct Parent {
        int depth;
        std::size_t first_stonith;
        bool is_stopped = false;
    };

    void note_parent(const xml::Tag& tag) {
        if (tag.name == "group" || tag.name == "clone") parents_.push_back({depth_, excerpt.stonith.size()});
        // PARENT/meta_attributes/nvpair
        if (!parents_.empty() && depth_ == parents_.back().depth + 2 && tag.find("name") == "target-role")
            parents_.back().is_stopped = equal_ignoring_case(tag.find("value").value_or(""), "stopped");
    }

    void leave_parent() {
        const Parent& parent = parents_.back();
        for (std::size_t i = parent.first_stonith; parent.is_stopped && i < excerpt.stonith.size(); ++i)
            excerpt.in_stopped_parent.insert(i);
        parents_.pop_back();
    }

    void choose(const xml::Tag& tag) {
        if (section_ == "nodes" && tag.name == "node") kept_in_ = &excerpt.nodes;
        if (section_ != "resources") return;
        note_parent(tag);
        if (tag.name == "nvpair" && tag.find("name") == "remote-node")
            excerpt.remote_nodes.emplace_back(tag.find("value").value_or(""), tag.line);
        if (tag.name != "primitive" && tag.name != "template") return;
        const std::string_view id = tag.find("id").value_or("");
        const auto pattern = tag.find("template");
        if (tag.find("class") == "stonith" || (pattern && !other_templates_.contains(*pattern)))
            kept_in_ = &excerpt.stonith;
        else if (tag.name == "template")
            other_templates_.emplace(id);
        else if (tag.find("provider") == "pacemaker" && tag.find("type") == "remote")
            excerpt.remote_nodes.emplace_back(id, tag.line);
    }

    const std::string& file_;
    int depth_ = 0;
    bool in_configuration_ = false;
    std::string section_;
    std::set<std::string, std::less<>> sections_read_, other_templates_;
    std::vector<Parent> parents_;
    xml::TreeBuilder tree_;
    std::vector<xml::Element>* kept_in_ = nullptr;
};

}  // namespace

CibExcerpt excerpt_of(const XmlSource& source, const std::string& file) {
    Filter filter(file);
    try {
        source(filter);
    } catch (const ReadEnough&) {
        // A handler has no other way to end the parse.
    }
    return std::move(filter.excerpt);
}

}  // namespace sharedroot::cluster
