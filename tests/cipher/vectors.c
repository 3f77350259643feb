/* The published vectors, in both directions and under each variant of AES. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <openssl/crypto.h>

#include "cipher/sample.h"

enum { VECTOR_COUNT = 2738, MOST_REPORTS = 5 };

static FILE *vectors;

static size_t take_hex(char **line, uint8_t *bytes, size_t capacity) {
  const char *hex = strsep(line, "\t\n");
  size_t size = 0;
  assert_non_null(hex);
  assert_true(OPENSSL_hexstr2buf_ex(bytes, capacity, &size, hex, '\0'));
  return size;
}

static cipher_sample parse(char *line) {
  const size_t most = strlen(line);
  cipher_sample sample = {.options.struct_size = sizeof sample.options,
                          .plaintext = malloc(most),
                          .ciphertext = malloc(most)};
  assert_ok(sable_cipher_find(&sample.info, strsep(&line, "\t")));
  sample.options.no_padding = *strsep(&line, "\t") == '0';
  sample.key_size = take_hex(&line, sample.key, sizeof sample.key);
  sample.iv_size = take_hex(&line, sample.iv, sizeof sample.iv);
  sample.aad_size = take_hex(&line, sample.aad, sizeof sample.aad);
  sample.plaintext_size = take_hex(&line, sample.plaintext, most);
  sample.ciphertext_size = take_hex(&line, sample.ciphertext, most);
  sample.tag_size = take_hex(&line, sample.tag, sizeof sample.tag);
  return sample;
}

/* One CBC message is encrypted on the CPU; only as a batch does it reach the device. */
static bool passes_as_batch(const cipher_sample *sample) {
  const size_t size = sample->ciphertext_size;
  const size_t padding = size - sample->plaintext_size;
  memset(sample->plaintext + sample->plaintext_size, (int)padding, padding);
  uint8_t *bytes = test_malloc(size + 1);
  const sable_buffer data = sable_host_buffer(bytes, size);
  const sable_buffer iv = sable_host_buffer(sample->iv, sample->iv_size);
  sable_cipher *cipher = create_cipher(sample);
  put_bytes(data, sample->plaintext, size);
  assert_ok(sable_cipher_batch(test_stream, cipher, data, SABLE_ENCRYPT, data, iv, NULL, 1));
  bool right = holds_bytes(data, sample->ciphertext, size);
  assert_ok(sable_cipher_batch(test_stream, cipher, data, SABLE_DECRYPT, data, iv, &size, 1));
  right &= holds_bytes(data, sample->plaintext, size);
  if (!right)
    print_error("%s failed as a batch\n", sample->info->name);
  sable_cipher_free(cipher);
  test_free(bytes);
  return right;
}

static void check_vectors(sable_aes_variant variant) {
  char *line = NULL;
  size_t capacity = 0;
  size_t count = 0;
  size_t failures = 0;
  size_t failures_in_a_row = 0;
  const char *last_failed = "";
  assert_int_equal(fseek(vectors, 0, SEEK_SET), 0);
  assert_true(getline(&line, &capacity, vectors) > 0); /* the columns' names */
  for (; getline(&line, &capacity, vectors) > 0; count++) {
    cipher_sample sample = parse(line);
    sample.options.aes_variant = variant;
    failures_in_a_row *= strcmp(sample.info->name, last_failed) == 0;
    if (variant < variant_count(sample.info) && failures_in_a_row < MOST_REPORTS &&
        !(sample_passes(&sample, (trial_plan){0}) &&
          (sample.info->mode != SABLE_MODE_CBC || passes_as_batch(&sample)))) {
      print_error("that was line %zu\n", count + 2);
      last_failed = sample.info->name;
      failures++;
      failures_in_a_row++;
    }
    free_sample(&sample);
  }
  free(line);
  assert_int_equal(failures, 0);
  assert_int_equal(count, VECTOR_COUNT);
}

static void all_vectors_pass(void **state) {
  (void)state;
  check_vectors(SABLE_AES_TABLES);
}

static void aes_vectors_pass_with_four_threads(void **state) {
  (void)state;
  check_vectors(SABLE_AES_FOUR_THREADS);
}

static void aes_vectors_pass_bitsliced(void **state) {
  (void)state;
  check_vectors(SABLE_AES_BITSLICED);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const char *path = test_data_path("vectors/ciphers.tsv");
  vectors = fopen(path, "r");
  if (!vectors) {
    perror(path);
    return EXIT_FAILURE;
  }
  const struct CMUnitTest everywhere[] = {cmocka_unit_test(all_vectors_pass)};
  const struct CMUnitTest with_kernels[] = {cmocka_unit_test(aes_vectors_pass_with_four_threads),
                                            cmocka_unit_test(aes_vectors_pass_bitsliced)};
  int failures = cmocka_run_group_tests(everywhere, NULL, NULL);
  if (!test_on_cpu())
    failures += cmocka_run_group_tests(with_kernels, NULL, NULL);
  (void)fclose(vectors);
  return failures;
}
