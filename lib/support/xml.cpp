#include "support/xml.h"

#include <libxml/SAX2.h>
#include <libxml/parser.h>
#include <unistd.h>

#include <cerrno>
#include <exception>
#include <functional>
#include <memory>

#include "support/error.h"
#include "support/file.h"
#include "support/text.h"

namespace sharedroot::xml {
namespace {

std::string_view view(const xmlChar* text) {
    return reinterpret_cast<const char*>(text);
}

class Parser {
public:
    Parser(const std::string& name, Handler& handler, Source source)
        : name_(name), handler_(handler), source_(std::move(source)) {}

    void run() {
        xmlSAXHandler sax{};
        sax.initialized = XML_SAX2_MAGIC;
        sax.startElementNs = on_start;
        sax.endElementNs = on_end;
        sax.entityDecl = on_entity;
        // Decoding errors bypass the parser's own handler. The parameter's constness varies by version.
        const xmlStructuredErrorFunc report = [](void* self, auto error) {
            static_cast<Parser*>(self)->on_error(*error);
        };
        sax.serror = report;
        xmlSetStructuredErrorFunc(this, report);
        const std::unique_ptr<xmlParserCtxt, void (*)(xmlParserCtxtPtr)> context(
            xmlCreateIOParserCtxt(&sax, this, on_read, nullptr, this, XML_CHAR_ENCODING_NONE),
            xmlFreeParserCtxt);
        context_ = context.get();
        if (context) {
            // NOENT only decodes &amp; and its kind here, since no entity can be declared.
            xmlCtxtUseOptions(context_, XML_PARSE_NONET | XML_PARSE_NOENT);
            handler_.position = [this] { return static_cast<std::size_t>(xmlByteConsumed(context_)); };
            xmlParseDocument(context_);
            handler_.position = nullptr;
            xmlFreeDoc(context->myDoc);
        }
        xmlSetStructuredErrorFunc(nullptr, nullptr);
        if (failure_) std::rethrow_exception(failure_);
        if (!context || !context->wellFormed) fail("{}: malformed XML", name_);
    }

private:
    int line() const { return context_ ? xmlSAX2GetLineNumber(context_) : 1; }

    // Exceptions must not cross libxml2's frames. After the first, reads fail and so end the parse.
    template <class Step>
    void guarded(const Step& step) {
        if (failure_) return;
        try {
            step();
        } catch (...) {
            failure_ = std::current_exception();
        }
    }

    static int on_read(void* self, char* buffer, int capacity) {
        auto& parser = *static_cast<Parser*>(self);
        int count = -1;
        parser.guarded(
            [&] { count = static_cast<int>(parser.source_(buffer, static_cast<std::size_t>(capacity))); });
        return count;
    }

    static void on_start(void* self, const xmlChar* name, const xmlChar*, const xmlChar*, int,
                         const xmlChar**, int count, int, const xmlChar** fields) {
        auto& parser = *static_cast<Parser*>(self);
        parser.guarded([&] {
            if (++parser.depth_ > max_depth)
                fail("{}:{}: elements nest deeper than the limit of {}", parser.name_, parser.line(),
                     max_depth);
            parser.attributes_.clear();
            // Five fields each: name, prefix, namespace, start and end of the value.
            for (int i = 0; i < count; ++i, fields += 5)
                parser.attributes_.push_back(
                    {view(fields[0]),
                     {reinterpret_cast<const char*>(fields[3]), reinterpret_cast<const char*>(fields[4])}});
            parser.handler_.start({view(name), parser.attributes_, parser.line()});
        });
    }

    static void on_end(void* self, const xmlChar*, const xmlChar*, const xmlChar*) {
        auto& parser = *static_cast<Parser*>(self);
        --parser.depth_;
        parser.guarded([&] { parser.handler_.end(); });
    }

    static void on_entity(void* self, const xmlChar* name, int, const xmlChar*, const xmlChar*, xmlChar*) {
        auto& parser = *static_cast<Parser*>(self);
        parser.guarded([&] {
            fail("{}:{}: declares the entity '{}'; entities are not expanded, so write its text in place",
                 parser.name_, parser.line(), view(name));
        });
        xmlStopParser(parser.context_);
    }

    void on_error(const xmlError& error) {
        // Behind an unread DTD an unknown entity is only a warning, but its text would be lost.
        const bool harmless = error.level == XML_ERR_WARNING || error.domain == XML_FROM_NAMESPACE;
        if (harmless && error.code != XML_WAR_UNDECLARED_ENTITY) return;
        guarded([&] {
            const auto message = lines_of(error.message ? error.message : "\n");
            fail("{}:{}: malformed XML: {}", name_, error.line > 0 ? error.line : line(), message.at(0));
        });
    }

    const std::string& name_;
    Handler& handler_;
    Source source_;
    xmlParserCtxtPtr context_ = nullptr;
    std::vector<Attribute> attributes_;
    std::exception_ptr failure_;
    int depth_ = 0;
};

template <class Attributes>
std::optional<std::string_view> value_of(const Attributes& attributes, std::string_view wanted) {
    for (const auto& [name, value] : attributes)
        if (name == wanted) return value;
    return {};
}

}  // namespace

std::optional<std::string_view> Tag::find(std::string_view attribute) const {
    return value_of(attributes, attribute);
}

std::optional<std::string_view> Element::find(std::string_view attribute) const {
    return value_of(attributes, attribute);
}

void stream(Source source, const std::string& name, Handler& handler) {
    Parser(name, handler, std::move(source)).run();
}

void stream_text(std::string_view text, const std::string& name, Handler& handler) {
    Parser(name, handler, [&](char* buffer, std::size_t capacity) {
        const std::size_t count = text.copy(buffer, capacity);
        text.remove_prefix(count);
        return count;
    }).run();
}

void stream_descriptor(int fd, const std::string& name, std::size_t limit, Handler& handler) {
    std::size_t total = 0;
    Parser(name, handler, [&](char* buffer, std::size_t capacity) {
        const ssize_t count = TEMP_FAILURE_RETRY(read(fd, buffer, capacity));
        if (count < 0) fail("{}: cannot read: {}", name, error_text(errno));
        total += static_cast<std::size_t>(count);
        if (total > limit) fail("{}: larger than the limit of {} MiB", name, limit / mebibyte);
        return static_cast<std::size_t>(count);
    }).run();
}

std::vector<const Element*> Element::all(std::string_view path) const {
    std::vector<const Element*> found{this};
    for (const auto step : split(path, "/")) {
        std::vector<const Element*> next;
        for (const Element* parent : found)
            for (const Element& child : parent->children)
                if (child.name == step) next.push_back(&child);
        found = std::move(next);
    }
    return found;
}

void TreeBuilder::start(const Tag& tag) {
    Element& element = open_.empty() ? (root = {}) : open_.back()->children.emplace_back();
    element.name = tag.name;
    element.line = tag.line;
    element.attributes.reserve(tag.attributes.size());
    for (const auto& [name, value] : tag.attributes) element.attributes.emplace_back(name, value);
    open_.push_back(&element);
}

Element parse_tree(std::string_view text, const std::string& name) {
    TreeBuilder builder;
    stream_text(text, name, builder);
    return std::move(builder.root);
}

}  // namespace sharedroot::xml
