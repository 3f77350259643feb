#!/usr/bin/env bash
# A project builds Sable from a git URL, and gets none of its settings, tests or install rules.
# shellcheck source=support.sh
source "$(dirname "$0")/support.sh"

# The files as they are now, whether or not they have been committed.
quietly git init --bare --initial-branch=main sable.git
snapshot=(git --git-dir="$scratch/sable.git" -C "$checkout" --work-tree=.)
quietly "${snapshot[@]}" add --all
quietly "${snapshot[@]}" -c user.name=test -c user.email= -c commit.gpgsign=false commit -m snapshot

mkdir parent
cp "$checkout/examples/query.c" parent
{
  snippet CMake | sed '/^find_package/,$d'
  echo 'enable_testing()'
  snippet FetchContent
  snippet CMake | sed '1,/^find_package/d'
  echo 'install(TARGETS query-static)'
} >parent/CMakeLists.txt

# Without CUDA and optimization, this takes a fraction of the real build's time.
quietly cmake -S parent -B out -G 'Unix Makefiles' -DSABLE_URL="file://$scratch/sable.git" \
  -DSABLE_CUDA=OFF -DCMAKE_C_FLAGS=-O0 -DCMAKE_INSTALL_LIBDIR=lib
quietly cmake --build out --parallel "$(nproc)"
fetched=$scratch/out/_deps/sable-build
both_programs_answer out "$fetched/lib"

for program in query query-static; do
  same "the flags of $program" "$(sed -n 's/^C_[A-Z]* = *//p' "out/CMakeFiles/$program.dir/flags.make" | xargs)" \
    "-I$scratch/out/_deps/sable-src/include -O0"
done
grep -q '^C_FLAGS = -O3 -O0 ' "$fetched/CMakeFiles/sable_layers.dir/flags.make" ||
  fail "Sable's code is not optimized by default"
grep -qx 'CMAKE_BUILD_TYPE:STRING=' out/CMakeCache.txt || fail "the parent was given a build type"
for file in out/compile_commands.json out/CPackConfig.cmake "$fetched/bin/sable"; do
  [[ ! -e $file ]] || fail "$file was made"
done
same "the parent's tests" "$(ctest --test-dir out -N | tail -n 1)" 'Total Tests: 0'
quietly cmake --install out --prefix "$scratch/alone"
same "the parent's installation" "$(find alone ! -type d)" alone/bin/query-static

quietly cmake out -DSABLE_INSTALL=ON
quietly cmake --build out --parallel "$(nproc)"
quietly cmake --install out --prefix "$scratch/together"
[[ ! -e out/CPackConfig.cmake ]] || fail "the parent was given Sable's package"
uses_library_in together/lib together/bin/sable
links_by_cmake "$scratch/together" lib
