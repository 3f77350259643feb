# shellcheck shell=bash
# What the tests of installation share. They take BUILD-FOLDER, and run in a scratch folder outside
# the checkout. Tests that link take LIBDIR too: the libraries' folder under a prefix.
set -euo pipefail

checkout=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
build=$(realpath "$1")
scratch=$(realpath "$(mktemp -d)")
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset LD_LIBRARY_PATH DESTDIR MAKEFLAGS

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# same WHAT ACTUAL EXPECTED
same() { [[ $2 == "$3" ]] || fail "$1: got '$2', not '$3'"; }

quietly() { "$@" >"$scratch/log" 2>&1 || fail "$* gave status $?: $(<"$scratch/log")"; }

# install_into PREFIX [OPTION]...
install_into() { quietly cmake --install "$build" --prefix "$@"; }

verbs() { "$build/bin/sable" --help | sed -n '/^Verbs:/,/^$/s/^  \([a-z-]*\) .*/\1/p'; }

# The first block of code under a heading of the manual.
snippet() {
  awk -v heading="### $1" '$0 == heading { found = 1 }
    found && /^```/ { if (inside++) exit; next } inside' "$checkout/docs/building.md" | grep .
}

# The file that a program gets for the shared library, or nothing if it does not ask for it.
library_of() { ldd "$1" | sed -n 's/^.libsable[^ ]* => \(.*\) (0x.*/\1/p' | xargs -rd '\n' realpath; }

# uses_library_in FOLDER PROGRAM
uses_library_in() { same "the library of $2" "$(library_of "$2")" "$(realpath "$1/libsable.so.0")"; }

# ---- The main job ----

printf '%s\n' age,cost 34,10.50 52,200.25 49,7.00 67,0.75 >patients.csv
sql='SELECT count(*) AS n, sum(cost) AS total FROM t WHERE age >= 50'
answer=$'n,total\n2,201.00'

# command_answers PATH-TO-SABLE [PARAMETERS]
command_answers() {
  rm -rf keys
  quietly "$1" keygen --params "${2:-insecure-test}" -o keys
  quietly "$1" encrypt --key keys/public.key patients.csv -o t.sable
  quietly "$1" query --key keys/server.key t.sable "$sql" -o r.sable
  same "the answer of $1" "$("$1" decrypt --key keys/secret.key r.sable)" "$answer"
}

# For a build of examples/query.c.
program_answers() {
  same "the answer of $1" "$("$1" patients.csv t.sable "$sql" auto insecure-test)" "$answer"
}

# both_programs_answer FOLDER LIBRARY-FOLDER, for the two that the manual builds.
both_programs_answer() {
  uses_library_in "$2" "$1/query"
  [[ $(ldd "$1/query-static") != *libsable* ]] || fail "$1/query-static needs the shared library"
  program_answers "$1/query"
  program_answers "$1/query-static"
}

# ---- The manual's recipes, against PREFIX and LIBDIR ----

links_by_pkg_config() {
  mkdir by-pkg-config
  cp "$checkout/examples/query.c" by-pkg-config
  quietly env -C by-pkg-config PKG_CONFIG_PATH="$1/$2/pkgconfig" sh -ec "$(snippet pkg-config)"
  both_programs_answer by-pkg-config "$1/$2"
}

links_by_cmake() {
  mkdir by-cmake
  cp "$checkout/examples/query.c" by-cmake
  snippet CMake >by-cmake/CMakeLists.txt
  quietly cmake -S by-cmake -B by-cmake/build -DCMAKE_PREFIX_PATH="$1"
  quietly cmake --build by-cmake/build
  both_programs_answer by-cmake/build "$1/$2"
}

# provider_encrypts FOLDER: with no other provider to fall back on, it gives what OpenSSL's own does.
provider_encrypts() {
  local key=000102030405060708090a0b0c0d0e0f
  local encrypt=(openssl enc -aes-128-ctr -K "$key" -iv "$key" -a -in patients.csv)
  same "the provider's ciphertext" \
    "$("${encrypt[@]}" -provider-path "$1" -provider sable -propquery provider=sable)" "$("${encrypt[@]}")"
}
