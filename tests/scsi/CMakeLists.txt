add_library(conformance OBJECT conformance.cpp)
target_link_libraries(conformance PUBLIC scsi PRIVATE test_tools)
sharedroot_unit_test(scsi_test SOURCES child_transport_test.cpp dispatcher_test.cpp simulated_target.cpp wire_test.cpp LIBRARIES conformance sim)

add_executable(conformance_on_target real_target.cpp)
target_link_libraries(conformance_on_target PRIVATE conformance devices test_tools)
