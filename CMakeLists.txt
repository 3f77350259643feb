cmake_minimum_required(VERSION 3.22)
project(Sable VERSION 0.1.0 DESCRIPTION "Cryptography on the GPU" LANGUAGES C)

set(SABLE_CUDA AUTO CACHE STRING "Build the CUDA back end: ON, OFF, or AUTO (if nvcc is found)")
set(SABLE_OPENCL AUTO CACHE STRING
  "Build the OpenCL back end: ON, OFF, or AUTO (if its headers are found)")
set(SABLE_MPI AUTO CACHE STRING "Build sable-mpi: ON, OFF, or AUTO (if MPI is found)")
option(SABLE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(SABLE_INSTALL "Add the rules that install Sable" ${PROJECT_IS_TOP_LEVEL})
option(SABLE_WERROR "Treat compiler warnings as errors" OFF)
option(SABLE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
elseif(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  # The build type is the parent's to choose, but the kernels are of no use unoptimized.
  string(PREPEND CMAKE_C_FLAGS "-O3 ")
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

find_package(OpenSSL 3.0 REQUIRED COMPONENTS Crypto)
find_package(OpenMP REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)
find_library(SABLE_CSV_LIBRARY csv REQUIRED)

include(cmake/Compiler.cmake)
include(cmake/Library.cmake)
include(cmake/Seal.cmake)

file(GLOB_RECURSE layer_sources CONFIGURE_DEPENDS src/*.c)
sable_choose_seal_sources(layer_sources)
sable_add_objects(sable_layers ${layer_sources})
target_compile_definitions(sable_layers PRIVATE SBL_VERSION="${PROJECT_VERSION}")

# The round functions in backends/portable/cipher.
set(SABLE_CIPHER_PROGRAMS aes_tables aes_four_threads aes_bitsliced camellia blowfish cast5 des idea)

add_subdirectory(backends/cpu)
add_subdirectory(backends/cuda)
add_subdirectory(backends/opencl)

sable_add_library(sable SHARED)
target_link_options(sable PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
set_target_properties(sable PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
sable_add_library(sable_static STATIC)
set_target_properties(sable_static PROPERTIES OUTPUT_NAME sable)
add_library(Sable::sable ALIAS sable)
add_library(Sable::sable_static ALIAS sable_static)

# A project that holds Sable may want no more than the libraries.
if(NOT (PROJECT_IS_TOP_LEVEL OR SABLE_INSTALL OR SABLE_TESTS))
  return()
endif()

add_subdirectory(apps/cli)
add_subdirectory(apps/mpi)
add_subdirectory(apps/provider)
if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(python)
endif()

# All that is installed, and no tests.
add_custom_target(sable_products)
add_dependencies(sable_products sable sable_static sable_cli sable_provider)
if(TARGET sable_mpi)
  add_dependencies(sable_products sable_mpi)
endif()

if(SABLE_INSTALL)
  add_subdirectory(packaging)
endif()

if(SABLE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
