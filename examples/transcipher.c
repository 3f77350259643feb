/* Adds up readings that a sensor encrypted with plain AES, without seeing them or the AES key.
 * Usage: transcipher [DEVICE [PARAMETERS]], by default "auto" and "default". */
#include <stdio.h>
#include <stdlib.h>

#include <openssl/evp.h>
#include <openssl/rand.h>
#include <sable/transcipher.h>

static void check(sable_status status) {
  if (status != SABLE_OK) {
    (void)fprintf(stderr, "%s\n", sable_last_error());
    exit(EXIT_FAILURE);
  }
}

/* The sensor has only libcrypto. It draws a new IV for each message. */
static void sense(uint8_t upload[16], uint8_t iv[16], const uint8_t aes_key[16]) {
  const int16_t readings[8] = {215, 220, 198, -12, 305, 240, 187, 203};
  int size = 0;
  EVP_CIPHER_CTX *cipher = EVP_CIPHER_CTX_new();
  if (!cipher || RAND_bytes(iv, 16) != 1 ||
      !EVP_EncryptInit(cipher, EVP_aes_128_ctr(), aes_key, iv) ||
      !EVP_EncryptUpdate(cipher, upload, &size, (const uint8_t *)readings, sizeof readings))
    exit(EXIT_FAILURE);
  EVP_CIPHER_CTX_free(cipher);
}

int main(int argc, char **argv) {
  sable_stream *stream = NULL;
  check(sable_stream_open(&stream, argc > 1 ? argv[1] : "auto"));

  /* The owner makes the keys, and gives the sensor the AES key. */
  uint8_t aes_key[16];
  sable_tfhe_params params = {.struct_size = sizeof params};
  sable_secret_key *secret = NULL;
  sable_server_key *server = NULL;
  sable_wrapped_key *wrapped = NULL;
  if (RAND_priv_bytes(aes_key, sizeof aes_key) != 1)
    return EXIT_FAILURE;
  check(sable_tfhe_params_named(&params, argc > 2 ? argv[2] : "default"));
  check(sable_tfhe_secret_key_generate(&secret, &params));
  const sable_tfhe_key_options extras = {sizeof extras, .transcipher = true};
  check(sable_tfhe_server_key_generate(&server, secret, &extras));
  check(sable_wrap_key(&wrapped, secret, aes_key, sizeof aes_key));

  uint8_t upload[16];
  sable_records records = {.struct_size = sizeof records};
  sense(upload, records.iv, aes_key);

  /* The server has the upload, its IV, the server key and the wrapped key. */
  sable_schema *schema = NULL;
  sable_transcipher *transcipher = NULL;
  sable_integers *readings = NULL;
  sable_integers *total = NULL;
  check(sable_schema_create(&schema));
  check(sable_schema_add(schema, "reading", "i16"));
  records.schema = schema;
  check(sable_transcipher_create(stream, &transcipher, server, wrapped));
  check(sable_transcipher_integers(transcipher, &readings, 1, &records, upload, sizeof upload));
  check(sable_integers_sum(stream, &total, server, readings));

  /* The owner decrypts. */
  int answer = 0;
  check(sable_integers_decrypt(stream, &answer, sizeof answer, 1, secret, total));
  printf("The readings add up to %d.\n", answer);

  sable_integers_free(total);
  sable_integers_free(readings);
  sable_transcipher_free(transcipher);
  sable_schema_free(schema);
  sable_wrapped_key_free(wrapped);
  sable_server_key_free(server);
  sable_secret_key_free(secret);
  sable_stream_free(stream);
  return EXIT_SUCCESS;
}
