add_test(NAME library_headers
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/headers.sh ${CMAKE_C_COMPILER} ${PROJECT_SOURCE_DIR}/include)
add_test(NAME library_conventions
  COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/conventions.py ${PROJECT_SOURCE_DIR}/include)
add_test(NAME library_exports
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/exports.sh ${CMAKE_C_COMPILER} ${PROJECT_SOURCE_DIR}/include
    $<TARGET_FILE:sable> $<TARGET_FILE:sable_static>)

add_executable(library_static static.c)
target_link_libraries(library_static PRIVATE sable_static)
add_test(NAME library_static COMMAND library_static)
