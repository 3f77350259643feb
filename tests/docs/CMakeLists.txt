function(add_docs_test name selection)
  add_test(NAME docs_${name} COMMAND ${PROJECT_SOURCE_DIR}/tests/python/pytest.sh "${SABLE_PYTHON}"
    ${CMAKE_CURRENT_SOURCE_DIR}/${selection})
  set_tests_properties(docs_${name} PROPERTIES SKIP_RETURN_CODE 77
    ENVIRONMENT "SABLE_BUILD=${PROJECT_BINARY_DIR};CC=${CMAKE_C_COMPILER}" ${ARGN})
endfunction()

add_docs_test(text test_text.py)

# Other programs cannot load a library that was built with the sanitizers.
if(SABLE_SANITIZE)
  return()
endif()

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md)
foreach(page IN LISTS pages ITEMS README.md SECURITY.md)
  cmake_path(GET page STEM name)
  add_docs_test(page_${name} "test_blocks.py::test_page[${name}]" LABELS slow)
endforeach()

if(NOT TARGET sable_mpi)
  set_tests_properties(docs_page_command PROPERTIES DISABLED ON)
endif()
if(NOT SABLE_HAS_SEAL)
  set_tests_properties(docs_page_seal PROPERTIES DISABLED ON)
endif()
