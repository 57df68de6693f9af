#pragma once

#include <string>
#include <vector>

namespace sharedroot::cli {

/// Columns as wide as their widest cell.
std::string table(const std::vector<std::vector<std::string>>& rows);

}  // namespace sharedroot::cli
