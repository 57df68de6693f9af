#include "membership/facts.h"

#include "support/format.h"

namespace sharedroot::membership {

fencing::LunList Disks::list(const devices::Selection& selection) const {
    fencing::LunList found;
    for (const auto& [wwid, entry] : selection.chosen) found.push_back(&luns.at(wwid));
    return found;
}

bool Facts::aptpl() const {
    if (settings.aptpl) return *settings.aptpl;
    if (cluster && cluster->aptpl) return *cluster->aptpl;
    return configuration.sysconfig.aptpl.value_or(record.aptpl);
}

std::string Facts::describe(Key key) const {
    const cluster::Node* node = key == record.key && local() ? local()
                                : cluster                    ? owner_of(*cluster, key)
                                                             : nullptr;
    return node ? formatted("{} (key {})", node->name, hex(key)) : "key " + hex(key);
}

}  // namespace sharedroot::membership
