/* The OpenCL table of block cipher kernels. */
#ifndef SBL_OPENCL_CIPHER_KERNELS_H
#define SBL_OPENCL_CIPHER_KERNELS_H

#include "device/cipher_kernels.h"

extern const sbl_cipher_kernels sbl_opencl_cipher_kernels;

#endif
