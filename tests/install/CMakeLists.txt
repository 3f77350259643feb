if(NOT SABLE_INSTALL)
  return()
endif()

function(add_install_test name)
  add_test(NAME install_${name}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh ${PROJECT_BINARY_DIR} ${CMAKE_INSTALL_LIBDIR})
  # Each installation writes its list of files into the build folder.
  set_tests_properties(install_${name} PROPERTIES
    SKIP_RETURN_CODE 77 RESOURCE_LOCK install_manifest ${ARGN})
endfunction()

add_install_test(manual)
add_install_test(completion)

# Other programs cannot load a library that was built with the sanitizers.
if(NOT SABLE_SANITIZE)
  add_install_test(components)
  foreach(name prefix deb fetch architectures)
    add_install_test(${name} LABELS slow)
  endforeach()
endif()
