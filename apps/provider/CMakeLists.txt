# One file that holds its own copy of the library, so that it can be put in any folder of modules.
file(GLOB provider_sources CONFIGURE_DEPENDS *.c)
add_library(sable_provider MODULE ${provider_sources})
set_target_properties(sable_provider PROPERTIES
  PREFIX "" OUTPUT_NAME sable LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/ossl-modules)
target_link_libraries(sable_provider PRIVATE sable_static OpenSSL::Crypto Threads::Threads)

# A GPU driver's threads and exit handlers outlive the provider, so its code is never unmapped.
target_link_options(sable_provider PRIVATE
  LINKER:-z,nodelete LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
