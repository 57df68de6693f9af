#pragma once

#include <nlohmann/json_fwd.hpp>

#include "membership/context.h"

namespace sharedroot::reserve {

/// What a command has to say, for people or, with --json, for scripts.
struct Report {
    std::string text;
    int status = 0;
};

Report as_json(const nlohmann::json& document, int status = 0);

/// Lines of text, or {"messages": [...]}.
Report messages(const std::vector<std::string>& lines, bool json);

Report list_devices(membership::Context& context, bool json);
Report show_key(membership::Context& context, const std::optional<std::string>& node, bool json);
Report show_status(membership::Context& context, bool json);
Report show_findings(membership::Context& context, bool json);

}  // namespace sharedroot::reserve
