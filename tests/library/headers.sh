#!/usr/bin/env bash
# Each public header compiles alone and twice over, as C and as C++; has C linkage; and is in sable.h.
#
# usage: headers.sh C_COMPILER INCLUDE_FOLDER
set -euo pipefail
compiler=$1
cd "$2"

flags=(-I. -fsyntax-only -Wall -Wextra -Wpedantic -Werror)
status=0
fail() {
  echo "$1" >&2
  status=1
}

for header in sable/*.h; do
  program="#include <$header>
#include <$header>
int main(void) { return 0; }"
  "$compiler" "${flags[@]}" -std=c11 -x c - <<<"$program" || fail "$header is not valid C"
  "${CXX:-c++}" "${flags[@]}" -std=c++11 -x c++ - <<<"$program" || fail "$header is not valid C++"
  [[ $header != sable/sable.h ]] || continue
  grep -q 'extern "C"' "$header" || fail "$header lacks extern \"C\""
  grep -q "#include \"$header\"" sable/sable.h || fail "sable/sable.h does not include $header"
done
exit $status
