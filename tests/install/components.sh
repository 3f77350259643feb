#!/usr/bin/env bash
# Each component installs its own files, together they are everything, and the command runs.
# shellcheck source=support.sh
source "$(dirname "$0")/support.sh"

lib=$2
version=$("$build/bin/sable" --version | cut -d ' ' -f 2)

files_in() { (cd "$1" && find . ! -type d -printf '%P\n' | sort); }

# component_has NAME FILE...
component_has() {
  install_into "$scratch/parts/$1" --component "$1"
  same "the component $1" "$(files_in "parts/$1" | sed 's/Targets-[a-z]*/Targets-TYPE/' | sort)" \
    "$(printf '%s\n' "${@:2}" | sort)"
}

mapfile -t headers < <(cd "$checkout" && printf '%s\n' include/sable/*.h)
component_has runtime "$lib/libsable.so.0" "$lib/libsable.so.$version"
component_has command bin/sable
component_has provider "$lib/ossl-modules/sable.so"
component_has development "${headers[@]}" "$lib"/libsable.{so,a} "$lib/pkgconfig/sable.pc" \
  "$lib"/cmake/Sable/Sable{Config,ConfigVersion,Targets,Targets-TYPE}.cmake
component_has documentation share/man/man1/sable.1 share/doc/sable/LICENSE \
  share/bash-completion/completions/sable share/zsh/site-functions/_sable
[[ ! -e $build/bin/sable-mpi ]] || component_has mpi bin/sable-mpi

install_into "$scratch/prefix"
same "the whole" "$(files_in prefix)" "$(for part in parts/*; do files_in "$part"; done | sort)"
! grep -rIlF -e "$scratch" -e "$checkout" -e "$build" prefix || fail "those files name a folder of this run"

mv prefix 'moved élsewhere'
for program in 'moved élsewhere'/bin/*; do
  uses_library_in "moved élsewhere/$lib" "$program"
done
ln -s 'moved élsewhere/bin/sable' link
command_answers ./link
provider_encrypts "$scratch/parts/provider/$lib/ossl-modules"
