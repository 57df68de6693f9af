#include "policy/reports/table.h"

#include <algorithm>

#include "support/format.h"
#include "support/text.h"

namespace sharedroot::policy {

void add_paragraph(std::string& text, std::string_view line) {
    text += formatted("{}{}\n", text.empty() ? "" : "\n", printable(line));
}

void add_section(std::string& text, std::string_view title, const Rows& rows) {
    if (rows.empty()) return;
    constexpr std::size_t widest = 60;
    std::vector<std::size_t> widths;
    for (const Row& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (std::size_t i = 0; i + 1 < row.size(); ++i)
            widths[i] = std::max(widths[i], std::min(widest, row[i].size()));
    }
    add_paragraph(text, title);
    for (const Row& row : rows) {
        for (std::size_t i = 0; i < row.size(); ++i)
            text += formatted("  {:<{}}", printable(row[i]), widths[i]);
        text.erase(text.find_last_not_of(' ') + 1) += '\n';
    }
}

}  // namespace sharedroot::policy
