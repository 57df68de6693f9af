sharedroot_unit_test(devices_test SOURCES devices_test.cpp LIBRARIES sim)
