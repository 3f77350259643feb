sable_add_test(model SOURCES rig.c)
sable_add_test(noise DEVICES cpu cuda SOURCES measure.c rig.c)
sable_add_test(steps DEVICES cpu cuda SOURCES rig.c)
sable_add_test(tables DEVICES cpu cuda SOURCES rig.c)
sable_add_test(default_set SLOW DEVICES cpu cuda SOURCES measure.c rig.c)

# The example sees what a user sees: the public headers and the shared library.
add_executable(example_lookup ${PROJECT_SOURCE_DIR}/examples/lookup.c)
target_link_libraries(example_lookup PRIVATE sable m)
add_test(NAME example_lookup COMMAND example_lookup auto insecure-test)
set_tests_properties(example_lookup PROPERTIES PASS_REGULAR_EXPRESSION "are 0 1 44 255")
