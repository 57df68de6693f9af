#pragma once

#include <map>

#include "support/xml.h"

namespace sharedroot::policy {

/// Changes single elements of a document and keeps every other byte: comments, quoting, line ends and
/// encoding. libxml2 reads it and says where each element lies.
class XmlEditor {
public:
    using Filter = std::function<bool(const xml::Tag&)>;

    /// Elements that `wanted` refuses are left out of the tree, with all below them.
    XmlEditor(std::string bytes, std::string name, const Filter& wanted);
    XmlEditor(const XmlEditor&) = delete;

    const xml::Element& root() const { return root_; }

    void remove(const xml::Element& element);

    /// The attribute must exist.
    void set_attribute(const xml::Element& element, std::string_view name, std::string_view value);

    /// Adds markup(), as the first children, indented to match.
    void insert(const xml::Element& parent, std::string_view markup);

    /// The document with the edits made. Throws Error if two of them overlap.
    std::string result() const;

private:
    /// In code instances: its "<", the ">" or "/>" of its start tag, and just past its end.
    struct Extent {
        std::size_t begin = 0, head_end = 0, end = 0;
    };
    struct Edit {
        std::size_t length;
        std::string text;
    };
    class Reader;

    std::size_t index(const xml::Element& element, const std::vector<Extent>& extents, std::size_t next);
    std::string_view indentation(const xml::Element& element) const;

    std::string bytes_, name_;
    std::size_t unit_ = 1, low_byte_ = 0;  ///< A code instance's size, and where in it ASCII lies.
    std::string instances_;                ///< One character for each code instance; right only for ASCII.
    xml::Element root_;
    std::map<const xml::Element*, Extent> extents_;
    std::multimap<std::size_t, Edit> edits_;
};

/// An element as indented lines of pure ASCII, which suits any encoding.
std::string markup(const xml::Element& element, int depth = 0);

}  // namespace sharedroot::policy
