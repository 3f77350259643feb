#include <string.h>

#include "cli.h"

/* clang-format off */
static const cli_verb *const verbs[] = {
    &cli_keygen,
    &cli_encrypt,
    &cli_query,
    &cli_decrypt,
    &cli_cipher,
    &cli_wrap_key,
    &cli_transcipher,
    &cli_info,
    &cli_devices,
    &cli_params,
    &cli_selftest,
    &cli_bench,
    NULL,
};
/* clang-format on */

const cli_program cli_self = {
    .name = "sable",
    .about = "Sable computes on encrypted data, on a GPU or a CPU.\n\n"
             "Usage: sable VERB [ARGUMENT]...\n"
             "       sable VERB --help\n"
             "       sable --version\n"
             "       sable --manual | man -l -",
    .verbs = verbs,
};

int main(int argc, char **argv) {
  int status = CLI_DONE;
  if (argc >= 2 && strcmp(argv[1], "--manual") == 0)
    cli_print_manual(verbs);
  else if (argc >= 2 && strcmp(argv[1], "--complete") == 0)
    cli_print_completions(verbs, (cli_list){(const char **)argv + 2, (size_t)argc - 2});
  else
    status = cli_dispatch(argc, argv);
  return cli_conclude(status);
}
