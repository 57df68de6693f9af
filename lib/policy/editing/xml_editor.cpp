#include "policy/editing/xml_editor.h"

#include <libxml/encoding.h>
#include <libxml/xmlstring.h>

#include <algorithm>

#include "support/error.h"
#include "support/text.h"

namespace sharedroot::policy {
namespace {

const unsigned char* unsigned_bytes(std::string_view text) {
    return reinterpret_cast<const unsigned char*>(text.data());
}

/// For the inside of either kind of quotes.
std::string escaped(std::string_view text) {
    std::string safe;
    while (!text.empty()) {
        int length = static_cast<int>(std::min<std::size_t>(text.size(), 4));
        const int code = xmlGetUTF8Char(unsigned_bytes(text), &length);
        if (code < 0) fail("'{}' is not UTF-8", text);
        const bool plain = code >= ' ' && code <= '~' &&
                           std::string_view("<>&'\"").find(text.front()) == std::string_view::npos;
        safe += plain ? std::string(1, text.front()) : formatted("&#{};", code);
        text.remove_prefix(static_cast<std::size_t>(length));
    }
    return safe;
}

}  // namespace

class XmlEditor::Reader : public xml::Handler {
public:
    Reader(const XmlEditor& editor, const Filter& wanted) : editor_(editor), wanted_(wanted) {}

    void start(const xml::Tag& tag) override {
        if (skipped_depth_ > 0 || !wanted_(tag)) return static_cast<void>(++skipped_depth_);
        const std::size_t head_end = position() / editor_.unit_;
        open_.push_back(extents.size());
        extents.push_back({editor_.instances_.rfind('<', head_end), head_end});
        tree.start(tag);
    }

    void end() override {
        if (skipped_depth_ > 0) return static_cast<void>(--skipped_depth_);
        Extent& extent = extents[open_.back()];
        extent.end = position() / editor_.unit_;
        const std::string& instances = editor_.instances_;
        if (extent.end > instances.size() || extent.begin >= extent.head_end ||
            extent.head_end >= extent.end || instances[extent.end - 1] != '>' ||
            (instances[extent.head_end] != '>' && instances[extent.head_end] != '/'))
            fail("{}: cannot edit a file in this encoding; convert it to UTF-8", editor_.name_);
        open_.pop_back();
        tree.end();
    }

    xml::TreeBuilder tree;
    std::vector<Extent> extents;  ///< In document order.

private:
    const XmlEditor& editor_;
    const Filter& wanted_;
    std::vector<std::size_t> open_;
    int skipped_depth_ = 0;
};

XmlEditor::XmlEditor(std::string bytes, std::string name, const Filter& wanted)
    : bytes_(std::move(bytes)), name_(std::move(name)) {
    const auto encoding = xmlDetectCharEncoding(unsigned_bytes(bytes_),
                                                static_cast<int>(std::min<std::size_t>(bytes_.size(), 4)));
    if (encoding == XML_CHAR_ENCODING_UTF16LE || encoding == XML_CHAR_ENCODING_UTF16BE) {
        unit_ = 2;
        low_byte_ = encoding == XML_CHAR_ENCODING_UTF16BE ? 1 : 0;
        for (std::size_t at = 0; at + 1 < bytes_.size(); at += 2)
            instances_ += bytes_[at + 1 - low_byte_] == 0 ? bytes_[at + low_byte_] : '?';
    } else {
        instances_ = bytes_;
    }
    Reader reader(*this, wanted);
    xml::stream_text(bytes_, name_, reader);
    root_ = std::move(reader.tree.root);
    index(root_, reader.extents, 0);
}

std::size_t XmlEditor::index(const xml::Element& element, const std::vector<Extent>& extents,
                             std::size_t next) {
    extents_[&element] = extents.at(next++);
    for (const xml::Element& child : element.children) next = index(child, extents, next);
    return next;
}

/// The line end and the blanks before an element; empty unless it is the first thing on its line.
std::string_view XmlEditor::indentation(const xml::Element& element) const {
    const std::string_view before = std::string_view(instances_).substr(0, extents_.at(&element).begin);
    const std::size_t last = before.find_last_not_of(" \t");
    if (last == std::string_view::npos || before[last] != '\n') return {};
    return before.substr(last > 0 && before[last - 1] == '\r' ? last - 1 : last);
}

void XmlEditor::remove(const xml::Element& element) {
    const Extent& extent = extents_.at(&element);
    const bool ends_line = instances_[extent.end] == '\n' || instances_[extent.end] == '\r';
    const std::size_t begin = extent.begin - (ends_line ? indentation(element).size() : 0);
    edits_.emplace(begin, Edit{extent.end - begin, ""});
}

void XmlEditor::set_attribute(const xml::Element& element, std::string_view name, std::string_view value) {
    // The tag is known to be well formed, so its quotes pair up.
    const Extent& extent = extents_.at(&element);
    for (std::size_t from = extent.begin; from < extent.head_end;) {
        const std::size_t open = instances_.find_first_of("'\"", from);
        if (open >= extent.head_end) break;
        const std::size_t close = instances_.find(instances_[open], open + 1);
        if (split(std::string_view(instances_).substr(from, open - from), " \t\r\n=").back() == name)
            return static_cast<void>(edits_.emplace(open + 1, Edit{close - open - 1, escaped(value)}));
        from = close + 1;
    }
    fail("{}:{}: <{}> has no attribute '{}'", name_, element.line, element.name, name);
}

void XmlEditor::insert(const xml::Element& parent, std::string_view markup) {
    const std::string outer(indentation(parent));
    const std::string inner = !parent.children.empty() ? std::string(indentation(parent.children.front()))
                              : outer.empty()          ? ""
                                                       : outer + "  ";
    std::string text;
    for (const std::string_view line : split(markup, "\n"))
        text.append(inner).append(inner.empty() ? trimmed(line) : line);
    const std::size_t head_end = extents_.at(&parent).head_end;
    if (instances_[head_end] == '>')
        edits_.emplace(head_end, Edit{1, ">" + text});
    else
        edits_.emplace(head_end, Edit{2, formatted(">{}{}</{}>", text, outer, parent.name)});
}

std::string XmlEditor::result() const {
    std::string edited;
    std::size_t copied = 0;
    for (const auto& [begin, edit] : edits_) {
        if (begin * unit_ < copied) fail("{}: two edits overlap", name_);
        edited.append(bytes_, copied, begin * unit_ - copied);
        for (const char letter : edit.text) {
            edited.append(unit_, '\0');
            edited[edited.size() - unit_ + low_byte_] = letter;
        }
        copied = (begin + edit.length) * unit_;
    }
    return edited.append(bytes_, copied);
}

std::string markup(const xml::Element& element, int depth) {
    const std::string indent(static_cast<std::size_t>(depth) * 2, ' ');
    std::string text = indent + "<" + element.name;
    for (const auto& [name, value] : element.attributes)
        text += formatted(" {}=\"{}\"", name, escaped(value));
    if (element.children.empty()) return text + "/>\n";
    text += ">\n";
    for (const xml::Element& child : element.children) text += markup(child, depth + 1);
    return text + formatted("{}</{}>\n", indent, element.name);
}

}  // namespace sharedroot::policy
