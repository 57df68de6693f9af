add_library(reserve STATIC boot.cpp boot_arguments.cpp commands.cpp drill.cpp program.cpp report.cpp status.cpp)
target_include_directories(reserve INTERFACE ${PROJECT_SOURCE_DIR})
target_link_libraries(reserve PUBLIC cli PRIVATE nlohmann_json::nlohmann_json)

sharedroot_program(scsi_reserve main.cpp)
target_link_libraries(scsi_reserve PRIVATE reserve)

# It goes into initrds, and this part only formats: its JSON templates are large, and never hot.
target_compile_options(reserve PRIVATE $<$<CONFIG:Release>:-Os>)
