# Each folder's CMakeLists.txt lists its tests. Status 77 reports a test as skipped.

find_library(SABLE_CMOCKA_LIBRARY cmocka REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

# CTest reads this file first, and every test inherits what it sets.
if(SABLE_SANITIZE)
  file(CONFIGURE OUTPUT environment.cmake @ONLY CONTENT [[
set(ENV{LSAN_OPTIONS} "suppressions='@CMAKE_CURRENT_SOURCE_DIR@/leaks.supp':print_suppressions=0")
]])
  set_property(DIRECTORY PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_BINARY_DIR}/environment.cmake)
endif()

# Makes PoCL build the kernels as OpenCL on a GPU does.
set(SABLE_SMALL_TABLES POCL_EXTRA_BUILD_FLAGS=-DLARGE_TABLES=0)

# The library with its internal names visible.
sable_add_library(sable_internal SHARED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(sable_test_support STATIC ${support_sources})
target_include_directories(sable_test_support PUBLIC
  ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(sable_test_support PUBLIC
  sable_internal ${SABLE_CMOCKA_LIBRARY} OpenSSL::Crypto OpenMP::OpenMP_C m)

# sable_add_test(NAME [SLOW] [DEVICES device...] [SOURCES file...] [LIBRARIES library...])
# builds NAME.c as FOLDER_NAME, and runs it once for each device, or once without one.
# Only `make test-full` runs a SLOW test.
function(sable_add_test name)
  cmake_parse_arguments(test "SLOW" "" "DEVICES;SOURCES;LIBRARIES" ${ARGN})
  get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  set(program ${folder}_${name})
  add_executable(${program} ${name}.c ${test_SOURCES})
  target_link_libraries(${program} PRIVATE sable_test_support ${test_LIBRARIES})
  set(runs)
  foreach(device IN LISTS test_DEVICES)
    add_test(NAME ${program}.${device} COMMAND ${program} ${device})
    list(APPEND runs ${program}.${device})
  endforeach()
  if(NOT runs)
    add_test(NAME ${program} COMMAND ${program})
    set(runs ${program})
  endif()
  set_tests_properties(${runs} PROPERTIES SKIP_RETURN_CODE 77)
  if(test_SLOW)
    set_tests_properties(${runs} PROPERTIES LABELS slow)
  endif()
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
