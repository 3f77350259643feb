/* Gets two functions of each encrypted 3-bit number from one blind rotation, by the raw steps.
 * Usage: torus [DEVICE [PARAMETERS]], by default "auto" and "default". The set must have 4 bits. */
#include <stdio.h>
#include <stdlib.h>

#include <sable/tfhe.h>
#include <sable/torus.h>

enum { COUNT = 3, VALUE_COUNT = 8, OUTPUT_COUNT = 2, MESSAGE_SHIFT = 59 };

static void check(sable_status status) {
  if (status != SABLE_OK) {
    (void)fprintf(stderr, "%s\n", sable_last_error());
    exit(EXIT_FAILURE);
  }
}

/* Squares in the first half of the polynomial, and halves in the second. */
static sable_buffer make_table(sable_stream *stream, const sable_tfhe_params *params) {
  int32_t entries[OUTPUT_COUNT * VALUE_COUNT];
  for (int32_t value = 0; value < VALUE_COUNT; value++) {
    entries[value] = value * value % 16;
    entries[VALUE_COUNT + value] = value / 2;
  }
  const size_t size = params->polynomial_size * sizeof(uint64_t);
  void *words = NULL;
  sable_buffer table;
  check(sable_pinned_alloc(sable_stream_device(stream), &words, size));
  check(sable_tfhe_tables_encode(words, size, params, entries, 1));
  check(sable_buffer_alloc(stream, &table, size));
  check(sable_buffer_write(stream, table, words, size));
  check(sable_stream_wait(stream));
  sable_pinned_free(sable_stream_device(stream), words);
  return table;
}

/* Gives OUTPUT_COUNT ciphertexts for each input. */
static sable_buffer evaluate(sable_stream *stream, sable_buffer in, const sable_server_key *server,
                             const sable_tfhe_params *params) {
  const sable_keyswitch_key *keyswitch_key = NULL;
  const sable_bootstrap_key *bootstrap_key = NULL;
  sable_buffer table = make_table(stream, params);
  sable_buffer small;
  sable_buffer out;
  check(sable_tfhe_server_key_raw(stream, &keyswitch_key, &bootstrap_key, server));
  check(sable_buffer_alloc(
      stream, &small, COUNT * (params->lwe_dimension + (size_t)1) * params->keyswitch_bits / 8));
  check(sable_buffer_alloc(stream, &out, OUTPUT_COUNT * in.size));

  const sable_bootstrap_options options = {.struct_size = sizeof options,
                                           .input_bits = params->keyswitch_bits,
                                           .centred = params->centred,
                                           .sample_count = OUTPUT_COUNT,
                                           .sample_stride = params->polynomial_size / OUTPUT_COUNT};
  check(sable_torus_keyswitch(stream, small, in, keyswitch_key, COUNT));
  check(sable_torus_bootstrap(stream, out, small, bootstrap_key, table, 1, (sable_buffer){0},
                              &options, COUNT));
  sable_buffer_free(stream, &small);
  sable_buffer_free(stream, &table);
  return out;
}

static unsigned decrypt(const uint64_t *ciphertext, const uint8_t *key_bits, size_t dimension) {
  uint64_t phase = ciphertext[dimension];
  for (size_t i = 0; i < dimension; i++)
    phase -= ciphertext[i] * key_bits[i];
  return (unsigned)((phase + (UINT64_C(1) << (MESSAGE_SHIFT - 1))) >> MESSAGE_SHIFT);
}

int main(int argc, char **argv) {
  const uint32_t values[COUNT] = {2, 3, 7};
  sable_stream *stream = NULL;
  sable_tfhe_params params = {.struct_size = sizeof params};
  sable_secret_key *secret = NULL;
  sable_server_key *server = NULL;
  sable_tfhe_blocks *blocks = NULL;
  check(sable_stream_open(&stream, argc > 1 ? argv[1] : "auto"));
  check(sable_tfhe_params_named(&params, argc > 2 ? argv[2] : "default"));
  check(sable_tfhe_secret_key_generate(&secret, &params));
  check(sable_tfhe_server_key_generate(&server, secret, NULL));
  check(sable_tfhe_blocks_encrypt(stream, &blocks, secret, values, COUNT));

  sable_buffer results = evaluate(stream, sable_tfhe_blocks_buffer(blocks), server, &params);

  const size_t dimension = (size_t)params.glwe_dimension * params.polynomial_size;
  const uint8_t *large_bits = NULL;
  const uint8_t *small_bits = NULL;
  void *words = NULL;
  check(sable_tfhe_secret_key_raw(&large_bits, &small_bits, secret));
  check(sable_pinned_alloc(sable_stream_device(stream), &words, results.size));
  check(sable_buffer_read(stream, words, results.size, results));
  check(sable_stream_wait(stream));
  for (size_t i = 0; i < COUNT; i++) {
    const uint64_t *square = (const uint64_t *)words + i * OUTPUT_COUNT * (dimension + 1);
    printf("%u: square %u, half %u\n", values[i], decrypt(square, large_bits, dimension),
           decrypt(square + dimension + 1, large_bits, dimension));
  }

  sable_pinned_free(sable_stream_device(stream), words);
  sable_buffer_free(stream, &results);
  sable_tfhe_blocks_free(blocks);
  sable_server_key_free(server);
  sable_secret_key_free(secret);
  sable_stream_free(stream);
  return EXIT_SUCCESS;
}
