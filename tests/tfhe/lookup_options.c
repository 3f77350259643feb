/* Forced methods, and several tables from one rotation. */
#include "support/tfhe_fixture.h"

enum { COUNT = 37, TABLE_COUNT = 5, MOST_OUTPUTS = 8, MOST_ENTRIES = 16 };

/* Values run through the whole block, so that those which break the promise are covered too. */
static void check_lookup(key_pair pair, uint32_t message_bits, size_t table_count,
                         const sable_tfhe_lookup_options *options, size_t out_count) {
  const uint32_t limit = 1U << message_bits;
  int32_t tables[TABLE_COUNT * MOST_ENTRIES];
  for (size_t i = 0; i < table_count * limit; i++)
    tables[i] = (int32_t)(test_random() % limit);
  uint32_t *indices = random_values(COUNT, (uint32_t)table_count);
  uint32_t values[COUNT];
  for (uint32_t i = 0; i < COUNT; i++)
    values[i] = i & (limit - 1);
  sable_tfhe_blocks *in = encrypted(pair.secret, values, COUNT);
  sable_tfhe_blocks *outs[MOST_OUTPUTS];
  assert_ok(sable_tfhe_blocks_lookup_with(test_stream, outs, out_count, pair.server, in, tables,
                                          table_count, indices, options));
  for (uint32_t out = 0; out < out_count; out++) {
    uint32_t expected[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
      const uint32_t place = values[i] + out * (limit >> options->free_bits);
      const int32_t entry = tables[indices[i] * limit + (place & (limit - 1))];
      expected[i] = (uint32_t)(place < limit ? entry : -entry) & (2 * limit - 1);
    }
    assert_true(sable_tfhe_blocks_noise(outs[out]) == 1);
    expect_values(outs[out], pair.secret, expected, COUNT);
  }
  sable_tfhe_blocks_free(in);
  test_free(indices);
}

static void check_options(const sable_tfhe_params *params) {
  const key_pair pair = key_pair_generate(params);
  sable_tfhe_lookup_options options = {.struct_size = sizeof options};
  for (; options.method <= SABLE_BOOTSTRAP_THROUGHPUT; options.method++) {
    sable_stream_set_budget(test_stream, options.method == SABLE_BOOTSTRAP_AUTO ? 20000 : 0);
    for (options.free_bits = 0; options.free_bits < params->message_bits; options.free_bits++) {
      const size_t most = (size_t)1 << options.free_bits;
      check_lookup(pair, params->message_bits, 1, &options, most);
      check_lookup(pair, params->message_bits, TABLE_COUNT, &options, most - most / 4);
    }
  }
  key_pair_free(pair);
}

static void with_the_test_set(void **state) {
  (void)state;
  const sable_tfhe_params params = named_params("insecure-test");
  check_options(&params);
}

static void with_blocks_under_the_small_key(void **state) {
  (void)state;
  sable_tfhe_params params = narrow_params();
  params.under_small_key = true;
  params.centred = true;
  check_options(&params);
}

/* The shapes that have kernels of their own. */
static void with_the_shapes_of_the_4_bit_sets(void **state) {
  (void)state;
  const char *names[] = {"default", "4bit-classic"};
  for (size_t i = 0; i < 2; i++) {
    sable_tfhe_params params = named_params(names[i]);
    params.lwe_dimension = 8;
    params.allow_insecure = true;
    check_options(&params);
  }
}

static void bad_options_are_refused(void **state) {
  (void)state;
  const uint32_t value = 1;
  const int32_t table[MOST_ENTRIES] = {0};
  sable_tfhe_blocks *in = encrypted(keys.secret, &value, 1);
  const struct {
    uint32_t free_bits;
    int method;
    size_t out_count;
    const char *words;
  } cases[] = {{0, 0, 2, "from 1 to 1"},
               {2, 0, 5, "from 1 to 4"},
               {1, 0, 0, "0 outputs"},
               {4, 0, 2, "free_bits is 4"},
               {0, 3, 1, "method is 3"}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    const sable_tfhe_lookup_options options = {
        sizeof options, (sable_bootstrap_method)cases[i].method, cases[i].free_bits};
    sable_tfhe_blocks *outs[MOST_OUTPUTS] = {in, in, in, in, in};
    assert_refused(sable_tfhe_blocks_lookup_with(test_stream, outs, cases[i].out_count, keys.server,
                                                 in, table, 1, NULL, &options),
                   SABLE_ERROR_ARGUMENT, cases[i].words);
    for (size_t out = 0; out < cases[i].out_count; out++)
      assert_null(outs[out]);
  }
  sable_tfhe_blocks_free(in);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(with_the_test_set),
      cmocka_unit_test(with_blocks_under_the_small_key),
      cmocka_unit_test(with_the_shapes_of_the_4_bit_sets),
      cmocka_unit_test(bad_options_are_refused),
  };
  return cmocka_run_group_tests(tests, keys_set_up, keys_tear_down);
}
