/* A plan's approximations, on ciphertexts. */
#ifndef SBL_TABLE_PACKED_CKKS_FUNCTION_H
#define SBL_TABLE_PACKED_CKKS_FUNCTION_H

#include "table/packed/packed.h"

/* Of one conversion to a double, with its power of ten. */
enum { SBL_CKKS_STEP_ROUNDINGS = 4 };

/* The hook `apply` of sbl_packed_scheme. */
sable_status sbl_ckks_table_apply(sable_stream *stream, sbl_packed_value *out,
                                  const sable_server_key *key,
                                  const sbl_approximation *approximation,
                                  const sbl_packed_value *in);

#endif
