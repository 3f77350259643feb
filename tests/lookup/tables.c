/* Whole lookups on blocks and on integers, against the clear table. */
#include "base/size.h"
#include "rig.h"

static void every_input_width(void **state) {
  (void)state;
  for (uint32_t bits = 1; bits <= 16; bits++)
    check_blocks(keys, bits, 1 + bits % 4, bits > 12 ? 3 : 19 - bits, 1 + bits / 2 % 4, 7);
}

static void sixteen_bits_to_sixteen(void **state) {
  (void)state;
  check_blocks(keys, 16, 4, 16, 4, test_on_cpu() ? 9 : 301);
}

static void every_index_and_none(void **state) {
  (void)state;
  enum { BITS = 7, COUNT = 1 << BITS };
  const sable_lookup_table table = random_table(BITS, 5);
  uint32_t indices[COUNT];
  for (uint32_t i = 0; i < COUNT; i++)
    indices[i] = i;
  sable_tfhe_blocks *in = encrypt_values(keys.secret, indices, COUNT, BITS, 4);
  sable_tfhe_blocks *out = NULL;
  assert_ok(sable_lookup_blocks(test_stream, &out, keys.server, in, &table, 4, 3));
  assert_int_equal(count_wrong(out, keys.secret, &table, indices, COUNT, 3), 0);
  sable_tfhe_blocks_free(in);
  check_blocks(keys, 9, 2, 9, 2, 0);
}

static void up_to_four_bits_need_no_extra_keys(void **state) {
  (void)state;
  for (uint32_t bits = 1; bits <= 4; bits++)
    for (uint32_t block_bits = 1; block_bits <= 4; block_bits++)
      check_blocks(other_keys, bits, block_bits, 11, block_bits, 17);
}

static void a_small_budget_cuts_values_and_tables_into_chunks(void **state) {
  (void)state;
  const size_t budgets[] = {1, 1 << 20, 6 << 20};
  for (size_t i = 0; i < SBL_COUNT_OF(budgets); i++) {
    sable_stream_set_budget(test_stream, budgets[i]);
    check_blocks(keys, 13, 4, 7, 2, i == 2 ? 11 : 3);
  }
  sable_stream_set_budget(test_stream, 0);
}

static void inputs_may_have_all_the_noise_that_a_lookup_takes(void **state) {
  (void)state;
  const sable_lookup_table table = random_table(8, 8);
  const int32_t identity[16] = {0, 1, 2, 3};
  const uint32_t small[] = {3, 1, 0, 2};
  const uint32_t indices[] = {0x5F, 0xA0};
  sable_tfhe_blocks *fresh = encrypted(keys.secret, small, 4);
  sable_tfhe_blocks *results = NULL;
  sable_tfhe_blocks *in = NULL;
  sable_tfhe_blocks *out = NULL;
  assert_ok(sable_tfhe_blocks_lookup(test_stream, &results, keys.server, fresh, identity, 1, NULL));
  assert_ok(sable_tfhe_blocks_multiply_clear(test_stream, &in, results, &(int32_t){5}, 1));
  assert_ok(sable_lookup_blocks(test_stream, &out, keys.server, in, &table, 4, 4));
  assert_int_equal(count_wrong(out, keys.secret, &table, indices, 2, 4), 0);
  sable_tfhe_blocks_free(in);
  assert_ok(sable_tfhe_blocks_multiply_clear(test_stream, &in, results, &(int32_t){6}, 1));
  assert_refused(sable_lookup_blocks(test_stream, &out, keys.server, in, &table, 4, 4),
                 SABLE_ERROR_NOISE, "at most 5");
  sable_tfhe_blocks_free(in);
  sable_tfhe_blocks_free(results);
  sable_tfhe_blocks_free(fresh);
}

static void other_bootstraps_and_a_stored_key(void **state) {
  (void)state;
  for (uint32_t group_size = 1; group_size <= 2; group_size++) {
    sable_tfhe_params params = named_params("insecure-test");
    params.group_size = group_size;
    params.glwe_dimension = 3 - group_size;
    params.centred = group_size == 1;
    key_pair pair = wide_keys_generate(&params);
    assert_ok(sable_server_key_save(pair.server, test_path("server.key"), true));
    sable_server_key_free(pair.server);
    assert_ok(sable_server_key_load(&pair.server, test_path("server.key")));
    check_blocks(pair, 10, 3, 6, 4, 7);
    key_pair_free(pair);
  }
}

/* Entries of one byte, which a wider signed type extends. */
static void check_integers(key_pair pair, sable_signedness input_sign, uint32_t input_bits,
                           sable_signedness output_sign, uint32_t output_bits) {
  enum { COUNT = 7 };
  static uint8_t entries[1 << 16];
  const int span = 1 << (output_bits < 8 ? output_bits : 8);
  for (size_t i = 0; i < sizeof entries; i++)
    entries[i] = (uint8_t)((int)(test_random() % (unsigned)span) - (output_sign ? span / 2 : 0));
  const sable_lookup_table table = {sizeof table, input_bits, output_bits, entries, 1};
  uint32_t *indices = random_indices(input_bits, COUNT);
  int32_t values[COUNT];
  for (size_t i = 0; i < COUNT; i++)
    values[i] = (int32_t)indices[i] - (input_sign ? 1 << (input_bits - 1) : 0);
  sable_integers *in = NULL;
  sable_integers *out = NULL;
  sable_integers_info info = {.struct_size = sizeof info};
  assert_ok(sable_integers_encrypt(test_stream, &in, pair.secret, input_sign, input_bits, values,
                                   sizeof *values, COUNT));
  assert_ok(sable_integers_lookup(test_stream, &out, pair.server, in, &table, output_sign));
  assert_ok(sable_integers_describe(&info, out));
  assert_true(info.bits == output_bits && info.signedness == output_sign);
  assert_ok(sable_integers_decrypt(test_stream, values, sizeof *values, COUNT, pair.secret, out));
  for (size_t i = 0; i < COUNT; i++)
    assert_int_equal(values[i], output_sign ? (int8_t)entries[indices[i]] : entries[indices[i]]);
  sable_integers_free(out);
  sable_integers_free(in);
  test_free(indices);
}

static void integers_of_either_sign(void **state) {
  (void)state;
  check_integers(keys, SABLE_UNSIGNED, 16, SABLE_UNSIGNED, 1);
  check_integers(keys, SABLE_SIGNED, 16, SABLE_SIGNED, 3);
  check_integers(keys, SABLE_SIGNED, 5, SABLE_UNSIGNED, 33);
  check_integers(keys, SABLE_UNSIGNED, 8, SABLE_SIGNED, 512);
  check_integers(keys, SABLE_SIGNED, 11, SABLE_SIGNED, 8);
  check_integers(other_keys, SABLE_SIGNED, 4, SABLE_SIGNED, 9);
  check_integers(other_keys, SABLE_UNSIGNED, 1, SABLE_SIGNED, 1);
}

static void bad_tables_are_refused(void **state) {
  (void)state;
  const uint32_t values[] = {1, 2, 3};
  const int8_t entries[32] = {0, 7, -8, 8};
  sable_tfhe_blocks *in = encrypted(keys.secret, values, 3);
  sable_tfhe_blocks *out = NULL;
  const struct {
    sable_lookup_table table;
    uint32_t block_bits;
    sable_status status;
    const char *words;
  } cases[] = {
      {{sizeof cases->table, 17, 8, entries, 1}, 2, SABLE_ERROR_ARGUMENT, "input_bits is 17"},
      {{sizeof cases->table, 5, 513, entries, 1}, 2, SABLE_ERROR_ARGUMENT, "output_bits is 513"},
      {{sizeof cases->table, 5, 8, entries, 0}, 2, SABLE_ERROR_ARGUMENT, "1 to 64 bytes"},
      {{sizeof cases->table, 5, 8, NULL, 1}, 2, SABLE_ERROR_ARGUMENT, "NULL"},
      {{sizeof cases->table, 5, 8, entries, 1}, 5, SABLE_ERROR_ARGUMENT, "input_block_bits is 5"},
      {{sizeof cases->table, 5, 8, entries, 1}, 4, SABLE_ERROR_ARGUMENT, "no whole number"},
      {{sizeof cases->table, 5, 7, entries, 1}, 2, SABLE_ERROR_DATA, "entry 2 "},
  };
  for (size_t i = 0; i < SBL_COUNT_OF(cases); i++)
    assert_refused(sable_lookup_blocks(test_stream, &out, keys.server, in, &cases[i].table,
                                       cases[i].block_bits, 2),
                   cases[i].status, cases[i].words);
  assert_refused(sable_lookup_blocks(test_stream, &out, keys.server, in, NULL, 2, 2),
                 SABLE_ERROR_ARGUMENT, "NULL");
  sable_tfhe_blocks_free(in);

  sable_integers *integers = NULL;
  sable_integers *result = NULL;
  sable_lookup_table table = {sizeof table, 5, 4, entries, 1};
  assert_ok(sable_integers_encrypt(test_stream, &integers, other_keys.secret, SABLE_UNSIGNED, 5,
                                   values, sizeof *values, 3));
  assert_refused(sable_integers_lookup(test_stream, &result, other_keys.server, integers, &table,
                                       SABLE_SIGNED),
                 SABLE_ERROR_DATA, "entry 3 ");
  table.output_bits = 5;
  assert_refused(sable_integers_lookup(test_stream, &result, other_keys.server, integers, &table,
                                       SABLE_SIGNED),
                 SABLE_ERROR_UNSUPPORTED, "`wide_lookups`");
  assert_refused(
      sable_integers_lookup(test_stream, &result, keys.server, integers, &table, SABLE_SIGNED),
      SABLE_ERROR_KEY, "");
  table.input_bits = 4;
  assert_refused(sable_integers_lookup(test_stream, &result, other_keys.server, integers, &table,
                                       SABLE_SIGNED),
                 SABLE_ERROR_ARGUMENT, "the integers have 5");
  assert_null(result);
  sable_integers_free(integers);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_input_width),
      cmocka_unit_test(sixteen_bits_to_sixteen),
      cmocka_unit_test(every_index_and_none),
      cmocka_unit_test(up_to_four_bits_need_no_extra_keys),
      cmocka_unit_test(a_small_budget_cuts_values_and_tables_into_chunks),
      cmocka_unit_test(inputs_may_have_all_the_noise_that_a_lookup_takes),
      cmocka_unit_test(other_bootstraps_and_a_stored_key),
      cmocka_unit_test(integers_of_either_sign),
      cmocka_unit_test(bad_tables_are_refused),
  };
  return cmocka_run_group_tests(tests, wide_keys_set_up, keys_tear_down);
}
