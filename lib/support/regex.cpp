#include "support/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <array>

#include "support/error.h"

namespace sharedroot {
namespace {

// Honest patterns on names take a few hundred steps.
constexpr std::uint32_t step_limit = 100'000;

std::string message_of(int code) {
    std::array<PCRE2_UCHAR, 256> text{};
    pcre2_get_error_message(code, text.data(), text.size());
    return reinterpret_cast<const char*>(text.data());
}

PCRE2_SPTR units(std::string_view text) {
    return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data());
}

}  // namespace

struct Regex::Compiled {
    std::string pattern;
    std::unique_ptr<pcre2_code, void (*)(pcre2_code*)> code{nullptr, pcre2_code_free};
    std::unique_ptr<pcre2_match_data, void (*)(pcre2_match_data*)> match{nullptr, pcre2_match_data_free};
    std::unique_ptr<pcre2_match_context, void (*)(pcre2_match_context*)> limits{
        pcre2_match_context_create(nullptr), pcre2_match_context_free};
};

Regex::Regex(std::string_view pattern, RegexOptions options) : compiled_(std::make_shared<Compiled>()) {
    const std::uint32_t flags =
        (options.whole ? PCRE2_ANCHORED | PCRE2_ENDANCHORED : 0) | (options.ignore_case ? PCRE2_CASELESS : 0);
    int code = 0;
    PCRE2_SIZE offset = 0;
    compiled_->pattern = pattern;
    compiled_->code.reset(pcre2_compile(units(pattern), pattern.size(), flags, &code, &offset, nullptr));
    if (!compiled_->code)
        fail("the pattern '{}' does not compile: {} at offset {}", pattern, message_of(code), offset);
    compiled_->match.reset(pcre2_match_data_create_from_pattern(compiled_->code.get(), nullptr));
    pcre2_set_match_limit(compiled_->limits.get(), step_limit);
}

bool Regex::search(std::string_view text) const {
    const int result = pcre2_match(compiled_->code.get(), units(text), text.size(), 0, 0,
                                   compiled_->match.get(), compiled_->limits.get());
    if (result < 0 && result != PCRE2_ERROR_NOMATCH)
        fail("the pattern '{}' takes too much work on '{}': {}", compiled_->pattern, text,
             message_of(result));
    return result >= 0;
}

std::optional<std::vector<std::string>> Regex::captures(std::string_view text) const {
    if (!search(text)) return {};
    std::vector<std::string> groups;
    const PCRE2_SIZE* span = pcre2_get_ovector_pointer(compiled_->match.get());
    for (auto left = pcre2_get_ovector_count(compiled_->match.get()); left > 0; --left, span += 2)
        groups.emplace_back(span[0] == PCRE2_UNSET ? "" : text.substr(span[0], span[1] - span[0]));
    return groups;
}

}  // namespace sharedroot
