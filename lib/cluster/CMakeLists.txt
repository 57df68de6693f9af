add_library(cluster STATIC
  cluster_conf.cpp cman.cpp configuration.cpp corosync_conf.cpp freeze_guard.cpp keys.cpp load.cpp
  local_node.cpp shell_variables.cpp sysconfig.cpp)
target_link_libraries(cluster PUBLIC support PRIVATE Boost::boost)
