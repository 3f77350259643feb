# tests/python checks the same calls against the real SEAL.

add_executable(example_seal_server ${PROJECT_SOURCE_DIR}/examples/seal_server.c)
target_link_libraries(example_seal_server PRIVATE sable)

if(NOT SABLE_HAS_SEAL)
  sable_add_test(absent)
  return()
endif()

add_library(seal_client STATIC client.c files.c)
target_include_directories(seal_client PRIVATE ${SABLE_Z_INCLUDE_DIR} ${SABLE_ZSTD_INCLUDE_DIR})
target_link_libraries(seal_client PUBLIC sable_test_support ${SABLE_Z_LIBRARY} ${SABLE_ZSTD_LIBRARY})

sable_add_test(format LIBRARIES seal_client)
sable_add_test(bfv DEVICES cpu cuda LIBRARIES seal_client)
sable_add_test(ckks DEVICES cpu cuda LIBRARIES seal_client)
sable_add_test(example DEVICES cpu cuda LIBRARIES seal_client)
target_compile_definitions(seal_example PRIVATE EXAMPLE="$<TARGET_FILE:example_seal_server>")
add_dependencies(seal_example example_seal_server)
