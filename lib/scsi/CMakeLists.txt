add_library(scsi STATIC device_io.cpp dispatcher.cpp threaded_transport.cpp wire.cpp)
target_link_libraries(scsi PUBLIC support PRIVATE deps::sgutils Threads::Threads)
