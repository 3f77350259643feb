/* Lookups on raw device memory. The caller answers for the noise and the owner of the blocks. */
#ifndef SBL_TFHE_LOOKUP_H
#define SBL_TFHE_LOOKUP_H

#include "tfhe/set.h"

/* Writes the polynomial of one table, with the word `lowering` taken off every entry's word. */
void sbl_tfhe_table_encode(void *polynomial, const sbl_tfhe_set *set, const int32_t *table,
                           uint64_t lowering);

/* The bytes that tables take as polynomials. */
size_t sbl_tfhe_polynomials_size(const sbl_tfhe_set *set, size_t table_count);

/* Allocates `polynomials` on the stream and fills it from `table_count` tables of 2^message_bits
 * entries. Entries are read modulo 2^(message_bits+1), so they may be negative. */
sable_status sbl_tfhe_tables_upload(sable_stream *stream, sable_buffer *polynomials,
                                    const sbl_tfhe_set *set, const int32_t *tables,
                                    size_t table_count);

/* The same, with `index_count` indices right after the polynomials. */
sable_status sbl_tfhe_indexed_tables_upload(sable_stream *stream, sable_buffer *polynomials,
                                            const sbl_tfhe_set *set, const int32_t *tables,
                                            size_t table_count, const uint32_t *indices,
                                            size_t index_count);

/* The one table that leaves every value as it is. */
sable_status sbl_tfhe_identity_upload(sable_stream *stream, sable_buffer *polynomial,
                                      const sbl_tfhe_set *set);

/* Keyswitches and bootstraps `count` blocks, in chunks under the stream's budget. Block i takes
 * table `table_indices`[i], a uint32_t; that buffer may be empty if there is one table.
 * `out` may be the same buffer as `in`. */
sable_status sbl_tfhe_lookup(sable_stream *stream, sable_buffer out, sable_buffer in,
                             const sable_server_key *key, sable_buffer polynomials,
                             size_t table_count, sable_buffer table_indices, size_t count);

/* How many lookups run side by side on the stream. Batches are best in multiples of it. */
size_t sbl_tfhe_lookup_width(const sable_stream *stream, const sbl_tfhe_set *set);

/* ---- The parts of a lookup, for its variants. Counts are not 0. ---- */

/* How many of `count` items to take at a time, if each needs this much scratch. */
size_t sbl_tfhe_chunk_size(const sable_stream *stream, const sbl_tfhe_set *set, size_t item_size,
                           size_t count);

static inline sable_buffer sbl_buffer_items(sable_buffer buffer, size_t item_size, size_t first,
                                            size_t count) {
  return sable_buffer_slice(buffer, first * item_size, count * item_size);
}

typedef struct sbl_tfhe_rotation {
  const sbl_tfhe_set *set;
  const sable_keyswitch_key *keyswitch;
  const sable_bootstrap_key *bootstrap;
  sable_buffer polynomials;
  size_t table_count;
  sable_buffer table_indices; /* may be empty if there is one table */
  sable_bootstrap_method method;
  bool keeps_accumulators; /* results are GLWE ciphertexts, and not their first samples */
} sbl_tfhe_rotation;

/* Fills in the set and its keys on the stream's device, for one table that the caller supplies. */
sable_status sbl_tfhe_rotation_init(sable_stream *stream, sbl_tfhe_rotation *rotation,
                                    const sable_server_key *key);

/* Bootstraps blocks in one piece, after a keyswitch if they rest under the large key. The results
 * are under the large key. */
sable_status sbl_tfhe_rotate(sable_stream *stream, sable_buffer out, sable_buffer in,
                             const sbl_tfhe_rotation *rotation, size_t count);

/* The same for ciphertexts that are under the small key already. */
sable_status sbl_tfhe_rotate_switched(sable_stream *stream, sable_buffer out, sable_buffer in,
                                      const sbl_tfhe_rotation *rotation, size_t count);

/* Buffer i gets coefficient i * `stride` of each accumulator, as blocks. */
typedef struct sbl_tfhe_outputs {
  const sable_buffer *buffers;
  uint32_t count;
  uint32_t stride;
} sbl_tfhe_outputs;

/* A whole lookup, in chunks under the stream's budget. */
sable_status sbl_tfhe_lookup_into(sable_stream *stream, const sbl_tfhe_outputs *outputs,
                                  sable_buffer in, const sbl_tfhe_rotation *rotation, size_t count);

#endif
