#include <errno.h>
#include <signal.h>
#include <stdio.h>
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

static void print_help(void) {
  puts("Sable computes on encrypted data, on a GPU or a CPU.\n\n"
       "Usage: sable VERB [ARGUMENT]...\n"
       "       sable VERB --help\n"
       "       sable --version\n"
       "       sable --manual | man -l -\n\n"
       "Verbs:");
  for (const cli_verb *const *verb = verbs; *verb; verb++)
    printf("  %-12s %s\n", (*verb)->name, (*verb)->summary);
  puts("\nExit status: 0 done, 1 refused or failed, 2 wrong usage.");
}

static int dispatch(int argc, char **argv) {
  if (argc < 2)
    return CLI_MISUSE(NULL, "a verb is missing");
  if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
    print_help();
    return CLI_DONE;
  }
  if (strcmp(argv[1], "--version") == 0) {
    printf("sable %s\n", sable_version());
    return CLI_DONE;
  }
  if (strcmp(argv[1], "--manual") == 0) {
    cli_print_manual(verbs);
    return CLI_DONE;
  }
  if (strcmp(argv[1], "--complete") == 0) {
    cli_print_completions(verbs, (cli_list){(const char **)argv + 2, (size_t)argc - 2});
    return CLI_DONE;
  }
  for (const cli_verb *const *verb = verbs; *verb; verb++)
    if (strcmp(argv[1], (*verb)->name) == 0)
      return cli_run_verb(*verb, argc - 1, argv + 1);
  return CLI_MISUSE(NULL, "'%s' is not a verb", argv[1]);
}

int main(int argc, char **argv) {
  /* Passing the limit on file sizes must fail like a full disk, so that nothing is left behind. */
  (void)signal(SIGXFSZ, SIG_IGN);
  const int status = dispatch(argc, argv);
  cli_progress_end();
  if (status != CLI_DONE)
    cli_deliver_signal();
  else if (fflush(stdout) != 0 || ferror(stdout))
    return CLI_FAIL("cannot write to standard output: %s", strerror(errno));
  return status;
}
