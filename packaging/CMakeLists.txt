# What `cmake --install` gives. Nothing installed names the prefix, so it can be moved.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
include(Dependencies.cmake)

# Both folders are absolute.
function(sable_path_between result from to)
  cmake_path(RELATIVE_PATH to BASE_DIRECTORY ${from} OUTPUT_VARIABLE path)
  set(${result} ${path} PARENT_SCOPE)
endfunction()

function(sable_install_program target component)
  sable_path_between(to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH $ORIGIN/${to_libraries})
  install(TARGETS ${target} COMPONENT ${component})
  add_dependencies(sable_products ${target})
endfunction()

install(TARGETS sable sable_static EXPORT SableTargets
  LIBRARY COMPONENT runtime NAMELINK_COMPONENT development
  ARCHIVE COMPONENT development
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/sable TYPE INCLUDE COMPONENT development)
install(TARGETS sable_provider DESTINATION ${CMAKE_INSTALL_LIBDIR}/ossl-modules COMPONENT provider)
sable_install_program(sable_cli command)
if(TARGET sable_mpi)
  sable_install_program(sable_mpi mpi)
endif()

install(FILES ${PROJECT_SOURCE_DIR}/LICENSE
  DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/sable COMPONENT documentation)
install(FILES completion/sable.bash RENAME sable
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions COMPONENT documentation)
install(FILES completion/_sable
  DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions COMPONENT documentation)

# The command writes its own manual, so it must run here.
if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  add_custom_command(OUTPUT sable.1 COMMAND sable_cli --manual > sable.1 DEPENDS sable_cli)
  add_custom_target(sable_manual ALL DEPENDS sable.1)
  add_dependencies(sable_products sable_manual)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/sable.1
    DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT documentation)
endif()

sable_list_dependencies(dependency_names dependency_folders dependency_files)

set(pkgconfig_folder ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
sable_path_between(pkgconfig_to_prefix ${pkgconfig_folder} ${CMAKE_INSTALL_PREFIX})
sable_path_between(prefix_to_headers ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
sable_path_between(prefix_to_libraries ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
list(TRANSFORM dependency_folders PREPEND -L OUTPUT_VARIABLE folder_flags)
list(TRANSFORM dependency_names PREPEND -l OUTPUT_VARIABLE name_flags)
string(JOIN " " dependency_flags ${folder_flags} ${name_flags})
configure_file(sable.pc.in sable.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/sable.pc
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT development)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Sable)
configure_file(SableConfig.cmake.in SableConfig.cmake @ONLY)
# A program written against one release works with every later one.
write_basic_package_version_file(SableConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT SableTargets NAMESPACE Sable:: DESTINATION ${package_folder} COMPONENT development)
install(FILES
  ${CMAKE_CURRENT_BINARY_DIR}/SableConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/SableConfigVersion.cmake
  DESTINATION ${package_folder} COMPONENT development)

if(PROJECT_IS_TOP_LEVEL)
  include(debian/Package.cmake)
endif()
