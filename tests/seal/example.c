/* Runs examples/seal_server.c on a client's files. */
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client.h"

enum { N = 4096 };

static void write_file(const char *name, file object) {
  test_write_file(name, object.bytes, object.size);
  file_free(object);
}

static void run_server(client *owner, void *answer, const sable_seal_plaintext *values) {
  int steps[12] = {0};
  for (int i = 1; i < 12; i++)
    steps[i] = 1 << (i - 1);
  file request = file_compress(&owner->params_file, SABLE_SEAL_ZSTD);
  file_append(&request, client_relin_keys(owner, SBL_SEAL_BLAKE2XB));
  file_append(&request, client_galois_keys(owner, steps, 12, SBL_SEAL_BLAKE2XB));
  file_append(&request, saved(CIPHER(encrypt, owner->public_key, values), SABLE_SEAL_ZLIB));
  write_file("request", request);

  const char *arguments[] = {EXAMPLE, test_path("request"), test_path("answer"),
                             sable_device_name(sable_stream_device(test_stream)), NULL};
  pid_t child = 0;
  int status = 1;
  assert_int_equal(posix_spawn(&child, EXAMPLE, NULL, NULL, (char **)arguments, environ), 0);
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_int_equal(status, 0);

  static uint8_t bytes[1 << 18];
  FILE *in = fopen(test_path("answer"), "rb");
  assert_non_null(in);
  const file result = {.bytes = bytes, .size = fread(bytes, 1, sizeof bytes, in)};
  assert_int_equal(fclose(in), 0);
  client_decrypt_file(owner, answer, &result);
  client_free(owner);
}

static void it_sums_the_squares_of_integers(void **state) {
  (void)state;
  client owner = client_create(N, (int[]){36, 36, 37, 0}, 40961);
  static int64_t values[N] = {3, -4, [N - 1] = 12};
  run_server(&owner, values, PLAIN(encode_integers, owner.context, values, N));
  assert_int_equal(values[0], 169);
}

static void it_sums_the_squares_of_reals(void **state) {
  (void)state;
  client owner = client_create(N, (int[]){40, 29, 40, 0}, 0);
  static double values[N] = {0.3, -0.4, 1.2};
  run_server(&owner, values, PLAIN(encode_reals, owner.context, values, 3, 1, 0x1p29));
  assert_true(values[0] > 1.689 && values[0] < 1.691);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {cmocka_unit_test(it_sums_the_squares_of_integers),
                                     cmocka_unit_test(it_sums_the_squares_of_reals)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
