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

/* Keyswitches and bootstraps `count` blocks, in chunks under the stream's budget. Block i takes
 * table `table_indices`[i], a uint32_t; that buffer may be empty if there is one table.
 * `out` may be the same buffer as `in`. */
sable_status sbl_tfhe_lookup(sable_stream *stream, sable_buffer out, sable_buffer in,
                             const sable_server_key *key, sable_buffer polynomials,
                             size_t table_count, sable_buffer table_indices, size_t count);

/* How many lookups run side by side on the stream. Batches are best in multiples of it. */
size_t sbl_tfhe_lookup_width(const sable_stream *stream, const sbl_tfhe_set *set);

#endif
