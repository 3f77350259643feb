add_library(bootstrap_rig STATIC rig.c)
target_link_libraries(bootstrap_rig PUBLIC ckks_rig)

sable_add_test(params)
sable_add_test(released)
target_compile_definitions(bootstrap_released PRIVATE
  RELEASED_FOLDER="${PROJECT_SOURCE_DIR}/tests/released")
sable_add_test(values DEVICES cpu cuda LIBRARIES bootstrap_rig)
sable_add_test(evaluator DEVICES cpu cuda LIBRARIES bootstrap_rig)
sable_add_test(functions DEVICES cpu cuda LIBRARIES bootstrap_rig function_rig)
sable_add_test(refusals LIBRARIES bootstrap_rig)
sable_add_test(named_set SLOW DEVICES cpu cuda LIBRARIES bootstrap_rig)
