#pragma once

#include <string>
#include <vector>

namespace sharedroot::sim {

/// PVs are known by one letter, which is repeated to make their uuid.
struct Group {
    std::string name;
    std::string pvs;
    std::string settings = R"(status = ["RESIZEABLE", "READ", "WRITE", "CLUSTERED"])";
    int sequence = 1;
    bool wraps = false;  ///< The text runs over the end of its area.
};

/// The start of a physical volume; one without a `group` carries no metadata.
std::string pv_image(char pv, const Group* group);

}  // namespace sharedroot::sim
