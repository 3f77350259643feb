find_library(SABLE_GCRYPT_LIBRARY gcrypt REQUIRED)
add_library(cipher_rig STATIC memory.c oracle.c sample.c)
target_link_libraries(cipher_rig PUBLIC sable_test_support ${SABLE_GCRYPT_LIBRARY})

sable_add_test(ghash DEVICES opencl cuda)
sable_add_test(vectors DEVICES cpu opencl cuda LIBRARIES cipher_rig)
sable_add_test(random DEVICES cpu opencl cuda LIBRARIES cipher_rig)
sable_add_test(state DEVICES cpu opencl cuda LIBRARIES cipher_rig)
sable_add_test(refusals DEVICES cpu opencl cuda LIBRARIES cipher_rig)
sable_add_test(gcm_turn DEVICES cpu LIBRARIES cipher_rig ${CMAKE_DL_LIBS})
sable_add_test(large SLOW DEVICES cpu cuda LIBRARIES cipher_rig)

# The example sees what a user sees: the public headers and the shared library.
add_executable(example_cipher ${PROJECT_SOURCE_DIR}/examples/cipher.c)
target_link_libraries(example_cipher PRIVATE sable)
add_test(NAME example_cipher COMMAND example_cipher)
set_tests_properties(example_cipher PROPERTIES PASS_REGULAR_EXPRESSION "Opened: Attack at dawn")
