#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sharedroot::policy {

using Row = std::vector<std::string>;
using Rows = std::vector<Row>;

/// Appends a title and aligned rows, all made printable, after a blank line. Nothing if there are no rows.
void add_section(std::string& text, std::string_view title, const Rows& rows);

/// Appends one printable line, after a blank one.
void add_paragraph(std::string& text, std::string_view line);

}  // namespace sharedroot::policy
