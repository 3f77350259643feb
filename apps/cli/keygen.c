/* sable keygen. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "key_recipe.h"

enum { SERVER_KEY, PUBLIC_KEY, SECRET_KEY, KEY_COUNT };
static const char *const KEY_NAMES[KEY_COUNT] = {"server.key", "public.key", "secret.key"};
static const sable_file_kind KEY_KINDS[KEY_COUNT] = {SABLE_FILE_SERVER_KEY, SABLE_FILE_PUBLIC_KEY,
                                                     SABLE_FILE_SECRET_KEY};

typedef struct keygen {
  const char *folder;
  const char *from; /* an existing secret key, or NULL */
  size_t key_count; /* to write: without the secret key if it exists */
  bool force;
  cli_folders folders;
  cli_key_recipe recipe;
  char paths[KEY_COUNT][PATH_MAX];
  sable_secret_key *secret;
  sable_public_key *public_key;
  sable_server_key *server;
} keygen;

static int check_replaceable(const keygen *job) {
  for (size_t i = job->key_count; i-- > 0;) {
    const char *path = job->paths[i];
    struct stat existing;
    if (lstat(path, &existing) != 0)
      continue;
    if (S_ISDIR(existing.st_mode))
      return CLI_FAIL("%s is a folder; move it, or give -o another folder", path);
    if (S_ISLNK(existing.st_mode))
      return CLI_FAIL("%s is a link; remove it, or give -o the folder that it leads to", path);
    CLI_TRY(cli_check(sable_file_check_output(path, KEY_KINDS[i], true)));
    if (!job->force)
      return CLI_FAIL("%s already exists; give -o another folder, or add --force%s", path,
                      job->from ? "" : " and lose all that the old key encrypted");
  }
  return CLI_DONE;
}

/* New keys for an existing secret key must not end up beside another one. */
static int check_same_secret(const keygen *job) {
  const char *path = job->paths[SECRET_KEY];
  if (!job->from || access(path, F_OK) != 0)
    return CLI_DONE;
  sable_key_info ours = {.struct_size = sizeof ours};
  sable_key_info theirs = ours;
  CLI_TRY(cli_check(sable_secret_key_describe(&ours, job->secret)));
  CLI_TRY(cli_check(sable_file_describe_key(&theirs, path)));
  if (memcmp(&ours.fingerprint, &theirs.fingerprint, sizeof ours.fingerprint) != 0)
    return CLI_FAIL("%s is another key than %s; give -o another folder", path, job->from);
  return CLI_DONE;
}

static int prepare_folder(keygen *job) {
  for (size_t i = 0; i < KEY_COUNT; i++)
    if (snprintf(job->paths[i], PATH_MAX, "%s/%s", job->folder, KEY_NAMES[i]) >= PATH_MAX)
      return CLI_FAIL("cannot write %s: %s", job->folder, strerror(ENAMETOOLONG));
  CLI_TRY(check_same_secret(job));
  CLI_TRY(check_replaceable(job));
  CLI_TRY(cli_make_folders(&job->folders, job->folder));
  return cli_check(sable_file_check_output(job->paths[SERVER_KEY], SABLE_FILE_SERVER_KEY, true));
}

static int make_keys(keygen *job, const cli_arguments *arguments) {
  sable_key_info info = {.struct_size = sizeof info};
  if (job->from)
    CLI_TRY(cli_check(sable_secret_key_load(&job->secret, job->from)));
  CLI_TRY(cli_read_recipe(&job->recipe, arguments, job->secret));
  CLI_TRY(cli_check_device(arguments));
  cli_hold_signals();
  if (!job->from)
    CLI_TRY(cli_make_secret_key(&job->secret, &job->recipe));
  CLI_TRY(cli_check(sable_secret_key_describe(&info, job->secret)));
  CLI_TRY(prepare_folder(job));
  CLI_TRY(cli_make_other_keys(&job->public_key, &job->server, job->secret, &job->recipe));
  if (cli_interrupted())
    return CLI_FAIL("stopped before the end; nothing was written");
  CLI_TRY(check_replaceable(job));
  CLI_TRY(cli_check(sable_keys_save(job->from ? NULL : job->secret, job->public_key, job->server,
                                    job->folder, job->force)));
  cli_note("wrote %s%s%s, for whoever encrypts; and %s, for whoever runs queries%s",
           job->from ? "" : job->paths[SECRET_KEY], job->from ? "" : ", which stays with you; ",
           job->paths[PUBLIC_KEY], job->paths[SERVER_KEY],
           info.insecure ? "; these keys are INSECURE, and only for tests" : "");
  return CLI_DONE;
}

static void clean_up(const keygen *job) {
  sable_secret_key_free(job->secret);
  sable_public_key_free(job->public_key);
  sable_server_key_free(job->server);
  cli_remove_empty_folders(&job->folders);
}

static int run(const cli_arguments *arguments) {
  const char *from = cli_value(arguments, "from");
  keygen job = {.folder = cli_value(arguments, "output"),
                .from = from,
                .key_count = from ? SECRET_KEY : KEY_COUNT,
                .force = cli_flag(arguments, "force")};
  const int status = make_keys(&job, arguments);
  clean_up(&job);
  return status;
}

const cli_verb cli_keygen = {
    .name = "keygen",
    .summary = "Make a secret key, a public key and a server key.",
    .usage = "[OPTION]... -o DIR",
    .details =
        "DIR/secret.key encrypts and decrypts: keep it, and show it to nobody.\n"
        "DIR/public.key only encrypts: give it to the sources of data.\n"
        "DIR/server.key runs queries, and reveals nothing.\n\n"
        "tfhe compares and filters, one bit after another. bfv (exact) and ckks (approximate)\n"
        "add and multiply thousands of rows at once, and ckks has functions such as sigmoid.\n"
        "A query that their keys have no room for is refused, with the options that would do.",
    .options = {{"output", "DIR", "the folder, which is made if need be", 'o', .required = true},
                {.name = "scheme",
                 .value_name = "NAME",
                 .help = "tfhe (the default), bfv or ckks",
                 .choices.words = "tfhe bfv ckks"},
                {.name = "params",
                 .value_name = "NAME",
                 .help = "a set that 'sable params' lists",
                 .choices.word_at = sable_tfhe_params_name_at},
                {.name = "wide-lookups",
                 .help = "tfhe: add the large keys for tables of up to 16 bits"},
                {.name = "transcipher", .help = "tfhe: add the key that 'sable transcipher' needs"},
                {.name = "depth",
                 .value_name = "N",
                 .help = "bfv, ckks: products in a row, 3 by default; functions take more"},
                {.name = "plain-bits",
                 .value_name = "N",
                 .help = "bfv: the width of the widest result; by default 96"},
                {.name = "scale-bits",
                 .value_name = "N",
                 .help = "ckks: the precision, in that each halves the noise; by default 120"},
                {.name = "headroom-bits",
                 .value_name = "N",
                 .help = "ckks: room for large results; by default 80"},
                {.name = "rotations",
                 .value_name = "LIST",
                 .help = "bfv, ckks: keys for programs that move slots, as in 1,-8,sum"},
                {.name = "from",
                 .value_name = "KEY",
                 .help = "make the other two keys for this secret key"},
                {.name = "force", .help = "replace keys that are in DIR already"},
                CLI_SECRET_DEVICE_OPTION},
    .run = run,
};
