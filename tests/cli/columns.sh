#!/bin/sh
# What `encrypt` makes of text, categories, NULL and values, and which files join.
# Usage: columns.sh PATH-TO-SABLE DEVICE
set -eu

. "$(dirname "$0")/support.sh"

# has_columns FILE 'TYPE NAME, ...'
has_columns() {
  found=$(sable info "$1" | sed -n 's/^column: *//p' | tr -s ' ' | paste -sd , -)
  [ "$found" = "$2" ] || fail "$1 has the columns $found"
}

count='SELECT count(*), sum(n) FROM t'
printf 'firm,city,n\nIBM,Armonk,1\nGoodyear,Akron,2\nIBM,,3\n' >1.csv
printf 'N,Firm,City\n,Chrysler,Detroit\n4,IBM,Armonk\n' >2.csv
printf 'firm,city,n\nUnion Oil,Brea,5\n' >3.csv
succeeds '' keygen -o k

echo "categories, in several files"
succeeds '' encrypt --type firm=category 1.csv -o 1.sable
has_columns 1.sable 'category firm (2 of 256 texts),text8? city,u8 n'
! grep -qa 'Goodyear\|Armonk' 1.sable || fail "a text is stored in the clear"
succeeds '' encrypt --like 1.sable 2.csv -o 2.sable
has_columns 2.sable 'category Firm (3 of 256 texts),text8? City,u8? N'
succeeds '' encrypt --like 2.sable - -o 3.sable <3.csv
answers 6,15 3.sable 1.sable 2.sable "$count"
succeeds '' query 3.sable 1.sable 2.sable 'SELECT firm, sum(n) AS n FROM t GROUP BY firm' -o r.sable
[ "$(decrypt r.sable | paste -sd ' ' -)" = 'firm,n Chrysler, Goodyear,2 IBM,8 Union Oil,5' ] ||
  fail "the groups are $(decrypt r.sable)"
succeeds '' encrypt --like 1.sable 3.csv -o sibling.sable
answers 4,11 1.sable sibling.sable "$count"
refuses 1 '--like the one before it' query 1.sable 2.sable sibling.sable "$count" -o out
refuses 1 "--type 'firm=text8'" sable encrypt --key k/public.key --like 1.sable 3.csv -o out
printf 'firm,city,n\nIBM,Armonk,\n' | refuses 1 'save the input as a file' encrypt --like 1.sable - -o out
printf 'firm,city,n\nIBM,Armonk,900\n' | refuses 1 "for the table's first file" encrypt --like 1.sable - -o out
refuses 1 'a --type of its own' encrypt --type n=u16,city=text 3.csv -o out
refuses 2 'to widen a type' encrypt --like 1.sable --type n=u16 3.csv -o out

echo "values"
succeeds '' encrypt --value who=42 --value ':rate=-1.50' --value 'note=a=b, c' -o p.sable
has_columns p.sable 'i32 who,i32.1 rate,text16 note'
answers '42,-1.5,"a=b, c"' p.sable 'SELECT * FROM t'
succeeds '' sable encrypt --key k/public.key --value n=2 --type n=u8 --value x= --type 'x=u1?' -o p.sable
has_columns p.sable 'u8 n,u1? x'
answers 3 --param p.sable 1.sable 'SELECT sum(n) FROM t WHERE n > :n AND :x IS NULL'
refuses 1 'is outside u4' encrypt --value who=42 --type who=u4 -o out
refuses 1 'has no value' encrypt --value who= -o out
refuses 1 'is a key' encrypt --value who=42 -o k/public.key
refuses 2 'as in --value who=42' encrypt --value 42 -o out
refuses 2 'needs a name' encrypt --value =42 -o out
refuses 2 'named twice' encrypt --value who=1 --value WHO=2 -o out
refuses 2 'has a type, but no value' encrypt --value who=1 --type whom=u8 -o out
refuses 2 'not both' encrypt --value who=1 1.csv -o out
refuses 2 '--like is for a CSV file' encrypt --value who=1 --like 1.sable -o out
refuses 2 'name a CSV file, or give --value' encrypt -o out

echo "what needs TFHE"
for scheme in bfv ckks; do
  succeeds '' keygen --scheme $scheme --force -o k
  refuses 1 "column 'firm'" encrypt 1.csv -o out
  refuses 1 'need a TFHE key' encrypt --columns n 2.csv -o out
  for type in category text4 'u8?'; do
    refuses 1 '--scheme tfhe' encrypt --columns n --type "n=$type" 1.csv -o out
  done
  refuses 1 'parameters need TFHE' encrypt --value who=42 -o out
done
