#!/usr/bin/env bash
# Types lines that end in a tab into a real bash and zsh, and compares what the shells make of them.
# shellcheck source=support.sh
source "$(dirname "$0")/support.sh"

sable=$build/bin/sable
offers() { "$sable" --complete "$@" | sed '1d; s/:.*//'; }

same "the verbs" "$(offers '')" "$(verbs)"
for verb in $(verbs); do
  same "the options of $verb" "$(offers "$verb" -)" \
    "$("$sable" "$verb" --help | sed -nE '/^Options:/,$s/^  (-.,|   ) (--[a-z-]+) .*/\2/p')"
done
same "the sets" "$(offers keygen --params '' | sort -u)" \
  "$("$sable" params | awk '/^TFHE set|^scheme|^$|library only/ { next }
    { print /^(bfv|ckks) / ? $2 : $1 }' | sort -u)"

mkdir -p work/keys 'work/my tables'
touch work/keys/server.key work/kept.csv 'work/my tables/t.sable'

# What is typed, and the words that it becomes.
cases=(
  'qu' 'query'
  '--ver' '--version'
  'query --exp' 'query --explain'
  'query --key keys/se' 'query --key keys/server.key'
  'query --key=keys/se' 'query --key=keys/server.key'
  'query --device cp' 'query --device cpu'
  'query --device=cp' 'query --device=cpu'
  'query --device cuda:0 --exp' 'query --device cuda:0 --explain'
  'query --explain --exp' 'query --explain --exp'
  'query my\ tables/t' 'query my tables/t.sable'
  'keygen -o ke' 'keygen -o keys/'
  'keygen --scheme ck' 'keygen --scheme ckks'
  'keygen --depth kep' 'keygen --depth kep'
  'encrypt --type a=u8 --ty' 'encrypt --type a=u8 --type'
  'encrypt --ragged b' 'encrypt --ragged both'
  'encrypt -- kep' 'encrypt -- kept.csv'
  'cipher --cipher aes-256-g' 'cipher --cipher aes-256-gcm'
  'cipher -o out --force enc' 'cipher -o out --force encrypt'
  'cipher --key-hex=00 enc' 'cipher --key-hex=00 encrypt'
  'cipher encrypt kep' 'cipher encrypt kept.csv'
  'nonsense kep' 'nonsense kep'
)

# completes SHELL-COMMAND SETUP. Ctrl-A goes back, to make the line the arguments of `note`.
completes() {
  rm -f noted
  {
    echo "$2"
    echo "note() { shift; echo \"\$*\" >>../noted; }"
    for ((i = 0; i < ${#cases[@]}; i += 2)); do
      printf 'sable %s\t\001note \n' "${cases[i]}"
    done
    echo exit
  } >typed
  quietly env -C work HOME="$scratch" PATH="$build/bin:$PATH" TERM=xterm SHELL=/bin/sh \
    timeout 100 script --quiet --command "$1" /dev/null <typed
  # zsh takes back a folder's slash when the next key is not a name.
  diff <(sed 's,/$,,' noted) <(printf '%.0s%s\n' "${cases[@]%/}") || fail "$1 completed otherwise"
}

install_into "$scratch/prefix" --component documentation
completes 'bash --norc' \
  'source /usr/share/bash-completion/bash_completion; source ../prefix/share/bash-completion/completions/sable'
completes 'zsh -f' 'bindkey -e; fpath+=(~/prefix/share/zsh/site-functions); autoload compinit; compinit -u -D'
