# sable_add_pytest(NAME [SLOW] [DEVICES device...]) runs test_NAME.py on the package in
# build/python, once for each device, or once on the CPU.
# With PAGE docs/x.md, it runs the snippets of that page instead: see test_docs.py.
function(sable_add_pytest name)
  cmake_parse_arguments(test "SLOW" "PAGE" "DEVICES" ${ARGN})
  set(arguments ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  if(test_PAGE)
    set(arguments ${CMAKE_CURRENT_SOURCE_DIR}/test_docs.py --page=${test_PAGE})
  endif()
  if(NOT test_DEVICES)
    set(test_DEVICES cpu)
  endif()
  foreach(device IN LISTS test_DEVICES)
    set(run python_${name}.${device})
    add_test(NAME ${run} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/pytest.sh "${SABLE_PYTHON}"
      ${arguments} --device=${device})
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
sable_add_pytest(full_disk)

sable_add_pytest(tables)
sable_add_pytest(queries DEVICES cpu cuda)
sable_add_pytest(ciphers DEVICES cpu cuda)
sable_add_pytest(gpu_arrays DEVICES cuda)
sable_add_pytest(transcipher DEVICES cpu cuda)
sable_add_pytest(data_page SLOW PAGE docs/python-data.md)
sable_add_pytest(manual PAGE docs/python.md)
sable_add_pytest(install SLOW)
sable_add_pytest(integers DEVICES cpu cuda)
sable_add_pytest(vectors DEVICES cpu cuda)
sable_add_pytest(bfv DEVICES cpu cuda)
sable_add_pytest(ckks DEVICES cpu cuda)
sable_add_pytest(concurrency DEVICES cpu cuda)

sable_add_pytest(seal DEVICES cpu cuda)
sable_add_pytest(tenseal DEVICES cpu cuda)
sable_add_pytest(tenseal_page SLOW PAGE docs/tenseal.md)
