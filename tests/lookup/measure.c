#include "measure.h"

#include <math.h>

#include "device/device.h"
#include "support/buffers.h"
#include "tfhe/wide.h"
#include "torus/torus.h"

static const uint64_t half = (uint64_t)1 << 63;

typedef struct subject {
  sbl_wide_set wide;
  const uint8_t *secret_bits;
  double weight; /* of this key, over the average that the model takes */
  const sable_keyswitch_key *keyswitch;
  const sable_bootstrap_key *rotation;
  const sable_packing_key *packing;
} subject;

static subject subject_of(key_pair pair) {
  subject made = {0};
  const uint8_t *small_bits = NULL;
  const sable_bootstrap_key *ordinary = NULL;
  assert_ok(sbl_wide_key_set(&made.wide, pair.server));
  assert_ok(sable_tfhe_secret_key_raw(&made.secret_bits, &small_bits, pair.secret));
  assert_ok(sable_tfhe_server_key_raw(test_stream, &made.keyswitch, &ordinary, pair.server));
  assert_ok(sbl_wide_key_raw(test_stream, &made.rotation, &made.packing, pair.server));
  const size_t dimension = made.wide.base.block.dimension;
  for (size_t i = 0; i < dimension; i++)
    made.weight += 2.0 * made.secret_bits[i] / (double)dimension;
  return made;
}

/* What the model leaves open about a term. */
typedef struct slack {
  double least; /* the model takes worst cases, so the truth may be this share of it */
  double kurtosis;
  double key_spread; /* the relative deviation of the variance from key to key */
} slack;

/* Errors are words. Five standard errors are allowed, and what the key's own weight explains. */
static int compare(const subject *of, const char *term, const uint64_t *errors, size_t stride,
                   size_t count, double model, slack open) {
  double variance = 0;
  for (size_t i = 0; i < count; i++)
    variance += pow(ldexp((double)(int64_t)errors[i * stride], -64), 2) / (double)count;
  const double room = exp(5 * sqrt((open.kurtosis - 1) / (double)count + pow(open.key_spread, 2))) *
                      pow(fmax(of->weight, 1 / of->weight), 2) * 1.03;
  const bool fits = variance <= model * room && variance >= model * open.least / room;
  print_message("%s: measured 2^%.2f, model 2^%.2f%s\n", term, log2(variance), log2(model),
                fits ? "" : ", OUT OF BOUNDS");
  return !fits;
}

static uint64_t *lwe_phases(const subject *of, sable_buffer ciphertexts, size_t count) {
  return read_phases(ciphertexts, of->wide.base.block, of->secret_bits, count);
}

/* Of one coefficient of each GLWE ciphertext. */
static uint64_t *glwe_phases(const subject *of, sable_buffer ciphertexts, uint32_t coefficient,
                             size_t count) {
  sable_buffer samples = allocated(sbl_lwe_size(of->wide.base.block, count));
  assert_ok(sable_torus_sample_extract(test_stream, samples, ciphertexts,
                                       (sable_samples){coefficient, 1, 1},
                                       sbl_wide_packing_shape(&of->wide).output, count));
  uint64_t *phases = lwe_phases(of, samples, count);
  sable_buffer_free(test_stream, &samples);
  return phases;
}

/* The table is the identity near a quarter. So a result's nearest position tells where the
 * switches landed, and what is left over is the rotation's noise. */
int measure_rotation(key_pair pair, size_t count) {
  const subject of = subject_of(pair);
  const sbl_tfhe_set *base = &of.wide.base;
  const size_t size = base->params.polynomial_size;
  const uint64_t position = half / size;
  uint64_t *words = test_calloc(size, sizeof *words);
  for (size_t i = 0; i < size; i++)
    words[i] = i * position;
  uint32_t *quarters = random_values(count, 1);
  for (size_t i = 0; i < count; i++)
    quarters[i] = 8;
  sable_tfhe_blocks *in = encrypted(pair.secret, quarters, count);
  sable_buffer table;
  sable_buffer switched = allocated(sbl_lwe_size(base->keyswitch.output, count));
  sable_buffer out = allocated(sbl_lwe_size(base->block, count));
  const sable_bootstrap_options options = {.struct_size = sizeof options,
                                           .input_bits = base->params.keyswitch_bits,
                                           .interleave_log = 2};
  assert_ok(sbl_buffer_upload(test_stream, &table, words, size * sizeof *words));
  assert_ok(sable_torus_keyswitch(test_stream, switched, sable_tfhe_blocks_buffer(in), of.keyswitch,
                                  count));
  assert_ok(sable_torus_bootstrap(test_stream, out, switched, of.rotation, table, 1,
                                  (sable_buffer){0}, &options, count));
  uint64_t *landings = lwe_phases(&of, out, count);
  uint64_t *rests = test_calloc(count, sizeof *rests);
  for (size_t i = 0; i < count; i++) {
    rests[i] = (landings[i] + position / 2) % position - position / 2;
    landings[i] -= half / 2;
  }
  const int wrong =
      compare(&of, "switches", landings, 1, count, sbl_selector_switch_variance(base),
              (slack){1, 3, 0.25 / sqrt(sbl_bootstrap_step_count(&base->bootstrap))}) +
      compare(&of, "rotation", rests, 1, count, sbl_wide_selector_noise(&of.wide).rotation,
              (slack){0.4, 3, 0});
  sable_buffer_free(test_stream, &out);
  sable_buffer_free(test_stream, &switched);
  sable_buffer_free(test_stream, &table);
  sable_tfhe_blocks_free(in);
  test_free(rests);
  test_free(landings);
  test_free(quarters);
  test_free(words);
  return wrong;
}

/* The last function's polynomial is 1, so only its constant coefficient has the rounding. */
int measure_packing(key_pair pair, size_t count) {
  const subject of = subject_of(pair);
  const sable_packing_shape shape = sbl_wide_packing_shape(&of.wide);
  const size_t rows = shape.function_count;
  sable_buffer in = random_buffer(sbl_lwe_size(shape.input, count));
  sable_buffer out = allocated(sbl_glwe_size(shape.output, count * rows));
  assert_ok(sable_torus_functional_keyswitch_all(test_stream, out, in, of.packing, count));
  uint64_t *before = lwe_phases(&of, in, count);
  uint64_t *constants = glwe_phases(&of, out, 0, count * rows);
  uint64_t *others = glwe_phases(&of, out, 1, count * rows);
  for (size_t i = 0; i < count; i++)
    constants[i * rows + rows - 1] -= before[i];
  const sbl_selector_noise model = sbl_wide_selector_noise(&of.wide);
  const slack open = {1, 3, 1 / sqrt(shape.input.dimension)};
  const int wrong =
      compare(&of, "packing key", others + rows - 1, rows, count, model.packing_key, open) +
      compare(&of, "packing key and rounding", constants + rows - 1, rows, count,
              model.packing_key + model.packing_rounding, open);
  sable_buffer_free(test_stream, &out);
  sable_buffer_free(test_stream, &in);
  test_free(others);
  test_free(constants);
  test_free(before);
  return wrong;
}

/* Extracts one bit from each block of a pattern that repeats. */
static sable_lookup_bits *pattern_bits(key_pair pair, uint32_t even, uint32_t odd, size_t count) {
  uint32_t *values = random_values(count, 1);
  for (size_t i = 0; i < count; i++)
    values[i] = i % 2 == 0 ? even : odd;
  sable_tfhe_blocks *blocks = encrypted(pair.secret, values, count);
  sable_lookup_bits *bits = NULL;
  assert_ok(sable_lookup_bits_extract(test_stream, &bits, pair.server, blocks, 1));
  sable_tfhe_blocks_free(blocks);
  test_free(values);
  return bits;
}

int measure_cmux(key_pair pair, sable_decomposition selector, size_t count) {
  const subject of = subject_of(pair);
  const sable_ggsw_shape shape = {sbl_wide_packing_shape(&of.wide).output, selector};
  const size_t total = 2 * count;
  const size_t size = sbl_glwe_size(shape.glwe, total);
  sable_lookup_bits *bits = pattern_bits(pair, 0, 1, total);
  sable_buffer selectors = allocated(sbl_selectors_size(shape, total));
  sable_buffer choices = random_buffer(2 * size);
  sable_buffer out = allocated(size);
  assert_ok(sbl_circuit_bootstrap(test_stream, selectors, sable_lookup_bits_buffer(bits),
                                  pair.server, shape, total));
  assert_ok(sable_torus_cmux(test_stream, out, sable_buffer_slice(choices, 0, size),
                             sable_buffer_slice(choices, size, size), selectors, 1, shape, total));
  uint64_t *before = glwe_phases(&of, choices, 7, 2 * total);
  uint64_t *errors = glwe_phases(&of, out, 7, total);
  for (size_t i = 0; i < total; i++)
    errors[i] -= before[i % 2 * total + i];
  const sbl_cmux_noise model = sbl_wide_cmux_noise(&of.wide, selector);
  print_message("selectors %ux%u: product 2^%.2f, key 2^%.2f, rounding 2^%.2f\n", selector.base_log,
                selector.level_count, log2(model.product), log2(model.key), log2(model.rounding));
  const int wrong =
      compare(&of, "CMUX by 0", errors, 2, count, model.product + model.key, (slack){0.4, 9, 0}) +
      compare(&of, "CMUX by 1", errors + 1, 2, count, model.product + model.key + model.rounding,
              (slack){0.4, 9, 0});
  sable_buffer_free(test_stream, &out);
  sable_buffer_free(test_stream, &choices);
  sable_buffer_free(test_stream, &selectors);
  sable_lookup_bits_free(bits);
  test_free(errors);
  test_free(before);
  return wrong;
}

int measure_lookup(key_pair pair, uint32_t index_bits, size_t count) {
  const subject of = subject_of(pair);
  const sable_lookup_table table = random_table(index_bits, 1);
  sable_lookup_bits *in = pattern_bits(pair, 1, 1, count * index_bits);
  sable_lookup_selectors *selectors = NULL;
  sable_lookup_pages *pages = NULL;
  sable_lookup_bits *out = NULL;
  sable_ggsw_shape shape;
  assert_ok(sbl_wide_choose_selectors(&shape, &of.wide, index_bits, 1));
  assert_ok(
      sable_lookup_selectors_bootstrap(test_stream, &selectors, pair.server, in, index_bits, 1));
  assert_ok(sable_lookup_pages_select(test_stream, &pages, selectors, &table));
  assert_ok(sable_lookup_pages_read(test_stream, &out, selectors, pages));
  uint64_t *errors = lwe_phases(&of, sable_lookup_bits_buffer(out), count);
  for (size_t i = 0; i < count; i++)
    errors[i] -= entry_of(&table, ((size_t)1 << index_bits) - 1) * half;
  const sbl_cmux_noise cmux = sbl_wide_cmux_noise(&of.wide, shape.decomposition);
  const int wrong =
      compare(&of, "whole lookup", errors, 1, count,
              index_bits * (cmux.product + cmux.key + cmux.rounding), (slack){0.4, 4, 0});
  sable_lookup_bits_free(out);
  sable_lookup_pages_free(pages);
  sable_lookup_selectors_free(selectors);
  sable_lookup_bits_free(in);
  test_free(errors);
  return wrong;
}
