add_executable(lifecycle callers.cpp edition.cpp events.cpp main.cpp operator.cpp oracle.cpp twins.cpp world.cpp)
target_link_libraries(lifecycle PRIVATE sim_node nlohmann_json::nlohmann_json)

foreach(first 0 1000)
  add_test(NAME lifecycle.from_${first} COMMAND lifecycle ${first} 1000)
  set_tests_properties(lifecycle.from_${first} PROPERTIES LABELS lifecycle TIMEOUT 900)
endforeach()
