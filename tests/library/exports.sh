#!/usr/bin/env bash
# The shared library exports exactly the functions that the public headers declare, and the static
# one adds only names that begin with sbl_.
#
# usage: exports.sh C_COMPILER INCLUDE_FOLDER SHARED_LIBRARY STATIC_LIBRARY
set -euo pipefail
compiler=$1 include=$2 shared=$3 static=$4

# With one statement to a line, the types of callbacks are told from functions.
declared=$(cat "$include"/sable/*.h | "$compiler" -E -P -I"$include" -x c - | tr '\n;' ' \n' |
  grep -vw typedef | grep -oE '\bsable_\w+\(' | tr -d '(' | sort -u)
exported=$(nm --dynamic --defined-only --format=just-symbols "$shared" | sort)
diff --unified=0 --label declared --label exported <(echo "$declared") <(echo "$exported")

# Names that begin with an underscore are the compiler's, or C++'s in a namespace.
strays=$(nm --extern-only --defined-only "$static" |
  awk '$2 ~ /^[BDRT]$/ && $3 !~ /^(sable_|sbl_|_)/ { print $3 }')
if [[ -n $strays ]]; then
  echo "external names without a prefix: $strays" >&2
  exit 1
fi
