#!/bin/sh
# Open MPI's mpirun, held to this machine: shared memory and loopback, and no probes for hardware.
# Usage: local-mpirun.sh MPIRUN-ARGUMENT...

export HWLOC_COMPONENTS=-gl,-opencl PMIX_MCA_psec=native OMP_NUM_THREADS=1
# Open MPI does not free all that it takes.
export ASAN_OPTIONS=detect_leaks=0

exec mpirun --allow-run-as-root --oversubscribe --bind-to none --quiet --stdin none \
  --mca plm isolated --mca oob_tcp_if_include lo --mca oob_tcp_disable_ipv6_family 1 \
  --mca pml ob1 --mca btl self,vader --mca osc sm \
  --mca btl_vader_single_copy_mechanism none --mca odls_base_sigkill_timeout 0 "$@"
