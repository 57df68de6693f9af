cmake_minimum_required(VERSION 3.20)
project(sharedroot-scsi VERSION 0.1.0 LANGUAGES CXX)

option(SHAREDROOT_STATIC "Link the programs statically where the static libraries exist" ON)
option(BUILD_TESTING "Build the tests" ON)
set(SHAREDROOT_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")

include(GNUInstallDirs)
include(cmake/Compiler.cmake)
include(cmake/Libraries.cmake)

add_subdirectory(lib)
add_subdirectory(fence_scsi)
add_subdirectory(scsi_reserve)
add_subdirectory(recovery_plan)
include(cmake/Install.cmake)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
