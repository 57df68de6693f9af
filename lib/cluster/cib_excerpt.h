#pragma once

#include <functional>
#include <set>

#include "support/xml.h"

namespace sharedroot::cluster {

/// The few elements of a CIB that can bear on fencing.
struct CibExcerpt {
    std::vector<xml::Element> nodes;
    std::vector<xml::Element> stonith;  ///< Primitives and templates, also those that use such a template.
    std::set<std::size_t> in_stopped_parent;  ///< Positions in `stonith`: their group or clone is disabled.

    /// Remote and guest nodes, each with the line that names it.
    std::vector<std::pair<std::string, int>> remote_nodes;
};

/// Feeds the document to a handler.
using XmlSource = std::function<void(xml::Handler&)>;

/// Keeps nothing else, and stops reading after the nodes and resources: a CIB can be 100 MB.
CibExcerpt excerpt_of(const XmlSource& source, const std::string& file);

}  // namespace sharedroot::cluster
