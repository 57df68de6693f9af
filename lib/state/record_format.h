#pragma once

#include "state/record.h"

namespace sharedroot::state {

/// A field that is absent has its default, so adding one needs no new format. Raise this, and convert the
/// older form in decode_record(), only when a reader would otherwise misread a record.
inline constexpr int record_format = 2;

std::string encode(const Record& record);

/// Opens every released format. Throws Error, naming `file`, on damage or on a format from a later release.
Record decode_record(std::string_view text, const std::string& file);

/// As the record holds it, for the child process that reads the CIB.
std::string encode(const cluster::Cib& cib);
cluster::Cib decode_cib(std::string_view text);

}  // namespace sharedroot::state
