# run.sh sets SABLE_FUZZ, in a build folder of its own. Other builds only compile the targets.
if(NOT SABLE_HAS_SEAL)
  return()
endif()

add_library(fuzz_targets OBJECT driver.c mutate.c owners.c
  arrays.c csv.c keys.c numbers.c results.c seal.c sql.c tables.c)
target_include_directories(fuzz_targets PRIVATE
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
if(NOT SABLE_FUZZ)
  add_test(NAME fuzz_long COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run.sh 3
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(fuzz_long PROPERTIES
    LABELS slow SKIP_RETURN_CODE 77 ENVIRONMENT BUILD=${CMAKE_CURRENT_BINARY_DIR}/build)
  return()
endif()

# The parsers guide the search and are quick to compile. The kernels must be quick to run.
target_compile_options(sable_layers PRIVATE -O0 -fsanitize=fuzzer-no-link)
set_property(SOURCE ${PROJECT_SOURCE_DIR}/src/table/csv/rows.c TARGET_DIRECTORY sable_layers
  PROPERTY COMPILE_DEFINITIONS FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)

add_executable(fuzz $<TARGET_OBJECTS:fuzz_targets> ../support/check.c ../seal/client.c ../seal/files.c)
target_include_directories(fuzz PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(fuzz PRIVATE sable_static ${SABLE_CMOCKA_LIBRARY})
target_link_options(fuzz PRIVATE -fsanitize=fuzzer
  LINKER:--defsym=RAND_bytes_ex=seeded_random,--defsym=RAND_priv_bytes_ex=seeded_random)

# Only the baseline kernels are built, and they stand in for the others.
foreach(kernels torus ring encoders)
  foreach(variant avx2 avx512)
    target_link_options(fuzz PRIVATE
      LINKER:--defsym=sbl_cpu_${kernels}_${variant}=sbl_cpu_${kernels}_baseline)
  endforeach()
endforeach()
