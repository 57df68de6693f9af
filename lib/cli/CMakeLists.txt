add_library(cli STATIC locations.cpp real_machine.cpp)
target_link_libraries(cli PUBLIC host)
