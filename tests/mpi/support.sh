# shellcheck shell=sh
# What the tests of sable-mpi add to those of the command. It must lie beside PATH-TO-SABLE.

tests=$(realpath "$(dirname "$0")/..")
# shellcheck source=tests/cli/support.sh
. "$tests/cli/support.sh"

sable_mpi=$program-mpi
local_mpirun() { "$tests/mpi/local-mpirun.sh" "$@"; }

# on_ranks COUNT ARGUMENT...
on_ranks() {
  count=$1
  shift
  local_mpirun -n "$count" "$sable_mpi" query --device "$device" --key k/server.key "$@"
}
