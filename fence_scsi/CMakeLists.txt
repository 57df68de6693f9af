add_library(agent STATIC
  actions.cpp agent.cpp fence_scsi_test.cpp metadata.cpp option_table.cpp options.cpp reporter.cpp request.cpp
  watchdog.cpp)
target_include_directories(agent INTERFACE ${PROJECT_SOURCE_DIR})
target_link_libraries(agent PUBLIC cli)

sharedroot_program(fence_scsi main.cpp)
target_link_libraries(fence_scsi PRIVATE agent)
foreach(name fence_mpath fence_scsi_check fence_scsi_check_hardreboot fence_scsi_test
    fence_mpath_check fence_mpath_check_hardreboot)
  add_custom_command(TARGET fence_scsi POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E create_symlink fence_scsi ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name})
endforeach()

add_executable(manual_options manual_options.cpp)
target_link_libraries(manual_options PRIVATE agent)
set_target_properties(manual_options PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(manual_source ${PROJECT_SOURCE_DIR}/docs/man/fence_scsi.8.in)
add_custom_command(OUTPUT fence_scsi.8 DEPENDS ${manual_source} manual_options
  COMMAND manual_options < ${manual_source} > fence_scsi.8)
add_custom_target(agent_manual ALL DEPENDS fence_scsi.8)
