/* The parts of a server key for wide lookups. */
#ifndef SBL_TFHE_WIDE_KEY_H
#define SBL_TFHE_WIDE_KEY_H

#include "tfhe/server_key.h"
#include "tfhe/wide_set.h"

extern const sbl_tfhe_feature sbl_tfhe_wide_feature;

/* Fills in its two among the designs of all parts. */
void sbl_wide_key_design(sbl_part_design *designs, const sbl_wide_set *wide);

#endif
