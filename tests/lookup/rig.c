#include "rig.h"

#include "base/size.h"

key_pair wide_keys_generate(const sable_tfhe_params *params) {
  key_pair pair = {0};
  assert_ok(sable_tfhe_secret_key_generate(&pair.secret, params));
  const sable_tfhe_key_options extras = {sizeof extras, .wide_lookups = true};
  assert_ok(sable_tfhe_server_key_generate(&pair.server, pair.secret, &extras));
  return pair;
}

int wide_keys_set_up(void **state) {
  (void)state;
  const sable_tfhe_params params = named_params("insecure-test");
  keys = wide_keys_generate(&params);
  other_keys = key_pair_generate(&params);
  return 0;
}

sable_lookup_table random_table(uint32_t input_bits, uint32_t output_bits) {
  static uint64_t entries[1 << SABLE_LOOKUP_MAX_INPUT_BITS];
  for (size_t i = 0; i < (size_t)1 << input_bits; i++)
    entries[i] = test_random() >> (64 - output_bits);
  return (sable_lookup_table){sizeof(sable_lookup_table), input_bits, output_bits, entries,
                              sizeof *entries};
}

uint64_t entry_of(const sable_lookup_table *table, size_t index) {
  return ((const uint64_t *)table->entries)[index];
}

uint32_t *random_indices(uint32_t bits, size_t count) {
  const uint32_t size = 1U << bits;
  const uint32_t extremes[] = {size - 1, 0, size / 2, size / 2 - 1, 1, size - 2};
  uint32_t *indices = random_values(count, size);
  for (size_t i = 0; i < sbl_size_min(count, SBL_COUNT_OF(extremes)); i++)
    indices[i] = extremes[i];
  return indices;
}

sable_tfhe_blocks *encrypt_values(const sable_secret_key *key, const uint32_t *values, size_t count,
                                  uint32_t bits, uint32_t block_bits) {
  const size_t width = sbl_divide_up(bits, block_bits);
  uint32_t *pieces = test_calloc(count * width + 1, sizeof *pieces);
  for (size_t i = 0; i < count * width; i++)
    pieces[i] = values[i / width] >> (i % width * block_bits) & ((1U << block_bits) - 1);
  sable_tfhe_blocks *blocks = encrypted(key, pieces, count * width);
  test_free(pieces);
  return blocks;
}

size_t count_wrong(sable_tfhe_blocks *blocks, const sable_secret_key *key,
                   const sable_lookup_table *table, const uint32_t *indices, size_t count,
                   uint32_t block_bits) {
  const size_t width = sbl_divide_up(table->output_bits, block_bits);
  uint32_t *pieces = test_calloc(count * width + 1, sizeof *pieces);
  assert_true(sable_tfhe_blocks_noise(blocks) == 1);
  assert_ok(sable_tfhe_blocks_decrypt(test_stream, pieces, count * width, key, blocks));
  size_t wrong_count = 0;
  for (size_t i = 0; i < count; i++) {
    const uint64_t entry = entry_of(table, indices[i]);
    size_t piece = 0;
    while (piece < width &&
           pieces[i * width + piece] == (entry >> (piece * block_bits) & ((1U << block_bits) - 1)))
      piece++;
    if (piece < width && wrong_count++ < 5)
      print_error("%u to %u bits: value %zu of %zu, index %#x, entry %#llx: block %zu is %u\n",
                  table->input_bits, table->output_bits, i, count, indices[i],
                  (unsigned long long)entry, piece, pieces[i * width + piece]);
  }
  test_free(pieces);
  sable_tfhe_blocks_free(blocks);
  return wrong_count;
}

void check_blocks(key_pair pair, uint32_t input_bits, uint32_t input_block_bits,
                  uint32_t output_bits, uint32_t output_block_bits, size_t count) {
  const sable_lookup_table table = random_table(input_bits, output_bits);
  uint32_t *indices = random_indices(input_bits, count);
  sable_tfhe_blocks *in = encrypt_values(pair.secret, indices, count, input_bits, input_block_bits);
  sable_tfhe_blocks *out = NULL;
  assert_ok(sable_lookup_blocks(test_stream, &out, pair.server, in, &table, input_block_bits,
                                output_block_bits));
  assert_int_equal(count_wrong(out, pair.secret, &table, indices, count, output_block_bits), 0);
  sable_tfhe_blocks_free(in);
  test_free(indices);
}
