#!/usr/bin/env bash
# The page for man(1) draws no warning, fits a terminal, and says all that --help says.
# shellcheck source=support.sh
source "$(dirname "$0")/support.sh"

sable=$build/bin/sable
"$sable" --manual >sable.1
for output in ascii utf8 ps; do
  same "groff's warnings for $output" "$(groff -man -ww -z -T$output sable.1 2>&1)" ''
done
groff -man -Tutf8 -P-cbou sable.1 >page.txt
! LC_ALL=C grep -nP '[^ -~]' page.txt || fail "those lines cannot be copied to a shell"
! grep -nE '.{81}' page.txt || fail "those lines are too wide"

rows=$(sed -n '/tfhe.bootstrap.throughput/,/cipher.NAME.MODE/p' page.txt)
[[ $rows ]] || fail "the page does not list the benchmarks"
! grep -E '^ {,7}[^ ]' <<<"$rows" || fail "those ends of rows have left their table"

page=$(tr -d ' \n' <page.txt)
[[ $(verbs) == keygen*bench ]] || fail "the verbs were not read from --help"
for verb in $(verbs); do
  while read -r line; do
    [[ $page == *"${line// /}"* ]] || fail "the page lacks this line of $verb: $line"
  done < <("$sable" "$verb" --help | sed 's/^Usage://; /^Options:/d; /-h, --help/d')
done

# The example runs as it is printed, but for the size of its keys.
example=$(sed -n '/^EXAMPLES/,/^SEE ALSO/{/^ /p}' page.txt)
same "the example's answer" \
  "$(PATH=$build/bin:$PATH sh -ec "${example/keygen/keygen --params insecure-test}" | tail -n 1)" 2
