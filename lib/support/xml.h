#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

/// All XML is read here. No DTD, external entity or network resource is ever loaded, and a document that
/// declares entities is refused. Every failure throws Error as "NAME:LINE: cause".
namespace sharedroot::xml {

inline constexpr int max_depth = 64;

struct Attribute {
    std::string_view name, value;
};

/// Valid only during Handler::start().
struct Tag {
    std::string_view name;
    std::span<const Attribute> attributes;
    int line = 0;

    std::optional<std::string_view> find(std::string_view attribute) const;
};

/// Receives elements as they stream past. Its exceptions end the parse and reach the caller.
struct Handler {
    virtual ~Handler() = default;
    virtual void start(const Tag& tag) = 0;
    virtual void end() = 0;

    /// Bytes of the input read so far: in start(), up to the tag's ">" or "/>"; in end(), past the element.
    std::function<std::size_t()> position;
};

void stream_text(std::string_view text, const std::string& name, Handler& handler);

/// Fills a buffer with the next bytes and returns their number, which is 0 at the end. It may throw.
using Source = std::function<std::size_t(char* buffer, std::size_t capacity)>;

void stream(Source source, const std::string& name, Handler& handler);

/// Holds only a small window of the input at a time, and refuses it past `limit` bytes.
void stream_descriptor(int fd, const std::string& name, std::size_t limit, Handler& handler);

/// An element with all that is below it, for small documents or parts of large ones.
struct Element {
    std::string name;
    std::vector<std::pair<std::string, std::string>> attributes;
    std::vector<Element> children;
    int line = 0;

    std::optional<std::string_view> find(std::string_view attribute) const;

    /// The elements at a path of child names, such as "fence/method/device".
    std::vector<const Element*> all(std::string_view path) const;
};

struct TreeBuilder : Handler {
    Element root;

    void start(const Tag& tag) override;
    void end() override { open_.pop_back(); }
    bool complete() const { return open_.empty(); }

private:
    std::vector<Element*> open_;
};

Element parse_tree(std::string_view text, const std::string& name);

}  // namespace sharedroot::xml
