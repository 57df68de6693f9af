#include "cli/table.h"

#include <algorithm>

#include "support/format.h"
#include "support/text.h"

namespace sharedroot::cli {

std::string table(const std::vector<std::vector<std::string>>& rows) {
    std::vector<std::size_t> widths;
    for (const auto& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (std::size_t i = 0; i < row.size(); ++i)
            widths[i] = std::max(widths[i], printable(row[i]).size());
    }
    std::string text;
    for (const auto& row : rows)
        for (std::size_t i = 0; i < row.size(); ++i)
            text += i + 1 < row.size() ? formatted("{:{}}  ", printable(row[i]), widths[i])
                                       : printable(row[i]) + '\n';
    return text;
}

}  // namespace sharedroot::cli
