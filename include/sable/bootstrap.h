/* CKKS without a limit on depth. A bootstrap takes vectors at SABLE_CKKS_BOOTSTRAP_ENTRY_LEVEL or
 * above, and gives nearly the same values at the top level, where fresh vectors begin. The levels
 * below the entry level serve the products that follow the last bootstrap.
 *
 * The rules of sable/vector.h and sable/ckks.h hold, but there is no decryption for sharing.
 * docs/ckks.md has an example, the precision, and the chance of failure. */
#ifndef SABLE_BOOTSTRAP_H
#define SABLE_BOOTSTRAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "sable/function.h"
#include "sable/matrix.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { SABLE_CKKS_BOOTSTRAP_ENTRY_LEVEL = 3 };

/* ---- Parameters, at the scale 2^40. The top level is the entry level plus `depth`. ---- */

#define SABLE_CKKS_BOOTSTRAP_SET_NAME "ckks16-bootstrap"

/* Zeros, or NULL in its place, give the set of that name: N = 2^16 and depth 13. */
typedef struct sable_ckks_bootstrap_needs {
  size_t struct_size;       /* set it to sizeof(sable_ckks_bootstrap_needs) */
  uint32_t depth;           /* products in a row between two bootstraps */
  double magnitude;         /* of inputs, unless their encoding says other; by default 1 */
  uint32_t polynomial_size; /* by default the smallest that is secure, which is 2^16 or more */
  bool allow_insecure;      /* for a `polynomial_size` that is too small */
} sable_ckks_bootstrap_needs;

/* Set `params->struct_size` first. Without 128-bit security it is SABLE_ERROR_INSECURE. */
sable_status sable_ckks_bootstrap_params_choose(sable_rlwe_params *params,
                                                const sable_ckks_bootstrap_needs *needs);

/* ---- Keys ---- */

/* A server key that can bootstrap `slot_count` slots, which is a power of two, or 0 for N / 2. It
 * also relinearizes, conjugates, and does what `options` asks for, which may be NULL. Their
 * `stream` makes it on a GPU. sable/key.h saves and frees it. */
sable_status sable_ckks_bootstrap_key_generate(sable_server_key **key,
                                               const sable_secret_key *secret, uint32_t slot_count,
                                               const sable_rlwe_key_options *options);

/* ---- Evaluators ---- */

/* What bootstraps need on one device. It borrows the key, which must outlive it, and never changes.
 * Other streams may use it at once; wait for them before you free it. */
typedef struct sable_ckks_evaluator sable_ckks_evaluator;

/* Zeros, or NULL in its place, give the defaults. */
typedef struct sable_ckks_evaluator_options {
  size_t struct_size;  /* set it to sizeof(sable_ckks_evaluator_options) */
  uint32_t slot_count; /* as for the key; vectors may have fewer */
  /* Your promise that no real or imaginary part is larger when it is bootstrapped; by default the
   * parameters' magnitude. A bootstrap's error is a share of it. Beyond it the error grows with the
   * cube of the value, bounds are false, and decoding may refuse the result. */
  double range;
  /* Your promise that values are real, so that two vectors cost as much as one. If it is false,
   * the imaginary parts are lost, or spoil other vectors of the array. */
  bool real;
  /* A result's bounds then count only the error since the last bootstrap. Bounds grow as in the
   * worst case, so a long iteration needs this, or they would end it although its values are good.
   */
  bool restart_bounds;
} sable_ckks_evaluator_options;

/* Encodes the bootstrap's matrices and puts the key on the stream's device, and waits. A key that
 * cannot bootstrap these slots is SABLE_ERROR_UNSUPPORTED. */
sable_status sable_ckks_evaluator_create(sable_stream *stream, sable_ckks_evaluator **evaluator,
                                         const sable_server_key *key,
                                         const sable_ckks_evaluator_options *options);

void sable_ckks_evaluator_free(sable_ckks_evaluator *evaluator); /* NULL is allowed */

typedef struct sable_ckks_evaluator_info {
  size_t struct_size; /* set it to sizeof(sable_ckks_evaluator_info) */
  uint32_t slot_count;
  uint32_t top_level;
  double range;
  double log2_failure;      /* of the bootstrap of one vector */
  size_t size;              /* bytes on the device, apart from the key */
  uint64_t bootstrap_count; /* of vectors, so far */
  sable_device *device;
} sable_ckks_evaluator_info;

sable_status sable_ckks_evaluator_describe(sable_ckks_evaluator_info *info,
                                           const sable_ckks_evaluator *evaluator);

/* The same values at the top level. Vectors below the entry level are SABLE_ERROR_NOISE. */
sable_status sable_ckks_evaluator_bootstrap(sable_stream *stream, sable_vectors **out,
                                            const sable_ckks_evaluator *evaluator,
                                            const sable_vectors *in);

/* The same vectors if `depth` products would leave them at the entry level or above, and otherwise
 * their bootstrap. Call it before any work of that depth, and keep the result if it is used twice.
 */
sable_status sable_ckks_evaluator_reserve(sable_stream *stream, sable_vectors **out,
                                          const sable_ckks_evaluator *evaluator,
                                          const sable_vectors *in, uint32_t depth);

/* ---- Products. Each first bootstraps an operand that has too few levels left, so these may follow
 * one another without end. A plaintext or a matrix must be above the entry level.
 *
 * Sums and rotations work as they are. Reserve a level before any other call that uses one: a
 * square, an inner product, a rescale, or a sum of vectors whose scales you have set apart. ---- */

sable_status sable_ckks_evaluator_multiply(sable_stream *stream, sable_vectors **out,
                                           const sable_ckks_evaluator *evaluator,
                                           const sable_vectors *left, const sable_vectors *right);
sable_status sable_ckks_evaluator_multiply_plain(sable_stream *stream, sable_vectors **out,
                                                 const sable_ckks_evaluator *evaluator,
                                                 const sable_vectors *left,
                                                 const sable_plaintexts *right);
sable_status sable_ckks_evaluator_multiply_clear(sable_stream *stream, sable_vectors **out,
                                                 const sable_ckks_evaluator *evaluator,
                                                 const sable_vectors *in, double real,
                                                 double imaginary);

/* It bootstraps vectors that are below the matrix's level. */
sable_status sable_ckks_evaluator_multiply_matrix(sable_stream *stream, sable_vectors **out,
                                                  const sable_ckks_evaluator *evaluator,
                                                  const sable_ckks_matrix *matrix,
                                                  const sable_vectors *in);

/* These also bootstrap within a deep function. They know its magnitudes, which may reach 1,000
 * times the range. The function's `stage_depth` must be within the parameters' depth. */
sable_status sable_ckks_evaluator_apply(sable_stream *stream, sable_vectors **out,
                                        const sable_ckks_evaluator *evaluator,
                                        const sable_ckks_function *function,
                                        const sable_vectors *in);
sable_status sable_ckks_evaluator_max(sable_stream *stream, sable_vectors **out,
                                      const sable_ckks_evaluator *evaluator,
                                      const sable_ckks_function *relu, const sable_vectors *left,
                                      const sable_vectors *right);

#ifdef __cplusplus
}
#endif
#endif
