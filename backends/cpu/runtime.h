#ifndef SBL_CPU_RUNTIME_H
#define SBL_CPU_RUNTIME_H

#include "device/backend.h"

extern const sbl_runtime sbl_cpu_runtime;

#endif
