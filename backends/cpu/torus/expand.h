#ifndef SBL_CPU_TORUS_EXPAND_H
#define SBL_CPU_TORUS_EXPAND_H

#include "device/torus_kernels.h"

/* One copy serves every instruction set, because libcrypto picks its own. */
sable_status sbl_cpu_expand(sable_stream *stream, const sbl_expand_job *job);

#endif
