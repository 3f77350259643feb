# The Python package. With SABLE_PYTHON set, build/python/sable is laid out as a wheel has it, from
# links to the sources and to this build's library: PYTHONPATH=build/python imports it.

set(SABLE_PYTHON "" CACHE FILEPATH "A Python with cffi, for the package in build/python")
if(SKBUILD)
  set(SABLE_PYTHON ${Python_EXECUTABLE})
endif()
if(NOT SABLE_PYTHON OR SABLE_SANITIZE)
  return()
endif()

set(package ${CMAKE_CURRENT_BINARY_DIR}/sable)
file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/sable/*.h)
add_custom_command(OUTPUT ${package}/_declarations.py
  COMMAND ${SABLE_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/declare.py
    ${CMAKE_C_COMPILER} ${PROJECT_SOURCE_DIR}/include ${package}/_declarations.py
  DEPENDS declare.py ${headers} VERBATIM)
add_custom_target(sable_python ALL DEPENDS ${package}/_declarations.py)
add_dependencies(sable_python sable sable_cli)

# A wheel holds no links. The command finds ../lib there as it does in the build folder.
if(SKBUILD)
  file(MAKE_DIRECTORY ${package})
  install(FILES ${package}/_declarations.py DESTINATION sable COMPONENT python)
  install(PROGRAMS $<TARGET_FILE:sable_cli> DESTINATION sable/bin COMPONENT python)
  install(FILES $<TARGET_FILE:sable> RENAME $<TARGET_SONAME_FILE_NAME:sable>
    DESTINATION sable/lib COMPONENT python)
  return()
endif()

file(GLOB modules CONFIGURE_DEPENDS sable/*.py sable/*.pyi sable/py.typed)
file(GLOB old_links ${package}/*)
foreach(link IN LISTS old_links)
  if(IS_SYMLINK ${link})
    file(REMOVE ${link})
  endif()
endforeach()
file(MAKE_DIRECTORY ${package})
foreach(path IN LISTS modules ITEMS ${PROJECT_BINARY_DIR}/bin ${PROJECT_BINARY_DIR}/lib)
  cmake_path(GET path FILENAME name)
  cmake_path(RELATIVE_PATH path BASE_DIRECTORY ${package})
  file(CREATE_LINK ${path} ${package}/${name} SYMBOLIC)
endforeach()
