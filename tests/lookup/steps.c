/* The public steps of a wide lookup, and what they refuse. */
#include "rig.h"

enum { PADDED_COUNT = 32 };

static sable_lookup_bits *bits_of(const uint32_t *values, size_t count, uint32_t bits) {
  sable_tfhe_blocks *blocks = encrypt_values(keys.secret, values, count, bits, 1);
  sable_lookup_bits *out = NULL;
  assert_ok(sable_lookup_bits_extract(test_stream, &out, keys.server, blocks, 1));
  sable_tfhe_blocks_free(blocks);
  return out;
}

static sable_lookup_selectors *selectors_of(const sable_lookup_bits *bits, uint32_t width,
                                            uint32_t xor_count) {
  sable_lookup_selectors *out = NULL;
  assert_ok(
      sable_lookup_selectors_bootstrap(test_stream, &out, keys.server, bits, width, xor_count));
  assert_int_equal(sable_lookup_selectors_count(out), sable_lookup_bits_count(bits) / width);
  assert_true(sable_lookup_selectors_noise(out) > 0 &&
              xor_count * sable_lookup_selectors_noise(out) <= 1);
  return out;
}

static sable_lookup_bits *read_table(const sable_lookup_selectors *selectors,
                                     const sable_lookup_table *table) {
  sable_lookup_pages *pages = NULL;
  sable_lookup_bits *out = NULL;
  assert_ok(sable_lookup_pages_select(test_stream, &pages, selectors, table));
  assert_ok(sable_lookup_pages_read(test_stream, &out, selectors, pages));
  assert_true(sable_lookup_bits_noise(out) == sable_lookup_selectors_noise(selectors));
  sable_lookup_pages_free(pages);
  return out;
}

/* Frees the bits. */
static void expect_entries(sable_lookup_bits *bits, const sable_lookup_table *table,
                           const uint32_t *indices, size_t count) {
  sable_tfhe_blocks *blocks = NULL;
  assert_ok(sable_lookup_bits_to_blocks(test_stream, &blocks, keys.server, bits));
  assert_int_equal(count_wrong(blocks, keys.secret, table, indices, count, 1), 0);
  sable_lookup_bits_free(bits);
}

static void extracts_every_bit_whatever_the_padding_bit(void **state) {
  (void)state;
  const uint32_t zeros[PADDED_COUNT] = {0};
  int32_t values[PADDED_COUNT];
  for (int i = 0; i < PADDED_COUNT; i++)
    values[i] = i;
  sable_tfhe_blocks *fresh = encrypted(keys.secret, zeros, PADDED_COUNT);
  sable_tfhe_blocks *blocks = NULL;
  assert_ok(sable_tfhe_blocks_add_clear(test_stream, &blocks, fresh, values, PADDED_COUNT));
  for (uint32_t width = 1; width <= 5; width++) {
    sable_lookup_bits *bits = NULL;
    uint32_t actual[PADDED_COUNT * 5];
    assert_ok(sable_lookup_bits_extract(test_stream, &bits, keys.server, blocks, width));
    assert_ok(sable_lookup_bits_decrypt(test_stream, actual, (size_t)PADDED_COUNT * width,
                                        keys.secret, bits));
    for (uint32_t i = 0; i < PADDED_COUNT * width; i++)
      assert_int_equal(actual[i], i / width >> i % width & 1);
    sable_lookup_bits_free(bits);
  }
  sable_tfhe_blocks_free(blocks);
  sable_tfhe_blocks_free(fresh);
}

static void selectors_serve_several_tables_at_every_width(void **state) {
  (void)state;
  for (uint32_t width = 1; width <= 16; width++) {
    const size_t count = width == 3 ? 0 : 7;
    uint32_t *indices = random_indices(width, count);
    sable_lookup_bits *bits = bits_of(indices, count, width);
    sable_lookup_selectors *selectors = selectors_of(bits, width, 1 + width % 4);
    for (uint32_t output_bits = 1; output_bits <= (width > 12 ? 2 : 14); output_bits += 5) {
      const sable_lookup_table table = random_table(width, output_bits);
      expect_entries(read_table(selectors, &table), &table, indices, count);
    }
    sable_lookup_selectors_free(selectors);
    sable_lookup_bits_free(bits);
    test_free(indices);
  }
}

/* Rounds of x = T(x) ^ T(x) ^ T(x) ^ k, with no ordinary bootstrap between them. */
static void results_are_xored_and_looked_up_again(void **state) {
  (void)state;
  enum { COUNT = 9, WIDTH = 8 };
  const sable_lookup_table table = random_table(WIDTH, WIDTH);
  uint32_t *values = random_indices(WIDTH, COUNT);
  uint32_t *masks = random_values(COUNT, 1 << WIDTH);
  sable_lookup_bits *mask = bits_of(masks, COUNT, WIDTH);
  sable_lookup_bits *bits = bits_of(values, COUNT, WIDTH);
  for (int round = 0; round < 3; round++) {
    sable_lookup_selectors *selectors = selectors_of(bits, WIDTH, 4);
    sable_lookup_bits *entry = read_table(selectors, &table);
    for (int term = 0; term < 3; term++) {
      sable_lookup_bits *sum = NULL;
      assert_ok(sable_lookup_bits_xor(test_stream, &sum, term == 0 ? mask : bits, entry));
      sable_lookup_bits_free(bits);
      bits = sum;
    }
    assert_true(sable_lookup_bits_noise(bits) > 3 * sable_lookup_bits_noise(entry));
    for (size_t i = 0; i < COUNT; i++)
      values[i] = (uint32_t)entry_of(&table, values[i]) ^ masks[i];
    sable_lookup_bits_free(entry);
    sable_lookup_selectors_free(selectors);
  }
  uint32_t actual[COUNT * WIDTH];
  assert_ok(
      sable_lookup_bits_decrypt(test_stream, actual, (size_t)COUNT * WIDTH, keys.secret, bits));
  for (size_t i = 0; i < (size_t)COUNT * WIDTH; i++)
    assert_int_equal(actual[i], values[i / WIDTH] >> i % WIDTH & 1);
  sable_lookup_bits_free(bits);
  sable_lookup_bits_free(mask);
  test_free(masks);
  test_free(values);
}

static void too_much_noise_is_refused(void **state) {
  (void)state;
  const uint32_t one = 1;
  sable_lookup_bits *bits = bits_of(&one, 1, 1);
  sable_lookup_bits *doubled = NULL;
  while (sable_lookup_bits_noise(bits) <= 0.5) {
    assert_ok(sable_lookup_bits_xor(test_stream, &doubled, bits, bits));
    sable_lookup_bits_free(bits);
    bits = doubled;
  }
  assert_refused(sable_lookup_bits_xor(test_stream, &doubled, bits, bits), SABLE_ERROR_NOISE,
                 "xor_count");
  assert_null(doubled);
  sable_lookup_selectors *selectors = NULL;
  assert_refused(
      sable_lookup_selectors_bootstrap(test_stream, &selectors, keys.server, bits, 1, 1U << 20),
      SABLE_ERROR_NOISE, "at most");
  sable_lookup_bits_free(bits);
}

static void wrong_keys_and_shapes_are_refused(void **state) {
  (void)state;
  const uint32_t values[] = {1, 2};
  sable_tfhe_blocks *blocks = encrypted(other_keys.secret, values, 2);
  sable_lookup_bits *foreign = NULL;
  sable_lookup_bits *out = NULL;
  sable_lookup_selectors *selectors = NULL;
  assert_refused(sable_lookup_bits_extract(test_stream, &out, keys.server, blocks, 4),
                 SABLE_ERROR_KEY, "");
  assert_refused(sable_lookup_bits_extract(test_stream, &out, other_keys.server, blocks, 6),
                 SABLE_ERROR_ARGUMENT, "from 1 to 5");
  assert_ok(sable_lookup_bits_extract(test_stream, &foreign, other_keys.server, blocks, 3));
  assert_refused(
      sable_lookup_selectors_bootstrap(test_stream, &selectors, other_keys.server, foreign, 6, 1),
      SABLE_ERROR_UNSUPPORTED, "--wide-lookups");
  assert_refused(
      sable_lookup_selectors_bootstrap(test_stream, &selectors, keys.server, foreign, 6, 1),
      SABLE_ERROR_KEY, "");
  sable_lookup_bits *bits = bits_of(values, 2, 3);
  assert_refused(sable_lookup_bits_xor(test_stream, &out, bits, foreign), SABLE_ERROR_KEY, "");
  assert_refused(sable_lookup_bits_xor(test_stream, &out, bits, NULL), SABLE_ERROR_ARGUMENT,
                 "NULL");
  assert_refused(sable_lookup_selectors_bootstrap(test_stream, &selectors, keys.server, bits, 4, 1),
                 SABLE_ERROR_ARGUMENT, "no whole number");
  assert_refused(sable_lookup_selectors_bootstrap(test_stream, &selectors, keys.server, bits, 0, 1),
                 SABLE_ERROR_ARGUMENT, "index_bits");

  selectors = selectors_of(bits, 3, 1);
  sable_lookup_selectors *others = selectors_of(bits, 6, 1);
  const sable_lookup_table table = random_table(3, 2);
  sable_lookup_pages *pages = NULL;
  assert_refused(sable_lookup_pages_select(test_stream, &pages, others, &table),
                 SABLE_ERROR_ARGUMENT, "3 input bits");
  assert_ok(sable_lookup_pages_select(test_stream, &pages, selectors, &table));
  assert_refused(sable_lookup_pages_read(test_stream, &out, others, pages), SABLE_ERROR_ARGUMENT,
                 "did not pick");
  sable_lookup_pages_free(pages);
  sable_lookup_selectors_free(others);
  sable_lookup_selectors_free(selectors);
  sable_lookup_bits_free(bits);
  sable_lookup_bits_free(foreign);
  sable_tfhe_blocks_free(blocks);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(extracts_every_bit_whatever_the_padding_bit),
      cmocka_unit_test(selectors_serve_several_tables_at_every_width),
      cmocka_unit_test(results_are_xored_and_looked_up_again),
      cmocka_unit_test(too_much_noise_is_refused),
      cmocka_unit_test(wrong_keys_and_shapes_are_refused),
  };
  return cmocka_run_group_tests(tests, wide_keys_set_up, keys_tear_down);
}
