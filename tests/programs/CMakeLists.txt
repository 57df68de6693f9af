add_library(sim_node STATIC node.cpp)
target_link_libraries(sim_node PUBLIC agent reserve sim)

sharedroot_unit_test(programs_test
  SOURCES admin_test.cpp arrays_test.cpp drill_test.cpp check_storage_test.cpp cib_names_test.cpp cluster_fixture.cpp identity_test.cpp key_change_test.cpp off_test.cpp scope_test.cpp start_test.cpp stock_interface_test.cpp
  LIBRARIES planner sim_node nlohmann_json::nlohmann_json)

add_test(NAME programs.limits COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/limits.sh ${PROJECT_BINARY_DIR}/bin)
