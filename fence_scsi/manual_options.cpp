// Run by the build: copies the manual page's source to standard output, with the option table in place
// of the line @OPTIONS@.
#include <unistd.h>

#include "options.h"
#include "support/file.h"
#include "support/format.h"
#include "support/text.h"

namespace {

using namespace sharedroot;

std::string roff(std::string_view text) {
    std::string result;
    for (const char c : text) result += c == '-' ? "\\-" : std::string(1, c);
    return result;
}

std::string entry(const agent::Option& option) {
    const Flag& flag = option.flag;
    std::string keys = option.key();
    if (!option.old_key.empty()) keys += ", " + option.old_key;
    return formatted(
        ".TP\n{}\\fB\\-\\-{}\\fR{} (stdin: {})\n\\&{}.{}\n",
        flag.letter ? formatted("\\fB\\-{}\\fR, ", flag.letter) : "", roff(flag.name),
        flag.value.empty() ? "" : " \\fI" + flag.value + "\\fR", roff(keys), roff(flag.help),
        option.default_value.empty() ? "" : "\nThe default is \\fB" + option.default_value + "\\fR.");
}

}  // namespace

int main() {
    const std::string source = read_all(STDIN_FILENO, "the manual's source", mebibyte);
    std::string page;
    for (const auto line : lines_of(source)) {
        if (line != "@OPTIONS@") {
            page.append(line) += '\n';
            continue;
        }
        for (const agent::Option& option : agent::options()) page += entry(option);
    }
    return write_all(STDOUT_FILENO, page) ? 0 : 1;
}
