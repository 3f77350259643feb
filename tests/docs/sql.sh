#!/usr/bin/env bash
# Answers a statement of the manual, on TABLE.csv of this folder, in answer.csv.
# usage: sql.sh SCHEME TABLE STATEMENT
set -euo pipefail

keys=sql-$1
case $1 in
tfhe) options=(--params insecure-test) ;;
bfv) options=() ;;
ckks) options=(--depth 8 --scale-bits 58) ;;
esac
types=()
[[ $2 != visits ]] || types=(--type ward=category)
parameters=()

[[ -d $keys ]] || sable keygen --scheme "$1" "${options[@]}" -o "$keys"
sable encrypt --key "$keys/secret.key" "${types[@]}" "$2.csv" -o "$keys/t.sable"
if [[ $3 == *:who* ]]; then
  sable encrypt --key "$keys/secret.key" --value who=2 -o "$keys/who.sable"
  parameters=(--param "$keys/who.sable")
fi
sable query --key "$keys/server.key" "${parameters[@]}" "$keys/t.sable" "$3" -o "$keys/r.sable"
sable decrypt --key "$keys/secret.key" "$keys/r.sable" >answer.csv
