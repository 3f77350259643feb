/* A user's program, linked with the static library alone: it squares encrypted numbers. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sable/sable.h"

enum { COUNT = 4 };

static void check(sable_status status) {
  if (status != SABLE_OK) {
    (void)fprintf(stderr, "%s\n", sable_last_error());
    exit(EXIT_FAILURE);
  }
}

int main(void) {
  static const uint32_t values[COUNT] = {3, 0, 2, 1};
  static const uint32_t expected[COUNT] = {9, 0, 4, 1};
  static const int32_t squares[16] = {0, 1, 4, 9};
  sable_tfhe_params params = {.struct_size = sizeof params};
  sable_stream *stream = NULL;
  sable_secret_key *secret = NULL;
  sable_server_key *server = NULL;
  sable_tfhe_blocks *in = NULL;
  sable_tfhe_blocks *out = NULL;
  uint32_t results[COUNT];

  check(sable_stream_open(&stream, "cpu"));
  check(sable_tfhe_params_named(&params, "insecure-test"));
  check(sable_tfhe_secret_key_generate(&secret, &params));
  check(sable_tfhe_server_key_generate(&server, secret, NULL));
  check(sable_tfhe_blocks_encrypt(stream, &in, secret, values, COUNT));
  check(sable_tfhe_blocks_lookup(stream, &out, server, in, squares, 1, NULL));
  check(sable_tfhe_blocks_decrypt(stream, results, COUNT, secret, out));

  sable_tfhe_blocks_free(out);
  sable_tfhe_blocks_free(in);
  sable_server_key_free(server);
  sable_secret_key_free(secret);
  sable_stream_free(stream);
  return memcmp(results, expected, sizeof results) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
