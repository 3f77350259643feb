#!/bin/sh
# The stock openssl command with the provider preferred, with the threshold at 0 and at its default.
# The timing output tells who did the work.
# Usage: openssl.sh MODULE-FOLDER DEVICE
set -u

modules=$(realpath "$1")
device=$2
command -v openssl >/dev/null || {
  echo "skipped: there is no openssl command"
  exit 77
}
work=$(mktemp -d)
server=
failures=0
stop_server() {
  [ -z "$server" ] || kill "$server" 2>/dev/null
  server=
}
trap 'stop_server; rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM
cd "$work" || exit 1

# A module with the sanitizers needs their runtime loaded ahead of the uninstrumented command.
sanitizer=$(ldd "$modules/sable.so" | awk '/libasan/ { print $3 }')
key=000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f
iv=f0f1f2f3f4f5f6f7f8f9fafbfcfdfeff

configure() {
  cat >sable.cnf <<END
config_diagnostics = 1
openssl_conf = init
[init]
providers = providers
alg_section = algorithms
[algorithms]
default_properties = ?provider=sable
[providers]
default = standard
sable = sable
[standard]
activate = 1
[sable]
module = "$modules/sable.so"
activate = 1
device = $device
threshold = $1
timing = 1
END
}

# This replaces its shell, so that a server's process id is the one that stops it.
become_ours() {
  exec timeout 60 env OPENSSL_CONF=sable.cnf LD_PRELOAD="$sanitizer" openssl "$@"
}
ours() { (become_ours "$@") 2>log; }
stock() { timeout 60 openssl "$@"; }

fail() {
  echo "FAILED with threshold $threshold: $*"
  cat log
  failures=$((failures + 1))
}

# worked CIPHER SIDE: the log shows work there, and none elsewhere.
worked() {
  if ! grep -qi "^sable: $1 on $2" log || grep -i "^sable: $1 on " log | grep -qv " on $2"; then
    fail "$1 did not run on $2 alone"
  fi
}

# check_enc CIPHER KEY-BYTES IV-BYTES
check_enc() {
  cipher=$1
  set -- "-$1" -K "$(echo $key | cut -c "1-$((2 * $2))")" -iv "$(echo $iv | cut -c "1-$((2 * $3))")"
  ours enc "$@" -in text -out sealed || fail "enc $cipher"
  case $cipher in
  *-cbc) worked "$cipher" cpu ;;
  *) worked "$cipher" "$side" ;;
  esac
  # Not every OpenSSL has IDEA; provider_contract compares it with libgcrypt.
  if [ "$cipher" != idea-cbc ]; then
    stock enc -provider default -provider legacy "$@" -in text | cmp - sealed || fail "$cipher differs"
  fi
  { ours enc -d "$@" -in sealed -out opened && cmp opened text; } || fail "enc -d $cipher"
  worked "$cipher" "$side"
}

check_rand() {
  { ours rand -out random 5000 && [ "$(wc -c <random)" -eq 5000 ]; } || fail rand
  if grep -q '^sable: ' log; then
    worked aes-256-ctr "$side"
  else
    echo "this OpenSSL keeps its generator to its own ciphers"
  fi
  ours rand 5000 | cmp -s - random && fail "rand gave the same bytes twice"
}

# check_speed CIPHER OPTION...
check_speed() {
  cipher=$1
  shift
  seconds=1
  [ "$side" = cpu ] || seconds=3 # a device may start within the timed run
  ours speed -elapsed -seconds $seconds -bytes 16384 "$@" -evp "$cipher" >speeds || fail "speed $*"
  grep -Eq '[1-9][0-9]*\.[0-9]+k' speeds || fail "speed $* gave no speed"
  worked "$cipher" "$side"
}

# exchange CIPHER OPTION...: our server returns each line reversed to a stock client.
exchange() {
  cipher=$1
  shift
  : >server.out
  become_ours s_server -accept 127.0.0.1:0 -naccept 1 -rev -cert cert.pem -key key.pem "$@" \
    >server.out 2>log &
  server=$!
  port=
  while [ -z "$port" ] && kill -0 "$server" 2>/dev/null; do
    sleep 0.05
    port=$(sed -n 's/^ACCEPT 127.0.0.1://p' server.out)
  done
  if [ -n "$port" ] &&
    stock s_client -connect "127.0.0.1:$port" -quiet "$@" <request >reply 2>client.log &&
    wait "$server"; then
    server=
    [ "$(cat reply)" = "$(yes elbas | head -n 20)" ] || fail "TLS $* gave a wrong reply"
    grep -qi "^sable: $cipher on $side" log || fail "TLS $* did not use $cipher on $side"
  else
    stop_server
    fail "TLS $*: $(cat client.log)"
  fi
}

seq 3000 >text
{ yes sable | head -n 20 && echo CLOSE; } >request
: >client.log
stock req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost \
  -keyout key.pem -out cert.pem 2>log || exit 1

configure 0
if ! ours enc -aes-256-ctr -K $key -iv $iv -in text -out sealed && grep 'device .* is missing' log; then
  echo "skipped: there is no $device device"
  exit 77
fi

for threshold in 0 auto; do
  configure $threshold
  side=cpu
  [ $threshold = auto ] || side=$device
  check_enc aes-256-ctr 32 16
  check_enc des-ede3-cbc 24 8
  check_enc idea-cbc 16 8
  check_rand
  # For MAC-then-encrypt with SHA-1 or SHA-256, libssl picks a fused cipher of its own.
  exchange aes-128-cbc -tls1_2 -cipher ECDHE-ECDSA-AES128-SHA
  exchange aes-256-cbc -tls1_2 -cipher ECDHE-ECDSA-AES256-SHA384 -no_etm
  exchange aes-128-gcm -tls1_2 -cipher ECDHE-ECDSA-AES128-GCM-SHA256
  exchange aes-256-gcm -tls1_3 -ciphersuites TLS_AES_256_GCM_SHA384
  if [ $threshold = auto ]; then
    check_speed aes-128-gcm
  else
    check_speed aes-128-ctr -multi 2
  fi
done

configure 4k
if ours enc -aes-256-ctr -K $key -iv $iv -in text -out sealed || ! grep -q "threshold = '4k'" log; then
  fail "a bad setting was not reported"
fi
[ $failures -eq 0 ]
