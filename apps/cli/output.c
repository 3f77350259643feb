/* Guards around output files. The library makes each file appear whole or not at all. */
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli.h"

static int check_folder(const char *path) {
  char copy[PATH_MAX];
  if (snprintf(copy, sizeof copy, "%s", path) >= (int)sizeof copy)
    return CLI_FAIL("cannot write %s: %s", path, strerror(ENAMETOOLONG));
  if (access(dirname(copy), W_OK | X_OK) != 0)
    return CLI_FAIL("cannot write %s: %s", path, strerror(errno));
  return CLI_DONE;
}

static bool is_key(const char *path) {
  sable_file_info info = {.struct_size = sizeof info};
  return sable_file_describe(&info, path) == SABLE_OK &&
         (info.kind == SABLE_FILE_SECRET_KEY || info.kind == SABLE_FILE_PUBLIC_KEY ||
          info.kind == SABLE_FILE_SERVER_KEY);
}

int cli_check_output(const char *path, const char *const *inputs, size_t input_count) {
  struct stat output;
  if (stat(path, &output) != 0)
    return errno == ENOENT ? check_folder(path)
                           : CLI_FAIL("cannot write %s: %s", path, strerror(errno));
  if (!S_ISREG(output.st_mode))
    return CLI_FAIL("%s is not an ordinary file; give -o the name of a file", path);
  if (is_key(path))
    return CLI_FAIL("%s is a key, and is never replaced; give -o another name", path);
  for (size_t i = 0; i < input_count; i++) {
    struct stat input;
    if (stat(inputs[i], &input) == 0 && input.st_dev == output.st_dev &&
        input.st_ino == output.st_ino)
      return CLI_FAIL("%s is also an input; give -o another name", path);
  }
  return check_folder(path);
}

static volatile sig_atomic_t held_signal;

static void hold(int number) {
  held_signal = number;
}

void cli_hold_signals(void) {
  static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
  /* Without SA_RESTART, so that a wait for a pipe ends too. */
  const struct sigaction holding = {.sa_handler = hold};
  for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
    struct sigaction before;
    if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
      sigaction(numbers[i], &holding, NULL);
  }
}

bool cli_interrupted(void) {
  return held_signal != 0;
}

void cli_deliver_signal(void) {
  if (held_signal) {
    (void)signal(held_signal, SIG_DFL);
    (void)raise(held_signal);
  }
}
