#include "support/command_line.h"

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <sstream>

#include "support/error.h"
#include "support/text.h"

namespace sharedroot {
namespace {

namespace po = boost::program_options;

po::options_description description_of(const std::vector<Flag>& flags) {
    constexpr unsigned width = 100, help_width = 62;
    po::options_description description("Options", width, help_width);
    for (const Flag& flag : flags) {
        const std::string names = flag.letter ? flag.name + ',' + flag.letter : flag.name;
        if (flag.value.empty())
            description.add_options()(names.c_str(), flag.help.c_str());
        else
            description.add_options()(names.c_str(), po::value<std::string>()->value_name(flag.value),
                                      flag.help.c_str());
    }
    return description;
}

}  // namespace

const std::string* CommandLine::find(std::string_view name) const {
    for (auto flag = flags.rbegin(); flag != flags.rend(); ++flag)
        if (flag->first == name) return &flag->second;
    return nullptr;
}

std::optional<std::string> CommandLine::given(std::string_view name) const {
    const std::string* value = find(name);
    return value && !trimmed(*value).empty() ? std::optional(std::string(trimmed(*value))) : std::nullopt;
}

CommandLine parse_command_line(const std::vector<std::string>& arguments, const std::vector<Flag>& flags) {
    const po::options_description description = description_of(flags);
    CommandLine line;
    try {
        const po::parsed_options parsed = po::command_line_parser(arguments).options(description).run();
        for (const po::option& option : parsed.options) {
            std::string value = option.value.empty() ? "1" : option.value.front();
            if (option.string_key.empty())
                line.words.push_back(std::move(value));
            else
                line.flags.emplace_back(option.string_key, std::move(value));
        }
    } catch (const po::error& error) {
        fail("{}; see --help", error.what());
    }
    return line;
}

std::string describe_flags(const std::vector<Flag>& flags) {
    std::ostringstream text;
    text << description_of(flags);
    return text.str();
}

}  // namespace sharedroot
