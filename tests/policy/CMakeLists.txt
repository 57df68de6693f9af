sharedroot_unit_test(policy_test
  SOURCES cib.cpp definition_test.cpp failure_test.cpp fencing_test.cpp input_test.cpp native_test.cpp
    property_test.cpp remote_test.cpp reports_test.cpp rgmanager_test.cpp rules_test.cpp versions_test.cpp
  LIBRARIES policy)

sharedroot_unit_test(questions_test
  SOURCES explanation_test.cpp
  LIBRARIES planner)

find_program(PYTHON python3)
if(PYTHON)
  foreach(check better cases tight corpus.heartbeat corpus.pacemaker corpus.pacemaker3 real_files oracle generated)
    add_test(NAME placement.${check} COMMAND ${PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/check_program.py
      ${check} $<TARGET_FILE:recovery_plan> ${SHAREDROOT_SHARED_DIR})
    set_tests_properties(placement.${check} PROPERTIES LABELS unit SKIP_RETURN_CODE 77 TIMEOUT 1200)
  endforeach()
  foreach(topic questions traps changes files editing)
    add_test(NAME recovery_plan.${topic} COMMAND ${PYTHON} -B -m unittest -v test_${topic}
      WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(recovery_plan.${topic} PROPERTIES LABELS unit TIMEOUT 600
      ENVIRONMENT RECOVERY_PLAN=$<TARGET_FILE:recovery_plan>)
  endforeach()
endif()
