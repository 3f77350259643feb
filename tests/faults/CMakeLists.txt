# The library's objects are linked into faults_memory, and with them the archives of zlib and zstd,
# so that the linker can wrap their allocators.
get_property(objects GLOBAL PROPERTY SABLE_OBJECTS)
get_property(libraries GLOBAL PROPERTY SABLE_LINK_LIBRARIES)
list(TRANSFORM libraries REPLACE "/(libz|libzstd)\\.so$" "/\\1.a")
set(wrapped malloc calloc realloc posix_memalign free sbl_grow)

# The CUDA runtime is an archive too. Its own allocations are not ours to test, so a copy of it
# goes round the wrappers.
set(cuda_runtime ${libraries})
list(FILTER cuda_runtime INCLUDE REGEX "libcudart_static")
if(cuda_runtime)
  set(spared_runtime ${CMAKE_CURRENT_BINARY_DIR}/libcudart_spared.a)
  list(TRANSFORM wrapped REPLACE "^(.+)$" "--redefine-sym=\\1=__real_\\1" OUTPUT_VARIABLE renames)
  add_custom_command(OUTPUT ${spared_runtime} DEPENDS ${cuda_runtime}
    COMMAND ${CMAKE_OBJCOPY} ${renames} ${cuda_runtime} ${spared_runtime} VERBATIM)
  list(TRANSFORM libraries REPLACE "^.*libcudart_static.*$" ${spared_runtime})
endif()

add_executable(faults_memory memory.c injector.c allocators.c
  keys.c ciphers.c tfhe.c integers.c tables.c vectors.c seal.c ../support/check.c
  ${objects} ${spared_runtime})
target_include_directories(faults_memory PRIVATE
  .. ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/backends)
target_link_libraries(faults_memory PRIVATE ${libraries} ${SABLE_CMOCKA_LIBRARY})
set_target_properties(faults_memory PROPERTIES LINKER_LANGUAGE C)
if(SABLE_HAS_SEAL)
  target_sources(faults_memory PRIVATE ../seal/client.c ../seal/files.c)
  target_include_directories(faults_memory PRIVATE ${SABLE_Z_INCLUDE_DIR} ${SABLE_ZSTD_INCLUDE_DIR})
  target_compile_definitions(faults_memory PRIVATE HAS_SEAL)
endif()
get_target_property(sources sable_opencl SOURCES)
if(NOT sources MATCHES "absent")
  target_compile_definitions(faults_memory PRIVATE HAS_OPENCL)
endif()
if(cuda_runtime)
  target_compile_definitions(faults_memory PRIVATE HAS_CUDA)
  list(APPEND wrapped cudaMallocFromPoolAsync cudaHostAlloc cudaMemPoolCreate
    cudaStreamCreateWithFlags cudaStreamDestroy cudaEventCreateWithFlags cudaEventDestroy)
endif()
list(TRANSFORM wrapped PREPEND LINKER:--wrap=)
# At fixed addresses, a stack that is printed can be looked up.
target_link_options(faults_memory PRIVATE ${wrapped} -no-pie)

# OpenCL has the ciphers only.
add_test(NAME faults_memory.cpu COMMAND faults_memory cpu sites)
add_test(NAME faults_memory.opencl COMMAND faults_memory opencl stacks "@(runtime|ciphers)")
add_test(NAME faults_memory.cuda COMMAND faults_memory cuda sites)
add_test(NAME faults_memory_stacks.cuda COMMAND faults_memory cuda stacks)
add_test(NAME faults_memory_stacks.cpu COMMAND_EXPAND_LISTS COMMAND
  ${CMAKE_CURRENT_SOURCE_DIR}/coverage.sh $<TARGET_FILE:faults_memory> $<TARGET_OBJECTS:sable_layers>)
set_tests_properties(faults_memory.cpu faults_memory.opencl faults_memory.cuda
  faults_memory_stacks.cpu faults_memory_stacks.cuda
  PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT OMP_WAIT_POLICY=passive)
set_tests_properties(faults_memory_stacks.cpu faults_memory_stacks.cuda PROPERTIES LABELS slow)

add_library(faults_disk SHARED disk.c)
target_compile_options(faults_disk PRIVATE -fno-sanitize=all)
add_library(faults_trial STATIC trial.c)
target_link_libraries(faults_trial PUBLIC sable_test_support)
# Nothing calls it by a name that libc lacks.
target_link_libraries(faults_trial PUBLIC -Wl,--push-state,--no-as-needed faults_disk -Wl,--pop-state)
target_compile_definitions(faults_trial PRIVATE
  COMMAND="$<TARGET_FILE:sable_cli>" DISK_LIBRARY="$<TARGET_FILE:faults_disk>")
sable_add_test(saves LIBRARIES faults_trial)
sable_add_test(verbs SLOW LIBRARIES faults_trial)
add_dependencies(faults_verbs sable_cli)
