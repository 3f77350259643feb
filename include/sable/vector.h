/* Batches of encrypted vectors, under BFV or CKKS. sable/bfv.h and sable/ckks.h turn values into
 * plaintexts and back.
 *
 * An array lives on a device and never changes: each call queues its work on the stream and creates
 * its output. Operands must be on the stream's device, or it is SABLE_ERROR_ARGUMENT, and of one
 * key, or it is SABLE_ERROR_KEY. They have one length, which may be 0, except that an array of one
 * vector pairs with each vector of the other. An operand may be given twice. The output may be the
 * variable that held an operand; that array is not freed by it.
 *
 * The library aligns levels and scales, and tracks noise. A call whose result would not decrypt
 * properly is SABLE_ERROR_NOISE. One that needs a part which the server key lacks is
 * SABLE_ERROR_UNSUPPORTED, and its message says what to ask for.
 *
 * Another stream of the same device may use an array once the stream that made it has been waited
 * for. Freeing it counts as a use of the stream that made it, even if that stream has been freed;
 * wait first for any other stream that has used it. */
#ifndef SABLE_VECTOR_H
#define SABLE_VECTOR_H

#include <stddef.h>
#include <stdint.h>

#include "sable/rlwe.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sable_vectors sable_vectors;

/* Clear vectors, encoded for some parameters. They belong to no key. */
typedef struct sable_plaintexts sable_plaintexts;

void sable_vectors_free(sable_vectors *vectors);          /* NULL is allowed */
void sable_plaintexts_free(sable_plaintexts *plaintexts); /* NULL is allowed */

typedef struct sable_vectors_info {
  size_t struct_size; /* set it to sizeof(sable_vectors_info) */
  sable_scheme scheme;
  size_t count;        /* of vectors */
  uint32_t slot_count; /* of each; 0 if it holds a polynomial's coefficients */
  uint32_t level;
  uint32_t part_count;           /* 2, or 3 before relinearization, or 1 for plaintexts */
  size_t size;                   /* bytes on the device */
  sable_fingerprint fingerprint; /* of its key; zeros for plaintexts */
  sable_device *device;
} sable_vectors_info;

sable_status sable_vectors_describe(sable_vectors_info *info, const sable_vectors *vectors);
sable_status sable_plaintexts_describe(sable_vectors_info *info,
                                       const sable_plaintexts *plaintexts);

/* NULL for NULL. */
const sable_rlwe_context *sable_vectors_context(const sable_vectors *vectors);

/* ---- In and out ----
 *
 * Encryption and decryption run on the stream's device. The secrets that they put there are wiped
 * when the stream has passed the call; use a CPU stream to keep them off a GPU. */

sable_status sable_vectors_encrypt(sable_stream *stream, sable_vectors **out,
                                   const sable_secret_key *key, const sable_plaintexts *in);
sable_status sable_vectors_encrypt_public(sable_stream *stream, sable_vectors **out,
                                          const sable_public_key *key, const sable_plaintexts *in);

/* The plaintexts are wiped when they are freed. Under CKKS they reveal the key: see sable/ckks.h
 * before you share them. */
sable_status sable_vectors_decrypt(sable_stream *stream, sable_plaintexts **out,
                                   const sable_secret_key *key, const sable_vectors *in);

/* A file of kind SABLE_FILE_VECTORS. Saving waits for the stream, and replaces any file but a key.
 * What the secret key has just encrypted takes half the room. Neither call needs a key. */
sable_status sable_vectors_save(sable_stream *stream, const sable_vectors *in, const char *path);
sable_status sable_vectors_load(sable_stream *stream, sable_vectors **out, const char *path);

/* Bytes of your own that are saved with an array, in the clear, such as how many of its slots are
 * used. A file without a label gives one of size 0, and sable_vectors_load ignores any. */
typedef struct sable_vectors_label {
  size_t size;
  uint8_t bytes[256];
} sable_vectors_label;

sable_status sable_vectors_save_labelled(sable_stream *stream, const sable_vectors *in,
                                         const sable_vectors_label *label, const char *path);
sable_status sable_vectors_load_labelled(sable_stream *stream, sable_vectors **out,
                                         sable_vectors_label *label, const char *path);

/* ---- Slot by slot. A product uses up a level of CKKS. ---- */

sable_status sable_vectors_add(sable_stream *stream, sable_vectors **out, const sable_vectors *left,
                               const sable_vectors *right);
sable_status sable_vectors_subtract(sable_stream *stream, sable_vectors **out,
                                    const sable_vectors *left, const sable_vectors *right);
sable_status sable_vectors_negate(sable_stream *stream, sable_vectors **out,
                                  const sable_vectors *in);

/* These relinearize the product, and under CKKS they rescale it. */
sable_status sable_vectors_multiply(sable_stream *stream, sable_vectors **out,
                                    const sable_server_key *key, const sable_vectors *left,
                                    const sable_vectors *right);
sable_status sable_vectors_square(sable_stream *stream, sable_vectors **out,
                                  const sable_server_key *key, const sable_vectors *in);

sable_status sable_vectors_add_plain(sable_stream *stream, sable_vectors **out,
                                     const sable_vectors *left, const sable_plaintexts *right);
sable_status sable_vectors_subtract_plain(sable_stream *stream, sable_vectors **out,
                                          const sable_vectors *left, const sable_plaintexts *right);
sable_status sable_vectors_multiply_plain(sable_stream *stream, sable_vectors **out,
                                          const sable_vectors *left, const sable_plaintexts *right);

/* The same integer in every slot. It is exact, and uses no level. */
sable_status sable_vectors_add_clear(sable_stream *stream, sable_vectors **out,
                                     const sable_vectors *in, int64_t value);
sable_status sable_vectors_subtract_clear(sable_stream *stream, sable_vectors **out,
                                          const sable_vectors *in, int64_t value);
sable_status sable_vectors_multiply_clear(sable_stream *stream, sable_vectors **out,
                                          const sable_vectors *in, int64_t value);

/* ---- Across the slots of each vector. BFV's slots are two rows of N / 2, and CKKS's are one. ----
 */

/* Slot i of each row takes the value of slot i + `steps`, modulo the row's length. A rotation with
 * no key of its own is composed of the fewest that have one, at most log2(N / 2). */
sable_status sable_vectors_rotate(sable_stream *stream, sable_vectors **out,
                                  const sable_server_key *key, const sable_vectors *in,
                                  int64_t steps);

/* outs[i] is `in` rotated by steps[i]. The rotations share the costliest part of their work
 * ("hoisting"), so this is quicker than one call for each. After a failure all are NULL. */
sable_status sable_vectors_rotate_many(sable_stream *stream, sable_vectors **outs,
                                       const sable_server_key *key, const sable_vectors *in,
                                       const int64_t *steps, size_t step_count);

/* The first is BFV's, and the second is CKKS's. */
sable_status sable_vectors_swap_rows(sable_stream *stream, sable_vectors **out,
                                     const sable_server_key *key, const sable_vectors *in);
sable_status sable_vectors_conjugate(sable_stream *stream, sable_vectors **out,
                                     const sable_server_key *key, const sable_vectors *in);

/* Every slot takes the sum of all slots, or of all their products. See the option `sum_slots`. */
sable_status sable_vectors_sum_slots(sable_stream *stream, sable_vectors **out,
                                     const sable_server_key *key, const sable_vectors *in);
sable_status sable_vectors_inner_product(sable_stream *stream, sable_vectors **out,
                                         const sable_server_key *key, const sable_vectors *left,
                                         const sable_vectors *right);
sable_status sable_vectors_inner_product_plain(sable_stream *stream, sable_vectors **out,
                                               const sable_server_key *key,
                                               const sable_vectors *left,
                                               const sable_plaintexts *right);

/* ---- Across the vectors of a batch ---- */

/* One vector, the sum of all. For none it is 0. */
sable_status sable_vectors_sum(sable_stream *stream, sable_vectors **out, const sable_vectors *in);

sable_status sable_vectors_slice(sable_stream *stream, sable_vectors **out, const sable_vectors *in,
                                 size_t first, size_t count);

/* One or more arrays of any lengths, end to end. */
sable_status sable_vectors_join(sable_stream *stream, sable_vectors **out,
                                const sable_vectors *const *arrays, size_t array_count);

/* ---- Levels, and the steps of a product one at a time ---- */

/* The same values at a level no higher, where they take less room and time. */
sable_status sable_vectors_drop_to_level(sable_stream *stream, sable_vectors **out,
                                         const sable_vectors *in, uint32_t level);

/* These neither relinearize nor rescale, so that a sum of products pays for that once. The first
 * takes arrays of two parts and gives one of three. Calls that take the server key relinearize such
 * an operand first. */
sable_status sable_vectors_multiply_raw(sable_stream *stream, sable_vectors **out,
                                        const sable_vectors *left, const sable_vectors *right);
sable_status sable_vectors_multiply_plain_raw(sable_stream *stream, sable_vectors **out,
                                              const sable_vectors *left,
                                              const sable_plaintexts *right);

/* An array of two parts comes back as it is. */
sable_status sable_vectors_relinearize(sable_stream *stream, sable_vectors **out,
                                       const sable_server_key *key, const sable_vectors *in);

/* CKKS only: goes down one level, and divides the scale as it divides the modulus. */
sable_status sable_vectors_rescale(sable_stream *stream, sable_vectors **out,
                                   const sable_vectors *in);

#ifdef __cplusplus
}
#endif
#endif
