/* Encrypts a CSV file, answers SQL on it without the secret key, and prints the answer.
 * Usage: query IN.csv OUT.sable SQL [DEVICE [PARAMETERS]], by default "auto" and "default". */
#include <stdio.h>
#include <stdlib.h>

#include <sable/sable.h>

static void check(sable_status status) {
  if (status != SABLE_OK) {
    (void)fprintf(stderr, "%s\n", sable_last_error());
    exit(EXIT_FAILURE);
  }
}

int main(int argc, char **argv) {
  if (argc < 4) {
    (void)fputs("usage: query IN.csv OUT.sable SQL [DEVICE [PARAMETERS]]\n", stderr);
    return 2;
  }
  const char *table_path = argv[2];

  /* The owner makes the keys and encrypts. */
  sable_tfhe_params params = {.struct_size = sizeof params};
  sable_secret_key *secret = NULL;
  sable_server_key *server = NULL;
  check(sable_tfhe_params_named(&params, argc > 5 ? argv[5] : "default"));
  check(sable_tfhe_secret_key_generate(&secret, &params));
  check(sable_table_encrypt_csv(table_path, secret, argv[1], NULL));
  check(sable_tfhe_server_key_generate(&server, secret, NULL));

  /* The server answers, with a key that decrypts nothing. */
  sable_stream *stream = NULL;
  sable_table *table = NULL;
  sable_result *result = NULL;
  check(sable_stream_open(&stream, argc > 4 ? argv[4] : "auto"));
  check(sable_table_open(&table, &table_path, 1));
  check(sable_table_query(stream, &result, server, table, argv[3], NULL));

  /* The owner decrypts. */
  sable_answer *answer = NULL;
  check(sable_result_decrypt(&answer, secret, result, NULL));
  printf("%s", sable_answer_csv(answer));

  sable_answer_free(answer);
  sable_result_free(result);
  sable_table_free(table);
  sable_server_key_free(server);
  sable_secret_key_free(secret);
  sable_stream_free(stream);
  return EXIT_SUCCESS;
}
