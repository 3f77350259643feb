# The library's code is compiled once, into groups of objects that each form of it then links.

set_property(GLOBAL PROPERTY SABLE_LINK_LIBRARIES
  OpenSSL::Crypto OpenMP::OpenMP_C Threads::Threads ${SABLE_CSV_LIBRARY} m)

function(sable_add_objects name)
  add_library(${name} OBJECT ${ARGN})
  target_include_directories(${name} PRIVATE
    ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/backends)
  target_link_libraries(${name} PRIVATE OpenSSL::Crypto OpenMP::OpenMP_C)
  set_property(GLOBAL APPEND PROPERTY SABLE_OBJECTS $<TARGET_OBJECTS:${name}>)
endfunction()

function(sable_add_library name type)
  get_property(objects GLOBAL PROPERTY SABLE_OBJECTS)
  get_property(libraries GLOBAL PROPERTY SABLE_LINK_LIBRARIES)
  add_library(${name} ${type} ${objects})
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE C)
  target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  # An installed library finds these anew: see packaging/Dependencies.cmake.
  target_link_libraries(${name} PRIVATE "$<BUILD_INTERFACE:${libraries}>")
endfunction()
