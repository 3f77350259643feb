#!/bin/sh
# `sable wrap-key` and `sable transcipher`, on what the stock `openssl enc` writes.
set -eu
# shellcheck source=tests/cli/support.sh
. "$(dirname "$0")/support.sh"

key=2b7e151628aed2a6abf7158809cf4f3c
iv=f0f1f2f3f4f5f6f7f8f9fafbfcfdffff
record=id=u8,heat=i16.1,site=text4
wrap() { sable wrap-key --key k/secret.key "$@"; }
with() {
  server=$1 wrapped=$2 counter=$3 columns=$4
  shift 4
  sable transcipher --device "$device" --key "$server" --wrapped-key "$wrapped" \
    --iv-hex "$counter" --record "$columns" "$@"
}
transcipher() { with k/server.key w.sable $iv $record "$@"; }
# piped FILE ARGUMENT...
piped() {
  file=$1
  shift
  dd if="$file" bs=5 2>/dev/null | transcipher - "$@"
}
# holds TABLE ROWS
holds() {
  table=$1
  succeeds '' query "$table" 'SELECT * FROM t' -o r.sable
  [ "$(decrypt r.sable | tail -n +2 | tr '\n' ' ')" = "$2" ] || fail "$table: $(decrypt r.sable)"
  [ "$(decrypt "$table")" = "$(decrypt r.sable)" ] || fail "$table itself: $(decrypt "$table")"
}

succeeds '' keygen --transcipher -o k
succeeds 'dense packing' sable info k/server.key
perl -e 'print pack "(Cs<a4)*", 1, 215, "Oslo", 2, -35, "Nuuk", 3, 301, "Rio", 255, -1, "Oslo"' >clear
openssl enc -aes-128-ctr -K $key -iv $iv -in clear -out data

echo "AES-128, from a file"
succeeds INSECURE wrap --key-hex $key -o w.sable
refuses 1 'wrapped key already' wrap --key-hex $key -o w.sable
succeeds '' wrap --key-hex $key -o w.sable --force
succeeds 'kind:       wrapped key' sable info w.sable
succeeds aes-128-ctr sable info w.sable
succeeds "using $device" transcipher data -o t.sable
succeeds 'i16.1     heat' sable info t.sable
holds t.sable '1,21.5,Oslo 2,-3.5,Nuuk 3,30.1,Rio 255,-0.1,Oslo '

echo "beside a table from CSV"
printf 'id,heat,site\n9,10.0,Oslo\n' >more.csv
succeeds '' encrypt --like t.sable more.csv -o more.sable
answers 3,31.4 t.sable more.sable "SELECT count(*), sum(heat) FROM t WHERE site = 'Oslo'"
[ "$(decrypt t.sable more.sable | tail -n 2 | tr '\n' ' ')" = '255,-0.1,Oslo 9,10.0,Oslo ' ] ||
  fail "both files gave $(decrypt t.sable more.sable)"

echo "AES-256, wrapped by the public key"
head -c 32 /dev/zero | tr '\0' '\223' >long.key
openssl enc -aes-256-ctr -K "$(od -An -v -tx1 long.key | tr -d ' \n')" -iv $iv -in clear -out long
succeeds '' sable wrap-key --key k/public.key --key-file long.key -o long.sable
succeeds aes-256-ctr sable info long.sable
succeeds '' with k/server.key long.sable $iv $record --skip-records 3 long -o t.sable
holds t.sable '255,-0.1,Oslo '

echo "records that are skipped, in a file and in a pipe"
{ head -c 70000 /dev/zero && cat clear; } | openssl enc -aes-128-ctr -K $key -iv $iv >far
succeeds '' transcipher --skip-records 10002 far -o t.sable
holds t.sable '3,30.1,Rio 255,-0.1,Oslo '
succeeds '' piped far --skip-records 10003 -o t.sable
holds t.sable '255,-0.1,Oslo '
succeeds '' transcipher --skip-records 4 data -o t.sable
answers 0 t.sable 'SELECT count(*) FROM t'
rm far

echo "inputs that are no records"
head -c 27 data >short
openssl enc -aes-128-ctr -pbkdf2 -pass pass:x -in clear -out salted
openssl enc -aes-128-ctr -pbkdf2 -pass pass:x -in clear -out base64 -a
refuses 1 'short is no whole number of records: its 27 bytes leave 6' transcipher short -o out
refuses 1 'standard input is no whole number of records' piped short --skip-records 1 -o out
refuses 1 'salted begins with "Salted__"' transcipher salted -o out
refuses 1 'Salted__' piped salted --skip-records 3 -o out
refuses 1 'is base64' transcipher base64 -o out
refuses 1 "one of Sable's own files" transcipher more.sable -o out
refuses 1 'has only 4 records' transcipher --skip-records 5 data -o out
refuses 1 'has only 4 records' piped data --skip-records 5 -o out
refuses 1 'cannot open missing' transcipher missing -o out
refuses 1 'cannot read k' transcipher k -o out

echo "keys that do not fit"
succeeds '' keygen --transcipher -o other
succeeds '' sable keygen --from k/secret.key -o plain
refuses 1 'w.sable belongs to another key' with other/server.key w.sable $iv $record data -o out
refuses 1 'keygen --transcipher --from' with plain/server.key w.sable $iv $record data -o out
refuses 1 'server key' with k/secret.key w.sable $iv $record data -o out
refuses 1 'wrapped key' with k/server.key k/public.key $iv $record data -o out
refuses 2 'goes with --scheme tfhe' keygen --scheme bfv --transcipher -o new
refuses 1 'cannot have keys for transciphering' sable keygen --params boolean --transcipher -o new
echo $key >hex.key
{ cat long.key && echo; } >line.key
refuses 1 'has 24 bytes' wrap --key-hex ${key}0011223344556677 -o out
refuses 1 'is hex text' wrap --key-file hex.key -o out
refuses 1 "line break after the key's 32 bytes" wrap --key-file line.key -o out
refuses 1 'a public key or a secret key' sable wrap-key --key k/server.key --key-hex $key -o out

echo "outputs and usage"
refuses 1 'also an input' wrap --key-file long.key --force -o long.key
refuses 1 'key' wrap --key-hex $key --force -o k/secret.key
refuses 1 'also an input' transcipher data --force -o w.sable
refuses 1 'also an input' transcipher data --force -o data
refuses 2 'a table cannot go to standard output' transcipher data -o -
refuses 2 'a wrapped key cannot go to standard output' wrap --key-hex $key -o -
refuses 2 'either --key-file' wrap -o out
refuses 1 '32 hexadecimal digits and not 4' with k/server.key w.sable 00ff $record data -o out
refuses 2 'hexadecimal digits alone' with k/server.key w.sable "0x${iv#??}" $record data -o out
refuses 2 'as in --record age=u8' with k/server.key w.sable $iv a=u8, data -o out
refuses 2 'whole bytes' with k/server.key w.sable $iv a=u12 data -o out
refuses 2 'i32.2; or text1 to text255' with k/server.key w.sable $iv a=float data -o out
! grep -q category "$logs/err" || fail "a record was offered a type that it refuses"
refuses 2 'no categories' with k/server.key w.sable $iv a=category data -o out
refuses 2 'as in a=text8' with k/server.key w.sable $iv a=text data -o out
refuses 2 'named twice' with k/server.key w.sable $iv a=u8,a=u8 data -o out
refuses 2 'a number of records' transcipher --skip-records -1 data -o out
refuses 2 'a number of records' transcipher --skip-records 9000000000000000000 data -o out
