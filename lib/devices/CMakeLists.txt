add_library(devices STATIC
  block_tree.cpp entry.cpp initiators.cpp inventory.cpp lvm_format.cpp lvm_scan.cpp multipathd.cpp reservation_devices.cpp
  selection.cpp usage.cpp volume_groups.cpp)
target_link_libraries(devices PUBLIC cluster scsi PRIVATE Boost::boost)
