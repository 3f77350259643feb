#!/usr/bin/env bash
# Installs the Debian or Ubuntu packages that are missing, and does nothing if none is.
# It looks for programs and headers, so those from any other source count too.
# The CUDA toolkit is never installed: without nvcc, the build leaves that back end out.
#
# usage: install-packages.sh (build | package | test | fuzz | lint)...
set -euo pipefail

missing=()

need_program() {
  command -v "$1" >/dev/null || missing+=("$2")
}

need_header() {
  "${CC:-cc}" -E -include "$1" -x c /dev/null &>/dev/null || missing+=("$2")
}

need_clang_openmp() {
  compgen -G '/usr/lib/llvm-14/lib/clang/*/include/omp.h' >/dev/null || missing+=(libomp-14-dev)
}

find_missing() {
  case $1 in
  build)
    need_program "${CC:-cc}" gcc
    need_program "${CXX:-c++}" g++
    need_program make make
    need_program cmake cmake
    need_header stdio.h libc6-dev
    need_header openssl/evp.h libssl-dev
    need_header csv.h libcsv-dev
    # Optional, so a system without apt is not stopped for it.
    if hash apt-get 2>/dev/null; then
      need_header CL/cl.h ocl-icd-opencl-dev
      need_header zlib.h zlib1g-dev
      need_header zstd.h libzstd-dev
      need_header blake2.h libb2-dev
    fi
    ;;
  package)
    need_program dpkg-shlibdeps dpkg-dev
    need_program file file
    ;;
  test)
    ! hash apt-get 2>/dev/null || find_missing package
    need_program pkg-config pkgconf
    need_program git git
    need_program groff groff-base
    need_program zsh zsh
    [[ -e /usr/share/bash-completion/bash_completion ]] || missing+=(bash-completion)
    need_header cmocka.h libcmocka-dev
    need_header gcrypt.h libgcrypt20-dev
    need_program openssl openssl
    need_program perl perl
    need_program valgrind valgrind
    need_header sqlite3.h libsqlite3-dev
    need_program sqlite3 sqlite3
    need_program mpirun openmpi-bin
    # openmpi-bin brings mpicc, but not the headers.
    CC=mpicc need_header mpi.h libopenmpi-dev
    python3 -c 'import ensurepip' &>/dev/null || missing+=(python3-venv)
    [[ -e /etc/OpenCL/vendors/pocl.icd ]] || missing+=(pocl-opencl-icd)
    ;;
  fuzz)
    need_program clang-14 clang-14
    compgen -G '/usr/lib/llvm-14/lib/clang/*/lib/linux/libclang_rt.fuzzer*' >/dev/null ||
      missing+=(libclang-rt-14-dev)
    need_clang_openmp
    ;;
  lint)
    need_program git git
    need_program clang-format-14 clang-format-14
    need_program clang-tidy-14 clang-tidy-14
    need_program shellcheck shellcheck
    need_clang_openmp
    ;;
  *)
    echo "usage: $0 (build | package | test | fuzz | lint)..." >&2
    exit 2
    ;;
  esac
}

for purpose; do
  find_missing "$purpose"
done
((${#missing[@]})) || exit 0

as_root=()
((EUID == 0)) || as_root=(sudo)
if ! hash apt-get "${as_root[@]}" 2>/dev/null; then
  echo "Sable needs these packages, by their Debian names: ${missing[*]}" >&2
  echo "Install them as root, and run this again." >&2
  exit 1
fi

echo "Installing ${missing[*]}"
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
  apt-get install -qq --no-install-recommends "${missing[@]}"
