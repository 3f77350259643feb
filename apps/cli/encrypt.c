/* sable encrypt. */
#include <stdlib.h>
#include <string.h>

#include "columns.h"
#include "csv_flags.h"
#include "encrypting_key.h"

typedef struct encryption {
  sable_csv_options options;
  char *column_text; /* a copy of --columns, cut into the names */
  const char *columns[SABLE_MAX_COLUMNS];
  char *value_names[SABLE_MAX_COLUMNS]; /* copies */
  const char *values[SABLE_MAX_COLUMNS];
  size_t value_count;
  sable_schema *types;
  sable_table *like;
  cli_encrypting_key key;
} encryption;

static int read_columns(encryption *job, const cli_arguments *arguments) {
  const char *list = cli_value(arguments, "columns");
  if (!list)
    return CLI_DONE;
  job->column_text = strdup(list);
  if (!job->column_text)
    return CLI_FAIL("out of memory");
  for (char *rest = job->column_text; rest;) {
    const char *name = cli_trim(strsep(&rest, ","));
    if (!*name || job->options.column_count == SABLE_MAX_COLUMNS)
      return CLI_MISUSE(arguments->verb, "--columns takes 1 to %d names, as in --columns a,b",
                        SABLE_MAX_COLUMNS);
    job->columns[job->options.column_count++] = name;
  }
  return CLI_DONE;
}

static int read_types(encryption *job, const cli_arguments *arguments) {
  const cli_list declarations = cli_values(arguments, "type");
  CLI_TRY(cli_check(sable_schema_create(&job->types)));
  job->options.types = job->types;
  for (size_t i = 0; i < declarations.count; i++)
    CLI_TRY(cli_declare_column(job->types, sable_schema_add, arguments->verb, "type",
                               declarations.items[i]));
  return CLI_DONE;
}

static int read_like(encryption *job, const cli_arguments *arguments) {
  const char *path = cli_value(arguments, "like");
  if (!path)
    return CLI_DONE;
  if (cli_flag(arguments, "columns") || cli_flag(arguments, "type"))
    return CLI_MISUSE(arguments->verb,
                      "--like sets the columns and their types, so it does not go "
                      "with --columns or --type; to widen a type, encrypt the table's "
                      "first file again with --type, and the others like it");
  CLI_TRY(cli_check(sable_table_open(&job->like, &path, 1)));
  job->options.types = sable_table_schema(job->like);
  job->options.column_count = sable_schema_column_count(job->options.types);
  for (size_t i = 0; i < job->options.column_count; i++) {
    sable_column_info column = {.struct_size = sizeof column};
    CLI_TRY(cli_check(sable_schema_describe_column(&column, job->options.types, i)));
    job->columns[i] = column.name;
  }
  return CLI_DONE;
}

static int encrypt_file(encryption *job, const cli_arguments *arguments) {
  if (arguments->operands.count == 0)
    return CLI_MISUSE(arguments->verb, "an argument is missing: name a CSV file, or give --value");
  const char *csv_path = arguments->operands.items[0];
  const char *output = cli_value(arguments, "output");
  const char *inputs[] = {strcmp(csv_path, "-") == 0 ? "/dev/stdin" : csv_path,
                          cli_value(arguments, "like")};
  CLI_TRY(read_columns(job, arguments));
  CLI_TRY(read_types(job, arguments));
  CLI_TRY(cli_read_csv_flags(&job->options, arguments));
  CLI_TRY(read_like(job, arguments));
  CLI_TRY(cli_check_device(arguments));
  CLI_TRY(cli_check_output(arguments, SABLE_FILE_TABLE, (cli_list){inputs, job->like ? 2 : 1}));
  CLI_TRY(cli_load_encrypting_key(&job->key, arguments));
  cli_hold_signals();
  cli_progress_start("encrypting", "rows");
  return cli_check_usage(
      arguments->verb,
      job->key.secret
          ? sable_table_encrypt_csv(output, job->key.secret, csv_path, &job->options)
          : sable_table_encrypt_csv_public(output, job->key.public_key, csv_path, &job->options));
}

static int read_value(encryption *job, const cli_verb *verb, const char *assignment) {
  const char *equals = strchr(assignment, '=');
  if (!equals)
    return CLI_MISUSE(verb, "--value takes a name and its value, as in --value who=42");
  if (job->value_count == SABLE_MAX_COLUMNS)
    return CLI_MISUSE(verb, "there may be at most %d values", SABLE_MAX_COLUMNS);
  char *name = strndup(assignment, (size_t)(equals - assignment));
  if (!name)
    return CLI_FAIL("out of memory");
  const char *bare = cli_trim(name);
  job->columns[job->value_count] = bare + (*bare == ':'); /* as the query spells it */
  job->value_names[job->value_count] = name;
  job->values[job->value_count++] = equals[1] ? equals + 1 : NULL;
  return CLI_DONE;
}

static int refuse_csv_options(const cli_arguments *arguments) {
  static const char *const OTHERS[] = {"key", "output", "value", "type", "force", "device", NULL};
  const cli_verb *verb = arguments->verb;
  if (arguments->operands.count > 0)
    return CLI_MISUSE(verb, "give either a CSV file or --value, but not both");
  for (size_t i = 0; i < CLI_MAX_OPTIONS; i++) {
    if (arguments->values[i].count == 0)
      continue;
    const char *const *other = OTHERS;
    while (*other && strcmp(*other, verb->options[i].name) != 0)
      other++;
    if (!*other)
      return CLI_MISUSE(verb, "--%s is for a CSV file, and does not go with --value",
                        verb->options[i].name);
  }
  return CLI_DONE;
}

static int encrypt_values(encryption *job, const cli_arguments *arguments) {
  const cli_list assignments = cli_values(arguments, "value");
  const char *output = cli_value(arguments, "output");
  CLI_TRY(refuse_csv_options(arguments));
  for (size_t i = 0; i < assignments.count; i++)
    CLI_TRY(read_value(job, arguments->verb, assignments.items[i]));
  CLI_TRY(read_types(job, arguments));
  CLI_TRY(cli_check_device(arguments));
  CLI_TRY(cli_check_output(arguments, SABLE_FILE_TABLE, (cli_list){0}));
  CLI_TRY(cli_load_encrypting_key(&job->key, arguments));
  cli_hold_signals();
  return cli_check_usage(arguments->verb,
                         job->key.secret
                             ? sable_table_encrypt_values(output, job->key.secret, job->columns,
                                                          job->values, job->value_count, job->types)
                             : sable_table_encrypt_values_public(output, job->key.public_key,
                                                                 job->columns, job->values,
                                                                 job->value_count, job->types));
}

static void note_other_key(const char *like, const char *output) {
  sable_file_info model = {.struct_size = sizeof model};
  sable_file_info made = {.struct_size = sizeof made};
  if (sable_file_describe(&model, like) == SABLE_OK &&
      sable_file_describe(&made, output) == SABLE_OK &&
      memcmp(&model.fingerprint, &made.fingerprint, sizeof made.fingerprint) != 0)
    cli_note("%s belongs to another key, so it cannot be queried together with %s", like, output);
}

static int run(const cli_arguments *arguments) {
  encryption job = {.options = {.struct_size = sizeof job.options, .progress = cli_progress}};
  job.options.columns = job.columns;
  const int status =
      (cli_flag(arguments, "value") ? encrypt_values : encrypt_file)(&job, arguments);
  if (status == CLI_DONE)
    cli_note_weak_key(&job.key, arguments);
  if (status == CLI_DONE && job.like)
    note_other_key(cli_value(arguments, "like"), cli_value(arguments, "output"));
  cli_free_encrypting_key(&job.key);
  sable_table_free(job.like);
  sable_schema_free(job.types);
  free(job.column_text);
  for (size_t i = 0; i < job.value_count; i++)
    free(job.value_names[i]);
  return status;
}

const cli_verb cli_encrypt = {
    .name = "encrypt",
    .summary = "Encrypt a CSV file as a table, or values as a query's parameters.",
    .usage = "--key KEY [OPTION]... (IN.csv | --value A=X...) -o T.sable",
    .details =
        "The first row names the columns. A type is u (unsigned) or i (signed), 1 to 64 bits and,\n"
        "for decimals, how many: u8, i32, i32.2. TFHE also has text (text16 holds 16 bytes) and\n"
        "category (up to 256 texts, for GROUP BY), and a ? after a type allows empty cells. Types\n"
        "that are not declared are inferred, and 'sable info T.sable' shows them. IN.csv may be -\n"
        "for standard input; a pipe needs every type declared.",
    .options = {{"key", "FILE", "the public key, or the secret key, whose tables are smaller",
                 .required = true},
                {"output", "FILE", "the table to write", 'o', .required = true},
                {.name = "columns", .value_name = "A,B", .help = "take only these columns"},
                {"type", "A=TYPE", "declare a column's type; may be repeated", .repeats = true},
                {"like", "TABLE", .help = "copy a table's columns, types and categories"},
                {"value", "A=X", "a parameter, which a query reads as :A; may be repeated",
                 .repeats = true},
                CLI_CSV_OPTIONS,
                CLI_FORCE_OPTION,
                CLI_SECRET_DEVICE_OPTION},
    .max_operands = 1,
    .run = run,
};
