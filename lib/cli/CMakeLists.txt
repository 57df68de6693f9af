add_library(cli STATIC locations.cpp real_machine.cpp seconds.cpp table.cpp)
target_link_libraries(cli PUBLIC membership)
