#!/bin/sh
# Several ranks give the answer of one process.
# Usage: answers.sh PATH-TO-SABLE DEVICE
set -eu

. "$(dirname "$0")/support.sh"

# agrees SHARES CELLS ARGUMENT...: a rank for each share gets that many rows. The answer is that of
# one process, and after its header has these lines.
agrees() {
  shares=$1 cells=$2
  shift 2
  succeeds '' query "$@" -o one.sable
  rm -f r.sable
  succeeds '' on_ranks "$(echo "$shares" | wc -w)" "$@" -o r.sable
  taken=$(sort "$logs/err" | sed -n "s/^sable-mpi: rank .*: using $device.* for \([0-9]*\) of .*/\1/p")
  [ "$(echo "$taken" | xargs)" = "$shares" ] || fail "$* did not share the rows as $shares"
  [ "$(answer r.sable)" = "$(answer one.sable)" ] || fail "$* differs from one process"
  [ "$(answer r.sable | sed 1d | xargs)" = "$cells" ] || fail "$* gave $(answer r.sable)"
}

answer() { decrypt "$1"; }

printf 'id,city,cost\n1,Oslo,10\n2,Rome,-3\n3,Oslo,7\n4,Lima,\n5,Rome,20\n' >t.csv
printf 'id,city,cost\n6,Oslo,1\n7,Bern,5\n' >more.csv
succeeds '' keygen -o k
succeeds '' encrypt --type id=u4 --type city=category --type cost=i6 t.csv -o t.sable
succeeds '' encrypt --like t.sable more.csv -o more.sable
succeeds '' encrypt --value least=3 --type least=u4 -o p.sable
head -n 1 t.csv >none.csv
succeeds '' encrypt --like t.sable none.csv -o none.sable

agrees '3 4' '5,33,1' --param p.sable t.sable more.sable \
  'SELECT count(*), sum(cost), min(cost) FROM t WHERE id >= :least'
agrees '2 2 3' 'Bern,5 Lima, Oslo,18 Rome,17' t.sable more.sable \
  'SELECT city, sum(cost) FROM t GROUP BY city'
# Five ranks make a tree of three rounds.
agrees '1 1 2 1 2' '1,10 2,-3 4, 5,20 6,1 7,5' t.sable more.sable \
  'SELECT id, cost FROM t WHERE id <> 3'
agrees '0 1 1' '6,1' more.sable 'SELECT sum(cost), min(cost) FROM t'
agrees '0 0' '0,' none.sable 'SELECT count(*), max(id) FROM t'
agrees '2' '6 7' more.sable 'SELECT id FROM t'

succeeds 'ranks:      2' on_ranks 2 --explain t.sable 'SELECT sum(cost) FROM t'
[ "$(grep -c '^bootstraps:' "$logs/err")" -eq 1 ] || fail "--explain was not printed once"

# Under CKKS the last digits may differ.
answer() { decrypt "$1" | awk 'NR == 1 { print; next } { printf "%.0f\n", $1 }'; }

(echo n && seq 1100) >t.csv
(echo n && seq 1101 1103) >more.csv
set -- bfv '1024 79' '1024 76 3' ckks '1024 79' '512 512 79'
while [ $# -gt 0 ]; do
  succeeds '' keygen --scheme "$1" --force -o k
  succeeds '' encrypt t.csv -o t.sable
  succeeds '' encrypt --like t.sable more.csv -o more.sable
  agrees "$2" "$(seq 2 1104 | xargs)" t.sable more.sable 'SELECT n + 1 FROM t'
  agrees "$3" $((1103 * 1104)) t.sable more.sable 'SELECT sum(2 * n) FROM t'
  shift 3
done
agrees '0 0 3' 1102 more.sable 'SELECT avg(n) FROM t'
