sharedroot_unit_test(programs_test
  SOURCES admin_test.cpp check_storage_test.cpp cluster_fixture.cpp off_test.cpp start_test.cpp stock_interface_test.cpp
  LIBRARIES agent planner reserve sim nlohmann_json::nlohmann_json)

add_test(NAME programs.limits COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/limits.sh ${PROJECT_BINARY_DIR}/bin)
