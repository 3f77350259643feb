/* Takes the square roots of encrypted 16-bit integers, through a table.
 * Usage: lookup [DEVICE [PARAMETERS]], by default "auto" and "default". */
#include <math.h>
#include <stdio.h>

#include <sable/integer.h>

enum { COUNT = 4, ENTRY_COUNT = 1 << 16 };

int main(int argc, char **argv) {
  const uint16_t numbers[COUNT] = {0, 3, 2000, 65535};
  uint8_t answers[COUNT];

  static uint8_t entries[ENTRY_COUNT];
  for (int i = 0; i < ENTRY_COUNT; i++)
    entries[i] = (uint8_t)sqrt(i);
  const sable_lookup_table table = {.struct_size = sizeof table,
                                    .input_bits = 16,
                                    .output_bits = 8,
                                    .entries = entries,
                                    .entry_size = sizeof entries[0]};

  sable_tfhe_params params = {.struct_size = sizeof params};
  sable_stream *stream = NULL;
  sable_secret_key *secret = NULL;
  sable_server_key *server = NULL;
  sable_integers *in = NULL;
  sable_integers *roots = NULL;
  /* SABLE_OK is 0, so the first failure ends the chain. */
  const sable_tfhe_key_options extras = {sizeof extras, .wide_lookups = true};
  const int failed =
      sable_stream_open(&stream, argc > 1 ? argv[1] : "auto") ||
      sable_tfhe_params_named(&params, argc > 2 ? argv[2] : "default") ||
      sable_tfhe_secret_key_generate(&secret, &params) ||
      sable_tfhe_server_key_generate(&server, secret, &extras) ||
      sable_integers_encrypt(stream, &in, secret, SABLE_UNSIGNED, 16, numbers, 2, COUNT) ||
      sable_integers_lookup(stream, &roots, server, in, &table, SABLE_UNSIGNED) ||
      sable_integers_decrypt(stream, answers, 1, COUNT, secret, roots);
  if (failed)
    (void)fprintf(stderr, "%s\n", sable_last_error());
  else
    printf("The roots are %d %d %d %d.\n", answers[0], answers[1], answers[2], answers[3]);

  sable_integers_free(roots);
  sable_integers_free(in);
  sable_server_key_free(server);
  sable_secret_key_free(secret);
  sable_stream_free(stream);
  return failed;
}
