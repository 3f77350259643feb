/* The steps of a wide lookup that bootstrap.
 *
 * A bit fills the torus, so a rotation can only give -v for 0 and +v for 1. With v half of what is
 * wanted, adding v afterwards gives the bit times any word. */
#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"
#include "device/device.h"
#include "tfhe/keys.h"
#include "tfhe/lookup.h"
#include "tfhe/wide.h"
#include "torus/torus.h"

enum { ENTRY_COUNT = 1 << SBL_WIDE_MESSAGE_BITS, MAX_BIT_COUNT = SBL_WIDE_MESSAGE_BITS + 1 };

static void *grid_address(sbl_grid grid, size_t row, size_t column, const sbl_tfhe_set *set) {
  return (char *)grid.first +
         (row * grid.row_step + column * grid.column_step) * set->info.block_size;
}

sable_status sbl_grid_copy(sable_stream *stream, sbl_grid to, sbl_grid from, size_t row_count,
                           size_t column_count, int weight, const sbl_tfhe_set *set) {
  const size_t count = row_count * column_count;
  sbl_combination *copies = sbl_alloc(count, sizeof *copies);
  sbl_term *terms = sbl_alloc(count, sizeof *terms);
  sable_status status = copies && terms ? SABLE_OK : SABLE_ERROR_MEMORY;
  for (size_t i = 0; status == SABLE_OK && i < count; i++) {
    const size_t row = i / column_count;
    const size_t column = i % column_count;
    terms[i] = (sbl_term){grid_address(from, row, column, set), weight};
    copies[i] = (sbl_combination){grid_address(to, row, column, set), 0, (uint32_t)i, 1};
  }
  if (status == SABLE_OK && count > 0)
    status = sbl_lwe_combine(stream, copies, count, terms, count, set->block, 1);
  sbl_free(copies);
  sbl_free(terms);
  return status;
}

/* Which table each ciphertext of a batch takes: runs of `run_length` take those of `choices` in
 * turn, again and again. */
typedef struct pattern {
  const uint8_t *choices;
  size_t choice_count;
  size_t run_length;
} pattern;

static uint32_t choice_of(pattern order, size_t item) {
  return order.choices[item / order.run_length % order.choice_count];
}

static const uint8_t in_turn[MAX_BIT_COUNT] = {0, 1, 2, 3, 4};

/* Adds to each ciphertext the word of its table. */
static sable_status add_words(sable_stream *stream, sable_buffer ciphertexts,
                              const sbl_tfhe_set *set, const uint64_t *words, pattern order,
                              size_t count) {
  uint64_t *plaintexts = sbl_alloc(count, sizeof *plaintexts);
  if (!plaintexts)
    return SABLE_ERROR_MEMORY;
  for (size_t i = 0; i < count; i++)
    plaintexts[i] = words[choice_of(order, i)];
  sable_buffer uploaded = {0};
  sable_status status = sbl_buffer_upload(stream, &uploaded, plaintexts, count * sizeof *words);
  if (status == SABLE_OK)
    status = sable_lwe_add_plain(stream, ciphertexts, ciphertexts, uploaded, set->block, count);
  sable_buffer_free(stream, &uploaded);
  sbl_free(plaintexts);
  return status;
}

/* Ordinary lookups in place, after each of which its table's word is added. */
static sable_status look_up_and_add(sable_stream *stream, sable_buffer ciphertexts,
                                    const sable_server_key *key, sable_buffer polynomials,
                                    const uint64_t *words, pattern order, size_t count) {
  const sbl_tfhe_set *set = NULL;
  SBL_TRY(sbl_tfhe_server_key_set(&set, key));
  uint32_t *indices = sbl_alloc(count, sizeof *indices);
  if (!indices)
    return SABLE_ERROR_MEMORY;
  for (size_t i = 0; i < count; i++)
    indices[i] = choice_of(order, i);
  sable_buffer uploaded = {0};
  sable_status status = sbl_buffer_upload(stream, &uploaded, indices, count * sizeof *indices);
  if (status == SABLE_OK)
    status = sbl_tfhe_lookup(stream, ciphertexts, ciphertexts, key, polynomials,
                             polynomials.size / sbl_tfhe_polynomials_size(set, 1), uploaded, count);
  sable_buffer_free(stream, &uploaded);
  sbl_free(indices);
  return status == SABLE_OK ? add_words(stream, ciphertexts, set, words, order, count) : status;
}

/* One half is its own negative, so the padding bit leaves the other bits as they are. */
sable_status sbl_extract_bits(sable_stream *stream, sable_buffer out, sable_buffer in,
                              const sable_server_key *key, uint32_t bit_count, size_t count) {
  const sbl_tfhe_set *set = NULL;
  SBL_TRY(sbl_tfhe_server_key_set(&set, key));
  int32_t tables[MAX_BIT_COUNT * ENTRY_COUNT];
  for (int i = 0; i < MAX_BIT_COUNT * ENTRY_COUNT; i++) {
    const int bit = i / ENTRY_COUNT;
    tables[i] = bit < SBL_WIDE_MESSAGE_BITS ? (i >> bit & 1) * ENTRY_COUNT : -ENTRY_COUNT / 2;
  }
  const uint64_t words[MAX_BIT_COUNT] = {[SBL_WIDE_MESSAGE_BITS] =
                                             sbl_tfhe_encode(set, ENTRY_COUNT / 2)};
  SBL_TRY(sbl_grid_copy(stream, (sbl_grid){out.address, bit_count, 1}, (sbl_grid){in.address, 1, 0},
                        count, bit_count, 1, set));
  sable_buffer polynomials;
  SBL_TRY(sbl_tfhe_tables_upload(stream, &polynomials, set, tables, bit_count));
  const sable_status status = look_up_and_add(stream, out, key, polynomials, words,
                                              (pattern){in_turn, bit_count, 1}, count * bit_count);
  sable_buffer_free(stream, &polynomials);
  return status;
}

/* Polynomials that read a bit as minus or plus a word. Each interleaves `period` of the words. */
static sable_status upload_signs(sable_stream *stream, sable_buffer *polynomials,
                                 const sbl_tfhe_set *set, const uint64_t *words, size_t period,
                                 size_t polynomial_count) {
  const size_t size = set->params.polynomial_size;
  uint64_t *signs = sbl_alloc(polynomial_count * size, sizeof *signs);
  if (!signs)
    return SABLE_ERROR_MEMORY;
  for (size_t polynomial = 0; polynomial < polynomial_count; polynomial++)
    for (size_t i = 0; i < size; i++) {
      const uint64_t word = words[polynomial * period + i % period];
      signs[polynomial * size + i] = i < size / 2 ? 0 - word : word;
    }
  const sable_status status =
      sbl_buffer_upload(stream, polynomials, signs, polynomial_count * size * sizeof *signs);
  sbl_free(signs);
  return status;
}

sable_status sbl_bits_to_blocks(sable_stream *stream, sable_buffer bits,
                                const sable_server_key *key, const uint8_t *weights,
                                size_t run_count, size_t run_length) {
  const sbl_tfhe_set *set = NULL;
  SBL_TRY(sbl_tfhe_server_key_set(&set, key));
  uint64_t halves[SBL_WIDE_MESSAGE_BITS];
  for (int bit = 0; bit < SBL_WIDE_MESSAGE_BITS; bit++)
    halves[bit] = sbl_tfhe_encode(set, 1 << bit) / 2;
  uint8_t *choices = sbl_alloc(run_count, sizeof *choices);
  if (!choices)
    return SABLE_ERROR_MEMORY;
  for (size_t run = 0; run < run_count; run++)
    choices[run] = (uint8_t)__builtin_ctz(weights[run]);
  sable_buffer polynomials = {0};
  sable_status status = upload_signs(stream, &polynomials, set, halves, 1, SBL_WIDE_MESSAGE_BITS);
  if (status == SABLE_OK)
    status = look_up_and_add(stream, bits, key, polynomials, halves,
                             (pattern){choices, run_count, run_length}, run_count * run_length);
  sable_buffer_free(stream, &polynomials);
  sbl_free(choices);
  return status;
}

/* ---- The circuit bootstrap ---- */

typedef struct circuit_bootstrap {
  const sbl_tfhe_set *set;
  const sable_keyswitch_key *keyswitch;
  const sable_bootstrap_key *rotation;
  const sable_packing_key *packing;
  sable_ggsw_shape shape;
  sable_bootstrap_options options;
  uint64_t half_weights[SBL_MAX_SELECTOR_LEVELS]; /* the least significant level first */
  sable_buffer polynomial;
  sable_buffer switched;
  sable_buffer levels; /* [bit][level] LWE ciphertexts of the bit times the level's weight */
  sable_buffer rows;   /* raw GGSW ciphertexts */
} circuit_bootstrap;

static sable_status prepare(sable_stream *stream, circuit_bootstrap *job, size_t chunk) {
  const sbl_tfhe_set *set = job->set;
  const sable_decomposition levels = job->shape.decomposition;
  job->options = (sable_bootstrap_options){.struct_size = sizeof job->options,
                                           .input_bits = set->params.keyswitch_bits,
                                           .sample_count = levels.level_count};
  while (1U << job->options.interleave_log < levels.level_count)
    job->options.interleave_log++;
  for (uint32_t i = 0; i < levels.level_count; i++)
    job->half_weights[i] = (uint64_t)1 << (63 - (levels.level_count - i) * levels.base_log);
  SBL_TRY(upload_signs(stream, &job->polynomial, set, job->half_weights,
                       (size_t)1 << job->options.interleave_log, 1));
  SBL_TRY(sable_buffer_alloc(stream, &job->switched, sbl_lwe_size(set->keyswitch.output, chunk)));
  SBL_TRY(sable_buffer_alloc(stream, &job->levels,
                             sbl_lwe_size(set->block, chunk * levels.level_count)));
  return sable_buffer_alloc(stream, &job->rows, sbl_ggsw_size(job->shape, chunk));
}

static sable_status bootstrap_chunk(sable_stream *stream, const circuit_bootstrap *job,
                                    sable_buffer selectors, sable_buffer bits, size_t count) {
  const size_t level_count = job->shape.decomposition.level_count;
  SBL_TRY(sable_torus_keyswitch(stream, job->switched, bits, job->keyswitch, count));
  SBL_TRY(sable_torus_bootstrap(stream, job->levels, job->switched, job->rotation, job->polynomial,
                                1, (sable_buffer){0}, &job->options, count));
  SBL_TRY(add_words(stream, job->levels, job->set, job->half_weights,
                    (pattern){in_turn, level_count, 1}, count * level_count));
  SBL_TRY(sable_torus_functional_keyswitch_all(stream, job->rows, job->levels, job->packing,
                                               count * level_count));
  return sable_ggsw_convert(stream, selectors, job->rows, job->shape, count);
}

/* The raw selectors are most of the scratch, and get a quarter of the budget. */
static size_t chunk_limit(const sable_stream *stream, const circuit_bootstrap *job) {
  const size_t fitting = sbl_size_max(stream->budget / 4 / sbl_ggsw_size(job->shape, 1), 1);
  const size_t width = stream->device->torus->bootstrap_width(stream, &job->rotation->shape);
  return fitting < width ? fitting : fitting - fitting % width;
}

sable_status sbl_circuit_bootstrap(sable_stream *stream, sable_buffer selectors, sable_buffer bits,
                                   const sable_server_key *key, sable_ggsw_shape shape,
                                   size_t count) {
  circuit_bootstrap job = {.shape = shape};
  const sable_bootstrap_key *ordinary = NULL;
  SBL_TRY(sbl_tfhe_server_key_set(&job.set, key));
  SBL_TRY(sable_tfhe_server_key_raw(stream, &job.keyswitch, &ordinary, key));
  SBL_TRY(sbl_wide_key_raw(stream, &job.rotation, &job.packing, key));
  const size_t chunk = sbl_size_min(count, chunk_limit(stream, &job));
  const size_t selector_size = sbl_selectors_size(shape, 1);
  const size_t bit_size = job.set->info.block_size;
  sable_status status = prepare(stream, &job, chunk);
  for (size_t first = 0; status == SABLE_OK && first < count; first += chunk) {
    const size_t length = sbl_size_min(chunk, count - first);
    status = bootstrap_chunk(
        stream, &job, sable_buffer_slice(selectors, first * selector_size, length * selector_size),
        sable_buffer_slice(bits, first * bit_size, length * bit_size), length);
  }
  sable_buffer_free(stream, &job.rows);
  sable_buffer_free(stream, &job.levels);
  sable_buffer_free(stream, &job.switched);
  sable_buffer_free(stream, &job.polynomial);
  return status;
}
