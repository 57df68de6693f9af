sharedroot_unit_test(state_test SOURCES state_test.cpp LIBRARIES state)
