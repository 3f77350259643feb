/* sable decrypt. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "cli.h"

/* Under CKKS, a value that is lost in an error of more than 1 reads as 0e+09 does. */
static bool has_lost_value(const sable_answer *part) {
  for (size_t row = 0; row < sable_answer_row_count(part); row++)
    for (size_t column = 0; column < sable_answer_column_count(part); column++) {
      const char *cell = sable_answer_cell(part, row, column);
      if (cell && strncmp(cell, "0e", 2) == 0)
        return true;
    }
  return false;
}

/* A failure to write ends the work. */
static bool print_rows(void *context, const sable_answer *part) {
  bool *is_any_lost = context;
  *is_any_lost = *is_any_lost || has_lost_value(part);
  if (fputs(sable_answer_csv(part), stdout) != EOF && fflush(stdout) == 0)
    return true;
  (void)CLI_FAIL("cannot write to standard output: %s", strerror(errno));
  return false;
}

static sable_status print_result(const sable_secret_key *key, const char *path,
                                 const sable_decrypt_options *options, bool *is_any_lost) {
  sable_result *result = NULL;
  sable_status status = sable_result_load(&result, path);
  if (status == SABLE_OK)
    status = sable_result_decrypt_parts(key, result, options, print_rows, is_any_lost);
  sable_result_free(result);
  return status;
}

/* As with a result, damage shows before any row is printed. */
static sable_status print_table(const sable_secret_key *key, cli_list paths,
                                const sable_decrypt_options *options, bool *is_any_lost) {
  sable_table *table = NULL;
  sable_status status = sable_table_open(&table, paths.items, paths.count);
  for (size_t i = 0; status == SABLE_OK && i < paths.count; i++)
    status = sable_file_verify(paths.items[i]);
  if (status == SABLE_OK)
    status = sable_table_decrypt_parts(key, table, options, print_rows, is_any_lost);
  sable_table_free(table);
  return status;
}

static int check_kind(bool *is_table, const cli_arguments *arguments) {
  const char *path = arguments->operands.items[0];
  sable_file_info info = {.struct_size = sizeof info};
  CLI_TRY(cli_check(sable_file_describe(&info, path)));
  *is_table = info.kind == SABLE_FILE_TABLE;
  if (!*is_table && info.kind != SABLE_FILE_RESULT)
    return CLI_FAIL("%s is a %s, but a query result or a table is needed here", path,
                    sable_file_kind_name(info.kind));
  if (!*is_table && arguments->operands.count > 1)
    return CLI_MISUSE(arguments->verb, "give one result, or the files of one table");
  return CLI_DONE;
}

static int run(const cli_arguments *arguments) {
  bool is_table = false;
  CLI_TRY(cli_check_device(arguments));
  CLI_TRY(check_kind(&is_table, arguments));
  const sable_decrypt_options options = {sizeof options, cli_flag(arguments, "for-sharing")};
  sable_secret_key *key = NULL;
  bool is_any_lost = false;
  sable_status status = sable_secret_key_load(&key, cli_value(arguments, "key"));
  if (status == SABLE_OK)
    status = is_table ? print_table(key, arguments->operands, &options, &is_any_lost)
                      : print_result(key, arguments->operands.items[0], &options, &is_any_lost);
  if (status == SABLE_OK && is_any_lost)
    cli_note("a cell such as 0e+03 is only known to be within 1000 of zero, since the error of "
             "CKKS grows with what the columns' types allow; encrypt with a narrower --type, or "
             "use --scheme bfv, which is exact");
  const int exit_status = status == SABLE_ERROR_CANCELLED ? CLI_FAILED : cli_check(status);
  sable_secret_key_free(key);
  return exit_status;
}

const cli_verb cli_decrypt = {
    .name = "decrypt",
    .summary = "Print the result of a query, or a table, as CSV with a header row.",
    .usage = "--key DIR/secret.key [--for-sharing] (R.sable | T.sable...)",
    .details = "A table is printed as SELECT * would give it, and may be several files.\n"
               "Under CKKS an ordinary answer can give the secret key away to whoever also has\n"
               "the file. Use --for-sharing for one that anyone else will see.",
    .options = {{"key", "FILE", "the secret key", .required = true},
                {.name = "for-sharing",
                 .help = "under CKKS, drown the noise in fresh noise, which costs digits"},
                CLI_SECRET_DEVICE_OPTION},
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .run = run,
};
