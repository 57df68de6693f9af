add_library(support STATIC
  command_line.cpp file.cpp format.cpp frames.cpp freeze_guard.cpp key.cpp process.cpp regex.cpp shell_variables.cpp
  sysroot.cpp text.cpp xml.cpp)
target_include_directories(support PUBLIC ${PROJECT_SOURCE_DIR}/lib)
target_compile_definitions(support PUBLIC SHAREDROOT_VERSION="${PROJECT_VERSION}")
target_link_libraries(support PRIVATE deps::options deps::pcre2 deps::xml)

if(SHAREDROOT_STATIC)
  add_library(no_icu STATIC static/no_icu.cpp)
  target_include_directories(no_icu SYSTEM PRIVATE ${LIBXML2_INCLUDE_DIRS})
  target_link_libraries(deps::xml INTERFACE no_icu)
  add_library(no_network OBJECT static/no_network.cpp)
endif()
