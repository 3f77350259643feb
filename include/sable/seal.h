/* A server for clients that encrypt with Microsoft SEAL 3.6 to 4.x, TenSEAL or node-seal. It loads
 * what SEAL's `save` wrote for BFV and CKKS, computes with the meaning of SEAL's Evaluator, and
 * saves what SEAL loads and decrypts. It takes no secret key.
 *
 * SEAL's files carry no bound on noise and no mark of their key. So, unlike sable/vector.h, these
 * calls cannot refuse a result whose noise is spent, nor a key of another client with the same
 * parameters: as in SEAL, the client then decrypts wrong values.
 *
 * No object ever changes. Contexts and keys belong to no device, and any number of threads may use
 * them; a key is copied to a device, with one wait, when it is first used there. Ciphertexts and
 * plaintexts live on a device, and follow the rules for the arrays of sable/vector.h on streams and
 * freeing. Each call queues its work and creates its output, which may be the variable that held an
 * operand; that operand is not freed by it. Objects may be freed in any order, and NULL may be
 * freed. Objects of unequal parameters are SABLE_ERROR_KEY together.
 *
 * In a build without zlib, zstd and libb2, loading a context is SABLE_ERROR_UNSUPPORTED. */
#ifndef SABLE_SEAL_H
#define SABLE_SEAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "sable/device.h"
#include "sable/file.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sable_seal_context sable_seal_context;
typedef struct sable_seal_public_key sable_seal_public_key;
typedef struct sable_seal_relin_keys sable_seal_relin_keys;
typedef struct sable_seal_galois_keys sable_seal_galois_keys;
typedef struct sable_seal_plaintext sable_seal_plaintext;
typedef struct sable_seal_ciphertext sable_seal_ciphertext;

void sable_seal_context_free(sable_seal_context *context);
void sable_seal_public_key_free(sable_seal_public_key *key);
void sable_seal_relin_keys_free(sable_seal_relin_keys *keys);
void sable_seal_galois_keys_free(sable_seal_galois_keys *keys);
void sable_seal_plaintext_free(sable_seal_plaintext *plaintext);
void sable_seal_ciphertext_free(sable_seal_ciphertext *ciphertext);

/* ---- Loading ----
 *
 * Each call reads one object from the start of `bytes`, in any compression, seeded or not, and has
 * done with them when it returns. `*used` gets the object's size, or 0 on failure, so that the next
 * one can be read from there. If `used` is NULL, bytes after the object are refused.
 *
 * The bytes need not be trusted. An object that is damaged, cut short or of another kind is
 * SABLE_ERROR_FORMAT, and one made for other parameters is SABLE_ERROR_KEY. No more is decompressed
 * or allocated than the parameters allow. SABLE_ERROR_UNSUPPORTED is for BGV, secret keys, N
 * outside 2^10 to 2^17, more than 64 primes, more Galois keys than the options allow, ciphertexts
 * of more than three polynomials, BFV data in NTT form, and CKKS data outside it. */

typedef struct sable_seal_options {
  size_t struct_size; /* set it to sizeof(sable_seal_options) */
  /* SEAL's table allows a modulus of 27, 54, 109, 218, 438 and 881 bits for N = 2^10 to 2^15, and
   * above that sable_rlwe_secure_bits holds. Without this a larger one is SABLE_ERROR_INSECURE. */
  bool allow_insecure;
  /* The most Galois keys that one object may hold; 0 means 64. SEAL's default set has up to 32. */
  uint32_t max_galois_keys;
} sable_seal_options;

/* From SEAL's EncryptionParameters. `options` may be NULL. */
sable_status sable_seal_context_load(sable_seal_context **context, size_t *used, const void *bytes,
                                     size_t size, const sable_seal_options *options);

sable_status sable_seal_public_key_load(sable_seal_public_key **key, size_t *used,
                                        const sable_seal_context *context, const void *bytes,
                                        size_t size);
sable_status sable_seal_relin_keys_load(sable_seal_relin_keys **keys, size_t *used,
                                        const sable_seal_context *context, const void *bytes,
                                        size_t size);
sable_status sable_seal_galois_keys_load(sable_seal_galois_keys **keys, size_t *used,
                                         const sable_seal_context *context, const void *bytes,
                                         size_t size);

sable_status sable_seal_plaintext_load(sable_stream *stream, sable_seal_plaintext **out,
                                       size_t *used, const sable_seal_context *context,
                                       const void *bytes, size_t size);
sable_status sable_seal_ciphertext_load(sable_stream *stream, sable_seal_ciphertext **out,
                                        size_t *used, const sable_seal_context *context,
                                        const void *bytes, size_t size);

/* ---- Saving. It waits for the stream. ----
 *
 * An object gets the version of SEAL that saved the parameters of its context, because SEAL refuses
 * most others. A result has the context of its first operand.
 *
 * A `capacity` of sable_seal_data_info's `save_size` is enough for any compression. `*size` gets
 * the bytes that were written.
 *
 * A transparent ciphertext, such as c - c or c times 0, can be read without the key, and SEAL's
 * Evaluator throws on one. Here it may be computed with, but saving it is SABLE_ERROR_INSECURE:
 * add an encryption of 0 first. */

typedef enum sable_seal_compression {
  SABLE_SEAL_UNCOMPRESSED = 0,
  SABLE_SEAL_ZLIB = 1,
  SABLE_SEAL_ZSTD = 2
} sable_seal_compression;

sable_status sable_seal_plaintext_save(sable_stream *stream, void *bytes, size_t capacity,
                                       size_t *size, const sable_seal_plaintext *in,
                                       sable_seal_compression compression);
sable_status sable_seal_ciphertext_save(sable_stream *stream, void *bytes, size_t capacity,
                                        size_t *size, const sable_seal_ciphertext *in,
                                        sable_seal_compression compression);

/* ---- Descriptions. Set their `struct_size` first. ---- */

/* Without parameters a public key looks like a ciphertext, and a secret key like a plaintext. */
typedef enum sable_seal_kind {
  SABLE_SEAL_UNKNOWN = 0,
  SABLE_SEAL_PARAMETERS = 1,
  SABLE_SEAL_PLAINTEXT_OR_SECRET_KEY = 2,
  SABLE_SEAL_CIPHERTEXT_OR_PUBLIC_KEY = 3,
  SABLE_SEAL_RELIN_KEYS = 4,
  SABLE_SEAL_GALOIS_KEYS = 5
} sable_seal_kind;

typedef struct sable_seal_object_info {
  size_t struct_size;
  sable_seal_kind kind;
  const char *kind_name; /* for people; it lasts as long as the process */
  uint32_t major_version;
  uint32_t minor_version;
  sable_seal_compression compression;
  uint64_t size; /* of the whole object, as its header says */
} sable_seal_object_info;

/* Tells what an object seems to be from its start; 256 KiB of it are enough. */
sable_status sable_seal_identify(sable_seal_object_info *info, const void *bytes, size_t size);

/* A level is SEAL's chain index: data at level L has the first L + 1 primes. */
typedef struct sable_seal_context_info {
  size_t struct_size;
  sable_scheme scheme;
  uint32_t polynomial_size; /* N */
  uint32_t slot_count;      /* N / 2 for CKKS; for BFV N, or 0 if t allows no batching */
  uint32_t top_level;       /* of fresh data */
  uint32_t lowest_level;    /* 0, unless BFV's t is not below the first prime */
  uint32_t prime_count;     /* with the special prime, which a modulus of one prime lacks */
  const uint64_t *primes;   /* they last as long as the context */
  uint64_t plain_modulus;   /* BFV's t, or 0 */
  uint32_t modulus_bits;    /* of the product of all primes */
  bool insecure;            /* it needed the opt-in */
} sable_seal_context_info;

sable_status sable_seal_context_describe(sable_seal_context_info *info,
                                         const sable_seal_context *context);

typedef struct sable_seal_data_info {
  size_t struct_size;
  uint32_t level;      /* a plaintext of BFV serves every level, and has the top one */
  uint32_t part_count; /* SEAL's size: 2 or 3 polynomials, or 1 for a plaintext */
  double scale;        /* 1 for BFV */
  size_t save_size;
  sable_device *device;
} sable_seal_data_info;

sable_status sable_seal_plaintext_describe(sable_seal_data_info *info,
                                           const sable_seal_plaintext *plaintext);
sable_status sable_seal_ciphertext_describe(sable_seal_data_info *info,
                                            const sable_seal_ciphertext *ciphertext);

/* ---- The server's own values, from ordinary host memory. Slots after `count` are 0. ---- */

/* BFV, as SEAL's BatchEncoder. Any value is reduced modulo t. */
sable_status sable_seal_encode_integers(sable_stream *stream, sable_seal_plaintext **out,
                                        const sable_seal_context *context, const int64_t *values,
                                        size_t count);

/* BFV: the same value in every slot. It needs no batching. */
sable_status sable_seal_encode_integer(sable_stream *stream, sable_seal_plaintext **out,
                                       const sable_seal_context *context, int64_t value);

/* CKKS, as SEAL's CKKSEncoder. Complex values are `count` pairs, the real part first. NaN, infinity
 * and a value too large for the level's modulus are SABLE_ERROR_DATA. */
sable_status sable_seal_encode_reals(sable_stream *stream, sable_seal_plaintext **out,
                                     const sable_seal_context *context, const double *values,
                                     size_t count, uint32_t level, double scale);
sable_status sable_seal_encode_complex(sable_stream *stream, sable_seal_plaintext **out,
                                       const sable_seal_context *context, const double *values,
                                       size_t count, uint32_t level, double scale);

/* CKKS: the same value in every slot. */
sable_status sable_seal_encode_real(sable_stream *stream, sable_seal_plaintext **out,
                                    const sable_seal_context *context, double value, uint32_t level,
                                    double scale);

/* At the plaintext's level and scale. The randomness is drawn on the CPU, and wiped after use. */
sable_status sable_seal_encrypt(sable_stream *stream, sable_seal_ciphertext **out,
                                const sable_seal_public_key *key, const sable_seal_plaintext *in);

/* ---- Arithmetic ----
 *
 * Of two operands at unequal levels, the higher is switched down to the other. The terms of a CKKS
 * sum need equal scales, or one that is a whole multiple of the other, which the result then has;
 * any others are SABLE_ERROR_ARGUMENT. A product has the product of the scales, and nothing
 * rescales unasked. A scale too large for its level's modulus, which SEAL would not decode, and a
 * step below the lowest level are SABLE_ERROR_NOISE. A call of the other scheme is
 * SABLE_ERROR_UNSUPPORTED. */

sable_status sable_seal_negate(sable_stream *stream, sable_seal_ciphertext **out,
                               const sable_seal_ciphertext *in);
sable_status sable_seal_add(sable_stream *stream, sable_seal_ciphertext **out,
                            const sable_seal_ciphertext *left, const sable_seal_ciphertext *right);
sable_status sable_seal_subtract(sable_stream *stream, sable_seal_ciphertext **out,
                                 const sable_seal_ciphertext *left,
                                 const sable_seal_ciphertext *right);

sable_status sable_seal_add_plain(sable_stream *stream, sable_seal_ciphertext **out,
                                  const sable_seal_ciphertext *left,
                                  const sable_seal_plaintext *right);
sable_status sable_seal_subtract_plain(sable_stream *stream, sable_seal_ciphertext **out,
                                       const sable_seal_ciphertext *left,
                                       const sable_seal_plaintext *right);
sable_status sable_seal_multiply_plain(sable_stream *stream, sable_seal_ciphertext **out,
                                       const sable_seal_ciphertext *left,
                                       const sable_seal_plaintext *right);

/* These take ciphertexts of two polynomials, and give one of three. */
sable_status sable_seal_multiply(sable_stream *stream, sable_seal_ciphertext **out,
                                 const sable_seal_ciphertext *left,
                                 const sable_seal_ciphertext *right);
sable_status sable_seal_square(sable_stream *stream, sable_seal_ciphertext **out,
                               const sable_seal_ciphertext *in);

/* A ciphertext of two polynomials comes back as it is. */
sable_status sable_seal_relinearize(sable_stream *stream, sable_seal_ciphertext **out,
                                    const sable_seal_relin_keys *keys,
                                    const sable_seal_ciphertext *in);

/* The result of sable_seal_multiply and then sable_seal_relinearize, in less time. */
sable_status sable_seal_multiply_relinearize(sable_stream *stream, sable_seal_ciphertext **out,
                                             const sable_seal_relin_keys *keys,
                                             const sable_seal_ciphertext *left,
                                             const sable_seal_ciphertext *right);

/* ---- Levels and scales ---- */

/* CKKS: SEAL's rescale_to_next, which divides the scale by the prime that it drops. */
sable_status sable_seal_rescale(sable_stream *stream, sable_seal_ciphertext **out,
                                const sable_seal_ciphertext *in);

/* SEAL's mod_switch_to: the same values and scale at a level no higher. */
sable_status sable_seal_mod_switch(sable_stream *stream, sable_seal_ciphertext **out,
                                   const sable_seal_ciphertext *in, uint32_t level);

/* CKKS: the same polynomials under another scale, so the values change by old / new. */
sable_status sable_seal_set_scale(sable_stream *stream, sable_seal_ciphertext **out,
                                  const sable_seal_ciphertext *in, double scale);

/* ---- Across slots, for ciphertexts of two polynomials. A missing key is SABLE_ERROR_UNSUPPORTED.
 * BFV's slots are two rows of N / 2, and CKKS's are one. ---- */

/* SEAL's rotate_rows and rotate_vector: slot i of each row takes the value of slot i + `steps`,
 * modulo N / 2. A rotation with no key of its own is composed of the fewest that have one, at most
 * log2(N / 2). */
sable_status sable_seal_rotate(sable_stream *stream, sable_seal_ciphertext **out,
                               const sable_seal_galois_keys *keys, const sable_seal_ciphertext *in,
                               int64_t steps);

/* The first is BFV's rotate_columns, and the second is CKKS's complex_conjugate. */
sable_status sable_seal_swap_rows(sable_stream *stream, sable_seal_ciphertext **out,
                                  const sable_seal_galois_keys *keys,
                                  const sable_seal_ciphertext *in);
sable_status sable_seal_conjugate(sable_stream *stream, sable_seal_ciphertext **out,
                                  const sable_seal_galois_keys *keys,
                                  const sable_seal_ciphertext *in);

#ifdef __cplusplus
}
#endif
#endif
