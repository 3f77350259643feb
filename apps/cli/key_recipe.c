#include "key_recipe.h"

#include <stdlib.h>
#include <string.h>

enum {
  TFHE = 1 << SABLE_SCHEME_TFHE,
  BFV = 1 << SABLE_SCHEME_BFV,
  CKKS = 1 << SABLE_SCHEME_CKKS,
};

static const struct {
  const char *name;
  const char *owners; /* `schemes` in words */
  unsigned schemes;
  bool sets_parameters;
} OPTIONS[] = {
    {"scheme", "", TFHE | BFV | CKKS, true},    {"params", "", TFHE | BFV | CKKS, true},
    {"wide-lookups", "tfhe", TFHE, false},      {"transcipher", "tfhe", TFHE, false},
    {"depth", "bfv or ckks", BFV | CKKS, true}, {"rotations", "bfv or ckks", BFV | CKKS, false},
    {"plain-bits", "bfv", BFV, true},           {"scale-bits", "ckks", CKKS, true},
    {"headroom-bits", "ckks", CKKS, true},
};

static int read_scheme(sable_scheme *scheme, const cli_arguments *arguments,
                       const sable_secret_key *existing) {
  if (existing) {
    sable_key_info info = {.struct_size = sizeof info};
    CLI_TRY(cli_check(sable_secret_key_describe(&info, existing)));
    *scheme = info.scheme;
    return CLI_DONE;
  }
  const char *name = cli_value(arguments, "scheme");
  for (*scheme = SABLE_SCHEME_TFHE; *scheme <= SABLE_SCHEME_CKKS; (*scheme)++)
    if (!name || strcmp(name, sable_scheme_name(*scheme)) == 0)
      return CLI_DONE;
  return CLI_MISUSE(arguments->verb, "there is no scheme '%s', only tfhe, bfv and ckks", name);
}

static int check_options(const cli_arguments *arguments, sable_scheme scheme, bool has_secret) {
  for (size_t i = 0; i < sizeof OPTIONS / sizeof *OPTIONS; i++) {
    if (!cli_flag(arguments, OPTIONS[i].name))
      continue;
    if (has_secret && OPTIONS[i].sets_parameters)
      return CLI_MISUSE(
          arguments->verb,
          "--from takes the scheme and the parameters from its key, so leave out --%s",
          OPTIONS[i].name);
    if ((OPTIONS[i].schemes & 1U << scheme) == 0)
      return CLI_MISUSE(arguments->verb, "--%s goes with --scheme %s, and these keys are for %s",
                        OPTIONS[i].name, OPTIONS[i].owners, sable_scheme_name(scheme));
  }
  return CLI_DONE;
}

static int read_rlwe_params(cli_key_recipe *recipe, const cli_arguments *arguments,
                            const char *name) {
  sable_table_needs needs = {.struct_size = sizeof needs};
  CLI_TRY(cli_check_usage(arguments->verb, sable_table_needs_named(&needs, recipe->scheme, name)));
  CLI_TRY(cli_read_number(&needs.depth, arguments, "depth", 0, SABLE_RLWE_MAX_LEVELS - 1));
  CLI_TRY(cli_read_number(&needs.plain_bits, arguments, "plain-bits", 1, SABLE_BFV_MAX_PLAIN_BITS));
  CLI_TRY(cli_read_number(&needs.scale_bits, arguments, "scale-bits", 30, 400));
  CLI_TRY(cli_read_number(&needs.headroom_bits, arguments, "headroom-bits", 4, 400));
  recipe->rlwe.struct_size = sizeof recipe->rlwe;
  if (sable_table_params_choose(&recipe->rlwe, &needs) != SABLE_OK)
    return CLI_FAIL("cannot make keys of --depth %u with these sizes: %s", needs.depth,
                    sable_last_error());
  return CLI_DONE;
}

static bool is_word(const char *text, size_t length, const char *word) {
  return length == strlen(word) && strncmp(text, word, length) == 0;
}

static bool add_rotation(cli_key_recipe *recipe, const char *text, size_t length) {
  sable_rlwe_key_options *extras = &recipe->rlwe_extras;
  if (is_word(text, length, "sum"))
    extras->sum_slots = true;
  else if (is_word(text, length, "powers"))
    extras->both_directions = true;
  else if (is_word(text, length, recipe->scheme == SABLE_SCHEME_BFV ? "swap" : "conjugate"))
    extras->swap_or_conjugate = true;
  else
    return extras->step_count < CLI_MAX_ROTATIONS &&
           cli_parse_integer(&recipe->steps[extras->step_count++], text, length);
  return true;
}

static int read_rotations(cli_key_recipe *recipe, const cli_arguments *arguments) {
  recipe->rlwe_extras =
      (sable_rlwe_key_options){.struct_size = sizeof recipe->rlwe_extras, .steps = recipe->steps};
  for (const char *rest = cli_value(arguments, "rotations"); rest;) {
    const size_t length = strcspn(rest, ",");
    if (!add_rotation(recipe, rest, length))
      return CLI_MISUSE(arguments->verb,
                        "--rotations takes up to %d steps and the words sum, powers and %s, as in "
                        "--rotations 1,-8,sum",
                        CLI_MAX_ROTATIONS,
                        recipe->scheme == SABLE_SCHEME_BFV ? "swap" : "conjugate");
    rest = rest[length] ? rest + length + 1 : NULL;
  }
  return CLI_DONE;
}

int cli_read_recipe(cli_key_recipe *recipe, const cli_arguments *arguments,
                    const sable_secret_key *existing) {
  const char *name = cli_flag(arguments, "params") ? cli_value(arguments, "params") : "default";
  if (strcmp(name, SABLE_CKKS_BOOTSTRAP_SET_NAME) == 0)
    return CLI_MISUSE(
        arguments->verb,
        "queries do not bootstrap under CKKS; make keys of %s in a program, with sable/bootstrap.h",
        name);
  CLI_TRY(read_scheme(&recipe->scheme, arguments, existing));
  CLI_TRY(check_options(arguments, recipe->scheme, existing != NULL));
  if (recipe->scheme != SABLE_SCHEME_TFHE) {
    CLI_TRY(read_rotations(recipe, arguments));
    return existing ? CLI_DONE : read_rlwe_params(recipe, arguments, name);
  }
  recipe->tfhe_extras =
      (sable_tfhe_key_options){.struct_size = sizeof recipe->tfhe_extras,
                               .wide_lookups = cli_flag(arguments, "wide-lookups"),
                               .transcipher = cli_flag(arguments, "transcipher")};
  recipe->tfhe.struct_size = sizeof recipe->tfhe;
  if (sable_tfhe_params_named(&recipe->tfhe, name) != SABLE_OK)
    return CLI_MISUSE(arguments->verb, "%s", sable_last_error());
  return CLI_DONE;
}

int cli_make_secret_key(sable_secret_key **secret, const cli_key_recipe *recipe) {
  return cli_check(recipe->scheme == SABLE_SCHEME_TFHE
                       ? sable_tfhe_secret_key_generate(secret, &recipe->tfhe)
                       : sable_rlwe_secret_key_generate(secret, &recipe->rlwe));
}

int cli_make_other_keys(sable_public_key **public_key, sable_server_key **server,
                        const sable_secret_key *secret, const cli_key_recipe *recipe) {
  if (recipe->scheme == SABLE_SCHEME_TFHE) {
    CLI_TRY(cli_check(sable_tfhe_public_key_generate(public_key, secret)));
    return cli_check(sable_tfhe_server_key_generate(server, secret, &recipe->tfhe_extras));
  }
  CLI_TRY(cli_check(sable_rlwe_public_key_generate(public_key, secret)));
  return cli_check(sable_rlwe_server_key_generate(server, secret, &recipe->rlwe_extras));
}
