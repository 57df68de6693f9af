# Tests of the hooks, scripts and install rules that need no guest.
foreach(name commands dracut_hooks dracut_image install)
  add_test(NAME boot.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh)
  set_tests_properties(boot.${name} PROPERTIES
    LABELS boot TIMEOUT 600 SKIP_RETURN_CODE 77 ENVIRONMENT BUILD=${PROJECT_BINARY_DIR})
endforeach()
