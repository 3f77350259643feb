# Only OpenCL's headers are needed here: its library is loaded at run time.

if(SABLE_OPENCL)
  find_path(SABLE_OPENCL_INCLUDE_DIR CL/cl.h)
endif()
if(NOT SABLE_OPENCL OR (SABLE_OPENCL STREQUAL "AUTO" AND NOT SABLE_OPENCL_INCLUDE_DIR))
  message(STATUS
    "Sable: the OpenCL back end is left out (SABLE_OPENCL is OFF, or CL/cl.h was not found)")
  sable_add_objects(sable_opencl absent.c)
  return()
endif()
if(NOT SABLE_OPENCL_INCLUDE_DIR)
  message(FATAL_ERROR "CL/cl.h was not found; install OpenCL's headers, or set SABLE_OPENCL=OFF")
endif()

file(GLOB kernel_sources CONFIGURE_DEPENDS
  cipher/*.cl ../portable/cipher/*.cl ${PROJECT_SOURCE_DIR}/src/device/*_arguments.h)
add_custom_command(OUTPUT sources.c
  COMMAND ${CMAKE_COMMAND} "-DFILES=${kernel_sources}" -DOUTPUT=sources.c
          -P ${CMAKE_CURRENT_SOURCE_DIR}/Embed.cmake
  DEPENDS Embed.cmake ${kernel_sources} VERBATIM)

sable_add_objects(sable_opencl api.c devices.c memory.c program.c runtime.c cipher/kernels.c
  ${CMAKE_CURRENT_BINARY_DIR}/sources.c)
target_include_directories(sable_opencl SYSTEM PRIVATE ${SABLE_OPENCL_INCLUDE_DIR})
set_property(GLOBAL APPEND PROPERTY SABLE_LINK_LIBRARIES ${CMAKE_DL_LIBS})
