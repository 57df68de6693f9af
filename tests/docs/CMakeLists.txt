add_test(NAME manual.examples
  COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/run_examples.py ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/bin)
