/* Real keys with the raw steps of sable/torus.h, for the verbs that time and test those steps. */
#ifndef CLI_RAW_TFHE_H
#define CLI_RAW_TFHE_H

#include "cli.h"

typedef struct cli_tfhe_keys {
  sable_secret_key *secret;
  sable_server_key *server;
  sable_tfhe_params params;
  const char *set_name; /* NULL for the default set */
} cli_tfhe_keys;

/* Generates keys of the named set, unless `keys`, which starts as zeros but for that name, has
 * them. */
int cli_tfhe_keys_ensure(cli_tfhe_keys *keys);
void cli_tfhe_keys_free(cli_tfhe_keys *keys);

/* Blocks rest under the large key, and are under the small one after a keyswitch. */
typedef enum cli_key_size { CLI_LARGE_KEY, CLI_SMALL_KEY } cli_key_size;

int cli_tfhe_alloc(sable_stream *stream, sable_buffer *ciphertexts, const cli_tfhe_keys *keys,
                   cli_key_size under, size_t count);

/* Decrypts every ciphertext of a buffer, and says whether all hold what is expected. */
int cli_tfhe_verify(sable_stream *stream, bool *right, const cli_tfhe_keys *keys,
                    cli_key_size under, sable_buffer ciphertexts, const uint32_t *expected);

#endif
