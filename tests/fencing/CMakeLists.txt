add_library(explorer STATIC explorer.cpp replay.cpp)
target_link_libraries(explorer PUBLIC fencing sim)
sharedroot_unit_test(fencing_test SOURCES promises_test.cpp LIBRARIES explorer membership)
