/* The bootstrap without padding on raw device memory. A bit is a ciphertext of a block's shape that
 * holds 0 or one half. The caller answers for the noise and the owner of all inputs. */
#ifndef SBL_TFHE_WIDE_H
#define SBL_TFHE_WIDE_H

#include "tfhe/wide_set.h"

/* ---- Keys (wide_key.c) ---- */

/* The set that a server key's extra parts have. Without them, the message says how to make them. */
sable_status sbl_wide_key_set(sbl_wide_set *wide, const sable_server_key *key);

/* The parts on the stream's device, which stay the key's property. */
sable_status sbl_wide_key_raw(sable_stream *stream, const sable_bootstrap_key **rotation,
                              const sable_packing_key **packing, const sable_server_key *key);

/* ---- Tables (wide_table.c) ---- */

/* [output][index] bytes. An output is a bit, which is 1 where its byte is not 0. */
typedef struct sbl_wide_table {
  uint32_t input_bits;
  uint32_t output_count;
  uint8_t *rows;
} sbl_wide_table;

static inline uint8_t *sbl_wide_row(const sbl_wide_table *table, size_t output) {
  return table->rows + (output << table->input_bits);
}

/* Frees the rows, and the list. */
void sbl_wide_tables_free(sbl_wide_table *tables, size_t count);

/* Copies in and checks a caller's table, all but its entries' values. */
sable_status sbl_lookup_table_read(sable_lookup_table *ours, const sable_lookup_table *theirs);

/* Cuts such a table's entries into pieces of up to 8 bits, and allocates a row for each piece.
 * Signed entries have their sign bit inverted, so that the least is 0. */
sable_status sbl_lookup_table_cut(sbl_wide_table *pieces, const sable_lookup_table *table,
                                  bool is_signed, uint32_t piece_bits);

/* Allocates `polynomials` on the stream and lays the table out in them. A selection with `shape`
 * then gives [index][output] bits. It always has a tree bit. */
sable_status sbl_wide_table_upload(sable_stream *stream, sable_buffer *polynomials,
                                   sable_selection_shape *shape, sable_ggsw_shape selectors,
                                   const sbl_wide_table *table);

/* ---- Steps (wide_steps.c), in chunks under the stream's budget ---- */

/* Ciphertext (row, column) lies at row * row_step + column * column_step. */
typedef struct sbl_grid {
  void *first;
  size_t row_step;
  size_t column_step;
} sbl_grid;

/* Multiplies blocks by a weight on their way from one grid to another, which must not overlap. */
sable_status sbl_grid_copy(sable_stream *stream, sbl_grid to, sbl_grid from, size_t row_count,
                           size_t column_count, int weight, const sbl_tfhe_set *set);

/* `out` is [block][bit]. */
sable_status sbl_extract_bits(sable_stream *stream, sable_buffer out, sable_buffer in,
                              const sable_server_key *key, uint32_t bit_count, size_t count);

/* Turns runs of bits into blocks, in place. Those of run r hold 0 or weights[r], a power of two. */
sable_status sbl_bits_to_blocks(sable_stream *stream, sable_buffer bits,
                                const sable_server_key *key, const uint8_t *weights,
                                size_t run_count, size_t run_length);

/* A selector for each bit. All its levels come from one rotation. */
sable_status sbl_circuit_bootstrap(sable_stream *stream, sable_buffer selectors, sable_buffer bits,
                                   const sable_server_key *key, sable_ggsw_shape shape,
                                   size_t count);

/* ---- All steps in turn (wide_lookup.c) ---- */

/* `blocks` holds runs of `lane_count` blocks with a noise of at most 1: a run for each input bit
 * of each table, which is the parity of its blocks. They are replaced by a run for each output of
 * each table, with a noise of 1. A row holds 0 and one power of two, which its blocks take. */
sable_status sbl_wide_lookup(sable_stream *stream, sable_buffer blocks, const sable_server_key *key,
                             const sbl_wide_table *tables, size_t table_count, size_t lane_count);

#endif
