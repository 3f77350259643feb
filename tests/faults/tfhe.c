/* Scenarios of TFHE's blocks, gates and wide lookups. */
#include "scenario.h"

static const uint32_t VALUES[] = {3, 5};
static const int32_t DOUBLES[16] = {0, 2, 4, 6, 8, 10, 12, 14};

static void expect_blocks(key_set keys, const sable_tfhe_blocks *blocks, uint32_t first,
                          uint32_t second) {
  uint32_t values[2];
  TRY(sable_tfhe_blocks_decrypt(test_stream, values, 2, keys.secret, blocks));
  assert_int_equal(values[0], first);
  assert_int_equal(values[1], second);
}

static sable_tfhe_blocks *fresh_blocks(key_set keys) {
  sable_tfhe_blocks *blocks = NULL;
  MAKE(blocks, sable_tfhe_blocks_encrypt(test_stream, &blocks, keys.secret, VALUES, 2));
  return blocks;
}

static void expect_packed(key_set keys, const sable_tfhe_packed *packed) {
  uint32_t values[2];
  sable_tfhe_packed *copy = NULL;
  TRY(sable_tfhe_packed_save(packed, test_path("packed")));
  MAKE(copy, sable_tfhe_packed_load(&copy, test_path("packed")));
  packed = copy;
  MAKE(copy, sable_tfhe_packed_from_bytes(&copy, sable_tfhe_packed_bytes(packed),
                                          sable_tfhe_packed_size(packed)));
  TRY(sable_tfhe_packed_decrypt(values, 2, keys.secret, copy, 0));
  assert_memory_equal(values, VALUES, sizeof values);
}

static void pack_in_each_form(key_set keys) {
  sable_tfhe_packed *forms[4];
  sable_tfhe_blocks *blocks = fresh_blocks(keys);
  MAKE(forms[0], sable_tfhe_blocks_compress(test_stream, &forms[0], keys.server, blocks));
  MAKE(forms[1], sable_tfhe_blocks_pack(test_stream, &forms[1], blocks));
  MAKE(forms[2], sable_tfhe_packed_encrypt(&forms[2], keys.secret, VALUES, 2));
  MAKE(forms[3], sable_tfhe_packed_encrypt_public(&forms[3], keys.public_key, VALUES, 2));
  for (size_t i = 0; i < SBL_COUNT_OF(forms); i++)
    expect_packed(keys, forms[i]);
  for (size_t i = 1; i < SBL_COUNT_OF(forms); i++) {
    MAKE(blocks, sable_tfhe_blocks_unpack(test_stream, &blocks, keys.server, forms[i], 0, 2));
    expect_blocks(keys, blocks, 3, 5);
  }
}

static void look_up_in_two_tables(key_set keys) {
  static const int32_t tables[2][16] = {{[3] = 1}, {[5] = 2}};
  const sable_tfhe_blocks *in = fresh_blocks(keys);
  sable_tfhe_blocks *out = NULL;
  sable_stream_set_budget(test_stream, 1); /* so that each block takes its table along */
  MAKE(out, sable_tfhe_blocks_lookup(test_stream, &out, keys.server, in, tables[0], 2, NULL));
  sable_stream_set_budget(test_stream, 0);
  expect_blocks(keys, out, 1, 2);
}

static void look_up_under_the_small_key(void) {
  key_set keys;
  sable_tfhe_params params = {.struct_size = sizeof params};
  sable_tfhe_blocks *out = NULL;
  TRY(sable_tfhe_params_named(&params, "insecure-test"));
  params.under_small_key = true;
  params.keyswitch_bits = params.word_bits;
  params.max_norm = 1;
  MAKE(keys.secret, sable_tfhe_secret_key_generate(&keys.secret, &params));
  MAKE(keys.server, sable_tfhe_server_key_generate(&keys.server, keys.secret, NULL));
  const sable_tfhe_blocks *in = fresh_blocks(keys);
  MAKE(out, sable_tfhe_blocks_lookup(test_stream, &out, keys.server, in, DOUBLES, 1, NULL));
  expect_blocks(keys, out, 6, 10);
}

static void load_a_key_with_its_top_level_first(void) {
  static const uint32_t words[4][2][2][256];
  const sable_packing_shape shape = {
      sizeof shape, {32, 4}, {32, 1, 256}, {4, 2}, .top_level_first = true};
  sable_packing_key *key = NULL;
  MAKE(key, sable_packing_key_create(test_stream, &key, &shape, NULL, words, sizeof words));
}

void scenario_tfhe_blocks(void) {
  const key_set keys = through_files(make_tfhe_keys(NULL));
  sable_tfhe_blocks *b[8] = {fresh_blocks(keys)};
  MAKE(b[1], sable_tfhe_blocks_multiply_clear(test_stream, &b[1], b[0], (int32_t[]){3, 2}, 2));
  MAKE(b[2], sable_tfhe_blocks_negate(test_stream, &b[2], b[0]));
  MAKE(b[3], sable_tfhe_blocks_add(test_stream, &b[3], b[1], b[2]));
  MAKE(b[4], sable_tfhe_blocks_subtract(test_stream, &b[4], b[3], b[0]));
  MAKE(b[5], sable_tfhe_blocks_add_clear(test_stream, &b[5], b[4], (int32_t[]){1, 2}, 2));
  MAKE(b[6], sable_tfhe_blocks_lookup(test_stream, &b[6], keys.server, b[5], DOUBLES, 1,
                                      (uint32_t[]){0, 0}));
  expect_blocks(keys, b[6], 8, 4);
  const sable_bootstrap_method methods[] = {SABLE_BOOTSTRAP_THROUGHPUT,
                                            SABLE_BOOTSTRAP_LOW_LATENCY};
  for (size_t i = 0; i < SBL_COUNT_OF(methods); i++) {
    const sable_tfhe_lookup_options options = {sizeof options, methods[i], .free_bits = 1};
    MAKE(b[6], sable_tfhe_blocks_lookup_with(test_stream, &b[6], 2, keys.server, b[0], DOUBLES, 1,
                                             NULL, &options));
    KEEP(b[7]);
    expect_blocks(keys, b[6], 6, 10);
    expect_blocks(keys, b[7], 0, 0);
  }
  pack_in_each_form(keys);
  look_up_in_two_tables(keys);
  look_up_under_the_small_key();
  load_a_key_with_its_top_level_first();
}

void scenario_tfhe_raw(void) {
  key_set keys = make_tfhe_keys(NULL);
  const sable_fingerprint mark = {{1}};
  sable_tfhe_params params = {.struct_size = sizeof params};
  sable_tfhe_raw_sizes sizes = {.struct_size = sizeof sizes};
  TRY(sable_tfhe_secret_key_params(&params, keys.secret));
  TRY(sable_tfhe_raw_sizes_of(&sizes, &params));
  void *first = test_malloc(sizes.keyswitch_key);
  void *second = test_malloc(sizes.bootstrap_key);
  sable_tfhe_blocks *in = fresh_blocks(keys);
  sable_tfhe_blocks *out = NULL;
  TRY(sable_tfhe_blocks_export(test_stream, first, 2 * sizes.block, in));
  MAKE(in, sable_tfhe_blocks_import(test_stream, &in, &params, &mark, first, 2 * sizes.block, 1));
  TRY(sable_tfhe_secret_key_export(first, sizes.large_key, second, sizes.small_key, keys.secret));
  MAKE(keys.secret, sable_tfhe_secret_key_import(&keys.secret, &params, &mark, first,
                                                 sizes.large_key, second, sizes.small_key));
  TRY(sable_tfhe_server_key_export(first, sizes.keyswitch_key, second, sizes.bootstrap_key,
                                   keys.server));
  MAKE(keys.server, sable_tfhe_server_key_import(&keys.server, &params, &mark, first,
                                                 sizes.keyswitch_key, second, sizes.bootstrap_key));
  MAKE(out, sable_tfhe_blocks_lookup(test_stream, &out, keys.server, in, DOUBLES, 1, NULL));
  expect_blocks(keys, out, 6, 10);
  test_free(first);
  test_free(second);
}

void scenario_gates(void) {
  const key_set keys = make_tfhe_keys(NULL);
  sable_tfhe_booleans *b[5];
  sable_tfhe_blocks *blocks = NULL;
  bool values[2] = {true, false};
  MAKE(b[0], sable_tfhe_booleans_encrypt(test_stream, &b[0], keys.secret, values, 2));
  MAKE(b[1], sable_tfhe_booleans_not(test_stream, &b[1], b[0]));
  MAKE(b[2], sable_tfhe_booleans_gate(test_stream, &b[2], keys.server, SABLE_GATE_XOR, b[0], b[1]));
  MAKE(b[3], sable_tfhe_booleans_mux(test_stream, &b[3], keys.server, b[0], b[1], b[2]));
  MAKE(blocks, sable_tfhe_booleans_to_blocks(test_stream, &blocks, b[3]));
  MAKE(b[4], sable_tfhe_booleans_from_blocks(test_stream, &b[4], blocks));
  TRY(sable_tfhe_booleans_decrypt(test_stream, values, 2, keys.secret, b[4]));
  assert_true(!values[0] && values[1]);
}

static void look_up_in_steps(key_set keys, const sable_lookup_table *table) {
  sable_lookup_bits *bits = NULL;
  sable_lookup_bits *sum = NULL;
  sable_lookup_selectors *selectors = NULL;
  sable_lookup_pages *pages = NULL;
  sable_tfhe_blocks *blocks = fresh_blocks(keys);
  uint32_t values[2];
  MAKE(bits, sable_lookup_bits_extract(test_stream, &bits, keys.server, blocks, 3));
  MAKE(selectors,
       sable_lookup_selectors_bootstrap(test_stream, &selectors, keys.server, bits, 6, 2));
  MAKE(pages, sable_lookup_pages_select(test_stream, &pages, selectors, table));
  MAKE(bits, sable_lookup_pages_read(test_stream, &bits, selectors, pages));
  MAKE(sum, sable_lookup_bits_xor(test_stream, &sum, bits, bits));
  TRY(sable_lookup_bits_decrypt(test_stream, values, 2, keys.secret, sum));
  assert_int_equal(values[0] | values[1], 0);
  MAKE(blocks, sable_lookup_bits_to_blocks(test_stream, &blocks, keys.server, bits));
  expect_blocks(keys, blocks, 0, 1);
}

void scenario_wide_lookups(void) {
  const sable_tfhe_key_options options = {sizeof options, .wide_lookups = true};
  const key_set keys = make_tfhe_keys(&options);
  static const uint8_t entries[1 << 12] = {[3] = 1, [5] = 3, [3 + 8 * 5] = 2};
  sable_lookup_table table = {sizeof table, 6, 2, entries, 1};
  sable_tfhe_blocks *in = fresh_blocks(keys);
  sable_tfhe_blocks *out = NULL;
  look_up_in_steps(keys, &table);
  MAKE(out, sable_lookup_blocks(test_stream, &out, keys.server, in, &table, 3, 1));
  expect_blocks(keys, out, 0, 1);
  table.input_bits = 3;
  MAKE(out, sable_lookup_blocks(test_stream, &out, keys.server, in, &table, 3, 2));
  expect_blocks(keys, out, 1, 3);

  sable_integers *index = NULL;
  sable_integers *entry = NULL;
  uint16_t value = 43;
  table.input_bits = 12;
  MAKE(index, sable_integers_encrypt(test_stream, &index, keys.secret, SABLE_UNSIGNED, 12, &value,
                                     sizeof value, 1));
  MAKE(entry,
       sable_integers_lookup(test_stream, &entry, keys.server, index, &table, SABLE_UNSIGNED));
  TRY(sable_integers_decrypt(test_stream, &value, sizeof value, 1, keys.secret, entry));
  assert_int_equal(value, 2);
}
