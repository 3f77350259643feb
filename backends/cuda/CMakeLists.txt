# CMAKE_CUDA_COMPILER picks the toolkit, CMAKE_CUDA_ARCHITECTURES the GPUs, CMAKE_CUDA_FLAGS the rest.

if(SABLE_CUDA AND NOT CMAKE_CUDA_COMPILER)
  find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
endif()
if(NOT SABLE_CUDA OR (SABLE_CUDA STREQUAL "AUTO" AND NOT CMAKE_CUDA_COMPILER))
  message(STATUS "Sable: the CUDA back end is left out (SABLE_CUDA is OFF, or nvcc was not found)")
  sable_add_objects(sable_cuda absent.c)
  return()
endif()

if(NOT CMAKE_CUDA_ARCHITECTURES)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
    OUTPUT_VARIABLE capabilities ERROR_QUIET)
  string(REPLACE "." "" capabilities "${capabilities}")
  string(REGEX MATCHALL "[89][0-9]|1[0-9][0-9]" architectures "${capabilities}")
  list(REMOVE_DUPLICATES architectures)
  if(NOT architectures)
    set(architectures 90)
  endif()
  set(CMAKE_CUDA_ARCHITECTURES "${architectures}" CACHE STRING "GPU architectures" FORCE)
endif()
# A parent project that enables CUDA has the compiler's default, which is older.
if(CMAKE_CUDA_ARCHITECTURES MATCHES "(^|;)[1-7][0-9](-|;|$)")
  message(FATAL_ERROR "Sable needs CMAKE_CUDA_ARCHITECTURES of 80 or later, not "
    "${CMAKE_CUDA_ARCHITECTURES}; set it, or set SABLE_CUDA=OFF")
endif()
message(STATUS "Sable: the CUDA back end is built for sm_${CMAKE_CUDA_ARCHITECTURES}")

enable_language(CUDA)
find_package(CUDAToolkit 12.0 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cu)
foreach(program IN LISTS SABLE_CIPHER_PROGRAMS)
  configure_file(cipher/program.cu.in cipher/${program}.cu @ONLY)
  list(APPEND sources ${CMAKE_CURRENT_BINARY_DIR}/cipher/${program}.cu)
endforeach()
sable_add_objects(sable_cuda ${sources})
# CMAKE_CUDA_STANDARD would quietly give C++17 before CMake 3.25.2.
target_compile_options(sable_cuda PRIVATE -std=c++20 --expt-relaxed-constexpr -lineinfo
  -Xfatbin=-compress-all
  -Xcompiler=-Wall,-Wextra,-fno-exceptions
  $<$<BOOL:${SABLE_WERROR}>:-Werror=all-warnings -Xcompiler=-Werror>)
set_property(GLOBAL APPEND PROPERTY SABLE_LINK_LIBRARIES
  ${CUDAToolkit_LIBRARY_DIR}/libcudart_static.a ${CMAKE_DL_LIBS} rt stdc++)
