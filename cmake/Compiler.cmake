# Flags for all of Sable's own code.
add_compile_definitions(_GNU_SOURCE)

set(c_flags -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes
  -Wmissing-prototypes -Wvla -Wformat=2 -fno-semantic-interposition -fno-math-errno)
if(SABLE_WERROR)
  list(APPEND c_flags -Werror)
endif()
if(SABLE_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  list(APPEND c_flags ${sanitizers} -fno-omit-frame-pointer)
  add_link_options(${sanitizers})
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:C>:${c_flags}>")
