/* TFHE: small encrypted numbers, called blocks, that can be added, scaled and put through any
 * table. sable/integer.h builds wide integers from them, and sable/torus.h has the raw steps.
 *
 * With b message bits, a block holds a number modulo 2^(b+1). The top bit is padding: keep it
 * clear, and a lookup can apply any table. Values are not tracked, so that is the caller's task.
 * Noise is tracked, and what would not decrypt reliably is refused with SABLE_ERROR_NOISE.
 * Objects of different keys never mix: that is SABLE_ERROR_KEY. */
#ifndef SABLE_TFHE_H
#define SABLE_TFHE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "sable/key.h"
#include "sable/torus.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Parameters. docs/parameters.md explains them. ---- */

/* Set exactly one of the two. */
typedef struct sable_tfhe_noise {
  /* T-uniform: uniform from -2^b to 2^b, in words of `word_bits`, with half weight on the ends. */
  uint32_t bound_log;
  /* Gaussian: the standard deviation, as a fraction of the torus. */
  double deviation;
} sable_tfhe_noise;

enum { SABLE_TFHE_LOG2_FAILURE_BOUND = -128 }; /* unless the parameters state another */

typedef struct sable_tfhe_params {
  size_t struct_size;          /* set it to sizeof(sable_tfhe_params) */
  uint32_t message_bits;       /* from 1 to 8, without the padding bit */
  uint32_t max_norm;           /* the largest 2-norm of the weights between two lookups */
  uint32_t word_bits;          /* 32 or 64 */
  uint32_t lwe_dimension;      /* n, of the small key */
  uint32_t glwe_dimension;     /* k; the large key has kN bits */
  uint32_t polynomial_size;    /* N */
  uint32_t group_size;         /* 1 for the classic bootstrap, 2 to 4 for the multi-bit one */
  uint32_t keyswitch_bits;     /* of the keyswitch key's words: 32, or `word_bits` */
  sable_tfhe_noise lwe_noise;  /* of encryptions under the small key */
  sable_tfhe_noise glwe_noise; /* of encryptions under the large key */
  sable_decomposition bootstrap;
  sable_decomposition keyswitch;
  bool centred; /* the modulus switch of sable_bootstrap_options; classic bootstrap only */
  /* Blocks rest under the small key, and a lookup is a bootstrap and then a keyswitch, which must
   * keep the width of the words. Otherwise they rest under the large key, and it comes first. */
  bool under_small_key;
  bool allow_insecure; /* accepts any valid set, however weak or unreliable */
  /* A lookup or a gate may fail with probability 2 to this power. 0 stands for the usual bound.
   * Files do not hold it, and no other step aims below the usual one. */
  int32_t log2_failure_bound;
} sable_tfhe_params;

/* The names of the named sets, in turn; NULL past the last:
 *   "default"                       4 bits; the set for integers and tables
 *   "4bit-classic", "4bit-group3"   the same, with other bootstraps
 *   "2bit", "2bit-classic", "6bit", "6bit-classic", "8bit"
 *   "boolean"                       1 bit on 32-bit words, for sable/gates.h
 *   "insecure-test"                 tiny, protects nothing, and comes with `allow_insecure` set
 * The bound on failures is 2^-64 for "boolean", and 2^-128 for the other secure sets. */
const char *sable_tfhe_params_name_at(size_t index);

/* Fills in a named set. Set `struct_size` first. */
sable_status sable_tfhe_params_named(sable_tfhe_params *params, const char *name);

/* What key generation checks: SABLE_ERROR_ARGUMENT for an invalid set, and SABLE_ERROR_INSECURE
 * for an insecure one, or SABLE_ERROR_NOISE for one that misses its bound on failures, without the
 * opt-in. */
sable_status sable_tfhe_params_check(const sable_tfhe_params *params);

/* What follows from a set. Variances are the noise model's, in fractions of the torus, squared. */
typedef struct sable_tfhe_params_info {
  size_t struct_size; /* set it to sizeof(sable_tfhe_params_info) */
  char name[SABLE_PARAMS_NAME_SIZE];
  bool insecure;                  /* below 128-bit security, or failing more often than 2^-64 */
  size_t block_size;              /* bytes of a whole ciphertext */
  size_t server_key_size;         /* stored bytes of the keyswitch and bootstrap keys */
  double fresh_variance;          /* of a block that the secret key has encrypted */
  double keyswitch_variance;      /* that the keyswitch adds */
  double modulus_switch_variance; /* that the modulus switch adds */
  double bootstrap_variance;      /* of a blind rotation: the sum of the next four */
  double bootstrap_key_variance;
  double bootstrap_rounding_variance;
  double bootstrap_fft_variance;
  double bootstrap_table_variance; /* the FFT's error on the clear table, for the worst table */
  double result_variance;          /* of a lookup's result, with the keyswitch if that comes last */
  double log2_failure; /* of one lookup whose input has all the noise that `max_norm` allows */
} sable_tfhe_params_info;

/* Describes any valid set, weak or not. */
sable_status sable_tfhe_params_describe(sable_tfhe_params_info *info,
                                        const sable_tfhe_params *params);

/* ---- Keys. They are made on the CPU, on all its cores; sable/key.h saves and frees them. ---- */

/* NULL parameters are the default set. */
sable_status sable_tfhe_secret_key_generate(sable_secret_key **key,
                                            const sable_tfhe_params *params);
sable_status sable_tfhe_public_key_generate(sable_public_key **key, const sable_secret_key *secret);

/* Large parts that a server key gets only on request. NULL asks for none. */
typedef struct sable_tfhe_key_options {
  size_t struct_size; /* set it to sizeof(sable_tfhe_key_options) */
  bool wide_lookups;  /* for sable/lookup.h */
  bool transcipher;   /* for sable/transcipher.h */
} sable_tfhe_key_options;

/* A part that the parameters cannot have is SABLE_ERROR_UNSUPPORTED, and so is any later call that
 * needs a part which its key lacks. */
sable_status sable_tfhe_server_key_generate(sable_server_key **key, const sable_secret_key *secret,
                                            const sable_tfhe_key_options *options);

/* A key's parameters. Set `struct_size` first. */
sable_status sable_tfhe_secret_key_params(sable_tfhe_params *params, const sable_secret_key *key);
sable_status sable_tfhe_public_key_params(sable_tfhe_params *params, const sable_public_key *key);
sable_status sable_tfhe_server_key_params(sable_tfhe_params *params, const sable_server_key *key);

/* ---- Arrays of blocks on a device ----
 *
 * An array never changes: each call queues its work on the stream and creates its output. An
 * array may be empty. Another stream of the same device may use it once the stream that made it
 * has been waited for. Freeing it counts as a use of the stream that made it, even if that stream
 * has been freed; wait first for any other stream that has used it. */

typedef struct sable_tfhe_blocks sable_tfhe_blocks;

/* Values must be below 2^message_bits, or it is SABLE_ERROR_DATA. No secret reaches the device. */
sable_status sable_tfhe_blocks_encrypt(sable_stream *stream, sable_tfhe_blocks **out,
                                       const sable_secret_key *key, const uint32_t *values,
                                       size_t count);

/* Waits for the stream. `count` must be the array's. The values include the padding bit. */
sable_status sable_tfhe_blocks_decrypt(sable_stream *stream, uint32_t *values, size_t count,
                                       const sable_secret_key *key, const sable_tfhe_blocks *in);

void sable_tfhe_blocks_free(sable_tfhe_blocks *blocks); /* NULL is allowed */
size_t sable_tfhe_blocks_count(const sable_tfhe_blocks *blocks);

/* A bound on the standard deviation of the blocks' noise, where that of a lookup's result is 1
 * and that of a fresh block is far less. A sum has the sum of its terms' bounds, which holds even
 * if the terms are related, and a product has its largest factor times the bound. */
double sable_tfhe_blocks_noise(const sable_tfhe_blocks *blocks);

/* Block by block, modulo 2^(message_bits+1). Both operands must have the same count. */
sable_status sable_tfhe_blocks_negate(sable_stream *stream, sable_tfhe_blocks **out,
                                      const sable_tfhe_blocks *in);
sable_status sable_tfhe_blocks_add(sable_stream *stream, sable_tfhe_blocks **out,
                                   const sable_tfhe_blocks *left, const sable_tfhe_blocks *right);
sable_status sable_tfhe_blocks_subtract(sable_stream *stream, sable_tfhe_blocks **out,
                                        const sable_tfhe_blocks *left,
                                        const sable_tfhe_blocks *right);

/* `count` is the array's, or 1 for the same clear value throughout. */
sable_status sable_tfhe_blocks_add_clear(sable_stream *stream, sable_tfhe_blocks **out,
                                         const sable_tfhe_blocks *in, const int32_t *values,
                                         size_t count);
sable_status sable_tfhe_blocks_multiply_clear(sable_stream *stream, sable_tfhe_blocks **out,
                                              const sable_tfhe_blocks *in, const int32_t *factors,
                                              size_t count);

/* Replaces each block's value v by entry v of a table, and its noise, which must be at most
 * `max_norm`, by 1. This is a keyswitch and a bootstrap, in chunks under the stream's budget.
 *
 * `tables` holds `table_count` tables of 2^message_bits entries, read modulo 2^(message_bits+1).
 * Block i takes table `table_indices`[i] or, if that is NULL, table i modulo `table_count`.
 * A value with its padding bit set gives minus the entry of the value without it. */
sable_status sable_tfhe_blocks_lookup(sable_stream *stream, sable_tfhe_blocks **out,
                                      const sable_server_key *key, const sable_tfhe_blocks *in,
                                      const int32_t *tables, size_t table_count,
                                      const uint32_t *table_indices);

/* Zeros, or a NULL pointer to options, give the defaults. */
typedef struct sable_tfhe_lookup_options {
  size_t struct_size;            /* set it to sizeof(sable_tfhe_lookup_options) */
  sable_bootstrap_method method; /* by default the size of the array picks it */
  /* A promise that this many top bits of every value are clear, as is the padding bit. It is less
   * than `message_bits`. */
  uint32_t free_bits;
} sable_tfhe_lookup_options;

/* sable_tfhe_blocks_lookup with options, and up to 2^free_bits outputs from one blind rotation.
 *
 * Each table of 2^message_bits entries is read as 2^free_bits short tables, end to end, and output
 * j gets entry v of short table j. Every output has noise 1 and fails no more often than a plain
 * lookup. Values cannot be seen, so the promise is not checked: one that breaks it reads on into
 * the next short table, and past the last, into the first with its entries negated.
 * On failure all outputs are NULL. */
sable_status sable_tfhe_blocks_lookup_with(sable_stream *stream, sable_tfhe_blocks **outs,
                                           size_t out_count, const sable_server_key *key,
                                           const sable_tfhe_blocks *in, const int32_t *tables,
                                           size_t table_count, const uint32_t *table_indices,
                                           const sable_tfhe_lookup_options *options);

/* ---- Packed blocks: on the host, in a form for storage. Threads may share them. ---- */

typedef struct sable_tfhe_packed sable_tfhe_packed;

/* As sable_tfhe_blocks_encrypt, into a fresh seed and one word for each block, on all cores. */
sable_status sable_tfhe_packed_encrypt(sable_tfhe_packed **packed, const sable_secret_key *key,
                                       const uint32_t *values, size_t count);

/* The same with a public key, into one mask for up to 2,048 blocks and one word for each. */
sable_status sable_tfhe_packed_encrypt_public(sable_tfhe_packed **packed,
                                              const sable_public_key *key, const uint32_t *values,
                                              size_t count);

/* As sable_tfhe_blocks_decrypt, for blocks `first` to `first` + `count` - 1. Needs no device. */
sable_status sable_tfhe_packed_decrypt(uint32_t *values, size_t count, const sable_secret_key *key,
                                       const sable_tfhe_packed *packed, size_t first);

/* Packs an array as whole ciphertexts. Waits for the stream. */
sable_status sable_tfhe_blocks_pack(sable_stream *stream, sable_tfhe_packed **packed,
                                    const sable_tfhe_blocks *in);

/* Packs an array into a few bytes a block, which can be decrypted but never unpacked. It takes any
 * noise that a lookup takes. A block fails with a probability of at most 2^-128, or that of the
 * set's lookups if theirs is higher. Waits for the stream. */
sable_status sable_tfhe_blocks_compress(sable_stream *stream, sable_tfhe_packed **packed,
                                        const sable_server_key *key, const sable_tfhe_blocks *in);

/* Puts blocks `first` to `first` + `count` - 1 on the stream's device. Those from a public key each
 * cost a lookup, and arrive with noise 1. Compressed ones are SABLE_ERROR_UNSUPPORTED. */
sable_status sable_tfhe_blocks_unpack(sable_stream *stream, sable_tfhe_blocks **out,
                                      const sable_server_key *key, const sable_tfhe_packed *packed,
                                      size_t first, size_t count);

void sable_tfhe_packed_free(sable_tfhe_packed *packed); /* NULL is allowed */
size_t sable_tfhe_packed_count(const sable_tfhe_packed *packed);

/* The bytes, which last as long as `packed`. They name their key, and have no checksum. */
const void *sable_tfhe_packed_bytes(const sable_tfhe_packed *packed);
size_t sable_tfhe_packed_size(const sable_tfhe_packed *packed);

/* Checks and copies such bytes. Anything else is SABLE_ERROR_FORMAT. */
sable_status sable_tfhe_packed_from_bytes(sable_tfhe_packed **packed, const void *bytes,
                                          size_t size);

/* A file of kind SABLE_FILE_CIPHERTEXTS. Saving replaces any file but a key. */
sable_status sable_tfhe_packed_save(const sable_tfhe_packed *packed, const char *path);
sable_status sable_tfhe_packed_load(sable_tfhe_packed **packed, const char *path);

/* ---- The way down to sable/torus.h, for experts. All of it stays its object's property. ---- */

/* An array's ciphertexts, for reading. Their dimension is kN, or n if `under_small_key`, and the
 * value v is v / 2^(message_bits+1) of the torus. */
sable_buffer sable_tfhe_blocks_buffer(const sable_tfhe_blocks *blocks);

/* The two halves of a lookup, on the stream's device. Prepares the key there if need be. */
sable_status sable_tfhe_server_key_raw(sable_stream *stream, const sable_keyswitch_key **keyswitch,
                                       const sable_bootstrap_key **bootstrap,
                                       const sable_server_key *key);

/* The kN bits of the large key and the n bits of the small key, one in each byte. */
sable_status sable_tfhe_secret_key_raw(const uint8_t **large_bits, const uint8_t **small_bits,
                                       const sable_secret_key *key);

/* Writes tables as sable_tfhe_blocks_lookup takes them into `polynomials`, as sable_torus_bootstrap
 * takes them. `size` is in bytes, and must be that of `table_count` times N words. */
sable_status sable_tfhe_tables_encode(void *polynomials, size_t size,
                                      const sable_tfhe_params *params, const int32_t *tables,
                                      size_t table_count);

#ifdef __cplusplus
}
#endif
#endif
