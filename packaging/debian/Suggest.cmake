# CPack runs this first. It adds what dpkg-shlibdeps cannot see: OpenCL's loader, which is opened at
# run time, and the packages that linking the static library takes.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()

set(packages ocl-icd-libopencl1)
foreach(file IN LISTS CPACK_SABLE_DEPENDENCY_FILES)
  execute_process(COMMAND dpkg-query --search ${file} OUTPUT_VARIABLE owner ERROR_QUIET)
  if(owner MATCHES "^([^: ]+):")
    list(APPEND packages ${CMAKE_MATCH_1})
  endif()
endforeach()
list(REMOVE_DUPLICATES packages)
list(JOIN packages ", " CPACK_DEBIAN_PACKAGE_SUGGESTS)
