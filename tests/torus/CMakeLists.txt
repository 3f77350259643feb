add_library(torus_references STATIC harness.c reference.c reference_bootstrap.c secret.c)
target_link_libraries(torus_references PUBLIC sable_test_support)

set(devices cpu:baseline cpu:avx2 cpu:avx512 cuda)
sable_add_test(operations DEVICES ${devices} LIBRARIES torus_references SOURCES
  bootstrap.c expand.c fft.c keyswitch.c levelled.c multiply.c packing.c selector.c steps.c)
sable_add_test(vectors DEVICES ${devices} LIBRARIES torus_references)
sable_add_test(arguments DEVICES cpu cuda)

add_executable(example_torus ${PROJECT_SOURCE_DIR}/examples/torus.c)
target_link_libraries(example_torus PRIVATE sable)
add_test(NAME example_torus COMMAND example_torus auto insecure-test)
set_tests_properties(example_torus PROPERTIES
  PASS_REGULAR_EXPRESSION "2: square 4, half 1\n3: square 9, half 1\n7: square 1, half 3")
