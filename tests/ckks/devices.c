/* The same loaded ciphertexts and keys give the same words on the device and on the CPU. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "rig.h"
#include "rlwe/array.h"

enum { STEP_COUNT = 10, VALUE_COUNT = 2 * 8192 };

typedef struct trace {
  size_t count;
  const sable_vectors *steps[STEP_COUNT];
} trace;

static const sable_vectors *record(trace *results, const sable_vectors *vectors) {
  assert_true(results->count < STEP_COUNT);
  return results->steps[results->count++] = vectors;
}

/* It passes through every phase of a traded chain. */
static trace run_program(const sable_server_key *key) {
  trace results = {0};
  const sable_vectors *x = record(&results, APPLY(sable_vectors_load, test_path("x")));
  const sable_vectors *y = APPLY(sable_vectors_load, test_path("y"));
  const sable_vectors *z = record(&results, APPLY(sable_vectors_multiply, key, x, y));
  z = record(&results, APPLY(sable_vectors_rotate, key, z, 1));
  z = record(&results, APPLY(sable_vectors_add, z, x));
  z = record(&results, APPLY(sable_vectors_square, key, z));
  z = record(&results, APPLY(sable_vectors_multiply, key, z, y));
  z = record(&results, APPLY(sable_ckks_multiply_clear, z, -0.3, 0));
  z = record(&results, APPLY(sable_vectors_multiply_raw, z, x));
  z = record(&results, APPLY(sable_vectors_relinearize, key, APPLY(sable_vectors_rescale, z)));
  record(&results, APPLY(sable_vectors_sum, APPLY(sable_vectors_add_clear, z, -2)));
  return results;
}

static bool same_words(const sable_vectors *on_device, const sable_vectors *on_cpu) {
  const sable_buffer expected = on_cpu->array.words;
  void *words = malloc(expected.size);
  assert_non_null(words);
  assert_ok(sable_buffer_read(test_stream, words, expected.size, on_device->array.words));
  assert_ok(sable_stream_wait(test_stream));
  const bool same = memcmp(words, expected.address, expected.size) == 0;
  free(words);
  return same;
}

static void compare_with_the_cpu(uint32_t polynomial_size, uint32_t word_bits) {
  static double complex values[VALUE_COUNT];
  const sable_rlwe_key_options options = {sizeof options, .steps = (int64_t[]){1}, .step_count = 1};
  rig_open((sable_ckks_needs){.depth = 5,
                              .scale_bits = 40,
                              .result_magnitude = 100,
                              .polynomial_size = polynomial_size,
                              .word_bits = word_bits,
                              .allow_insecure = polynomial_size == SMALL_SIZE},
           &options);
  random_slots(values, polynomial_size);
  assert_ok(sable_vectors_save(test_stream, encrypt_values(values, polynomial_size, DEFAULTS),
                               test_path("x")));
  assert_ok(sable_vectors_save(
      test_stream,
      APPLY(sable_vectors_encrypt_public, rig.public_key, encode_values(values, 9, DEFAULTS)),
      test_path("y")));
  (void)remove(test_path("key"));
  assert_ok(sable_server_key_save(rig.server, test_path("key"), false));
  sable_server_key_free(rig.server);
  assert_ok(sable_server_key_load(&rig.server, test_path("key")));

  sable_stream *device_stream = test_stream;
  assert_ok(sable_stream_open(&test_stream, "cpu"));
  const trace expected = run_program(rig.server);
  sable_stream_free(test_stream);
  test_stream = device_stream;
  const trace actual = run_program(rig.server);
  for (size_t i = 0; i < expected.count; i++)
    if (!same_words(actual.steps[i], expected.steps[i]))
      fail_msg("N = %u, %u-bit words: step %zu differs", polynomial_size, word_bits, i);
}

static void narrow_words_agree(void **state) {
  (void)state;
  compare_with_the_cpu(SMALL_SIZE, 32);
  compare_with_the_cpu(1 << 14, 32);
}

static void wide_words_agree(void **state) {
  (void)state;
  compare_with_the_cpu(SMALL_SIZE, 64);
  compare_with_the_cpu(1 << 14, 64);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(narrow_words_agree),
      cmocka_unit_test(wide_words_agree),
  };
  return cmocka_run_group_tests(tests, NULL, rig_close);
}
