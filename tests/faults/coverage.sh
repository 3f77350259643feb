#!/bin/sh
# Runs every scenario, and finds the calls of an allocator in the library that never failed.
# A few cannot: three need CUDA, one a kernel that OpenCL refuses, and compilers copy some calls.
# Usage: coverage.sh PATH-TO-FAULTS_MEMORY PATH-TO-LIBRARY-OBJECTS...
set -eu

program=$1
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$program" cpu stacks '*' "$work/failed"
"$program" opencl stacks '@(runtime|ciphers)' "$work/failed" || [ $? -eq 77 ]

# A site is known by its return address, which begins the line after the call.
nm --defined-only "$@" | awk '$2 ~ /^[tT]$/ { print $3 }' >"$work/functions"
objdump --disassemble --no-show-raw-insn "$program" | awk -v work="$work" '
  BEGIN {
    while (getline name <(work "/functions") > 0) ours["<" name ">:"]
    while (getline address <(work "/failed") > 0) failed[address ":"]
  }
  pending { sites++; if ($1 in failed) reached++; else print "never failed:", pending; pending = "" }
  /^[0-9a-f]+ </ { caller = $2 }
  caller in ours && $2 ~ /^(call|bl)/ &&
    $NF ~ /^<(__wrap_)?(sbl_(alloc|alloc_aligned|grow|copy_text|secret_alloc|buffer_upload)|sable_(buffer|pinned)_alloc)[.>]/ {
    pending = caller " " $NF
  }
  END {
    print reached + 0, "of", sites + 0, "sites failed"
    exit sites < 100 || reached < 0.98 * sites
  }'
