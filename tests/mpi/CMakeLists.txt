# With GPUs of the test's own making.
add_executable(mpi_placement placement.c ${PROJECT_SOURCE_DIR}/apps/mpi/placement.c)
target_include_directories(mpi_placement PRIVATE ${PROJECT_SOURCE_DIR}/apps ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(mpi_placement PRIVATE ${SABLE_CMOCKA_LIBRARY})
add_test(NAME mpi_placement COMMAND mpi_placement)

if(NOT TARGET sable_mpi)
  return()
endif()

foreach(run answers.cpu answers.cuda failures.cpu)
  string(REPLACE . ";" parts ${run})
  list(POP_FRONT parts name device)
  add_test(NAME mpi_${run}
    COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh $<TARGET_FILE:sable_cli> ${device})
  set_tests_properties(mpi_${run} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
endforeach()

add_executable(mpi_ranks ranks.c)
target_include_directories(mpi_ranks PRIVATE ${PROJECT_SOURCE_DIR}/apps)
target_link_libraries(mpi_ranks PRIVATE sable_ranks)
set(on_two_ranks ${CMAKE_CURRENT_SOURCE_DIR}/local-mpirun.sh -n 2 $<TARGET_FILE:mpi_ranks>)
add_test(NAME mpi_ranks COMMAND ${on_two_ranks} 10000001)
add_test(NAME mpi_ranks_past_2gib COMMAND ${on_two_ranks} 2200000001)
set_tests_properties(mpi_ranks mpi_ranks_past_2gib PROPERTIES TIMEOUT 600)
set_tests_properties(mpi_ranks_past_2gib PROPERTIES LABELS slow)
