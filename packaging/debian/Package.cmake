# CPack's settings for one .deb that holds every component.

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_NAME sable)
set(CPACK_PACKAGE_CONTACT "The Sable project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "homomorphic encryption and block ciphers on a GPU or a CPU")
set(CPACK_PACKAGE_DESCRIPTION "Sable computes on data encrypted under TFHE, BFV or CKKS, and runs block
ciphers in bulk. This package has the command, the C library with its
headers, and the OpenSSL provider.")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# CPack's own list of libraries would warn that the provider has no version.
get_target_property(soversion sable SOVERSION)
file(CONFIGURE OUTPUT shlibs CONTENT "libsable ${soversion} sable (>= ${PROJECT_VERSION})\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA
  ${CMAKE_CURRENT_BINARY_DIR}/shlibs ${CMAKE_CURRENT_LIST_DIR}/triggers)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/Arrange.cmake)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/Suggest.cmake)
set(CPACK_SABLE_LIBDIR ${CMAKE_INSTALL_LIBDIR})
set(CPACK_SABLE_MULTIARCH ${CMAKE_LIBRARY_ARCHITECTURE})
set(CPACK_SABLE_DEPENDENCY_FILES ${dependency_files})
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
