add_test(NAME sanitizer_kernels.cuda COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/kernels.sh ${PROJECT_BINARY_DIR})
set_tests_properties(sanitizer_kernels.cuda PROPERTIES SKIP_RETURN_CODE 77 LABELS slow)
