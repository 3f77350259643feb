/* What is particular to OpenCL: its pool, its addresses, its shared kernels, and no TFHE. */
#include <pthread.h>
#include <string.h>

#include "sable/sable.h"
#include "support/check.h"

enum { THREAD_COUNT = 4, ROUND_COUNT = 20, SIZE = 5000 };

static void a_freed_buffer_serves_again(void **state) {
  (void)state;
  sable_buffer buffer;
  assert_ok(sable_buffer_alloc(test_stream, &buffer, SIZE));
  const sable_buffer stale = buffer;
  sable_buffer_free(test_stream, &buffer);
  assert_refused(sable_buffer_zero(test_stream, stale), SABLE_ERROR_ARGUMENT, "not memory of");
  assert_ok(sable_buffer_alloc(test_stream, &buffer, SIZE - 1));
  assert_ptr_equal(buffer.address, stale.address);
  sable_buffer_free(test_stream, &buffer);
}

static void host_memory_cannot_pass_for_the_devices(void **state) {
  (void)state;
  char bytes[16] = {0};
  const sable_buffer claimed = {sable_stream_device(test_stream), bytes, sizeof bytes};
  assert_refused(sable_buffer_zero(test_stream, claimed), SABLE_ERROR_ARGUMENT, "not memory of");
}

typedef struct worker {
  pthread_t thread;
  uint8_t key[16];
  bool right;
} worker;

static bool keystream(uint8_t out[SIZE], const worker *w, const char *device_name) {
  static const uint8_t zeros[SIZE];
  sable_stream *stream = NULL;
  sable_cipher *cipher = NULL;
  const bool done = sable_stream_open(&stream, device_name) == SABLE_OK &&
                    sable_cipher_create(&cipher, "aes-128-ctr", w->key, 16, NULL) == SABLE_OK &&
                    sable_cipher_encrypt(stream, cipher, sable_host_buffer(out, SIZE), NULL,
                                         sable_host_buffer(zeros, SIZE), zeros, 16) == SABLE_OK;
  sable_cipher_free(cipher);
  sable_stream_free(stream);
  return done;
}

static void *work(void *state) {
  worker *w = state;
  uint8_t expected[SIZE];
  w->right = keystream(expected, w, "cpu");
  for (int i = 0; i < ROUND_COUNT; i++) {
    uint8_t actual[SIZE] = {0};
    w->right &= keystream(actual, w, sable_device_name(sable_stream_device(test_stream))) &&
                memcmp(actual, expected, SIZE) == 0;
  }
  return NULL;
}

static void threads_build_and_share_one_kernel(void **state) {
  (void)state;
  worker workers[THREAD_COUNT];
  for (size_t i = 0; i < THREAD_COUNT; i++) {
    test_random_fill(workers[i].key, sizeof workers[i].key);
    assert_int_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
  }
  for (size_t i = 0; i < THREAD_COUNT; i++)
    assert_int_equal(pthread_join(workers[i].thread, NULL), 0);
  for (size_t i = 0; i < THREAD_COUNT; i++)
    assert_true(workers[i].right);
}

#define assert_no_tfhe(call) assert_refused(call, SABLE_ERROR_UNSUPPORTED, "block ciphers only")

static void tfhe_is_refused(void **state) {
  (void)state;
  sable_tfhe_params params = {.struct_size = sizeof params};
  sable_secret_key *secret = NULL;
  sable_server_key *server = NULL;
  sable_tfhe_blocks *blocks = NULL;
  sable_integers *integers = NULL;
  sable_buffer buffer;
  const uint32_t value = 1;
  assert_ok(sable_tfhe_params_named(&params, "insecure-test"));
  assert_ok(sable_tfhe_secret_key_generate(&secret, &params));
  assert_ok(sable_tfhe_server_key_generate(&server, secret, NULL));
  assert_ok(sable_buffer_alloc(test_stream, &buffer, 1024 * sizeof(double)));
  assert_no_tfhe(sable_fft_forward(test_stream, buffer, buffer, 1024, 1));
  assert_no_tfhe(sable_server_key_prepare(test_stream, server));
  assert_no_tfhe(sable_tfhe_blocks_encrypt(test_stream, &blocks, secret, &value, 1));
  assert_no_tfhe(
      sable_integers_encrypt(test_stream, &integers, secret, SABLE_UNSIGNED, 32, &value, 4, 1));
  sable_buffer_free(test_stream, &buffer);
  sable_server_key_free(server);
  sable_secret_key_free(secret);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  if (sable_device_kind_of(sable_stream_device(test_stream)) != SABLE_DEVICE_OPENCL)
    return TEST_SKIPPED;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_freed_buffer_serves_again),
      cmocka_unit_test(host_memory_cannot_pass_for_the_devices),
      cmocka_unit_test(threads_build_and_share_one_kernel),
      cmocka_unit_test(tfhe_is_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
