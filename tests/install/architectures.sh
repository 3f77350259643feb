#!/usr/bin/env bash
# The kernels compile for the oldest GPUs that Sable supports.
# shellcheck source=support.sh
source "$(dirname "$0")/support.sh"

compiler=$(sed -n 's/^CMAKE_CUDA_COMPILER:[A-Z]*=//p' "$build/CMakeCache.txt")
if [[ ! -x $compiler ]]; then
  echo "this build has no CUDA"
  exit 77
fi
quietly cmake -S "$checkout" -B out -DSABLE_CUDA=ON -DCMAKE_CUDA_COMPILER="$compiler" \
  -DCMAKE_CUDA_ARCHITECTURES=80 -DSABLE_WERROR=ON -DSABLE_TESTS=OFF
quietly cmake --build out --parallel "$(nproc)" --target sable_cuda
