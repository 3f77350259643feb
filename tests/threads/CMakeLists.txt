add_library(threads_team STATIC team.c)
target_link_libraries(threads_team PUBLIC sable_test_support Threads::Threads)

sable_add_test(tfhe DEVICES cpu cuda LIBRARIES threads_team)
sable_add_test(vectors DEVICES cpu cuda SOURCES ../rlwe/fixture.c LIBRARIES threads_team)
sable_add_test(tables DEVICES cpu cuda LIBRARIES threads_team)
if(SABLE_HAS_SEAL)
  sable_add_test(seal DEVICES cpu cuda LIBRARIES threads_team seal_client)
endif()

# ThreadSanitizer needs a build of its own, so the one with the other sanitizers leaves it out.
if(NOT SABLE_SANITIZE)
  add_test(NAME threads_sanitizer COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/sanitizer.sh
    ${CMAKE_CURRENT_BINARY_DIR}/sanitizer -DCMAKE_C_COMPILER=${CMAKE_C_COMPILER})
  set_tests_properties(threads_sanitizer PROPERTIES LABELS slow)
endif()

get_directory_property(targets BUILDSYSTEM_TARGETS)
add_custom_target(threads_tests DEPENDS ${targets})
