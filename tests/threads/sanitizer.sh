#!/usr/bin/env bash
# Builds this folder's tests with ThreadSanitizer, for the CPU alone, and runs them.
# usage: sanitizer.sh BUILD-FOLDER [CMAKE-OPTION]...
set -euo pipefail

build=$1
shift
# Checks in unrolled loops would take minutes to compile.
cmake -S "$(dirname "$0")/../.." -B "$build" --log-level=WARNING -DSABLE_CUDA=OFF -DSABLE_OPENCL=OFF \
  -DSABLE_MPI=OFF -DCMAKE_C_FLAGS=-fsanitize=thread -DCMAKE_C_FLAGS_RELEASE='-Og -g1 -DSBL_PLAIN_LOOPS' "$@"
cmake --build "$build" --parallel "$(nproc)" --target threads_tests >/dev/null

# ThreadSanitizer cannot see how libgomp's threads wait for each other, so there are none.
OMP_NUM_THREADS=1 ctest --test-dir "$build" --parallel "$(nproc)" --output-on-failure \
  --no-tests=error -R '^threads_.*[.]cpu$'
