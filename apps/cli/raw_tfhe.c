#include "raw_tfhe.h"

#include <stdlib.h>

int cli_tfhe_keys_ensure(cli_tfhe_keys *keys) {
  if (keys->server)
    return CLI_DONE;
  keys->params.struct_size = sizeof keys->params;
  CLI_TRY(cli_check(
      sable_tfhe_params_named(&keys->params, keys->set_name ? keys->set_name : "default")));
  CLI_TRY(cli_check(sable_tfhe_secret_key_generate(&keys->secret, &keys->params)));
  return cli_check(sable_tfhe_server_key_generate(&keys->server, keys->secret, NULL));
}

void cli_tfhe_keys_free(cli_tfhe_keys *keys) {
  sable_server_key_free(keys->server);
  sable_secret_key_free(keys->secret);
}

static sable_lwe_shape shape_under(const cli_tfhe_keys *keys, cli_key_size under) {
  const sable_tfhe_params *params = &keys->params;
  if (under == CLI_SMALL_KEY)
    return (sable_lwe_shape){params->keyswitch_bits, params->lwe_dimension};
  return (sable_lwe_shape){params->word_bits, params->glwe_dimension * params->polynomial_size};
}

static size_t ciphertext_size(sable_lwe_shape shape) {
  return ((size_t)shape.dimension + 1) * shape.word_bits / 8;
}

int cli_tfhe_alloc(sable_stream *stream, sable_buffer *ciphertexts, const cli_tfhe_keys *keys,
                   cli_key_size under, size_t count) {
  const size_t size = count * ciphertext_size(shape_under(keys, under));
  return cli_check(sable_buffer_alloc(stream, ciphertexts, size));
}

/* A word of either size, in the top bits. */
static uint64_t word_at(const void *words, size_t index, uint32_t word_bits) {
  return word_bits == 64 ? ((const uint64_t *)words)[index]
                         : (uint64_t)((const uint32_t *)words)[index] << 32;
}

static uint32_t decrypt(const void *ciphertext, sable_lwe_shape shape, const uint8_t *key_bits,
                        uint32_t message_bits) {
  uint64_t phase = word_at(ciphertext, shape.dimension, shape.word_bits);
  for (size_t i = 0; i < shape.dimension; i++)
    phase -= word_at(ciphertext, i, shape.word_bits) * key_bits[i];
  const uint64_t step = (uint64_t)1 << (63 - message_bits);
  return (uint32_t)((phase + step / 2) / step);
}

int cli_tfhe_verify(sable_stream *stream, bool *right, const cli_tfhe_keys *keys,
                    cli_key_size under, sable_buffer ciphertexts, const uint32_t *expected) {
  const uint8_t *key_bits[2];
  CLI_TRY(cli_check(
      sable_tfhe_secret_key_raw(&key_bits[CLI_LARGE_KEY], &key_bits[CLI_SMALL_KEY], keys->secret)));
  char *words = malloc(ciphertexts.size);
  if (!words)
    return CLI_FAIL("out of memory");
  int status = cli_check(sable_buffer_read(stream, words, ciphertexts.size, ciphertexts));
  if (status == CLI_DONE)
    status = cli_check(sable_stream_wait(stream));

  const sable_lwe_shape shape = shape_under(keys, under);
  const size_t size = ciphertext_size(shape);
  *right = status == CLI_DONE;
  for (size_t i = 0; *right && i < ciphertexts.size / size; i++)
    *right =
        decrypt(words + i * size, shape, key_bits[under], keys->params.message_bits) == expected[i];
  free(words);
  return status;
}
