/* All of Sable. Each header below is the contract of one feature. */
#ifndef SABLE_SABLE_H
#define SABLE_SABLE_H

#include "sable/bfv.h"
#include "sable/bootstrap.h"
#include "sable/cipher.h"
#include "sable/ckks.h"
#include "sable/cuda_memory.h"
#include "sable/device.h"
#include "sable/expression.h"
#include "sable/file.h"
#include "sable/function.h"
#include "sable/gates.h"
#include "sable/integer.h"
#include "sable/key.h"
#include "sable/lookup.h"
#include "sable/matrix.h"
#include "sable/ring.h"
#include "sable/rlwe.h"
#include "sable/seal.h"
#include "sable/seed.h"
#include "sable/status.h"
#include "sable/table.h"
#include "sable/table_keys.h"
#include "sable/tfhe.h"
#include "sable/tfhe_raw.h"
#include "sable/torus.h"
#include "sable/transcipher.h"
#include "sable/vector.h"

#endif
