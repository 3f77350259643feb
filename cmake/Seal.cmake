# SEAL's files need zlib, zstd and libb2. Without them, src/seal/external/absent.c stands in.

set(SABLE_SEAL AUTO CACHE STRING
  "Read and write SEAL's files: ON, OFF, or AUTO (if zlib, zstd and libb2 are found)")

# Takes the files that this build does not use out of a list of sources.
function(sable_choose_seal_sources sources)
  set(libraries)
  set(folders)
  if(SABLE_SEAL)
    set(names z zstd b2)
    set(headers zlib.h zstd.h blake2.h)
    foreach(name header IN ZIP_LISTS names headers)
      string(TOUPPER SABLE_${name} prefix)
      find_library(${prefix}_LIBRARY ${name})
      find_path(${prefix}_INCLUDE_DIR ${header})
      list(APPEND libraries ${${prefix}_LIBRARY})
      list(APPEND folders ${${prefix}_INCLUDE_DIR})
    endforeach()
  endif()

  if(SABLE_SEAL AND NOT "${libraries};${folders}" MATCHES "-NOTFOUND")
    list(FILTER ${sources} EXCLUDE REGEX "/seal/external/absent\\.c$")
    set_property(SOURCE src/seal/external/compression.c src/seal/external/hashes.c
      PROPERTY INCLUDE_DIRECTORIES ${folders})
    set_property(GLOBAL APPEND PROPERTY SABLE_LINK_LIBRARIES ${libraries})
    set(SABLE_HAS_SEAL TRUE PARENT_SCOPE)
  elseif(SABLE_SEAL AND NOT SABLE_SEAL STREQUAL "AUTO")
    message(FATAL_ERROR "zlib, zstd or libb2 was not found; install zlib1g-dev, libzstd-dev and "
      "libb2-dev, or set SABLE_SEAL=OFF")
  else()
    message(STATUS
      "Sable: SEAL's files are left out (SABLE_SEAL is OFF, or zlib, zstd or libb2 was not found)")
    list(FILTER ${sources} EXCLUDE REGEX "/seal/external/(compression|hashes)\\.c$")
  endif()
  set(${sources} ${${sources}} PARENT_SCOPE)
endfunction()
