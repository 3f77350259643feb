/* The bootstrap, by decrypted phase. Inputs and tables are random words, so a rotation that is off
 * by one place is plain to see. Every output is held against the table turned in the clear, and
 * where it is affordable the first is also held against the exact blind rotation. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/size.h"
#include "device/torus_kernels.h"
#include "harness.h"
#include "operations.h"
#include "secret.h"

/* The multiplications that one exact blind rotation may take. */
static const double exact_work_limit = 4e7;

static const char *const method_names[] = {"automatic", "low latency", "throughput"};

typedef struct fixture {
  sable_bootstrap_shape shape;
  test_secret secret;
  fraction *raw;
  sable_bootstrap_key *key; /* NULL if its creation failed */
  char name[96];
} fixture;

typedef struct trial {
  size_t count;
  size_t table_count;
  uint32_t input_bits;
  uint32_t sample_count; /* 0 for the whole accumulator */
  uint32_t sample_stride;
  uint32_t interleave_log;
  sable_bootstrap_method method;
  bool indexed;
  bool centred;
  bool exact;
} trial;

typedef struct operands {
  fraction *inputs;
  fraction *tables;
  fraction *indices;
} operands;

static sable_bootstrap_shape shape_of(uint32_t input_dimension, uint32_t word_bits,
                                      uint32_t glwe_dimension, uint32_t polynomial_size,
                                      uint32_t group_size, sable_decomposition decomposition) {
  return (sable_bootstrap_shape){sizeof(sable_bootstrap_shape),
                                 input_dimension,
                                 word_bits,
                                 glwe_dimension,
                                 polynomial_size,
                                 group_size,
                                 decomposition};
}

static fixture fixture_create(sable_bootstrap_shape shape, bool seeded, size_t budget) {
  fixture made = {.shape = shape, .secret = secret_create(&shape)};
  (void)snprintf(made.name, sizeof made.name,
                 "n=%u k=%u N=%u group %u %ux%u %u bits, %s, budget %zu", shape.input_dimension,
                 shape.glwe_dimension, shape.polynomial_size, shape.group_size,
                 shape.decomposition.base_log, shape.decomposition.level_count, shape.word_bits,
                 seeded ? "seeded" : "whole", budget);
  begin_case("%s", made.name);
  sable_stream_set_budget(test_stream, budget);
  sable_seed seed;
  test_random_fill(&seed, sizeof seed);
  size_t count = 0;
  size_t size = 0;
  made.raw = secret_bootstrap_key(&count, &made.secret, &seed);
  const size_t item_words = ((size_t)shape.glwe_dimension + 1) * shape.polynomial_size;
  void *words = raw_key(&size, made.raw, count, item_words,
                        seeded ? shape.polynomial_size : item_words, shape.word_bits);
  expect_done(sable_bootstrap_key_create(test_stream, &made.key, &shape, seeded ? &seed : NULL,
                                         words, size));
  free(words);
  return made;
}

static void fixture_free(fixture *with) {
  sable_bootstrap_key_free(with->key);
  free(with->raw);
  secret_free(&with->secret);
}

static double exact_work(const sable_bootstrap_shape *shape) {
  const double row_words = (shape->glwe_dimension + 1.0) * shape->polynomial_size;
  return row_words * row_words * shape->decomposition.level_count * sbl_bootstrap_step_count(shape);
}

static size_t output_words(const sable_bootstrap_shape *shape, const trial *of) {
  const size_t dimension = (size_t)shape->glwe_dimension * shape->polynomial_size;
  return of->sample_count ? of->sample_count * (dimension + 1) : dimension + shape->polynomial_size;
}

static size_t phase_count(const sable_bootstrap_shape *shape, const trial *of) {
  return of->sample_count ? of->sample_count : shape->polynomial_size;
}

static void decrypt(fraction *phases, const fraction *output, const fixture *with,
                    const trial *of) {
  const size_t dimension = (size_t)with->shape.glwe_dimension * with->shape.polynomial_size;
  if (of->sample_count == 0)
    secret_glwe_phase(phases, output, &with->secret);
  for (size_t i = 0; i < of->sample_count; i++)
    phases[i] = reference_phase(output + i * (dimension + 1), with->secret.coefficients, dimension);
}

/* The coefficients that the trial extracts. */
static void select_samples(fraction *phases, const fraction *polynomial, const fixture *with,
                           const trial *of) {
  for (size_t i = 0; i < phase_count(&with->shape, of); i++)
    phases[i] = polynomial[of->sample_count ? i * of->sample_stride : i];
}

static rotation_input input_of(const operands *given, size_t item, const fixture *with,
                               const trial *of) {
  return (rotation_input){given->inputs + item * (with->shape.input_dimension + 1), of->input_bits,
                          of->centred, of->interleave_log};
}

static const fraction *table_of(const operands *given, size_t item, const fixture *with,
                                const trial *of) {
  const size_t index = of->indexed ? given->indices[item] >> 32 : item;
  return given->tables + index % of->table_count * with->shape.polynomial_size;
}

static void compare_with_clear(const fraction *phases, const operands *given, const fixture *with,
                               const trial *of) {
  const size_t size = with->shape.polynomial_size;
  const size_t per_item = phase_count(&with->shape, of);
  fraction *expected = zeroed(of->count * per_item, sizeof *expected);
  fraction *turned = zeroed(size, sizeof *turned);
  for (size_t item = 0; item < of->count; item++) {
    const size_t power =
        reference_rotation(input_of(given, item, with, of), with->secret.input_bits, &with->shape);
    memset(turned, 0, size * sizeof *turned);
    reference_add_turned(turned, table_of(given, item, with, of), 1, power, size);
    select_samples(expected + item * per_item, turned, with, of);
  }
  expect_close("phases, against the table turned in the clear", phases, expected, of->count,
               per_item, phase_tolerance(&with->shape));
  free(turned);
  free(expected);
}

static void compare_with_exact(const fraction *phases, const operands *given, const fixture *with,
                               const trial *of) {
  const size_t size = with->shape.polynomial_size;
  fraction *accumulator = zeroed((with->shape.glwe_dimension + 1) * size, sizeof *accumulator);
  fraction *polynomial = zeroed(size, sizeof *polynomial);
  fraction *expected = zeroed(size, sizeof *expected);
  reference_blind_rotate(accumulator, table_of(given, 0, with, of), input_of(given, 0, with, of),
                         with->raw, &with->shape);
  secret_glwe_phase(polynomial, accumulator, &with->secret);
  select_samples(expected, polynomial, with, of);
  expect_close("phases, against the exact rotation", phases, expected, 1,
               phase_count(&with->shape, of), phase_tolerance(&with->shape));
  free(expected);
  free(polynomial);
  free(accumulator);
}

/* Gives the outputs. */
static fraction *run_bootstrap(const operands *given, const fixture *with, const trial *of) {
  const sable_bootstrap_shape *shape = &with->shape;
  const size_t in_words = shape->input_dimension + 1;
  guarded in = guarded_input(given->inputs, of->count * in_words, of->input_bits);
  guarded tables =
      guarded_input(given->tables, of->table_count * shape->polynomial_size, shape->word_bits);
  guarded indices = guarded_input(given->indices, of->count, 32);
  guarded out = guarded_output(of->count * output_words(shape, of), shape->word_bits);
  const sable_buffer index_list = of->indexed ? indices.buffer : (sable_buffer){0};
  const sable_bootstrap_options options = {.struct_size = sizeof options,
                                           .input_bits = of->input_bits,
                                           .centred = of->centred,
                                           .method = of->method,
                                           .sample_count = of->sample_count,
                                           .sample_stride = of->sample_stride,
                                           .interleave_log = of->interleave_log};
  /* Three threads divide nothing evenly. */
  sable_stream_set_threads(test_stream, of->method == SABLE_BOOTSTRAP_THROUGHPUT ? 0 : 3);
  expect_done((of->sample_count ? sable_torus_bootstrap : sable_torus_blind_rotate)(
      test_stream, out.buffer, in.buffer, with->key, tables.buffer, of->table_count, index_list,
      &options, of->count));
  sable_stream_set_threads(test_stream, 0);
  guarded_expect(&in, "in", given->inputs, in_words);
  guarded_expect(&tables, "tables", given->tables, shape->polynomial_size);
  guarded_expect(&indices, "table indices", given->indices, 1);
  return guarded_finish(&out, "out");
}

static void run_trial(const fixture *with, trial of) {
  if (!with->key)
    return;
  const sable_bootstrap_shape *shape = &with->shape;
  begin_case("%s; %s, batch %zu of %u bits%s, %zu tables%s, %u samples %u apart, interleave_log %u",
             with->name, method_names[of.method], of.count, of.input_bits,
             of.centred ? ", centred" : "", of.table_count, of.indexed ? " by index" : "",
             of.sample_count, of.sample_stride, of.interleave_log);
  const uint32_t switched_bits =
      (uint32_t)__builtin_ctz(shape->polynomial_size) + 1 - of.interleave_log;
  const uint32_t digit_bits = shape->decomposition.base_log * shape->decomposition.level_count;
  const operands given = {
      random_fractions(of.count * (shape->input_dimension + 1), of.input_bits, switched_bits),
      random_fractions(of.table_count * shape->polynomial_size, shape->word_bits, digit_bits),
      random_fractions(of.count, 32, 8)};
  fraction *outputs = run_bootstrap(&given, with, &of);

  const size_t per_item = phase_count(shape, &of);
  fraction *phases = zeroed(of.count * per_item, sizeof *phases);
  for (size_t item = 0; item < of.count; item++)
    decrypt(phases + item * per_item, outputs + item * output_words(shape, &of), with, &of);
  compare_with_clear(phases, &given, with, &of);
  if (of.exact && exact_work(shape) <= exact_work_limit)
    compare_with_exact(phases, &given, with, &of);
  free(phases);
  free(outputs);
  free(given.indices);
  free(given.tables);
  free(given.inputs);
}

/* Every way to call the bootstrap, on about `count` inputs each, by both methods. */
static void run_all_forms(const fixture *with, size_t count) {
  const uint32_t size = with->shape.polynomial_size;
  const bool classic = with->shape.group_size == 1;
  const trial trials[] = {
      {.count = count, .table_count = count, .input_bits = 64, .exact = true},
      {.count = count + 2, .table_count = 3, .input_bits = 32, .sample_count = 1, .indexed = true},
      {.count = count,
       .table_count = 2,
       .input_bits = 32,
       .sample_count = 3,
       .sample_stride = size / 2 - 1,
       .centred = classic},
      {.count = count,
       .table_count = 1,
       .input_bits = 64,
       .sample_count = 4,
       .sample_stride = 1,
       .interleave_log = 2,
       .centred = classic},
  };
  for (size_t i = 0; i < SBL_COUNT_OF(trials); i++) {
    trial of = trials[i];
    of.method = SABLE_BOOTSTRAP_THROUGHPUT;
    run_trial(with, of);
    of.method = SABLE_BOOTSTRAP_LOW_LATENCY;
    of.exact = false;
    run_trial(with, of);
  }
  run_trial(with, (trial){.count = 1,
                          .table_count = 1,
                          .input_bits = 32,
                          .interleave_log = (uint32_t)__builtin_ctz(size),
                          .centred = classic});
}

static void check_shapes(const sable_bootstrap_shape *shapes, size_t shape_count, size_t count,
                         size_t budget) {
  for (size_t i = 0; i < shape_count; i++) {
    fixture with = fixture_create(shapes[i], i % 2 == 0, budget);
    assert_true(test_stream->device->torus->bootstrap_width(test_stream, &shapes[i]) >= 1);
    run_all_forms(&with, count);
    fixture_free(&with);
  }
}

static const sable_decomposition default_digits = {22, 1};

/* A GPU's tuned kernels take several ciphertexts a block or several blocks a ciphertext, and change
 * their form with the batch. The CPU needs no large batch to reach all its paths. */
static void check_batches(sable_bootstrap_shape shape, const size_t *counts, size_t batch_count) {
  fixture with = fixture_create(shape, shape.input_dimension != 8, 0);
  for (size_t i = 0; i < batch_count; i++)
    for (unsigned method = 0; method < SBL_COUNT_OF(method_names); method++)
      if (!test_on_cpu() || counts[i] * shape.input_dimension <= 600)
        run_trial(&with, (trial){.count = counts[i],
                                 .table_count = sbl_size_min(counts[i], 41),
                                 .input_bits = (i + method) % 2 ? 32 : 64,
                                 .sample_count = 1,
                                 .method = (sable_bootstrap_method)method,
                                 .indexed = (i / 2 + method) % 2,
                                 .centred = shape.group_size == 1 && i % 3 != 1});
  run_all_forms(&with, test_on_cpu() ? 5 : 141);
  fixture_free(&with);
}

static void the_default_shape_works_at_any_batch(void **state) {
  (void)state;
  static const uint32_t dimensions[] = {4, 8, 20};
  static const size_t counts[] = {1, 3, 4, 5, 15, 17, 33, 67, 133, 531, 1100};
  for (size_t i = 0; i < SBL_COUNT_OF(dimensions); i++)
    check_batches(shape_of(dimensions[i], 64, 1, 2048, 4, default_digits), counts,
                  SBL_COUNT_OF(counts));
  assert_no_faults();
}

static void the_classic_shape_works_at_any_batch(void **state) {
  (void)state;
  static const uint32_t dimensions[] = {1, 8, 13};
  static const size_t counts[] = {1, 3, 5, 133, 531};
  for (size_t i = 0; i < SBL_COUNT_OF(dimensions); i++)
    check_batches(shape_of(dimensions[i], 64, 1, 2048, 1, (sable_decomposition){23, 1}), counts,
                  SBL_COUNT_OF(counts));
  assert_no_faults();
}

/* A GPU's general kernel puts several ciphertexts into a block, and fewer into the last. */
static void other_shapes_work_at_a_large_batch(void **state) {
  (void)state;
  static const size_t counts[] = {531};
  const sable_bootstrap_shape shapes[] = {
      shape_of(3, 32, 3, 512, 1, (sable_decomposition){10, 2}),
      shape_of(2, 64, 1, 2048, 1, (sable_decomposition){15, 2}),
      shape_of(6, 64, 2, 512, 3, (sable_decomposition){14, 2}),
  };
  for (size_t i = 0; i < SBL_COUNT_OF(shapes); i++)
    check_batches(shapes[i], counts, SBL_COUNT_OF(counts));
  assert_no_faults();
}

static void every_dimension_and_group_works(void **state) {
  (void)state;
  static const sable_decomposition digits[] = {{24, 1}, {15, 2}, {10, 3}};
  for (uint32_t k = 1; k <= 4; k++)
    for (uint32_t group = 1; group <= 4; group++) {
      const sable_bootstrap_shape shapes[] = {
          shape_of(3 * group, 64, k, 256, group, digits[(k + group) % 3]),
          shape_of(2 * group, 32, k, 256 << (k % 2), group, digits[(k + group + 1) % 3])};
      check_shapes(shapes, SBL_COUNT_OF(shapes), 5, 0);
    }
  assert_no_faults();
}

static void the_published_shapes_work(void **state) {
  (void)state;
  const sable_bootstrap_shape shapes[] = {
      shape_of(5, 64, 4, 512, 1, (sable_decomposition){23, 1}),
      shape_of(6, 64, 1, 2048, 3, (sable_decomposition){14, 2}),
      shape_of(4, 32, 3, 512, 1, (sable_decomposition){10, 2}),
      shape_of(3, 64, 1, 8192, 1, (sable_decomposition){15, 2}),
      shape_of(8, 64, 1, 8192, 4, (sable_decomposition){14, 2}),
  };
  check_shapes(shapes, SBL_COUNT_OF(shapes), 3, 0);
  assert_no_faults();
}

static void every_polynomial_size_works(void **state) {
  (void)state;
  const sable_bootstrap_shape shapes[] = {
      shape_of(4, 64, 2, 1024, 2, (sable_decomposition){30, 1}),
      shape_of(8, 32, 1, 2048, 4, default_digits),
      shape_of(3, 64, 4, 4096, 1, (sable_decomposition){21, 3}),
      shape_of(4, 32, 1, 16384, 2, (sable_decomposition){15, 2}),
      shape_of(4, 64, 1, 32768, 2, (sable_decomposition){25, 1}),
      shape_of(2, 64, 1, 65536, 1, (sable_decomposition){11, 3}),
  };
  check_shapes(shapes, SBL_COUNT_OF(shapes), 1, 0);
  assert_no_faults();
}

/* Longer than a warp, a block or a vector, over which a kernel may spread the mask. */
static void long_masks_work(void **state) {
  (void)state;
  const sable_bootstrap_shape shapes[] = {
      shape_of(301, 64, 1, 256, 1, (sable_decomposition){24, 1}),
      shape_of(140, 64, 1, 2048, 4, default_digits),
  };
  check_shapes(shapes, SBL_COUNT_OF(shapes), 3, 0);
  assert_no_faults();
}

static void a_small_budget_changes_nothing(void **state) {
  (void)state;
  const sable_bootstrap_shape shapes[] = {
      shape_of(12, 64, 1, 2048, 4, default_digits),
      shape_of(5, 32, 2, 256, 1, (sable_decomposition){7, 4}),
      shape_of(6, 64, 1, 1024, 2, (sable_decomposition){15, 2}),
  };
  check_shapes(shapes, SBL_COUNT_OF(shapes), 11, 1);
  check_shapes(shapes, SBL_COUNT_OF(shapes), 37, 400000);
  assert_no_faults();
}

/* The least that reaches each of a GPU's rotation kernels, so that a race checker can finish. */
static void each_rotation_kernel_works_briefly(void **state) {
  (void)state;
  const struct {
    sable_bootstrap_shape shape;
    sable_bootstrap_method method;
    size_t count;
  } cases[] = {
      {shape_of(8, 64, 1, 2048, 4, default_digits), SABLE_BOOTSTRAP_THROUGHPUT, 2},
      {shape_of(12, 64, 1, 2048, 4, default_digits), SABLE_BOOTSTRAP_LOW_LATENCY, 2},
      {shape_of(8, 64, 1, 2048, 4, default_digits), SABLE_BOOTSTRAP_LOW_LATENCY, 9},
      {shape_of(8, 64, 1, 2048, 4, default_digits), SABLE_BOOTSTRAP_LOW_LATENCY, 41},
      {shape_of(3, 64, 1, 2048, 1, (sable_decomposition){23, 1}), SABLE_BOOTSTRAP_THROUGHPUT, 2},
      {shape_of(2, 32, 3, 512, 1, (sable_decomposition){10, 2}), SABLE_BOOTSTRAP_THROUGHPUT, 2},
      {shape_of(4, 64, 1, 2048, 4, (sable_decomposition){15, 2}), SABLE_BOOTSTRAP_LOW_LATENCY, 1},
  };
  for (size_t i = 0; i < SBL_COUNT_OF(cases); i++) {
    fixture with = fixture_create(cases[i].shape, false, 0);
    run_trial(&with, (trial){.count = cases[i].count,
                             .table_count = 1,
                             .input_bits = 32,
                             .sample_count = 1,
                             .method = cases[i].method,
                             .centred = cases[i].shape.group_size == 1});
    fixture_free(&with);
  }
  assert_no_faults();
}

int run_bootstrap_tests(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_default_shape_works_at_any_batch),
      cmocka_unit_test(the_classic_shape_works_at_any_batch),
      cmocka_unit_test(other_shapes_work_at_a_large_batch),
      cmocka_unit_test(every_dimension_and_group_works),
      cmocka_unit_test(the_published_shapes_work),
      cmocka_unit_test(every_polynomial_size_works),
      cmocka_unit_test(long_masks_work),
      cmocka_unit_test(a_small_budget_changes_nothing),
      cmocka_unit_test(each_rotation_kernel_works_briefly),
  };
  return cmocka_run_group_tests_name("bootstrap", tests, NULL, NULL);
}
