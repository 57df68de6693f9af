sharedroot_unit_test(state_test SOURCES known_nodes_test.cpp record_format_test.cpp store_test.cpp LIBRARIES state)
