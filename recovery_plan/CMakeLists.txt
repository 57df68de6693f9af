# Only the command line reaches the disks.
add_library(planner STATIC failcount.cpp program.cpp questions.cpp request.cpp storage.cpp)
target_include_directories(planner INTERFACE ${PROJECT_SOURCE_DIR})
target_link_libraries(planner PUBLIC policy cli)

sharedroot_program(recovery_plan main.cpp)
target_link_libraries(recovery_plan PRIVATE planner)
install(TARGETS recovery_plan)
