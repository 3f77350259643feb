#!/bin/sh
# `sable cipher` against the stock `openssl enc`, and against published answers where that refuses.
# Usage: cipher.sh PATH-TO-SABLE DEVICE
set -eu

. "$(dirname "$0")/support.sh"

# A fault is counted, and the script goes on.
fail() {
  echo "FAILED: $*" | tee -a "$logs/faults" >&2
  cat "$logs/err" >&2
}

cipher() { sable cipher --device "$device" --force "$@"; }
same() { cmp "$1" "$2" || fail "$3: $1 and $2 differ"; }
hex() { od -An -v -tx1 "$1" | tr -d ' \n'; }
unhex() { env printf "$(echo "$1" | sed 's/../\\x&/g')"; }
holds() { [ "$(hex "$1")" = "$2" ] || fail "$1 holds $(hex "$1"), not $2"; }

head -c 300007 /dev/zero | openssl enc -aes-128-ctr -K "$(printf %032d 1)" -iv "$(printf %032d 2)" >large
head -c 1001 large >small
: >empty
tail -c 64 large >random
digits() { hex random | cut -c "1-$((2 * $1))"; }
key=$(digits 16) iv=fffffffffffffffffffffffffffffff0
head -c 16 random >key

# like_openssl CIPHER KEY-SIZE IV-SIZE FILE [OPTION]...
like_openssl() {
  name=$1 own_key=$(digits "$2") own_iv=$(echo "$iv" | head -c $((2 * $3))) file=$4
  shift 4
  case "$*" in *--no-pad*) padding=-nopad ;; *) padding= ;; esac
  openssl enc "-$name" -provider default -provider legacy -K "$own_key" ${own_iv:+-iv "$own_iv"} \
    $padding -in "$file" -out theirs
  set -- --cipher "$name" --key-hex "$own_key" ${own_iv:+--iv-hex "$own_iv"} "$@"
  succeeds using cipher encrypt "$@" "$file" -o ours
  same ours theirs "encrypt $*"
  succeeds "using $device" cipher decrypt "$@" theirs -o back
  same back "$file" "decrypt $*"
}

echo "like openssl enc"
like_openssl aes-128-ctr 16 16 large --buffer-size 70001 --verify
like_openssl aes-192-ecb 24 0 empty
like_openssl aes-256-cbc 32 16 large --buffer-size 64K
like_openssl aes-128-cbc 16 16 random --no-pad --buffer-size 32
like_openssl aes-128-ctr 16 16 small --aes-variant four-threads
like_openssl camellia-192-cbc 24 16 small --buffer-size 100
like_openssl bf-cbc 16 8 small
like_openssl cast5-ecb 16 0 small
like_openssl des-ede3-cbc 24 8 small

echo "published answers"
unhex 0000000100020003 >block
succeeds '' cipher encrypt --cipher idea-ecb --no-pad --key-hex 00010002000300040005000600070008 block -o ours
holds ours 11fbed2b01986de5
# IEEE 1619, vector 2, as the second of three sectors.
unhex "$(printf '44%.0s' $(seq 81))" >sectors
set -- --cipher aes-128-xts --key-hex 1111111111111111111111111111111122222222222222222222222222222222 \
  --iv-hex 32333333330000000000000000000000 --sector-size 32 --buffer-size 16
succeeds '' cipher encrypt "$@" sectors -o ours
tail -c +33 ours | head -c 32 >second
holds second c454185e6a16936e39334038acef838bfb186fff7480adc4289382ecd6d394f0
succeeds '' cipher decrypt "$@" ours -o back
same back sectors XTS
head -c 70 sectors >stub
refuses 1 16 cipher encrypt "$@" stub -o out
# McGrew and Viega's test case 4.
unhex feedfacedeadbeeffeedfacedeadbeefabaddad2 >aad
unhex d9313225f88406e5a55909c5aff5269a86a7a9531534f7da2e4c303d8a318a721c3c0c95956809532fcf0e2449a6b525b16aedf5aa0de657ba637b39 >plain
gcm() {
  cipher --cipher aes-128-gcm --key-hex feffe9928665731c6d6a8f9467308308 \
    --iv-hex cafebabefacedbaddecaf888 "$@"
}
succeeds '' gcm encrypt --aad-file aad plain -o sealed
holds sealed 42831ec2217774244b7221b784d0d49ce3aa212f2c02a4e035c17e2329aca12e21d514b25466931c7d8f6a5aac84aa051ba30b396a0aac973d58e0915bc94fbc3221a5db94fae95ae7121a47

echo "tags"
for size in 16 60 64; do
  succeeds '' gcm decrypt --aad-file aad --buffer-size "$size" sealed -o back
  same back plain "GCM in pieces of $size"
done
export TMPDIR="$PWD"
for file in empty large; do
  gcm encrypt - -o - <"$file" 2>"$logs/err" | tee long |
    gcm decrypt --buffer-size 64K --verify - -o - 2>>"$logs/err" | cat >back
  same back "$file" "GCM through pipes"
done
head -c -1 long >shortened
head -c 15 long >stub
refuses 1 tag gcm decrypt sealed -o out
refuses 1 tag gcm decrypt --buffer-size 64K shortened -o back
refuses 1 tag gcm decrypt --buffer-size 64K shortened -o -
refuses 1 'too few' gcm decrypt stub -o out

echo "refusals"
ctr() { cipher encrypt --cipher aes-128-ctr --iv-hex "$iv" "$@"; }
echo "$key" >key.txt
printf '\357\273\277%s\r\n' "$key" >key.bom
{ cat key && echo; } >key.line
refuses 1 'hex text' ctr --key-file key.txt small -o out
refuses 1 'hex text' ctr --key-file key.bom small -o out
refuses 1 'line break' ctr --key-file key.line small -o out
refuses 1 'too long' ctr --key-file large small -o out
refuses 1 16 ctr --key-hex "$(digits 15)" small -o out
refuses 2 hexadecimal ctr --key-hex "0x$key" small -o out
refuses 2 either ctr small -o out
refuses 2 'takes no --aad-file' ctr --key-file key --aad-file aad small -o out
refuses 2 --buffer-size ctr --key-file key --buffer-size 4x small -o out
refuses 1 'cannot open' ctr --key-file key absent -o out
refuses 1 'cannot read' ctr --key-file key . -o out
refuses 1 'also an input' ctr --key-file key small -o key
refuses 1 'also an input' ctr --key-file key small -o small
refuses 1 IV cipher encrypt --cipher aes-128-cbc --key-file key --iv-hex 00 small -o out
refuses 2 --iv-hex cipher encrypt --cipher aes-128-cbc --key-file key small -o out
echo data | refuses 1 'only one input' cipher encrypt --cipher aes-128-gcm --key-file key \
  --iv-hex "$(digits 12)" --aad-file /dev/stdin - -o out
openssl enc -aes-128-ctr -pbkdf2 -k password -in small -out salted
refuses 1 'from a password' cipher decrypt --cipher aes-128-ctr --key-file key --iv-hex "$iv" salted -o out
refuses 1 padding cipher decrypt --cipher aes-128-ecb --key-file key random -o out
refuses 1 block cipher encrypt --cipher aes-128-ecb --key-file key --no-pad small -o out
refuses 1 --force sable cipher encrypt --cipher aes-128-ecb --key-file key small -o back
with_little_room() (ulimit -f 100 && "$@")
refuses 1 'cannot write' with_little_room sable cipher encrypt --cipher aes-128-ecb --key-file key \
  --buffer-size 64K large -o out

echo "the choice of a device"
succeeds 'using cpu: it runs AES' sable cipher encrypt --cipher aes-128-ecb --key-file key small -o chosen
if [ "$device" = opencl ]; then
  refuses 1 'block ciphers only' keygen --device opencl -o k
  succeeds '' keygen -o k
  printf 'a\n1\n' | succeeds '' encrypt --type a=u8 - -o t.sable
  refuses 1 'block ciphers only' query t.sable 'SELECT count(*) FROM t' -o out
  refuses 1 'block ciphers only' sable bench --device opencl tfhe
  refuses 1 'is a key' ctr --key-file key small -o k/secret.key
fi

echo "an interruption while the input is silent"
mkdir interrupted
mkfifo silent
"$program" cipher encrypt --cipher aes-128-ecb --key-file key --device "$device" --buffer-size 64K \
  silent -o interrupted/out 2>"$logs/err" &
exec 3>silent
cat large >&3
kill $!
wait $! && fail "an interrupted run succeeded"
rmdir interrupted || fail "an interrupted run left a file"

[ ! -e "$logs/faults" ]
