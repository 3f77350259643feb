#!/usr/bin/env bash
# An empty prefix serves the command, C programs and OpenSSL as the manual says, even once moved.
# shellcheck source=support.sh
source "$(dirname "$0")/support.sh"

lib=$2
prefix=$scratch/moved
install_into "$scratch/first"
mv first moved

command_answers "$prefix/bin/sable" default
if [[ -e $prefix/bin/sable-mpi ]]; then
  quietly "$checkout/tests/mpi/local-mpirun.sh" -n 2 "$prefix/bin/sable-mpi" query \
    --key keys/server.key t.sable "$sql" -o ranks.sable
  same "the answer of two ranks" "$("$prefix/bin/sable" decrypt --key keys/secret.key ranks.sable)" "$answer"
fi
links_by_pkg_config "$prefix" "$lib"
links_by_cmake "$prefix" "$lib"

export PKG_CONFIG_PATH=$prefix/$lib/pkgconfig
same "the version" "sable $(pkg-config --modversion sable)" "$("$prefix/bin/sable" --version)"
[[ $(sh -ec "$(snippet 'The provider')") == *'status: active'* ]] || fail "the provider is not active"
provider_encrypts "$(pkg-config --variable=modulesdir sable)"

# The program uses only part of the archive, so this shows that the rest has its libraries too.
read -ra flags < <(pkg-config --cflags --libs --static sable)
quietly cc by-pkg-config/query.c -o whole -Wl,--whole-archive -l:libsable.a -Wl,--no-whole-archive "${flags[@]}"
echo 'target_link_options(query-static PRIVATE
  LINKER:--whole-archive $<TARGET_FILE:Sable::sable_static> LINKER:--no-whole-archive)
find_package(Sable REQUIRED) # a second time' >>by-cmake/CMakeLists.txt
quietly cmake --build by-cmake/build

sed -i 's/find_package(Sable [0-9.]*/find_package(Sable 99.0/' by-cmake/CMakeLists.txt
! cmake by-cmake/build &>log || fail "a later version was found"
grep -q 'requested version "99.0"' log || fail "a later version was refused with: $(<log)"
