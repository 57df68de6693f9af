# The one-guest tests. The others take minutes each: see ./dev lab.
foreach(name fencing identity discovery faults arrays planning)
  add_test(NAME lab.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/vm ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh)
  set_tests_properties(lab.${name} PROPERTIES LABELS lab TIMEOUT 1000 RUN_SERIAL ON
    ENVIRONMENT BUILD=${PROJECT_BINARY_DIR})
endforeach()
