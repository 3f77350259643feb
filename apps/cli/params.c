/* sable params: the named sets, with what the library works out for each. */
#include <stdio.h>

#include "cli.h"

typedef struct size_text {
  char text[32];
} size_text;

static size_text format_size(size_t bytes) {
  static const char *const units[] = {"B", "kB", "MB", "GB"};
  double value = (double)bytes;
  size_t unit = 0;
  for (; value >= 999.5 && unit + 1 < sizeof units / sizeof *units; unit++)
    value /= 1000;
  size_text size;
  (void)snprintf(size.text, sizeof size.text, "%.3g %s", value, units[unit]);
  return size;
}

static int print_set(const char *name) {
  sable_tfhe_params params = {.struct_size = sizeof params};
  sable_tfhe_params_info info = {.struct_size = sizeof info};
  sable_tfhe_raw_sizes whole = {.struct_size = sizeof whole};
  CLI_TRY(cli_check(sable_tfhe_params_named(&params, name)));
  CLI_TRY(cli_check(sable_tfhe_params_describe(&info, &params)));
  CLI_TRY(cli_check(sable_tfhe_raw_sizes_of(&whole, &params)));
  printf("%-13s %4u %4u %4u %2u %5u %5u %8s %10s %9s  2^%-7.1f ", name, params.message_bits,
         params.word_bits, params.lwe_dimension, params.glwe_dimension, params.polynomial_size,
         params.group_size, format_size(info.block_size).text,
         format_size(info.server_key_size).text,
         format_size(whole.keyswitch_key + whole.bootstrap_key).text, info.log2_failure);
  if (info.insecure)
    puts("INSECURE");
  else
    printf("2^%d\n",
           params.log2_failure_bound ? params.log2_failure_bound : SABLE_TFHE_LOG2_FAILURE_BOUND);
  return CLI_DONE;
}

static int run(const cli_arguments *arguments) {
  (void)arguments;
  printf("%-13s %4s %4s %4s %2s %5s %5s %8s %10s %9s  %-9s %s\n", "TFHE set", "bits", "word", "n",
         "k", "N", "group", "block", "lookup key", "expanded", "failure", "bound");
  for (size_t i = 0; sable_tfhe_params_name_at(i); i++)
    CLI_TRY(print_set(sable_tfhe_params_name_at(i)));
  return CLI_DONE;
}

const cli_verb cli_params = {
    .name = "params",
    .summary = "List the parameter sets that keygen's --params can name.",
    .usage = "",
    .details =
        "Tables and queries need a set of 4 bits. All sets but the insecure one have 128-bit\n"
        "security. The columns:\n"
        "  bits, word  the bits of a block's value, and of a ciphertext's words\n"
        "  n, k, N     the small key has n bits, and the large key k times N\n"
        "  group       1 for the classic bootstrap, and more for the multi-bit one\n"
        "  block       one whole ciphertext; a fresh one is stored as a single word\n"
        "  lookup key  the stored keyswitch and bootstrap keys: most of server.key\n"
        "  expanded    the same with their masks; a device needs at least this much\n"
        "  failure     the chance that one bootstrap goes wrong, by the noise model\n"
        "  bound       the chance that the set promises not to exceed",
    .run = run,
};
