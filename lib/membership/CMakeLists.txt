add_library(membership STATIC
  add_path.cpp attribution.cpp audit.cpp audit_keys.cpp context.cpp disks.cpp drill.cpp facts.cpp join_record.cpp joining.cpp key_choice.cpp learning.cpp off.cpp
  reading.cpp roster.cpp scope.cpp start.cpp status.cpp stop.cpp this_node.cpp verdict.cpp)
target_link_libraries(membership PUBLIC devices fencing state)
