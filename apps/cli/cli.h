/* What the verbs of the command share. Each verb has a file, and a line in main.c's table. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "sable/sable.h"

/* Exit statuses. Functions here that return an int give one, and have printed any message. */
enum { CLI_DONE = 0, CLI_FAILED = 1, CLI_USAGE = 2 };

#define CLI_TRY(call)                                                                              \
  do {                                                                                             \
    const int cli_tried = (call);                                                                  \
    if (cli_tried != CLI_DONE)                                                                     \
      return cli_tried;                                                                            \
  } while (0)

/* ---- Verbs and their arguments (arguments.c) ---- */

enum { CLI_MAX_OPTIONS = 16 };

/* What the shell's completion offers for a value: a list with spaces, or a function that gives NULL
 * after the last word. */
typedef struct cli_choices {
  const char *words;
  const char *(*word_at)(size_t index);
} cli_choices;

typedef struct cli_option {
  const char *name;       /* "key" for --key */
  const char *value_name; /* "FILE"; NULL if the option takes no value */
  const char *help;
  char letter; /* of a short form, or 0 */
  bool required;
  bool repeats;
  cli_choices choices; /* without any, a FILE, KEY, TABLE or DIR is completed as a path */
} cli_option;

#define CLI_DEVICE_OPTION                                                                          \
  {                                                                                                \
    "device", "NAME", "auto (the default), cpu, cuda[:N] or opencl[:N]",                           \
        .choices.words = "auto cpu cuda opencl"                                                    \
  }

#define CLI_TFHE_DEVICE_OPTION                                                                     \
  { "device", "NAME", "auto (the default), cpu, cuda or cuda:N", .choices.words = "auto cpu cuda" }

/* For verbs that hold the secret key, and go with cli_check_device. */
#define CLI_SECRET_DEVICE_OPTION                                                                   \
  {                                                                                                \
    "device", "NAME", "as for query, but work with secrets stays on the CPU",                      \
        .choices.words = "auto cpu cuda"                                                           \
  }

typedef struct cli_list {
  const char **items;
  size_t count;
} cli_list;

typedef struct cli_arguments cli_arguments;

typedef struct cli_verb {
  const char *name;
  const char *summary;                 /* one line, for the list of verbs */
  const char *usage;                   /* what follows "sable NAME" */
  const char *details;                 /* more lines for --help, or NULL */
  cli_option options[CLI_MAX_OPTIONS]; /* --help is added */
  size_t min_operands;
  size_t max_operands;
  cli_choices actions;         /* for the first operand, if it differs from the rest */
  cli_choices operand_choices; /* without any, operands are completed as files */
  int (*run)(const cli_arguments *arguments);
} cli_verb;

struct cli_arguments {
  const cli_verb *verb;
  cli_list values[CLI_MAX_OPTIONS]; /* of each of the verb's options */
  cli_list operands;
};

size_t cli_option_count(const cli_verb *verb);
extern const cli_option cli_help_option;

/* Parses the arguments, of which the first is the verb's name, and runs the verb or its help. */
int cli_run_verb(const cli_verb *verb, int argc, char **argv);

/* What was given for one of the verb's options. A value is NULL if the option is absent. */
cli_list cli_values(const cli_arguments *arguments, const char *name);
const char *cli_value(const cli_arguments *arguments, const char *name);
bool cli_flag(const cli_arguments *arguments, const char *name);

/* Whether the `length` bytes are one whole number. */
bool cli_parse_integer(int64_t *value, const char *text, size_t length);

/* Leaves `*number` as it is if the option is absent. */
int cli_read_number(uint32_t *number, const cli_arguments *arguments, const char *name, int least,
                    int most);

extern const cli_verb cli_keygen;
extern const cli_verb cli_encrypt;
extern const cli_verb cli_query;
extern const cli_verb cli_decrypt;
extern const cli_verb cli_cipher;
extern const cli_verb cli_wrap_key;
extern const cli_verb cli_transcipher;
extern const cli_verb cli_info;
extern const cli_verb cli_devices;
extern const cli_verb cli_params;
extern const cli_verb cli_selftest;
extern const cli_verb cli_bench;

/* ---- The program (program.c) ---- */

typedef struct cli_program {
  const char *name;
  const char *about;            /* the opening of --help */
  const cli_verb *const *verbs; /* which end with NULL */
} cli_program;

/* Each program defines this beside its main(). */
extern const cli_program cli_self;

/* Runs the verb that main()'s arguments name, or --help or --version. */
int cli_dispatch(int argc, char **argv);

/* What main() returns. Delivers a held signal, and fails if standard output has. */
int cli_conclude(int status);

/* ---- The command's account of itself, from verbs that end with NULL ---- */

/* The page for man(1), in roff (manual.c). */
void cli_print_manual(const cli_verb *const *verbs);

/* What may stand for the last of the words that follow "sable" (completion.c). */
void cli_print_completions(const cli_verb *const *verbs, cli_list words);

/* ---- Messages, each one line on stderr (report.c) ---- */

void cli_note(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A message that points to the verb's --help. */
void cli_note_usage(const cli_verb *verb, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Sends messages to this file, without the program's name, or with NULL to stderr again. */
void cli_divert_messages(FILE *file);

/* Macros, so that analysers see that these are failures. */
#define CLI_FAIL(...) (cli_note(__VA_ARGS__), CLI_FAILED)
#define CLI_MISUSE(verb, ...) (cli_note_usage(verb, __VA_ARGS__), CLI_USAGE)

/* CLI_DONE, or CLI_FAILED with the library's message. */
static inline int cli_check(sable_status status) {
  return status == SABLE_OK ? CLI_DONE : CLI_FAIL("%s", sable_last_error());
}

/* The same, but an argument that the library refuses is wrong usage. */
static inline int cli_check_usage(const cli_verb *verb, sable_status status) {
  return status == SABLE_ERROR_ARGUMENT ? CLI_MISUSE(verb, "%s", sable_last_error())
                                        : cli_check(status);
}

/* A line that shows how far long work is and the time left, if stderr is a terminal. Any message,
 * and the end of the program, erase it. */
void cli_progress_start(const char *activity, const char *unit);
void cli_progress_end(void);

/* A progress callback, whose context is unused. It is false once a held signal has come. */
bool cli_progress(void *context, uint64_t done, uint64_t total);

typedef struct cli_size_text {
  char text[32];
} cli_size_text;

/* To three digits, as in "16.4 kB". */
cli_size_text cli_format_size(uint64_t bytes);

/* Seconds since some fixed moment. */
double cli_now(void);

/* ---- Devices (devices.c) ---- */

/* Opens a stream on the device that --device names. */
int cli_open_stream(sable_stream **stream, const cli_arguments *arguments);

/* The same for any name, which is NULL for the default. */
int cli_open_named_stream(sable_stream **stream, const cli_verb *verb, const char *name);

/* Whether a device runs TFHE; and the same as a refusal. */
bool cli_has_tfhe(const sable_device *device);
int cli_require_tfhe(const sable_device *device);

/* For verbs that run on the CPU whatever --device says: refuses a device that is not there, and
 * says so if a GPU was named. */
int cli_check_device(const cli_arguments *arguments);

/* Says on stderr which device does the work. Call it once the inputs have been accepted, so that
 * a refusal is the only message. */
void cli_report_device(const sable_stream *stream);

/* ---- Output files (output.c) ---- */

#define CLI_FORCE_OPTION                                                                           \
  { .name = "force", .help = "let -o replace any file but a secret, public or server key" }

/* Refuses, before any long work, an --output that cannot be written or is a key or an input.
 * Without --force it also refuses a file that is neither empty nor of this kind, and a wrapped key.
 */
int cli_check_output(const cli_arguments *arguments, sable_file_kind kind, cli_list inputs);

/* The part of that which compares an open or existing output with the inputs. */
struct stat;
int cli_check_is_no_input(const char *path, const struct stat *output, cli_list inputs);
bool cli_is_among(const struct stat *file, cli_list paths);

/* A path, and which of its beginnings are new folders. Starts as all zeros. */
typedef struct cli_folders {
  char path[PATH_MAX];
  bool made[PATH_MAX]; /* by length */
} cli_folders;

/* Makes a folder and any that are missing above it. Removing takes only those that were made. */
int cli_make_folders(cli_folders *folders, const char *path);
void cli_remove_empty_folders(const cli_folders *folders);

/* From now on Ctrl-C and its like are only noted, so that a half-written file can be removed. */
void cli_hold_signals(void);
bool cli_interrupted(void);

/* Ends the program by the held signal, if one came. */
void cli_deliver_signal(void);

#endif
