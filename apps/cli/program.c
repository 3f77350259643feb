/* From a program's arguments to its verb, and from the verb's end to the exit status. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "cli.h"

static void print_help(void) {
  printf("%s\n\nVerbs:\n", cli_self.about);
  for (const cli_verb *const *verb = cli_self.verbs; *verb; verb++)
    printf("  %-12s %s\n", (*verb)->name, (*verb)->summary);
  puts("\nExit status: 0 done, 1 refused or failed, 2 wrong usage.");
}

int cli_dispatch(int argc, char **argv) {
  /* Passing the limit on file sizes must fail like a full disk, so that nothing is left behind. */
  (void)signal(SIGXFSZ, SIG_IGN);
  if (argc < 2)
    return CLI_MISUSE(NULL, "a verb is missing");
  if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
    print_help();
    return CLI_DONE;
  }
  if (strcmp(argv[1], "--version") == 0) {
    printf("%s %s\n", cli_self.name, sable_version());
    return CLI_DONE;
  }
  for (const cli_verb *const *verb = cli_self.verbs; *verb; verb++)
    if (strcmp(argv[1], (*verb)->name) == 0)
      return cli_run_verb(*verb, argc - 1, argv + 1);
  return CLI_MISUSE(NULL, "'%s' is not a verb", argv[1]);
}

int cli_conclude(int status) {
  cli_progress_end();
  if (status != CLI_DONE)
    cli_deliver_signal();
  else if (fflush(stdout) != 0 || ferror(stdout))
    return CLI_FAIL("cannot write to standard output: %s", strerror(errno));
  return status;
}
