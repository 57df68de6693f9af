sharedroot_unit_test(cluster_test SOURCES cib_test.cpp cluster_test.cpp sysconfig_test.cpp LIBRARIES sim)
