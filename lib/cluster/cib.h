#pragma once

#include "cluster/cib_excerpt.h"
#include "cluster/configuration.h"

namespace sharedroot::cluster {

/// Reads our fence devices from Pacemaker's CIB. Throws Error if the XML is bad; a value that makes no sense
/// is left out with a warning, since Pacemaker runs with it and passes its own keys to each fence.
Cib parse_cib(const XmlSource& source, const std::string& file);

Cib read_cib(const std::string& file);

}  // namespace sharedroot::cluster
