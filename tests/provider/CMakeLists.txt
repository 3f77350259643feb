find_library(SABLE_GCRYPT_LIBRARY gcrypt REQUIRED)
sable_add_test(contract DEVICES cpu opencl cuda
  SOURCES fixture.c loading.c modes.c process.c records.c
  LIBRARIES ${SABLE_GCRYPT_LIBRARY} Threads::Threads)
add_dependencies(provider_contract sable_provider)

foreach(device cpu opencl cuda)
  add_test(NAME provider_openssl.${device}
    COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/openssl.sh $<TARGET_FILE_DIR:sable_provider> ${device})
  set_tests_properties(provider_openssl.${device} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

# Valgrind cannot run a program that has the sanitizers in it.
find_program(SABLE_VALGRIND valgrind)
find_path(SABLE_VALGRIND_HEADERS valgrind/memcheck.h)
if(SABLE_VALGRIND AND SABLE_VALGRIND_HEADERS AND NOT SABLE_SANITIZE)
  add_executable(provider_constant_time
    constant_time.c ${PROJECT_SOURCE_DIR}/apps/provider/tls_padding.c)
  target_include_directories(provider_constant_time PRIVATE ${PROJECT_SOURCE_DIR}/apps)
  add_test(NAME provider_constant_time
    COMMAND ${SABLE_VALGRIND} --quiet --error-exitcode=1 $<TARGET_FILE:provider_constant_time>)
else()
  add_test(NAME provider_constant_time
    COMMAND sh -c "echo 'skipped: needs Valgrind, and a build without sanitizers'; exit 77")
  set_tests_properties(provider_constant_time PROPERTIES SKIP_RETURN_CODE 77)
endif()
