sharedroot_unit_test(cluster_test SOURCES cluster_test.cpp sysconfig_test.cpp LIBRARIES sim)
