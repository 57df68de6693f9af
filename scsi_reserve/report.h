#pragma once

#include <nlohmann/json_fwd.hpp>

#include "host/targets.h"

namespace sharedroot::reserve {

/// What a command has to say, for people or, with --json, for scripts.
struct Report {
    std::string text;
    int status = 0;
};

Report as_json(const nlohmann::json& document, int status = 0);

/// Lines of text, or {"messages": [...]}.
Report messages(const std::vector<std::string>& lines, bool json);

/// Columns as wide as their widest cell.
std::string table(const std::vector<std::vector<std::string>>& rows);

Report list_devices(host::Host& host, bool json);
Report show_key(host::Host& host, const std::optional<std::string>& node, bool json);
Report show_status(host::Host& host, bool json);
Report show_findings(host::Host& host, bool json);

}  // namespace sharedroot::reserve
