/* What the imports and exports of bare arrays share. */
#ifndef SBL_TFHE_RAW_H
#define SBL_TFHE_RAW_H

#include "sable/tfhe_raw.h"
#include "tfhe/set.h"

/* The set and the owner that an import names. Checks the set as key generation does. */
sable_status sbl_tfhe_import_origin(sbl_tfhe_set *set, sbl_owner *owner,
                                    const sable_tfhe_params *params,
                                    const sable_fingerprint *fingerprint);

sable_tfhe_raw_sizes sbl_tfhe_raw_sizes(const sbl_tfhe_set *set);

/* Refuses an array of another size, and NULL unless it is empty. */
sable_status sbl_tfhe_raw_check(const void *words, size_t size, size_t expected, const char *what);

#endif
