/* sable params: the named sets, with what the library works out for each. */
#include <math.h>
#include <stdio.h>

#include "cli.h"
#include "primes.h"

static int print_set(const char *name) {
  sable_tfhe_params params = {.struct_size = sizeof params};
  sable_tfhe_params_info info = {.struct_size = sizeof info};
  sable_tfhe_raw_sizes whole = {.struct_size = sizeof whole};
  CLI_TRY(cli_check(sable_tfhe_params_named(&params, name)));
  CLI_TRY(cli_check(sable_tfhe_params_describe(&info, &params)));
  CLI_TRY(cli_check(sable_tfhe_raw_sizes_of(&whole, &params)));
  printf("%-13s %4u %4u %4u %2u %5u %5u %8s %10s %9s  2^%-7.1f ", name, params.message_bits,
         params.word_bits, params.lwe_dimension, params.glwe_dimension, params.polynomial_size,
         params.group_size, cli_format_size(info.block_size).text,
         cli_format_size(info.server_key_size).text,
         cli_format_size(whole.keyswitch_key + whole.bootstrap_key).text, info.log2_failure);
  if (info.insecure)
    puts("INSECURE");
  else
    printf("2^%d\n",
           params.log2_failure_bound ? params.log2_failure_bound : SABLE_TFHE_LOG2_FAILURE_BOUND);
  return CLI_DONE;
}

static void print_ring(sable_scheme scheme, const char *name, const sable_rlwe_params *params) {
  printf("%-6s %-16s %5u %4.0f %4.0f  ", sable_scheme_name(scheme), name, params->polynomial_size,
         ceil(cli_prime_bits(params->primes, params->modulus_count)),
         ceil(cli_prime_bits(params->primes, params->modulus_count + params->special_count)));
}

static int print_packed_set(sable_scheme scheme, const char *name) {
  sable_table_needs needs = {.struct_size = sizeof needs};
  sable_rlwe_params params = {.struct_size = sizeof params};
  CLI_TRY(cli_check(sable_table_needs_named(&needs, scheme, name)));
  CLI_TRY(cli_check(sable_table_params_choose(&params, &needs)));
  print_ring(scheme, name, &params);
  printf("--depth %u ", needs.depth);
  if (scheme == SABLE_SCHEME_BFV)
    printf("--plain-bits %u", needs.plain_bits);
  else
    printf("--scale-bits %u --headroom-bits %u", needs.scale_bits, needs.headroom_bits);
  puts(needs.insecure ? "  INSECURE" : "");
  return CLI_DONE;
}

static int print_bootstrap_set(void) {
  sable_rlwe_params params = {.struct_size = sizeof params};
  sable_ckks_settings settings = {.struct_size = sizeof settings};
  CLI_TRY(cli_check(sable_ckks_bootstrap_params_choose(&params, NULL)));
  CLI_TRY(cli_check(sable_ckks_settings_of(&settings, &params)));
  const uint32_t top_level = params.level_count - 1 - settings.reserved_levels;
  print_ring(SABLE_SCHEME_CKKS, SABLE_CKKS_BOOTSTRAP_SET_NAME, &params);
  printf("depth %u between bootstraps; for the library only\n",
         top_level - SABLE_CKKS_BOOTSTRAP_ENTRY_LEVEL);
  return CLI_DONE;
}

static int run(const cli_arguments *arguments) {
  (void)arguments;
  printf("%-13s %4s %4s %4s %2s %5s %5s %8s %10s %9s  %-9s %s\n", "TFHE set", "bits", "word", "n",
         "k", "N", "group", "block", "lookup key", "expanded", "failure", "bound");
  for (size_t i = 0; sable_tfhe_params_name_at(i); i++)
    CLI_TRY(print_set(sable_tfhe_params_name_at(i)));
  printf("\n%-6s %-16s %5s %4s %4s  %s\n", "scheme", "set", "N", "Q", "QP", "stands for");
  for (sable_scheme scheme = SABLE_SCHEME_BFV; scheme <= SABLE_SCHEME_CKKS; scheme++)
    for (size_t i = 0; sable_table_needs_name_at(i); i++)
      CLI_TRY(print_packed_set(scheme, sable_table_needs_name_at(i)));
  return print_bootstrap_set();
}

const cli_verb cli_params = {
    .name = "params",
    .summary = "List the named parameter sets.",
    .usage = "",
    .details =
        "keygen's --params takes any set but the one for bootstrapping under CKKS, whose keys\n"
        "come from sable/bootstrap.h. All but the insecure ones have 128-bit security. Under\n"
        "TFHE, tables and queries need a set of 4 bits. The columns:\n"
        "  bits, word  the bits of a block's value, and of a ciphertext's words\n"
        "  n, k, N     the small key has n bits, and the large key k times N\n"
        "  group       1 for the classic bootstrap, and more for the multi-bit one\n"
        "  block       one whole ciphertext; a fresh one is stored as a single word\n"
        "  lookup key  the stored keyswitch and bootstrap keys: most of server.key\n"
        "  expanded    the same with their masks; a device needs at least this much\n"
        "  failure     the chance that one bootstrap goes wrong, by the noise model\n"
        "  bound       the chance that the set promises not to exceed\n"
        "BFV and CKKS choose parameters from keygen's options, for which a set gives the "
        "defaults:\n"
        "  N           a ciphertext holds N rows of a column under BFV, and half as many under "
        "CKKS\n"
        "  Q, QP       the bits of the modulus of ciphertexts, and of keys",
    .run = run,
};
