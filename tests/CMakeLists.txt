find_package(GTest REQUIRED)

# Material that is not ours to ship; tests that read it are skipped where it is absent.
set(SHAREDROOT_SHARED_DIR ${PROJECT_SOURCE_DIR}/../shared CACHE PATH "Folder of outside test data")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

add_library(test_tools INTERFACE)
target_include_directories(test_tools INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_tools INTERFACE support GTest::gmock GTest::gtest)
target_compile_definitions(test_tools INTERFACE
  SOURCE_DIR="${PROJECT_SOURCE_DIR}" PROGRAM_DIR="${PROJECT_BINARY_DIR}/bin" SHARED_DIR="${SHAREDROOT_SHARED_DIR}")
# Optimising test bodies costs more time than it saves.
target_compile_options(test_tools INTERFACE -O0)

include(GoogleTest)
function(sharedroot_unit_test name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${ARG_SOURCES})
  target_link_libraries(${name} PRIVATE ${ARG_LIBRARIES} test_tools GTest::gmock_main)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES LABELS unit TIMEOUT 600)
endfunction()

foreach(folder sim support cluster scsi devices state fencing programs lifecycle policy fuzz boot docs lab)
  add_subdirectory(${folder})
endforeach()
