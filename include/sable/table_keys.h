/* Parameters for tables under BFV or CKKS, from the numbers that `sable keygen` takes. A query that
 * is refused names the numbers that would do. docs/queries.md says what each one buys.
 *
 *   sable_table_needs_named(&needs, SABLE_SCHEME_CKKS, "default");
 *   sable_table_params_choose(&params, &needs);
 *   sable_rlwe_secret_key_generate(&secret, &params);
 *   sable_rlwe_server_key_generate(&server, secret, NULL);    (queries need no rotations)
 *
 * Tables also work with any other parameters of these schemes. */
#ifndef SABLE_TABLE_KEYS_H
#define SABLE_TABLE_KEYS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "sable/rlwe.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A field of the other scheme must be 0. */
typedef struct sable_table_needs {
  size_t struct_size; /* set it to sizeof(sable_table_needs) */
  sable_scheme scheme;
  uint32_t depth;         /* products of columns, one after another; a function takes several */
  uint32_t plain_bits;    /* BFV: the width of the widest result */
  uint32_t scale_bits;    /* CKKS: each one halves the noise in a result */
  uint32_t headroom_bits; /* CKKS: the room for a result of the full depth to grow in */
  bool insecure;          /* takes a small ring, which is quick and protects nothing */
} sable_table_needs;

/* The names are "default" and "insecure-test"; sable_table_needs_name_at gives NULL after them.
 * Set `struct_size` first. Another name or scheme is SABLE_ERROR_ARGUMENT. */
sable_status sable_table_needs_named(sable_table_needs *needs, sable_scheme scheme,
                                     const char *name);
const char *sable_table_needs_name_at(size_t index);

/* Fails as sable_bfv_params_choose and sable_ckks_params_choose do. */
sable_status sable_table_params_choose(sable_rlwe_params *params, const sable_table_needs *needs);

/* What the parameters of a key offer, which is at least what was asked for. */
sable_status sable_table_needs_met(sable_table_needs *needs, const sable_rlwe_context *context);

#ifdef __cplusplus
}
#endif
#endif
