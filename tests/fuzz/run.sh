#!/usr/bin/env bash
# Builds the fuzzers with libFuzzer, ASan and UBSan, and gives each a fixed number of inputs from a
# fixed seed. A FACTOR multiplies that number, and is the seed too. Run it from the project's root.
# Without Clang its status is 77.
#
# usage: tests/fuzz/run.sh [FACTOR [TARGET]...]
set -euo pipefail

declare -A inputs=([keys]=4000 [arrays]=4000 [tables]=3000 [results]=4000 [sql]=3000 [csv]=5000
  [numbers]=30000 [seal]=8000)
factor=${1:-1}
targets=("${@:2}")
((${#targets[@]})) || targets=("${!inputs[@]}")
build=$(realpath -m "${BUILD:-build-ci/fuzz}")

mkdir -p "$build"
if ! clang-14 -fsanitize=fuzzer,address -fopenmp -include omp.h -x c - -o "$build/probe" \
  <<<'int LLVMFuzzerTestOneInput(void) { return 0; }'; then
  echo "skipped: 'scripts/install-packages.sh fuzz' installs Clang 14, libFuzzer and OpenMP" >&2
  exit 77
fi

# Naming no known processor leaves out the kernels for AVX2 and AVX-512.
cmake -S . -B "$build" --log-level=WARNING -DCMAKE_C_COMPILER=clang-14 -DSABLE_FUZZ=ON \
  -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=generic -DSABLE_SANITIZE=ON \
  -DCMAKE_C_FLAGS_RELEASE='-O1 -gline-tables-only -Wno-pass-failed' -DSABLE_SEAL=ON \
  -DSABLE_CUDA=OFF -DSABLE_OPENCL=OFF -DSABLE_MPI=OFF -DSABLE_INSTALL=OFF
cmake --build "$build" --parallel "$(nproc)" --target fuzz

for target in "${targets[@]}"; do
  folder=$build/runs/$target
  rm -rf "$folder"
  mkdir -p "$folder/corpus"
  cd "$folder"
  if ! OMP_NUM_THREADS=1 CMOCKA_TEST_ABORT=1 UBSAN_OPTIONS=print_stacktrace=1 \
    "$build/tests/bin/fuzz" "--$target" -seed="$factor" -runs=$((factor * ${inputs[$target]})) \
    -len_control=20 -mutate_depth=1 -malloc_limit_mb=256 -timeout=60 -reload=0 \
    corpus &>log; then
    grep -v '^#[0-9]' log
    echo "To repeat it: cd $folder && ../../tests/bin/fuzz --$target FILE" >&2
    exit 1
  fi
  echo "$target: $(grep DONE log)"
done
