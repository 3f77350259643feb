/* sable info. */
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "cli.h"

static void print_header(const sable_file_info *file, const sable_key_info *key) {
  printf("kind:       %s\n", sable_file_kind_name(file->kind));
  printf("format:     %" PRIu32 "\n", file->format_version);
  printf("size:       %" PRIu64 " bytes\n", file->file_size);
  printf("scheme:     %s\n", sable_scheme_name(file->scheme));
  printf("parameters: %s%s\n", key->params_name, key->insecure ? " (INSECURE)" : "");
  printf("key:        ");
  for (size_t i = 0; i < sizeof file->fingerprint.bytes; i++)
    printf("%02x", file->fingerprint.bytes[i]);
  putchar('\n');
}

static void print_column(const sable_column_info *column) {
  printf("column:     %-7s %s\n", column->type, column->name);
}

static void print_table(const sable_table *table) {
  const sable_schema *schema = sable_table_schema(table);
  sable_column_info column = {.struct_size = sizeof column};
  printf("rows:       %" PRIu64 "\n", sable_table_row_count(table));
  if (sable_table_public_row_count(table) > 0)
    puts("encrypted:  with the public key");
  for (size_t i = 0; sable_schema_column(schema, &column, i) == SABLE_OK; i++)
    print_column(&column);
}

static void print_result(const sable_result *result) {
  sable_column_info column = {.struct_size = sizeof column};
  printf("query:      ");
  for (const char *c = sable_result_query(result); *c; c++)
    putchar(iscntrl((unsigned char)*c) ? ' ' : *c);
  putchar('\n');
  for (size_t i = 0; sable_result_column(result, &column, i) == SABLE_OK; i++)
    print_column(&column);
}

static void print_parts(const sable_server_key *key) {
  sable_key_part_info part = {.struct_size = sizeof part};
  for (size_t i = 0; sable_server_key_describe_part(&part, key, i) == SABLE_OK; i++)
    printf("part:       %s: %s; %zu bytes\n", part.name, part.shape, part.size);
}

static int run(const cli_arguments *arguments) {
  const char *path = arguments->operands.items[0];
  sable_file_info file = {.struct_size = sizeof file};
  sable_key_info key = {.struct_size = sizeof key};
  sable_table *table = NULL;
  sable_result *result = NULL;
  sable_server_key *server = NULL;
  CLI_TRY(cli_check(sable_file_describe(&file, path)));
  CLI_TRY(cli_check(sable_file_describe_key(&key, path)));
  /* Loading a server key checks every checksum too. */
  CLI_TRY(cli_check(file.kind == SABLE_FILE_SERVER_KEY ? sable_server_key_load(&server, path)
                                                       : sable_file_verify(path)));
  if (file.kind == SABLE_FILE_TABLE)
    CLI_TRY(cli_check(sable_table_open(&table, &path, 1)));
  else if (file.kind == SABLE_FILE_RESULT)
    CLI_TRY(cli_check(sable_result_load(&result, path)));
  print_header(&file, &key);
  if (table)
    print_table(table);
  if (result)
    print_result(result);
  if (server)
    print_parts(server);
  sable_server_key_free(server);
  sable_table_free(table);
  sable_result_free(result);
  return CLI_DONE;
}

const cli_verb cli_info = {
    .name = "info",
    .summary = "Check a file's checksums and describe it. Needs no key.",
    .usage = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
