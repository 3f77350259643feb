/* Adds up the salaries of everyone over 40, without seeing an age or a salary.
 * Usage: integers [DEVICE [PARAMETERS]], by default "auto" and "default". */
#include <stdio.h>
#include <stdlib.h>

#include <sable/integer.h>

static void check(sable_status status) {
  if (status != SABLE_OK) {
    (void)fprintf(stderr, "%s\n", sable_last_error());
    exit(EXIT_FAILURE);
  }
}

int main(int argc, char **argv) {
  enum { COUNT = 5 };
  const uint8_t clear_ages[COUNT] = {34, 52, 41, 40, 67};
  const uint16_t clear_salaries[COUNT] = {3100, 5200, 4750, 3900, 61000};

  sable_stream *stream = NULL;
  check(sable_stream_open(&stream, argc > 1 ? argv[1] : "auto"));

  /* The owner makes the keys and encrypts. */
  sable_tfhe_params params = {.struct_size = sizeof params};
  sable_secret_key *secret = NULL;
  sable_server_key *server = NULL;
  sable_integers *ages = NULL;
  sable_integers *salaries = NULL;
  check(sable_tfhe_params_named(&params, argc > 2 ? argv[2] : "default"));
  check(sable_tfhe_secret_key_generate(&secret, &params));
  check(sable_tfhe_server_key_generate(&server, secret, NULL));
  check(sable_integers_encrypt(stream, &ages, secret, SABLE_UNSIGNED, 8, clear_ages,
                               sizeof clear_ages[0], COUNT));
  check(sable_integers_encrypt(stream, &salaries, secret, SABLE_UNSIGNED, 16, clear_salaries,
                               sizeof clear_salaries[0], COUNT));

  /* The server computes, with a key that decrypts nothing. */
  sable_integers *older = NULL;
  sable_integers *chosen = NULL;
  sable_integers *total = NULL;
  check(sable_integers_compare_clear(stream, &older, server, ages, SABLE_GREATER, 40));
  check(sable_integers_select(stream, &chosen, server, older, salaries, NULL));
  check(sable_integers_sum(stream, &total, server, chosen));

  /* The owner decrypts. */
  unsigned answer = 0;
  check(sable_integers_decrypt(stream, &answer, sizeof answer, 1, secret, total));
  printf("The salaries of those over 40 add up to %u.\n", answer);

  sable_integers_free(total);
  sable_integers_free(chosen);
  sable_integers_free(older);
  sable_integers_free(salaries);
  sable_integers_free(ages);
  sable_server_key_free(server);
  sable_secret_key_free(secret);
  sable_stream_free(stream);
  return EXIT_SUCCESS;
}
