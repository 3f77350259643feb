# shellcheck shell=sh
# What the tests of the command share. They take PATH-TO-SABLE DEVICE, and run in a scratch folder.

program=$(realpath "$1")
device=$2
"$program" devices 2>/dev/null | grep -q "^$device" || {
  echo "skipped: there is no $device device"
  exit 77
}
logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT
mkdir "$logs/work"
cd "$logs/work" || exit

sable() { "$program" "$@"; }
keygen() { sable keygen --params insecure-test "$@"; }
encrypt() { sable encrypt --key k/secret.key "$@"; }
query() { sable query --device "$device" --key k/server.key "$@"; }
decrypt() { sable decrypt --key k/secret.key "$@"; }

fail() {
  echo "FAILED: $*"
  cat "$logs/err"
  exit 1
}

# Every name in the folder, and the content of every file.
snapshot() { find . -print -type f -exec cksum {} + | sort; }

# succeeds WORDS COMMAND...: status 0, and the words are in what it prints.
succeeds() {
  words=$1
  shift
  "$@" >"$logs/err" 2>&1 || fail "$* gave status $?"
  [ -z "$words" ] || grep -qF -- "$words" "$logs/err" || fail "$* did not print: $words"
}

# answers CELLS TABLE... SQL
answers() {
  cells=$1
  shift
  succeeds "using $device" query "$@" -o r.sable
  [ "$(decrypt r.sable | tail -n 1)" = "$cells" ] || fail "$* gave $(decrypt r.sable)"
}

# refuses STATUS WORDS COMMAND...: that status, one message with the words, and no file changed.
refuses() {
  wanted=$1 words=$2 status=0 before=$(snapshot)
  shift 2
  "$@" >"$logs/out" 2>"$logs/err" || status=$?
  [ "$status" -eq "$wanted" ] || fail "$* gave status $status, not $wanted"
  [ "$(grep -cEv '^sable(-mpi: rank [^:]*)?: using ' "$logs/err")" -eq 1 ] || fail "$* did not give one message"
  grep -qF -- "$words" "$logs/err" || fail "$* did not say: $words"
  [ ! -s "$logs/out" ] || fail "$* printed to standard output"
  [ "$(snapshot)" = "$before" ] || fail "$* changed a file or left one behind"
}
