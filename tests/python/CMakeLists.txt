# sable_add_pytest(NAME [SLOW] [DEVICES device...]) runs test_NAME.py on the package in
# build/python, once for each device, or once on the CPU.
function(sable_add_pytest name)
  cmake_parse_arguments(test "SLOW" "" "DEVICES" ${ARGN})
  if(NOT test_DEVICES)
    set(test_DEVICES cpu)
  endif()
  foreach(device IN LISTS test_DEVICES)
    set(run python_${name}.${device})
    add_test(NAME ${run} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/pytest.sh "${SABLE_PYTHON}"
      ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py --device=${device})
    set_tests_properties(${run} PROPERTIES
      SKIP_RETURN_CODE 77 ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
    if(test_SLOW)
      set_tests_properties(${run} PROPERTIES LABELS slow)
    endif()
  endforeach()
endfunction()

# An interpreter cannot load a library that was built with the sanitizers.
if(SABLE_SANITIZE)
  return()
endif()

sable_add_pytest(keys)
sable_add_pytest(interface)
sable_add_pytest(stored_files DEVICES cpu cuda)
sable_add_pytest(full_disk)

sable_add_pytest(tables)
sable_add_pytest(queries DEVICES cpu cuda)
sable_add_pytest(ciphers DEVICES cpu cuda)
sable_add_pytest(gpu_arrays DEVICES cuda)
sable_add_pytest(transcipher DEVICES cpu cuda)
sable_add_pytest(install SLOW)
sable_add_pytest(integers DEVICES cpu cuda)
sable_add_pytest(vectors DEVICES cpu cuda)
sable_add_pytest(bfv DEVICES cpu cuda)
sable_add_pytest(ckks DEVICES cpu cuda)
sable_add_pytest(concurrency DEVICES cpu cuda)

sable_add_pytest(seal DEVICES cpu cuda)
sable_add_pytest(tenseal DEVICES cpu cuda)
