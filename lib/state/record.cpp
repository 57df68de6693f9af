#include "state/record.h"

namespace sharedroot::state {

void Record::drop_lun(const std::string& wwid) {
    luns.erase(wwid);
    luns_without_abort.erase(wwid);
    for (auto& [entry, wwids] : matches) wwids.erase(wwid);
    std::erase_if(matches, [](const auto& entry) { return entry.second.empty(); });
}

}  // namespace sharedroot::state
