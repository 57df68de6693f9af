add_library(sim STATIC array.cpp lvm_image.cpp sysfs.cpp transport.cpp)
target_include_directories(sim PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(sim PUBLIC devices)
