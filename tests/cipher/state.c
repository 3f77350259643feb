/* A cipher's state is on the host: it can be read, set, copied, and taken to another stream or
 * into a child process. */
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cipher/sample.h"

enum { SIZE = 1024, FIRST_PART = 405 };

static cipher_sample known_sample(const char *name) {
  cipher_sample sample = random_sample(name, SIZE);
  consult_oracles(&sample);
  return sample;
}

/* Decrypts the start of the sample on the test's stream. */
static sable_cipher *begin(const cipher_sample *sample, size_t *written) {
  uint8_t out[FIRST_PART];
  sable_cipher *cipher = create_cipher(sample);
  assert_ok(sable_cipher_start(cipher, SABLE_DECRYPT, sample->iv, sample->iv_size));
  assert_ok(sable_cipher_update(test_stream, cipher, sable_host_buffer(out, sizeof out), written,
                                sable_host_buffer(sample->ciphertext, FIRST_PART)));
  assert_memory_equal(out, sample->plaintext, *written);
  return cipher;
}

/* Decrypts the rest, and frees the cipher. */
static bool goes_on(sable_stream *stream, sable_cipher *cipher, const cipher_sample *sample,
                    size_t written) {
  uint8_t out[SIZE];
  const sable_buffer rest = sable_host_buffer(sample->ciphertext + FIRST_PART, SIZE - FIRST_PART);
  const bool failed =
      sable_cipher_update(stream, cipher, sable_host_buffer(out, SIZE), NULL, rest) ||
      memcmp(out, sample->plaintext + written, SIZE - written) != 0 ||
      (sample->tag_size && sable_cipher_check_tag(cipher, sample->tag, sample->tag_size));
  sable_cipher_free(cipher);
  return !failed;
}

static const char *const chained[] = {"aes-128-cbc", "aes-128-ctr", "aes-128-gcm", "idea-cbc"};

static void a_copy_outlives_its_cipher_and_a_cipher_its_stream(void **state) {
  (void)state;
  for (size_t i = 0; i < sizeof chained / sizeof chained[0]; i++) {
    cipher_sample sample = known_sample(chained[i]);
    size_t written = 0;
    sable_cipher *cipher = begin(&sample, &written);
    sable_cipher *copy = NULL;
    sable_stream *other = NULL;
    uint8_t out[SIZE];
    assert_ok(sable_cipher_copy(&copy, cipher));
    assert_ptr_equal(sable_cipher_info_of(copy), sample.info);
    assert_ok(sable_stream_create(sable_stream_device(test_stream), &other));
    assert_ok(sable_cipher_update(other, cipher, sable_host_buffer(out, SIZE), NULL,
                                  sable_host_buffer(sample.ciphertext + FIRST_PART, 100)));
    assert_memory_equal(out, sample.plaintext + written, 96);
    sable_stream_free(other);
    sable_cipher_free(cipher);
    assert_true(goes_on(test_stream, copy, &sample, written));
    free_sample(&sample);
  }
}

static void a_child_goes_on_with_the_cpu(void **state) {
  (void)state;
  for (size_t i = 0; i < sizeof chained / sizeof chained[0]; i++) {
    cipher_sample sample = known_sample(chained[i]);
    size_t written = 0;
    sable_cipher *cipher = begin(&sample, &written);
    const pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
      sable_stream *cpu = NULL;
      _exit(sable_stream_open(&cpu, "cpu") || !goes_on(cpu, cipher, &sample, written));
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    assert_true(goes_on(test_stream, cipher, &sample, written));
    free_sample(&sample);
  }
}

static void cbc_stands_at_its_last_ciphertext(void **state) {
  (void)state;
  cipher_sample sample = known_sample("aes-128-cbc");
  size_t written = 0;
  sable_cipher *cipher = begin(&sample, &written);
  sable_cipher_position position;
  assert_ok(sable_cipher_position_of(&position, cipher));
  assert_memory_equal(position.iv, sample.ciphertext + written - 16, 16);
  assert_int_equal(position.offset, 0);
  sable_cipher_free(cipher);
  free_sample(&sample);
}

static void ctr_seeks_to_any_byte(void **state) {
  (void)state;
  cipher_sample sample = random_sample("aes-128-ctr", SIZE);
  sample.iv[15] = 0;
  consult_oracles(&sample);
  size_t written = 0;
  sable_cipher *cipher = begin(&sample, &written);
  sable_cipher_position position;
  assert_ok(sable_cipher_position_of(&position, cipher));
  assert_memory_equal(position.iv, sample.iv, 15);
  assert_int_equal(position.iv[15], FIRST_PART / 16);
  assert_int_equal(position.offset, FIRST_PART % 16);
  for (size_t i = 0; i < 20; i++) {
    uint8_t out[40];
    const size_t start = random_below(SIZE - sizeof out);
    position.iv[15] = (uint8_t)(start / 16);
    position.offset = start % 16;
    assert_ok(sable_cipher_set_position(cipher, &position));
    assert_ok(sable_cipher_update(test_stream, cipher, sable_host_buffer(out, sizeof out), NULL,
                                  sable_host_buffer(sample.ciphertext + start, sizeof out)));
    assert_memory_equal(out, sample.plaintext + start, sizeof out);
  }
  sable_cipher_free(cipher);
  free_sample(&sample);
}

static void without_a_sector_size_xts_keeps_its_iv(void **state) {
  (void)state;
  cipher_sample sample = known_sample("aes-128-xts");
  sable_cipher *cipher = create_cipher(&sample);
  assert_ok(sable_cipher_start(cipher, SABLE_ENCRYPT, sample.iv, sample.iv_size));
  for (size_t i = 0; i < 2; i++) {
    uint8_t out[SIZE];
    assert_ok(sable_cipher_update(test_stream, cipher, sable_host_buffer(out, SIZE), NULL,
                                  sable_host_buffer(sample.plaintext, SIZE)));
    assert_memory_equal(out, sample.ciphertext, SIZE);
  }
  sable_cipher_free(cipher);
  free_sample(&sample);
}

/* As a program does that reads into one buffer again and again: what was held back comes first, so
 * the output runs ahead of the input. */
static void pieces_may_share_one_buffer(void **state) {
  (void)state;
  cipher_sample sample = random_sample("aes-128-cbc", SIZE);
  sample.options.no_padding = false;
  consult_oracles(&sample);
  sable_cipher *cipher = create_cipher(&sample);
  for (unsigned kind = 0; kind < MEMORY_KIND_COUNT; kind++) {
    guarded buffer = guarded_alloc(kind, 104 + 16, 0);
    size_t total = 0;
    assert_ok(sable_cipher_start(cipher, SABLE_DECRYPT, sample.iv, sample.iv_size));
    for (size_t done = 0, written = 0; done < SIZE + 16; done += 104, total += written) {
      put_bytes(buffer.data, sample.ciphertext + done, 104);
      assert_ok(sable_cipher_update(test_stream, cipher, buffer.data, &written,
                                    part_of(buffer.data, 0, 104)));
      assert_true(holds_bytes(buffer.data, sample.plaintext + total, written));
    }
    assert_ok(sable_cipher_finish(test_stream, cipher, (sable_buffer){0}, NULL));
    assert_int_equal(total, SIZE);
    assert_true(guarded_free(&buffer));
  }
  sable_cipher_free(cipher);
  free_sample(&sample);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_copy_outlives_its_cipher_and_a_cipher_its_stream),
      cmocka_unit_test(a_child_goes_on_with_the_cpu),
      cmocka_unit_test(cbc_stands_at_its_last_ciphertext),
      cmocka_unit_test(ctr_seeks_to_any_byte),
      cmocka_unit_test(without_a_sector_size_xts_keeps_its_iv),
      cmocka_unit_test(pieces_may_share_one_buffer),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
