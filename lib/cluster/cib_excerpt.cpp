#include "cluster/cib_excerpt.h"

#include <set>

#include "support/error.h"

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
        if (depth_-- != section_depth) return;
        sections_read_.insert(std::exchange(section_, {}));
        if (sections_read_.contains("nodes") && sections_read_.contains("resources")) throw ReadEnough{};
    }

    CibExcerpt excerpt;

private:
    static constexpr int section_depth = 3;  // cib/configuration/resources

    void choose(const xml::Tag& tag) {
        if (section_ == "nodes" && tag.name == "node") kept_in_ = &excerpt.nodes;
        if (section_ != "resources") return;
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
