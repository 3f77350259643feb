#include "support/tfhe_fixture.h"

#include <stdio.h>

key_pair keys;
key_pair other_keys;

int keys_set_up(void **state) {
  (void)state;
  const sable_tfhe_params params = named_params("insecure-test");
  keys = key_pair_generate(&params);
  other_keys = key_pair_generate(&params);
  return 0;
}

int keys_tear_down(void **state) {
  (void)state;
  key_pair_free(keys);
  key_pair_free(other_keys);
  return 0;
}

sable_tfhe_params named_params(const char *name) {
  sable_tfhe_params params = {.struct_size = sizeof params};
  assert_ok(sable_tfhe_params_named(&params, name));
  return params;
}

sable_tfhe_params_info params_info(const sable_tfhe_params *params) {
  sable_tfhe_params_info info = {.struct_size = sizeof info};
  assert_ok(sable_tfhe_params_describe(&info, params));
  return info;
}

sable_tfhe_params narrow_params(void) {
  sable_tfhe_params params = named_params("insecure-test");
  params.message_bits = 2;
  params.word_bits = 32;
  params.glwe_dimension = 3;
  params.group_size = 1;
  params.lwe_noise = (sable_tfhe_noise){.deviation = 1e-6};
  params.glwe_noise = (sable_tfhe_noise){.deviation = 1e-9};
  params.bootstrap = (sable_decomposition){10, 2};
  return params;
}

key_pair key_pair_generate(const sable_tfhe_params *params) {
  key_pair pair = {0};
  assert_ok(sable_tfhe_secret_key_generate(&pair.secret, params));
  assert_ok(sable_tfhe_server_key_generate(&pair.server, pair.secret, NULL));
  return pair;
}

void key_pair_free(key_pair pair) {
  sable_secret_key_free(pair.secret);
  sable_server_key_free(pair.server);
}

key_pair key_pair_through_files(key_pair pair) {
  assert_ok(sable_secret_key_save(pair.secret, test_path("secret.key"), true));
  assert_ok(sable_server_key_save(pair.server, test_path("server.key"), true));
  key_pair_free(pair);
  assert_ok(sable_secret_key_load(&pair.secret, test_path("secret.key")));
  assert_ok(sable_server_key_load(&pair.server, test_path("server.key")));
  assert_int_equal(remove(test_path("server.key")), 0);
  return pair;
}

uint32_t *random_values(size_t count, uint32_t limit) {
  uint32_t *values = test_calloc(count + 1, sizeof *values);
  for (size_t i = 0; i < count; i++)
    values[i] = (uint32_t)(test_random() % limit);
  return values;
}

sable_tfhe_blocks *encrypted(const sable_secret_key *key, const uint32_t *values, size_t count) {
  sable_tfhe_blocks *blocks = NULL;
  assert_ok(sable_tfhe_blocks_encrypt(test_stream, &blocks, key, values, count));
  return blocks;
}

void expect_values(sable_tfhe_blocks *blocks, const sable_secret_key *key, const uint32_t *values,
                   size_t count) {
  uint32_t *actual = test_calloc(count + 1, sizeof *actual);
  assert_int_equal(sable_tfhe_blocks_count(blocks), count);
  assert_ok(sable_tfhe_blocks_decrypt(test_stream, actual, count, key, blocks));
  for (size_t i = 0; i < count; i++)
    assert_int_equal(actual[i], values[i]);
  test_free(actual);
  sable_tfhe_blocks_free(blocks);
}

uint64_t top_word(const void *words, size_t index, uint32_t word_bits) {
  return word_bits == 64 ? ((const uint64_t *)words)[index]
                         : (uint64_t)((const uint32_t *)words)[index] << 32;
}

uint64_t *read_phases(sable_buffer ciphertexts, sable_lwe_shape shape, const uint8_t *bits,
                      size_t count) {
  const size_t length = (size_t)shape.dimension + 1;
  const size_t size = count * length * (shape.word_bits / 8);
  void *words = test_malloc(size);
  assert_ok(sable_buffer_read(test_stream, words, size, ciphertexts));
  assert_ok(sable_stream_wait(test_stream));
  uint64_t *phases = test_calloc(count, sizeof *phases);
  for (size_t i = 0; i < count; i++) {
    phases[i] = top_word(words, i * length + shape.dimension, shape.word_bits);
    for (size_t j = 0; j < shape.dimension; j++)
      phases[i] -= bits[j] * top_word(words, i * length + j, shape.word_bits);
  }
  test_free(words);
  return phases;
}
