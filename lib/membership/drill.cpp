#include "membership/drill.h"

#include <random>

#include "devices/usage.h"
#include "membership/reading.h"
#include "support/error.h"
#include "support/text.h"

namespace sharedroot::membership {
namespace {

reservation::Lun spare_lun(Context& context, const std::string& name) {
    devices::Inventory inventory(context.settings.locations.sysroot, context.io);
    const devices::BlockDevice* device = inventory.tree().at_path(name);
    if (!device) fail("{}: no such block device", name);
    std::set<std::string> wwids;
    for (const auto* disk : disks_below(*device)) wwids.insert(inventory.require_wwid(*disk, name));
    if (wwids.size() > 1) fail("{} is on {} LUNs; name one", name, wwids.size());
    reservation::Lun lun = inventory.lun(*wwids.begin());
    const std::uint32_t block_size = inventory.tree().block_size_of(**disks_below(*device).begin());
    for (reservation::Path& path : lun.paths) path.block_size = block_size;
    if (const auto uses = luns_in_use(inventory, wwids, devices::IdleVolumes::count); !uses.empty())
        fail("{} is not spare: {}", lun.label(), uses.begin()->second);
    if (read_record(context).record.luns.contains(lun.wwid))
        fail("{} is not spare: this node has joined it", lun.label());
    return lun;
}

}  // namespace

std::vector<fencing::Finding> drill(Context& context, const DrillRequest& request) {
    if (context.settings.dry_run)
        fail("a drill has no dry run: it must change the spare LUN's keys to learn anything");
    const reservation::Lun lun = spare_lun(context, request.device);
    const bool has_peer = request.with_peer || lun.paths.size() == 1;
    if (has_peer && lun.defect.empty())
        context.log.warn(
            formatted("waiting for a second node to run 'scsi_reserve drill --peer' on {}", lun.label()));
    return fencing::drill(context.system.transport(), {.lun = &lun,
                                                       .has_peer = has_peer,
                                                       .nonce = std::random_device()() / 2,
                                                       .meeting_time = request.meeting_time,
                                                       .timeout = context.settings.timeout,
                                                       .is_interrupted = request.is_interrupted,
                                                       .trace = context.log.trace});
}

}  // namespace sharedroot::membership
