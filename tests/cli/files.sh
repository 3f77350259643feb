#!/bin/sh
# Which files the command reads and replaces.
# Usage: files.sh PATH-TO-SABLE DEVICE
set -eu

. "$(dirname "$0")/support.sh"

has_mode() { [ "$(stat -c %a "$2")" = "$1" ] || fail "$2 has mode $(stat -c %a "$2"), not $1"; }

sql='SELECT count(*), sum(a) FROM t'
printf 'a\n1\n2\n' >t.csv
succeeds '' keygen -o k
succeeds '' encrypt t.csv -o t.sable

echo "links"
mkdir store links
: >store/target
ln -s ../store/target links/near
ln -s "$PWD/links/near" far
succeeds '' encrypt t.csv -o far
for link in far links/near; do
  [ -L $link ] || fail "the link $link was replaced"
done
answers 2,3 store/target "$sql"
mkfifo pipe
for target in absent pipe store k/secret.key t.csv; do ln -s "$target" "to-${target##*/}"; done
ln -s loop loop
refuses 1 'leads nowhere' encrypt --force t.csv -o to-absent
refuses 1 'not an ordinary file' encrypt --force t.csv -o to-pipe
refuses 1 'a folder' encrypt --force t.csv -o to-store
refuses 1 'is a key' encrypt --force t.csv -o to-secret.key
refuses 1 'also an input' encrypt --force t.csv -o to-t.csv
refuses 1 'cannot write loop' encrypt --force t.csv -o loop
ln -s ../k/secret.key links/secret.key
refuses 1 'is a link' keygen --force -o links

echo "permissions"
for mode in 600 666; do
  chmod "$mode" store/target
  succeeds '' encrypt t.csv -o far
  has_mode "$mode" store/target
done
chmod 444 store/target
refuses 1 read-only encrypt --force t.csv -o far
succeeds '' keygen -o other
chmod 640 other/*.key
succeeds '' keygen --force -o other
has_mode 640 other/server.key
has_mode 600 other/secret.key
chmod 400 other/secret.key
refuses 1 read-only keygen --force -o other

echo "files of another kind"
succeeds '' encrypt t.csv -o second.sable
cp t.csv source.csv
head -c 100 k/secret.key >cut.key
refuses 1 'is a table, not a query result' query t.sable "$sql" -o second.sable
refuses 1 'is a query result, not a table' encrypt t.csv -o r.sable
refuses 1 --force query t.sable "$sql" -o source.csv
refuses 1 --force encrypt t.csv -o source.csv
refuses 1 'is a key' query --force t.sable "$sql" -o k/server.key
refuses 1 'is a key' query --force t.sable "$sql" -o cut.key
succeeds '' query --force t.sable "$sql" -o source.csv
succeeds 2,3 decrypt source.csv
succeeds '' encrypt --force t.csv -o source.csv
answers 2,3 source.csv "$sql"

echo "a file twice"
cp t.sable copy.sable
refuses 1 't.sable and t.sable' query t.sable t.sable "$sql" -o out
refuses 1 't.sable and copy.sable' query second.sable t.sable copy.sable "$sql" -o out
answers 4,6 t.sable second.sable "$sql"

echo "more files than may be open"
mkdir many
for i in $(seq 24); do
  printf 'a\n%s\n' "$i" | succeeds '' encrypt --like t.sable - -o "many/$i"
done
# shellcheck disable=SC3045 # dash and bash both have it
(ulimit -n 16 && answers 24,300 many/* "$sql")

echo "standard input"
printf 'A title\na\n5\n6\n' >titled.csv
{ read -r _ && succeeds '' encrypt - -o titled.sable; } <titled.csv
answers 2,11 titled.sable "$sql"
# shellcheck disable=SC2094 # that is the mistake to refuse
refuses 1 'also an input' encrypt --force - -o t.csv <t.csv
printf 'a;b\n1.000;1\n12.000;1\n' |
  refuses 1 "standard input, line 2, column 'a': '1.000' may" encrypt --like t.sable - -o out
printf 'n,a\nx,1\nTotal,1\n' | refuses 1 'line 3: the last row' encrypt --like t.sable - -o out

echo "new folders"
succeeds '' keygen -o n/e//w/
[ -f n/e/w/secret.key ] || fail "keygen did not make its folders"
mkdir empty
with_little_room() (ulimit -f 2 && "$@")
refuses 1 'cannot write' with_little_room keygen -o empty/a/b
refuses 1 'cannot write' keygen -o t.csv/a

echo "a model of another key"
succeeds 'another key' sable encrypt --key other/secret.key --like t.sable t.csv -o foreign.sable
succeeds '' encrypt --like t.sable t.csv -o own.sable
! grep -q "another key" "$logs/err" || fail "a table of the same key got a note"
