add_library(host STATIC
  host.cpp off.cpp settings.cpp start.cpp stop.cpp targets.cpp victim.cpp)
target_link_libraries(host PUBLIC devices fencing state)
