add_library(cluster STATIC
  cib.cpp cib_excerpt.cpp cluster_conf.cpp cman.cpp configuration.cpp corosync_conf.cpp files.cpp keys.cpp load.cpp
  local_node.cpp nodes.cpp sysconfig.cpp)
target_link_libraries(cluster PUBLIC support PRIVATE Boost::boost)
