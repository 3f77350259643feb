/* Any table of up to 16 input bits, on the blocks of sable/tfhe.h; sable/integer.h does the same
 * for integers. docs/integers.md explains the method and its costs.
 *
 * An input of up to 4 bits takes ordinary bootstraps. A wider one takes the bootstrap without
 * padding (Bergerat et al., ePrint 2022/704), and so a server key that was made with the option
 * `wide_lookups`. Any other key is then SABLE_ERROR_UNSUPPORTED, and so is always a
 * set that does not have 4 message bits, as the default one does.
 *
 * All objects here behave as arrays of blocks do: they live on a device, never change, may be
 * empty, and know their key and their noise. Each call queues its work on the stream, in chunks
 * under its budget, and creates its output. Tables may be reused on return. */
#ifndef SABLE_LOOKUP_H
#define SABLE_LOOKUP_H

#include <stddef.h>
#include <stdint.h>

#include "sable/tfhe.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { SABLE_LOOKUP_MAX_INPUT_BITS = 16, SABLE_LOOKUP_MAX_OUTPUT_BITS = 512 };

/* A clear table. Several functions of one input are one table with their bits side by side, which
 * costs far less than a lookup for each. An entry outside the output's type is SABLE_ERROR_DATA. */
typedef struct sable_lookup_table {
  size_t struct_size; /* set it to sizeof(sable_lookup_table) */
  uint32_t input_bits;
  uint32_t output_bits;
  const void *entries; /* 2^input_bits of them, little-endian */
  size_t entry_size;   /* in bytes, from 1 to 64 */
} sable_lookup_table;

/* ---- Whole lookups ---- */

/* Replaces each value by its entry. Values are unsigned and cut into blocks, the least significant
 * first, with one value after another. An input block holds `input_block_bits` bits (1 to 4) and an
 * output block `output_block_bits`; a value's last block holds what is left. No block may hold
 * more, which cannot be checked. The input's noise may be up to `max_norm`, and the result's is 1.
 */
sable_status sable_lookup_blocks(sable_stream *stream, sable_tfhe_blocks **out,
                                 const sable_server_key *key, const sable_tfhe_blocks *in,
                                 const sable_lookup_table *table, uint32_t input_block_bits,
                                 uint32_t output_block_bits);

/* ---- What the noise model derives for a set ---- */

typedef struct sable_lookup_info {
  size_t struct_size;            /* set it to sizeof(sable_lookup_info) */
  sable_decomposition bootstrap; /* of the circuit bootstrap's own bootstrap key */
  sable_decomposition packing;   /* of its private functional keyswitch key */
  sable_decomposition selector;  /* of the selectors of a 16-bit lookup */
  size_t key_size;               /* bytes that the two keys add to a stored server key */
  double result_noise;           /* of that lookup's bits, as sable_lookup_bits_noise gives it */
} sable_lookup_info;

/* NULL parameters are the default set. */
sable_status sable_lookup_describe(sable_lookup_info *info, const sable_tfhe_params *params);

/* ---- The steps of a wide lookup, for experts ----
 *
 * blocks -> bits -> selectors -> pages -> bits -> blocks. Only the circuit bootstrap needs the
 * extra keys. Each step fails with a probability of at most 2^-128 by the noise model, or that of
 * the set's own lookups if it is one of those. */

/* Bits without padding, each as 0 or one half of the torus, so that their sum is their XOR. */
typedef struct sable_lookup_bits sable_lookup_bits;

/* Gives bits 0 to `bit_count` - 1 of the first block, then those of the next. `bit_count` is from
 * 1 to 5, where the fifth is the padding bit. That bit may be set whatever the count. The blocks'
 * noise may be up to `max_norm`. This is a bootstrap for each bit, all side by side. */
sable_status sable_lookup_bits_extract(sable_stream *stream, sable_lookup_bits **out,
                                       const sable_server_key *key, const sable_tfhe_blocks *in,
                                       uint32_t bit_count);

/* Bit by bit, without a bootstrap. The noises add up, which holds even if the operands are related.
 * A sum above 1 is SABLE_ERROR_NOISE. */
sable_status sable_lookup_bits_xor(sable_stream *stream, sable_lookup_bits **out,
                                   const sable_lookup_bits *left, const sable_lookup_bits *right);

/* A block of 0 or 1 with a noise of 1 for each bit, by one bootstrap. */
sable_status sable_lookup_bits_to_blocks(sable_stream *stream, sable_tfhe_blocks **out,
                                         const sable_server_key *key, const sable_lookup_bits *in);

/* Waits for the stream. `count` must be the array's. */
sable_status sable_lookup_bits_decrypt(sable_stream *stream, uint32_t *values, size_t count,
                                       const sable_secret_key *key, const sable_lookup_bits *in);

size_t sable_lookup_bits_count(const sable_lookup_bits *bits);

/* A bound on the bits' errors, as a share of the most that the next step tolerates. */
double sable_lookup_bits_noise(const sable_lookup_bits *bits);

/* The ciphertexts, of dimension kN, for reading with sable/torus.h. */
sable_buffer sable_lookup_bits_buffer(const sable_lookup_bits *bits);

void sable_lookup_bits_free(sable_lookup_bits *bits); /* NULL is allowed */

/* Encrypted indices into tables, as a GGSW ciphertext for each bit. They serve any number of
 * tables. With the default set a bit takes 128 to 256 KiB. */
typedef struct sable_lookup_selectors sable_lookup_selectors;

/* The circuit bootstrap. Each `index_bits` bits in turn (1 to 16) are an index, the least
 * significant first. The selectors are the cheapest whose results have a noise of at most
 * 1 / `xor_count`, so that so many can be XORed. From 1 to 4 that is always possible; a count that
 * the keys cannot serve is SABLE_ERROR_NOISE. */
sable_status sable_lookup_selectors_bootstrap(sable_stream *stream, sable_lookup_selectors **out,
                                              const sable_server_key *key,
                                              const sable_lookup_bits *in, uint32_t index_bits,
                                              uint32_t xor_count);

size_t sable_lookup_selectors_count(const sable_lookup_selectors *selectors); /* of indices */

/* The noise of the bits that they read from a table. */
double sable_lookup_selectors_noise(const sable_lookup_selectors *selectors);

void sable_lookup_selectors_free(sable_lookup_selectors *selectors); /* NULL is allowed */

/* For each index, the part of a table that its high bits pick, as GLWE ciphertexts. */
typedef struct sable_lookup_pages sable_lookup_pages;

/* The CMUX tree. The table's input bits must be the selectors' index bits. */
sable_status sable_lookup_pages_select(sable_stream *stream, sable_lookup_pages **out,
                                       const sable_lookup_selectors *selectors,
                                       const sable_lookup_table *table);

/* The blind rotation by the low bits of the selectors that picked the pages, and the sample
 * extraction. Gives the bits of the first index's entry, the least significant first, then those
 * of the next. Selectors of another number or kind are SABLE_ERROR_ARGUMENT. */
sable_status sable_lookup_pages_read(sable_stream *stream, sable_lookup_bits **out,
                                     const sable_lookup_selectors *selectors,
                                     const sable_lookup_pages *pages);

void sable_lookup_pages_free(sable_lookup_pages *pages); /* NULL is allowed */

#ifdef __cplusplus
}
#endif
#endif
