#!/usr/bin/env bash
# The .deb names what it needs, and works when it is unpacked. Nothing is installed in the system.
# shellcheck source=support.sh
source "$(dirname "$0")/support.sh"

lib=$2
hash dpkg-shlibdeps 2>/dev/null || {
  echo "skipped: this system has no dpkg-shlibdeps"
  exit 77
}

(umask 077 && quietly cpack --config "$build/CPackConfig.cmake" -B "$scratch/packed")
! grep Warning log || fail "CPack warned"
version=$("$build/bin/sable" --version | cut -d ' ' -f 2)
deb=packed/sable_${version}_$(dpkg --print-architecture).deb
dpkg-deb --raw-extract "$deb" root
usr=$scratch/root/usr

(cd root && quietly md5sum --check DEBIAN/md5sums)
! dpkg-deb --contents "$deb" | grep -Ev '^(drwxr-xr-x|-rw-r--r--|-rwxr-xr-x|lrwxrwxrwx) root/root ' ||
  fail "those files have the wrong owner or mode"
grep -q '^libsable 0 sable ' root/DEBIAN/shlibs || fail "other packages cannot depend on the library"

# Each library that a file asks for comes from this package, or from one that it depends on.
depends=$(dpkg-deb --field "$deb" Depends)
provided=$(tr , '\n' <<<"$depends" | awk '{ print $1 }' | xargs -I {} dpkg-query --listfiles "{}:$(dpkg --print-architecture)")
modules=$usr/lib/$(dpkg-architecture --query DEB_HOST_MULTIARCH)/ossl-modules
for needed in $(objdump -p "$usr"/bin/* "$usr/$lib/libsable.so" "$modules/sable.so" | awk '$1 == "NEEDED" { print $2 }'); do
  [[ $needed == libsable.so.0 || $provided == *"/$needed"* ]] || fail "$needed is not among: $depends"
done
[[ $(dpkg-deb --field "$deb" Suggests) == *libcsv-dev* ]] || fail "a static link's packages are not suggested"

for file in doc/sable/copyright zsh/vendor-completions/_sable bash-completion/completions/sable; do
  [[ -s $usr/share/$file ]] || fail "share/$file is missing"
done
zcmp "$usr/share/man/man1/sable.1.gz" <("$usr/bin/sable" --manual) || fail "the manual differs"

for program in "$usr"/bin/*; do
  uses_library_in "$usr/$lib" "$program"
done
command_answers "$usr/bin/sable"
links_by_pkg_config "$usr" "$lib"
ln -s usr/lib root/lib # as on Debian, where CMake may search / before /usr
links_by_cmake "$scratch/root" "$lib"
provider_encrypts "$modules"
same "the provider's folder" "$(PKG_CONFIG_PATH=$usr/$lib/pkgconfig pkg-config --variable=modulesdir sable | xargs realpath)" "$modules"
