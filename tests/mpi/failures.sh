#!/bin/sh
# A rank that fails makes the job fail, with one message, and changes no file.
# Usage: failures.sh PATH-TO-SABLE DEVICE
set -eu

. "$(dirname "$0")/support.sh"

sql='SELECT sum(a) FROM t'

# apart FOLDER ARGUMENT...: of three ranks, the last sees the files of that folder.
apart() {
  folder=$1
  shift
  set -- "$sable_mpi" query --device "$device" --key k/server.key "$@"
  local_mpirun -n 2 "$@" : -n 1 --wdir "$PWD/$folder" "$@"
}

printf 'a\n1\n2\n' >t.csv
succeeds '' keygen -o k
for name in 1 2 3; do
  succeeds '' encrypt t.csv -o $name.sable
done
mkdir out node
cp -R k 1.sable 2.sable node

# What every rank meets.
refuses 2 "sable-mpi: query has no option --fast; see 'sable-mpi query --help'" \
  on_ranks 3 --fast 1.sable "$sql" -o r.sable
refuses 1 'sable-mpi: cannot read no.sable' on_ranks 2 no.sable "$sql" -o r.sable

# Only rank 0 needs the output's folder.
succeeds '' apart node 1.sable 2.sable "$sql" -o out/r.sable
[ "$(decrypt out/r.sable | tail -n 1)" = 6 ] || fail "copies of the files gave another answer"
refuses 2 'query needs --output' on_ranks 2 1.sable "$sql"
refuses 1 'is also an input' on_ranks 2 1.sable "$sql" -o 1.sable

# One machine lacks a file, or has another. The earlier result stays.
refuses 1 "rank 2 on $(uname -n | cut -d . -f 1): cannot read 3.sable" \
  apart node 3.sable "$sql" -o out/r.sable
cp 2.sable node/3.sable
refuses 1 'from rank 2: the partial result is of another table' \
  apart node 3.sable "$sql" -o out/r.sable
! grep -q using "$logs/err" || fail "the work began on different tables"

# Damaged cells show only to the rank that reads them, in the midst of the work.
cells=$(grep -abo CELL 2.sable | head -n 1 | cut -d : -f 1)
printf damage | dd of=2.sable bs=1 seek=$((cells + 48)) conv=notrunc status=none
refuses 1 '2.sable is damaged' on_ranks 3 1.sable 2.sable 3.sable "$sql" -o out/r.sable
grep -q '^sable-mpi: rank 1 on .*damaged' "$logs/err" || fail "the rank was not named"
refuses 1 '2.sable is damaged' on_ranks 3 2.sable 1.sable 'SELECT a FROM t' -o new.sable

# A rank that is killed in its work.
(echo a && seq 20000) >long.csv
succeeds '' encrypt long.csv -o long.sable
before=$(snapshot)
: >"$logs/err"
set -- "$sable_mpi" query --device "$device" --key k/server.key long.sable \
  'SELECT sum(a * a) FROM t' -o out/r.sable
# shellcheck disable=SC2016 # for the rank's shell
local_mpirun -n 1 "$@" : -n 1 sh -c 'echo $$ >"$0" && exec "$@"' "$logs/pid" "$@" \
  >"$logs/err" 2>&1 &
job=$!
until grep -q 'rank 1 .*using' "$logs/err"; do
  kill -0 $job || fail "the long job ended by itself"
  sleep 0.1
done
kill -KILL "$(cat "$logs/pid")"
! wait $job || fail "the job outlived a rank"
[ "$(snapshot)" = "$before" ] || fail "a killed job changed a file or left one behind"

succeeds 'Usage: sable-mpi query --key' "$sable_mpi" query --help
succeeds 'mpirun -n K sable-mpi' "$sable_mpi" --help
