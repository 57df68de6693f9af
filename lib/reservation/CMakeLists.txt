add_library(reservation STATIC child_transport.cpp command.cpp command_server.cpp dispatcher.cpp messages.cpp)
target_link_libraries(reservation PUBLIC support PRIVATE Threads::Threads)
