/* Guards around output files. The library makes each file appear whole or not at all. */
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli.h"

bool cli_is_among(const struct stat *file, cli_list paths) {
  for (size_t i = 0; i < paths.count; i++) {
    struct stat other;
    if (stat(paths.items[i], &other) == 0 && other.st_dev == file->st_dev &&
        other.st_ino == file->st_ino)
      return true;
  }
  return false;
}

int cli_check_is_no_input(const char *path, const struct stat *output, cli_list inputs) {
  return cli_is_among(output, inputs) ? CLI_FAIL("%s is also an input; give -o another name", path)
                                      : CLI_DONE;
}

static int check_same_kind(const char *path, sable_file_kind kind) {
  if (kind == SABLE_FILE_FOREIGN)
    return CLI_FAIL("%s exists; give -o another name, or add --force to replace it", path);
  sable_file_info info = {.struct_size = sizeof info};
  if (sable_file_describe(&info, path) != SABLE_OK)
    return CLI_FAIL("%s exists and is not a %s; give -o another name, or add --force to replace it",
                    path, sable_file_kind_name(kind));
  if (info.kind != kind)
    return CLI_FAIL("%s is a %s, not a %s; give -o another name, or add --force to replace it",
                    path, sable_file_kind_name(info.kind), sable_file_kind_name(kind));
  /* It may be all that is left of the AES key of stored records. */
  if (kind == SABLE_FILE_WRAPPED_KEY)
    return CLI_FAIL(
        "%s is a wrapped key already; give -o another name, or add --force to replace it", path);
  return CLI_DONE;
}

int cli_check_output(const cli_arguments *arguments, sable_file_kind kind, cli_list inputs) {
  const char *path = cli_value(arguments, "output");
  struct stat output;
  if (strcmp(path, "-") == 0)
    return CLI_MISUSE(arguments->verb, "a %s cannot go to standard output; give -o a file's name",
                      sable_file_kind_name(kind));
  CLI_TRY(cli_check(sable_file_check_output(path, kind, false)));
  if (stat(path, &output) != 0)
    return CLI_DONE;
  CLI_TRY(cli_check_is_no_input(path, &output, inputs));
  return output.st_size == 0 || cli_flag(arguments, "force") ? CLI_DONE
                                                             : check_same_kind(path, kind);
}

int cli_make_folders(cli_folders *folders, const char *path) {
  const size_t length = strlen(path);
  if (length == 0 || length >= PATH_MAX)
    return CLI_FAIL("cannot write '%s': %s", path, strerror(length ? ENAMETOOLONG : ENOENT));
  for (size_t end = 1; end <= length; end++) {
    folders->path[end - 1] = path[end - 1];
    if (end < length && path[end] != '/')
      continue;
    folders->made[end] = mkdir(folders->path, 0777) == 0;
    if (!folders->made[end] && errno != EEXIST)
      return CLI_FAIL("cannot write %s: %s", path, strerror(errno));
  }
  return CLI_DONE;
}

void cli_remove_empty_folders(const cli_folders *folders) {
  char path[PATH_MAX];
  memcpy(path, folders->path, sizeof path);
  for (size_t end = strlen(path); end > 0; end--) {
    path[end] = '\0';
    if (folders->made[end])
      (void)rmdir(path);
  }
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
