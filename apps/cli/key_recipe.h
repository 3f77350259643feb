/* What keygen's options ask for, and the making of keys of any scheme from that. */
#ifndef CLI_KEY_RECIPE_H
#define CLI_KEY_RECIPE_H

#include "cli.h"

enum { CLI_MAX_ROTATIONS = 256 };

/* Starts as all zeros. */
typedef struct cli_key_recipe {
  sable_scheme scheme;
  sable_tfhe_params tfhe;
  sable_tfhe_key_options tfhe_extras;
  sable_rlwe_params rlwe;
  sable_rlwe_key_options rlwe_extras;
  int64_t steps[CLI_MAX_ROTATIONS];
} cli_key_recipe;

/* `existing` is the secret key that --from names, or NULL. */
int cli_read_recipe(cli_key_recipe *recipe, const cli_arguments *arguments,
                    const sable_secret_key *existing);

int cli_make_secret_key(sable_secret_key **secret, const cli_key_recipe *recipe);
int cli_make_other_keys(sable_public_key **public_key, sable_server_key **server,
                        const sable_secret_key *secret, const cli_key_recipe *recipe);

#endif
