#!/usr/bin/env bash
# Runs the CUDA kernels' tests under compute-sanitizer, side by side.
# usage: kernels.sh BUILD-FOLDER
set -u

programs=$1/tests/bin
if ! command -v compute-sanitizer >/dev/null || ! "$1/bin/sable" devices | grep -q '^cuda'; then
  echo "this needs compute-sanitizer and a CUDA GPU"
  exit 77
fi
export OMP_NUM_THREADS=1

check() {
  local tool=$1 program=$2 options=(--tool "$1") output
  shift 2
  # Memory that one stream uses before another has allocated it, or after another has freed it.
  [[ $program != threads_* ]] || options+=(--track-stream-ordered-races all)
  if output=$(compute-sanitizer --error-exitcode 1 "${options[@]}" "$programs/$program" cuda "$@" 2>&1); then
    echo "clean: $tool $program $*"
  else
    printf 'FAILED: %s\n%s\n' "$tool $program $*" "$(grep -v '^\[ *\(RUN\|OK\)' <<<"$output" | head -n 30)"
    return 1
  fi
}

jobs=()
start() {
  check "$@" &
  jobs+=($!)
}

for tests in levelled expand fft multiply keyswitch packing steps selector '*default_shape_works*' \
  '*classic_shape*' 'other_shapes*' 'every_dimension*' 'every_polynomial*' '*briefly'; do
  start memcheck torus_operations "$tests"
done
start memcheck table_encrypted
start memcheck lookup_tables
start memcheck cipher_random
start memcheck ring_agreement quick
start memcheck ring_combinations
start memcheck ring_hoisting
start memcheck encoders_integers
start memcheck encoders_reals
for program in "$programs"/threads_*; do
  start memcheck "${program##*/}"
done
start racecheck cipher_state 'ctr_seeks*'
for tool in racecheck synccheck; do
  for tests in '*briefly' 'odd_dimensions*' 'a_cmux*' 'masks*' 'products_fit*' 'a_sum_of_errors*'; do
    start $tool torus_operations "$tests"
  done
done

status=0
for job in "${jobs[@]}"; do
  wait "$job" || status=1
done
exit $status
