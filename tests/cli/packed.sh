#!/bin/sh
# The command under BFV and CKKS.
# Usage: packed.sh PATH-TO-SABLE DEVICE
set -eu

. "$(dirname "$0")/support.sh"

# near NUMBER OPTION...: r.sable decrypts to that number, to six digits.
near() {
  number=$1
  shift
  cell=$(decrypt "$@" r.sable | tail -n 1)
  awk "BEGIN { exit !(($cell / $number - 1) ^ 2 < 1e-12) }" || fail "$cell is not $number"
}

# Makes the keys that the last refusal advises, and encrypts t.csv with them.
follow_advice() {
  advice=$(sed 's/.*make keys with //; s/,.*//' "$logs/err")
  # shellcheck disable=SC2086 # several options
  succeeds '' keygen $advice --force -o k
  succeeds '' encrypt t.csv -o t.sable
}

printf 'count,price,bit\n3,19.99,1\n10,-0.50,1\n7,120.25,0\n' >t.csv
printf 'count,price,bit\n1,0.28,1\n' >more.csv
power() { printf "$1 * %.0s" $(seq 2 "$2") && echo "$1"; }

for scheme in bfv ckks; do
  succeeds INSECURE keygen --scheme $scheme --force -o k
  succeeds INSECURE encrypt t.csv -o t.sable
  succeeds INSECURE sable encrypt --key k/public.key --like t.sable more.csv -o more.sable
  succeeds "using $device" query t.sable more.sable 'SELECT sum(count * price + 1) FROM t' -o r.sable
  near 901
  near 901 --for-sharing
  succeeds '' query t.sable 'SELECT avg(price) FROM t' -o r.sable
  near 46.58
  succeeds '' query t.sable 'SELECT count * (price - 0.25) AS net FROM t' -o r.sable
  near 840
  [ "$(decrypt r.sable | wc -l)" -eq 4 ] || fail "a result of three rows gave $(decrypt r.sable)"

  succeeds 'products:   2' query --explain t.sable more.sable 'SELECT sum(count * price) FROM t'

  for file in k/secret.key k/public.key k/server.key t.sable r.sable; do
    succeeds "scheme:     $scheme" sable info $file
  done
  succeeds 'N = 1024' sable info k/public.key

  for sql in 'SELECT count(*) FROM t WHERE bit = 1' 'SELECT price > 0 FROM t'; do
    refuses 1 '--scheme tfhe' query t.sable "$sql" -o new
  done
  deep="SELECT sum($(power bit 64)) FROM t"
  refuses 1 "make keys with --scheme $scheme --depth" query t.sable "$deep" -o new
  follow_advice
  succeeds '' query t.sable "$deep" -o r.sable
  near 2

  succeeds '' sable keygen --from k/secret.key --rotations 1,-8,sum -o "turning-$scheme"
  [ "$(wc -c <"turning-$scheme/server.key")" -gt $((8 * $(wc -c <k/server.key))) ] ||
    fail "--rotations added no keys"
  succeeds '' sable query --key "turning-$scheme/server.key" t.sable "$deep" -o r.sable
  refuses 2 'leave out --depth' sable keygen --from k/secret.key --depth 2 -o new
  refuses 2 'goes with --scheme tfhe' sable keygen --from k/secret.key --wide-lookups -o new
  refuses 2 'goes with --scheme tfhe' keygen --scheme $scheme --wide-lookups -o new
  refuses 2 insecure-test sable keygen --scheme $scheme --params boolean -o new
  refuses 1 '--depth 120' sable keygen --scheme $scheme --depth 120 -o new
  for depth in -1 2.5 three 99999999999999999999; do
    refuses 2 'whole number' keygen --scheme $scheme --depth $depth -o new
  done
  for list in '1,' left 1,,2; do
    refuses 2 '--rotations takes' keygen --scheme $scheme --rotations $list -o new
  done
  succeeds "$scheme" sable params
done

refuses 1 'give --scale-bits' sable keygen --scheme ckks --depth 13 -o new
refuses 2 'goes with --scheme bfv or ckks' keygen --depth 2 -o new
refuses 1 'give --scale-bits' sable keygen --scheme ckks --depth 13 -o new
refuses 2 'goes with --scheme bfv or ckks' keygen --rotations 1 -o new
refuses 2 'goes with --scheme bfv,' keygen --scheme ckks --plain-bits 40 -o new
refuses 2 'goes with --scheme ckks' keygen --scheme bfv --scale-bits 40 -o new
refuses 2 'from 4 to 400' keygen --scheme ckks --headroom-bits 401 -o new
refuses 2 'from 1 to 126' keygen --scheme bfv --plain-bits 127 -o new

succeeds '' keygen --scheme bfv --plain-bits 20 --force -o k
refuses 1 'another key' query t.sable 'SELECT sum(bit) FROM t' -o new
succeeds '' encrypt t.csv -o t.sable
refuses 1 'could overflow' query t.sable 'SELECT sum(price * price * price) FROM t' -o new
follow_advice
answers 1746810.396624 t.sable 'SELECT sum(price * price * price) FROM t'

succeeds '' keygen --scheme ckks --force -o k
succeeds '' encrypt t.csv -o t.sable
refuses 1 'must not reach 0' query t.sable 'SELECT price / count FROM t' -o new
score='SELECT sum(sigmoid(count / 50.0 - bit)) FROM t'
refuses 1 'and the key allows 3' query t.sable "$score" -o new
follow_advice
answers 1.1259 t.sable "$score"

succeeds '' keygen --scheme ckks --scale-bits 50 --force -o k
succeeds '' encrypt t.csv -o t.sable
succeeds '' query t.sable 'SELECT sum(count) FROM t' -o r.sable
near 20
refuses 1 '--depth 3 --scale-bits' decrypt --for-sharing r.sable
follow_advice
succeeds '' query t.sable 'SELECT sum(count) FROM t' -o r.sable
succeeds 'sum(count)' decrypt --for-sharing r.sable
! grep -q 'narrower --type' "$logs/err" || fail "a precise answer drew a note"

succeeds '' encrypt --type count=u64 t.csv -o t.sable
succeeds '' query t.sable 'SELECT count FROM t' -o r.sable
succeeds 'narrower --type' decrypt r.sable
