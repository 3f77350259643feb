add_library(ckks_rig STATIC rig.c)
target_link_libraries(ckks_rig PUBLIC sable_test_support)

sable_add_test(params)
sable_add_test(inputs DEVICES cpu cuda SOURCES reals.c LIBRARIES ckks_rig)
sable_add_test(levels DEVICES cpu cuda SOURCES reals.c LIBRARIES ckks_rig)
sable_add_test(programs DEVICES cpu cuda LIBRARIES ckks_rig)
sable_add_test(sharing DEVICES cpu cuda LIBRARIES ckks_rig)
sable_add_test(precision DEVICES cpu cuda LIBRARIES ckks_rig)
sable_add_test(devices DEVICES cpu:baseline cuda LIBRARIES ckks_rig)
sable_add_test(large_rings SLOW DEVICES cpu cuda LIBRARIES ckks_rig)

add_library(function_rig STATIC function_rig.c)
target_link_libraries(function_rig PUBLIC ckks_rig)
sable_add_test(approximations LIBRARIES function_rig)
sable_add_test(functions DEVICES cpu cuda LIBRARIES function_rig)
sable_add_test(function_stages DEVICES cpu cuda LIBRARIES function_rig)

# The example sees what a user sees: the public headers and the shared library.
add_executable(example_ckks ${PROJECT_SOURCE_DIR}/examples/ckks.c)
target_link_libraries(example_ckks PRIVATE sable)
add_test(NAME example_ckks COMMAND example_ckks)
set_tests_properties(example_ckks PROPERTIES PASS_REGULAR_EXPRESSION "is worth 3823\\.25\\.")
