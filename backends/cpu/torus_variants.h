/* The TFHE kernels, built from one source for each instruction set. */
#ifndef SBL_CPU_TORUS_VARIANTS_H
#define SBL_CPU_TORUS_VARIANTS_H

#include "device/torus_kernels.h"

extern const sbl_torus_kernels sbl_cpu_torus_baseline;
#ifdef __x86_64__
extern const sbl_torus_kernels sbl_cpu_torus_avx2;
extern const sbl_torus_kernels sbl_cpu_torus_avx512;
#endif

#endif
