file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS *.c)
add_executable(sable_cli ${cli_sources})
set_target_properties(sable_cli PROPERTIES OUTPUT_NAME sable)
target_link_libraries(sable_cli PRIVATE sable OpenSSL::Crypto Threads::Threads ${SABLE_CSV_LIBRARY} m)
