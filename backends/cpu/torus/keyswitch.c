/* The keyswitch is a matrix product: the digits of a batch of ciphertexts times the key.
 *
 * The key is [piece][panel][row][two vectors]. A piece is SBL_KEYSWITCH_PIECE input bits, a row is
 * one level of one bit, and a panel is two vectors' worth of output words, the last padded with
 * zeros. The key is thus read once for a batch, in order, and a piece's panel stays in the
 * first-level cache while the batch goes by in tiles, whose sums stay in registers. */
#include <stdbool.h>

#include "base/size.h"
#include "cpu/torus/kernels.h"
#include "cpu/torus/words.h"
#include "cpu/torus/work.h"

enum {
  PANEL_VECTORS = 2,
  PANEL_BYTES = PANEL_VECTORS * VECTOR_BYTES,
  TILE = 4, /* ciphertexts */
  BATCH_LIMIT = 64
};

static size_t row_size_of(const sbl_switch_shape *shape) {
  return (size_t)shape->output_words * (shape->word_bits / 8);
}

static size_t padded_row_size(const sbl_switch_shape *shape) {
  return sbl_round_up(row_size_of(shape), PANEL_BYTES);
}

static char *key_piece(const sable_keyswitch_key *key, size_t first_bit) {
  return (char *)key->words.address +
         first_bit * key->shape.decomposition.level_count * padded_row_size(&key->shape);
}

static size_t piece_bit_count(const sbl_switch_shape *shape, size_t first_bit) {
  return sbl_size_min(SBL_KEYSWITCH_PIECE, shape->digit_words - first_bit);
}

size_t SBL_VARIANT(keyswitch_key_size)(const sable_device *device, const sbl_switch_shape *shape) {
  (void)device;
  return sbl_size_multiply((size_t)shape->digit_words * shape->decomposition.level_count,
                           padded_row_size(shape));
}

static void convert_piece(char *to, const char *rows, size_t row_count, size_t row_size) {
  for (size_t offset = 0; offset < row_size; offset += PANEL_BYTES) {
    const size_t size = sbl_size_min(PANEL_BYTES, row_size - offset);
    for (size_t row = 0; row < row_count; row++, to += PANEL_BYTES) {
      memset(to, 0, PANEL_BYTES);
      memcpy(to, rows + row * row_size + offset, size);
    }
  }
}

sable_status SBL_VARIANT(keyswitch_key_convert)(sable_stream *stream,
                                                const sable_keyswitch_key *key, const void *raw,
                                                size_t first_bit, size_t bit_count) {
  const size_t level_count = key->shape.decomposition.level_count;
  const size_t row_size = row_size_of(&key->shape);
#pragma omp parallel for num_threads(sbl_cpu_thread_count(stream, bit_count, row_size))
  for (size_t bit = 0; bit < bit_count; bit += SBL_KEYSWITCH_PIECE)
    convert_piece(key_piece(key, first_bit + bit), (const char *)raw + bit * level_count * row_size,
                  piece_bit_count(&key->shape, first_bit + bit) * level_count, row_size);
  return SABLE_OK;
}

/* The signed digits that sable/torus.h defines, least significant first. */
static void decompose(uint64_t *digits, uint64_t word, sable_decomposition decomposition) {
  const uint32_t kept_bits = decomposition.base_log * decomposition.level_count;
  const uint32_t top_bit = decomposition.base_log - 1;
  const uint64_t half_base = UINT64_C(1) << top_bit;
  uint64_t rest = round_to_top(word, kept_bits);
  const uint64_t rounded_up = rest != word >> (64 - kept_bits);
  const uint64_t negative = rest > (UINT64_C(1) << (kept_bits - 1)) - rounded_up;
  for (uint32_t level = 0; level < decomposition.level_count; level++) {
    const uint64_t digit = rest & (2 * half_base - 1);
    rest = rest >> top_bit >> 1;
    const uint64_t tie_carries =
        level + 1 < decomposition.level_count ? rest >> top_bit & 1 : negative;
    const uint64_t carry = digit > half_base - tie_carries;
    digits[level] = digit - carry * 2 * half_base;
    rest += carry;
  }
}

SBL_INLINE word_vector subtract_multiple(word_vector sum, word_vector words, uint64_t digit,
                                         bool wide) {
  if (wide)
    return sum - words * digit;
  return (word_vector)((narrow_vector)sum - (narrow_vector)words * (uint32_t)digit);
}

/* `sums` is [ciphertext][two vectors] and `digits` is [ciphertext][row]. */
SBL_INLINE void multiply_tile(word_vector *sums, const uint64_t *digits, const word_vector *panel,
                              size_t row_count, size_t count, bool wide) {
  word_vector tile[TILE * PANEL_VECTORS];
  SBL_UNROLL
  for (size_t i = 0; i < count * PANEL_VECTORS; i++)
    tile[i] = sums[i];
  for (size_t row = 0; row < row_count; row++, panel += PANEL_VECTORS) {
    SBL_UNROLL
    for (size_t i = 0; i < count * PANEL_VECTORS; i++)
      tile[i] = subtract_multiple(tile[i], panel[i % PANEL_VECTORS],
                                  digits[i / PANEL_VECTORS * row_count + row], wide);
  }
  SBL_UNROLL
  for (size_t i = 0; i < count * PANEL_VECTORS; i++)
    sums[i] = tile[i];
}

SBL_INLINE void multiply_panel(word_vector *sums, const uint64_t *digits, const word_vector *panel,
                               size_t row_count, size_t count, bool wide) {
  size_t i = 0;
  for (; i + TILE <= count; i += TILE)
    multiply_tile(sums + i * PANEL_VECTORS, digits + i * row_count, panel, row_count, TILE, wide);
  for (; i < count; i++)
    multiply_tile(sums + i * PANEL_VECTORS, digits + i * row_count, panel, row_count, 1, wide);
}

/* `sums` is [panel][ciphertext][two vectors]. */
static void subtract_piece(word_vector *sums, uint64_t *digits, const sable_keyswitch_key *key,
                           const char *in, size_t in_size, size_t first_bit, size_t count) {
  const sbl_switch_shape *shape = &key->shape;
  const size_t level_count = shape->decomposition.level_count;
  const size_t bit_count = piece_bit_count(shape, first_bit);
  const size_t row_count = bit_count * level_count;
  for (size_t i = 0; i < count; i++, in += in_size)
    for (size_t bit = 0; bit < bit_count; bit++)
      decompose(digits + i * row_count + bit * level_count,
                read_word(in, first_bit + bit, shape->input.word_bits), shape->decomposition);

  const word_vector *panel = (const word_vector *)key_piece(key, first_bit);
  for (size_t left = padded_row_size(shape) / PANEL_BYTES; left > 0; left--) {
    if (shape->word_bits == 64)
      multiply_panel(sums, digits, panel, row_count, count, true);
    else
      multiply_panel(sums, digits, panel, row_count, count, false);
    sums += count * PANEL_VECTORS;
    panel += row_count * PANEL_VECTORS;
  }
}

/* Gathers one ciphertext's sums from its panels, and adds the input's body. */
static void write_output(char *out, const word_vector *sums, const char *in,
                         const sbl_switch_shape *shape, size_t count) {
  const size_t size = row_size_of(shape);
  for (size_t offset = 0; offset < size; offset += PANEL_BYTES, sums += count * PANEL_VECTORS)
    memcpy(out + offset, sums, sbl_size_min(PANEL_BYTES, size - offset));
  if (shape->body_index == shape->output_words)
    return;
  const uint64_t body = read_word(in, shape->input.dimension, shape->input.word_bits);
  write_word(out, shape->body_index, shape->word_bits,
             read_word(out, shape->body_index, shape->word_bits) + body);
}

static void keyswitch_batch(const void *context, void *scratch, size_t first, size_t count) {
  const sbl_keyswitch_job *job = context;
  const sbl_switch_shape *shape = &job->key->shape;
  const size_t in_size = job->in_stride * (shape->input.word_bits / 8);
  const size_t out_size = job->out_stride * (shape->word_bits / 8);
  const char *in = (const char *)job->in + first * in_size;
  word_vector *sums = scratch;
  uint64_t *digits = (uint64_t *)((char *)scratch + count * padded_row_size(shape));

  memset(sums, 0, count * padded_row_size(shape));
  for (size_t bit = 0; bit < shape->digit_words; bit += SBL_KEYSWITCH_PIECE)
    subtract_piece(sums, digits, job->key, in, in_size, bit, count);
  for (size_t i = 0; i < count; i++)
    write_output((char *)job->out + (first + i) * out_size, sums + i * PANEL_VECTORS,
                 in + i * in_size, shape, count);
}

sable_status SBL_VARIANT(keyswitch)(sable_stream *stream, const sbl_keyswitch_job *job) {
  const sable_keyswitch_key *key = job->key;
  const size_t digits_size =
      sizeof(uint64_t) * SBL_KEYSWITCH_PIECE * key->shape.decomposition.level_count;
  const sbl_cpu_work work = {.run = keyswitch_batch,
                             .job = job,
                             .count = job->count,
                             .batch_limit = BATCH_LIMIT,
                             .item_cost = key->words.size / VECTOR_BYTES,
                             .item_scratch = padded_row_size(&key->shape) + digits_size};
  return sbl_cpu_share_work(stream, &work);
}
