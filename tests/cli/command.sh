#!/bin/sh
# The command as a user meets it: its main job, and what it does with bad input.
# Usage: command.sh PATH-TO-SABLE DEVICE
set -eu

. "$(dirname "$0")/support.sh"

sql='SELECT count(*), sum(cost) FROM t WHERE age >= 50 AND NOT cost = 0'
printf 'age,cost,name\n34,10.5,Ann\n50,-.25,"Lee, Bo"\n71,100,Cy\n66,0,Di\n' >t.csv

echo "the main job"
succeeds INSECURE keygen --scheme tfhe -o k
succeeds '' keygen -o other
[ "$(stat -c %a k/secret.key)" = 600 ] || fail "others can read the secret key"
[ "$(ls -A k)" = "$(printf 'public.key\nsecret.key\nserver.key')" ] || fail "keygen left $(ls -A k)"
succeeds INSECURE encrypt --columns 'AGE, cost' --type age=u7 t.csv -o t.sable
answers 2,99.75 t.sable "$sql"
succeeds 'count(*),sum(cost)' decrypt r.sable
answers 0, t.sable 'SELECT count(*), sum(cost) FROM t WHERE age > 71.5;'
printf 'Cost|Age\n0.5|80\n' | succeeds '' encrypt --like t.sable --delimiter '|' - -o more.sable
answers 3,100.25 t.sable more.sable "$sql"
echo age,cost >empty.csv
succeeds '' encrypt --like t.sable empty.csv -o empty.sable
answers 0, empty.sable "$sql"
succeeds 'i16.2     cost' sable info t.sable
succeeds 'rows:       4' sable info t.sable
succeeds "$sql" sable info r.sable
succeeds 'secret key' sable info k/secret.key

echo "the cost, and parameters"
before=$(snapshot)
succeeds 'rows:       5' query --explain t.sable more.sable "$sql" -o r.sable
succeeds 'bootstraps: 0' query --explain t.sable 'SELECT count(*) FROM t'
[ "$(snapshot)" = "$before" ] || fail "--explain changed a file"
refuses 2 'needs --output' query t.sable "$sql"
refuses 1 'parameters are one row' query --param t.sable t.sable "$sql" -o out
refuses 1 'also an input' query --param more.sable t.sable "$sql" --force -o more.sable
succeeds '' sable encrypt --key other/secret.key --like t.sable t.csv -o "$logs/foreign.sable"
refuses 1 'another key' query --param "$logs/foreign.sable" t.sable "$sql" -o out

echo "the public key"
succeeds 'public key' sable info k/public.key
[ "$(wc -c <other/public.key)" -lt 65536 ] || fail "the public key is too large"
sable keygen --params 4bit-classic -o "$logs/secure" 2>/dev/null
succeeds '' sable encrypt --key "$logs/secure/public.key" --like t.sable t.csv -o "$logs/t.sable"
! grep -q INSECURE "$logs/err" || fail "a secure key was called insecure"
succeeds INSECURE sable encrypt --key k/public.key --like t.sable t.csv -o public.sable
succeeds 'with the public key' sable info public.sable
answers 2,99.75 public.sable "$sql"
answers 5,200.00 more.sable public.sable t.sable "$sql"
[ "$(wc -c <r.sable)" -lt 2048 ] || fail "the result is not compressed"
succeeds 'part:       arrival: keyswitch' sable info k/server.key
succeeds 'part:       compression: packing' sable info k/server.key
refuses 1 'is a public key, but a secret key is needed' sable decrypt --key k/public.key r.sable
refuses 1 'is a public key, but a server key' sable query --key k/public.key t.sable "$sql" -o out
refuses 1 'is a key' encrypt --like t.sable t.csv -o k/public.key
mkdir lone && cp k/public.key lone
refuses 1 'lone/public.key already exists' keygen -o lone

echo "keys on request"
! sable info k/server.key | grep -q 'part: *wide' || fail "wide lookups were not asked for"
succeeds '' keygen --wide-lookups -o large
succeeds 'part:       wide' sable info large/server.key
refuses 1 'cannot have keys for' sable keygen --params boolean --wide-lookups -o new
refuses 1 'is another key' sable keygen --from k/secret.key --force -o large
refuses 2 'takes the scheme' sable keygen --from k/secret.key --params default -o new
rm -r large
cp -r k later
refuses 1 'later/public.key already exists' sable keygen --from later/secret.key -o later
succeeds '' sable keygen --wide-lookups --from later/secret.key --force -o later
succeeds 'part:       wide' sable info later/server.key
cmp k/secret.key later/secret.key || fail "--from changed the secret key"
succeeds '' sable query --key later/server.key t.sable 'SELECT count(*) FROM t' -o later/r.sable
succeeds 'count' sable decrypt --key k/secret.key later/r.sable
rm -r later

echo "usage"
succeeds 'sable 0.' sable --version
for verb in keygen encrypt query decrypt wrap-key transcipher info devices; do
  succeeds "  $verb " sable --help
  succeeds "Usage: sable $verb" sable "$verb" --help
  refuses 2 'has no option --nonsense' sable "$verb" --nonsense
done
refuses 2 'no option --fo, but it has --force' keygen --fo -o k
refuses 2 'no option --out, but it has --output' keygen --out=new
refuses 2 'no option --sch, but it has --scheme' keygen --sch bfv -o new
refuses 2 'put the query in quotes' query t.sable select age from t -o out
refuses 2 'a verb is missing' sable
refuses 2 "'select' is not a verb" sable select
refuses 2 'needs --output' keygen
refuses 2 '-o needs a value' keygen -o
refuses 2 "no scheme 'rsa'" keygen --scheme rsa -o new
refuses 2 insecure-test sable keygen --params huge -o new
refuses 2 "'f32' is not a type" encrypt --type cost=f32 t.csv -o out
refuses 2 'as in --type age=u8' encrypt --type u8 t.csv -o out
refuses 2 'asked for twice' encrypt --columns age,Age t.csv -o out
refuses 2 'leaves it out' encrypt --columns age --type cost=i32.2 t.csv -o out
refuses 2 'does not go with' encrypt --like t.sable --columns age t.csv -o out
refuses 2 'one character' encrypt --delimiter ab t.csv -o out
refuses 2 '--key is given twice' decrypt --key other/secret.key r.sable
refuses 2 'an argument is missing' query t.sable -o out
refuses 2 'must be the query' query "$sql" t.sable -o out
refuses 2 abacus sable query --device abacus --key k/server.key t.sable "$sql" -o out

echo "wrong, truncated and damaged files"
refuses 1 'cannot read absent' query absent "$sql" -o out
refuses 1 'cannot read absent' encrypt absent -o out
refuses 1 'not a Sable file' query t.csv "$sql" -o out
refuses 1 'not a Sable file' sable info t.csv
refuses 1 'zero byte' encrypt t.sable -o out
refuses 1 'is a query result, but a table is needed' query r.sable "$sql" -o out
refuses 1 'is a public key, but a query result or a table is needed' decrypt k/public.key
refuses 1 'is a secret key' sable query --key k/secret.key t.sable "$sql" -o out
refuses 1 'is a server key' sable encrypt --key k/server.key t.csv -o out
refuses 1 'is a server key' sable decrypt --key k/server.key r.sable
for cut in 5 100 -1; do
  head -c "$cut" t.sable >bad
  refuses 1 truncated query bad "$sql" -o out
  refuses 1 truncated sable info bad
  head -c "$cut" r.sable >bad
  refuses 1 truncated decrypt bad
  head -c "$cut" k/server.key >bad
  refuses 1 truncated sable query --key bad t.sable "$sql" -o out
  head -c "$cut" k/public.key >bad
  refuses 1 truncated sable encrypt --key bad t.csv -o out
  head -c "$cut" k/secret.key >bad
  refuses 1 truncated sable encrypt --key bad t.csv -o out
done
cp t.sable bad
printf damaged | dd of=bad bs=1 seek=$(($(wc -c <bad) - 150)) conv=notrunc status=none
refuses 1 checksum query bad "$sql" -o out
refuses 1 checksum sable info bad
answers 221 bad 'SELECT sum(age) FROM t' # the damage is in a column that this does not read

echo "another key, another schema"
refuses 1 'another key' sable query --key other/server.key t.sable "$sql" -o out
refuses 1 'another key' sable decrypt --key other/secret.key r.sable
succeeds '' sable encrypt --key other/secret.key --like t.sable t.csv -o foreign.sable
refuses 1 'another key' query t.sable foreign.sable "$sql" -o out
succeeds '' encrypt --columns age,cost t.csv -o wide.sable
refuses 1 --like query t.sable wide.sable "$sql" -o out

echo "bad data and bad SQL"
refuses 1 "line 2, column 'name': 'Ann' is not a number" encrypt --type name=u8 t.csv -o out
refuses 1 "no column 'weight'" encrypt --columns weight t.csv -o out
refuses 1 "line 4, column 'age': '71' is outside u6" encrypt --columns age --type age=u6 t.csv -o out
printf 'age,cost\n1,1\n1,0.125\n' | refuses 1 'more decimals' encrypt --like t.sable - -o more.sable
printf 'age\n1\n' | refuses 1 'declare all types' encrypt - -o out
refuses 1 "position 12: there is no column 'weight'" query t.sable 'SELECT sum(weight) FROM t' -o out
refuses 1 'position 17' query t.sable 'SELECT count(*) FORM t' -o r.sable
refuses 1 'ORDER BY is not supported' query t.sable "$sql ORDER BY age" -o out

echo "a missing GPU"
without_gpu() { CUDA_VISIBLE_DEVICES='' "$program" "$@"; }
refuses 1 CUDA without_gpu query --device cuda --key k/server.key t.sable "$sql" -o out
refuses 1 CUDA without_gpu keygen --device cuda -o new
succeeds 'using cpu' without_gpu query --key k/server.key t.sable "$sql" -o r.sable

echo "outputs"
refuses 1 --force keygen -o k
refuses 1 'is a key' encrypt --columns age t.csv -o k/secret.key
refuses 1 'is a key' query t.sable "$sql" -o other/server.key
refuses 1 'also an input' encrypt --columns age t.csv -o ./t.csv
refuses 1 'also an input' encrypt --like t.sable t.csv -o t.sable
refuses 1 'also an input' query t.sable more.sable "$sql" -o k/../more.sable
refuses 1 'cannot write absent/out' query t.sable "$sql" -o absent/out
refuses 1 'not an ordinary file' query t.sable "$sql" -o k
to_full_disk() { "$@" >/dev/full; }
refuses 1 'standard output' to_full_disk decrypt r.sable
with_little_room() (ulimit -f 2 && "$@")
refuses 1 'cannot write' with_little_room keygen -o new
refuses 1 'cannot write' with_little_room keygen --force -o k
refuses 1 'cannot write' with_little_room query t.sable "$sql" -o r.sable

echo "interruption"
mkfifo pipe
before=$(snapshot)
# A shell starts a background job with Ctrl-C ignored.
env --default-signal=INT "$program" encrypt --key k/secret.key --type a=u1 pipe -o out 2>"$logs/err" &
job=$!
exec 3>pipe
{ echo a && yes 1 | head -n 200000; } >&3 # more than a pipe holds, so writing has begun
readlink "/proc/$job/fd/"* | grep -F "$(pwd -P)/" | grep -qv /pipe$ || fail "encrypt has not begun its file"
kill -INT "$job"
exec 3>&-
status=0
wait "$job" || status=$?
[ "$status" -eq 130 ] || fail "Ctrl-C gave status $status"
[ "$(snapshot)" = "$before" ] || fail "Ctrl-C left a file behind"

echo "new keys"
succeeds '' keygen --force -o k
[ "$(ls -A k)" = "$(printf 'public.key\nsecret.key\nserver.key')" ] || fail "keygen left $(ls -A k)"
refuses 1 'another key' query t.sable "$sql" -o out
succeeds '' encrypt --like t.sable t.csv -o again.sable
answers 2,99.75 again.sable "$sql"
