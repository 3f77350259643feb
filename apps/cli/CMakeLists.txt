# What sable-mpi uses too.
set(core_sources arguments.c devices.c output.c program.c query.c query_job.c report.c)
add_library(sable_cli_core STATIC ${core_sources})
target_include_directories(sable_cli_core INTERFACE .)
target_link_libraries(sable_cli_core PUBLIC sable)

file(GLOB_RECURSE cli_sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM cli_sources ${core_sources})
add_executable(sable_cli ${cli_sources})
set_target_properties(sable_cli PROPERTIES OUTPUT_NAME sable)
target_link_libraries(sable_cli PRIVATE
  sable_cli_core OpenSSL::Crypto Threads::Threads ${SABLE_CSV_LIBRARY} m)
