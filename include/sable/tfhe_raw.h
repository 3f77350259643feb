/* TFHE keys and blocks to and from bare arrays on the host, in the layouts of sable/torus.h, which
 * are TFHE-rs's. Words have the set's `word_bits`, and those of the keyswitch key its
 * `keyswitch_bits`: set that to 64 for a key with 64-bit words. Sizes are in bytes and must be
 * exact, and arrays need no alignment. An import copies its arrays.
 *
 * Bare words do not say whose they are, so each import takes the parameters and a fingerprint.
 * Objects with the same of both belong together. For material from elsewhere, pick any fingerprint
 * that you use for no other key; for a key that Sable made, take the one in its sable_key_info.
 * Sable believes what it is told: it checks the parameters as key generation does, but cannot tell
 * whether the words were made with them, or with one secret. */
#ifndef SABLE_TFHE_RAW_H
#define SABLE_TFHE_RAW_H

#include <stddef.h>

#include "sable/tfhe.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The bytes of a set's arrays. */
typedef struct sable_tfhe_raw_sizes {
  size_t struct_size; /* set it to sizeof(sable_tfhe_raw_sizes) */
  size_t large_key;
  size_t small_key;
  size_t keyswitch_key;
  size_t bootstrap_key;
  size_t block;
} sable_tfhe_raw_sizes;

sable_status sable_tfhe_raw_sizes_of(sable_tfhe_raw_sizes *sizes, const sable_tfhe_params *params);

/* ---- Secret keys: a word for each bit. Wiping the arrays is the caller's task. ---- */

/* A word that is neither 0 nor 1 is SABLE_ERROR_DATA. */
sable_status sable_tfhe_secret_key_import(sable_secret_key **key, const sable_tfhe_params *params,
                                          const sable_fingerprint *fingerprint, const void *large,
                                          size_t large_size, const void *small, size_t small_size);
sable_status sable_tfhe_secret_key_export(void *large, size_t large_size, void *small,
                                          size_t small_size, const sable_secret_key *key);

/* ---- Server keys: whole ciphertexts, the bootstrap key's as coefficients and not spectra ---- */

/* The key has no seeds, so it is stored whole. It runs lookups and gates, and has none of the
 * optional parts that key generation can add. */
sable_status sable_tfhe_server_key_import(sable_server_key **key, const sable_tfhe_params *params,
                                          const sable_fingerprint *fingerprint,
                                          const void *keyswitch, size_t keyswitch_size,
                                          const void *bootstrap, size_t bootstrap_size);

/* Expands the masks of a generated key, on all cores. */
sable_status sable_tfhe_server_key_export(void *keyswitch, size_t keyswitch_size, void *bootstrap,
                                          size_t bootstrap_size, const sable_server_key *key);

/* ---- Blocks: whole ciphertexts, end to end ---- */

/* `noise` is a bound as sable_tfhe_blocks_noise gives it: 1 covers fresh blocks and the results of
 * lookups. The words may be reused as sable_buffer_write says. */
sable_status sable_tfhe_blocks_import(sable_stream *stream, sable_tfhe_blocks **out,
                                      const sable_tfhe_params *params,
                                      const sable_fingerprint *fingerprint, const void *words,
                                      size_t size, double noise);

/* Waits for the stream. */
sable_status sable_tfhe_blocks_export(sable_stream *stream, void *words, size_t size,
                                      const sable_tfhe_blocks *in);

#ifdef __cplusplus
}
#endif
#endif
