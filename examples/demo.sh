#!/bin/sh
# Answers a query on an encrypted table, and checks it against the answer in the clear.
# Usage: demo.sh PATH-TO-SABLE
set -eu

if [ $# -ne 1 ] || [ ! -x "$1" ]; then
  echo "usage: $0 PATH-TO-SABLE" >&2
  exit 2
fi
program=$(realpath "$1")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
trap 'exit 1' HUP INT TERM
cd "$folder"
export LC_ALL=C # so that awk writes a decimal point

# Shows a command as one would type it, and runs it.
sable() {
  printf '$ sable'
  for argument; do
    case $argument in
    *' '*) printf " '%s'" "$argument" ;;
    *) printf ' %s' "$argument" ;;
    esac
  done
  echo
  "$program" "$@"
}

awk 'BEGIN {
  print "age,smoker,cost"
  for (row = 1; row <= 40; row++)
    printf "%d,%d,%.2f\n", 18 + row * 37 % 70, row % 3 == 0, row * 7919 % 60000 / 100
}' >patients.csv
query='SELECT count(*), sum(cost) FROM patients WHERE age >= 50 AND smoker = 0'

echo "The owner has a table of 40 made-up patients:"
head -n 4 patients.csv
echo "..."

printf '\nThe owner makes keys. The public key is enough to encrypt the table.\n'
sable keygen -o keys
sable encrypt --key keys/public.key patients.csv -o patients.sable

printf '\nThe server has only server.key and patients.sable, and sees no cell and no answer.\n'
sable query --key keys/server.key patients.sable "$query" -o result.sable

printf '\nThe owner decrypts the result.\n'
shown=$(sable decrypt --key keys/secret.key result.sable)
echo "$shown"

decrypted=$(echo "$shown" | tail -n 1)
in_clear=$(awk -F, 'NR > 1 && $1 >= 50 && $2 == 0 { count++; sum += $3 }
  END { printf "%d,%.2f\n", count, sum }' patients.csv)
printf '\nComputed on encrypted data:  %s\nComputed in the clear (awk): %s\n' "$decrypted" "$in_clear"
if [ "$decrypted" != "$in_clear" ]; then
  echo "The answers differ." >&2
  exit 1
fi
echo "The answers agree."
