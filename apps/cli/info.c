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

static void print_column(const sable_column_info *column, size_t category_count) {
  printf("column:     %-9s %s", column->type, column->name);
  if (category_count > 0)
    printf(" (%zu of %d texts)", category_count, SABLE_MAX_CATEGORIES);
  putchar('\n');
}

static void print_table(const sable_table *table) {
  const sable_schema *schema = sable_table_schema(table);
  sable_column_info column = {.struct_size = sizeof column};
  printf("rows:       %" PRIu64 "\n", sable_table_row_count(table));
  if (sable_table_public_row_count(table) > 0)
    puts("encrypted:  with the public key");
  for (size_t i = 0; sable_schema_describe_column(&column, schema, i) == SABLE_OK; i++)
    print_column(&column, sable_table_category_count(table, i));
}

static void print_result(const sable_result *result) {
  sable_column_info column = {.struct_size = sizeof column};
  printf("query:      ");
  for (const char *c = sable_result_query(result); *c; c++)
    putchar(iscntrl((unsigned char)*c) ? ' ' : *c);
  putchar('\n');
  for (size_t i = 0; sable_result_describe_column(&column, result, i) == SABLE_OK; i++)
    print_column(&column, 0);
}

static void print_parts(const sable_server_key *key) {
  sable_key_part_info part = {.struct_size = sizeof part};
  for (size_t i = 0; sable_server_key_describe_part(&part, key, i) == SABLE_OK; i++)
    printf("part:       %s: %s; %zu bytes\n", part.name, part.shape, part.size);
}

static int print_ring(const sable_rlwe_context *context) {
  sable_rlwe_params params = {.struct_size = sizeof params};
  sable_table_needs needs = {.struct_size = sizeof needs};
  CLI_TRY(cli_check(sable_rlwe_context_params(&params, context)));
  CLI_TRY(cli_check(sable_table_needs_met(&needs, context)));
  printf("ring:       N = %u, with %u + %u primes in words of %u bits\n", params.polynomial_size,
         params.modulus_count, params.special_count, params.word_bits);
  printf("depth:      %u\n", needs.depth);
  if (needs.scheme == SABLE_SCHEME_BFV)
    printf("plaintext:  %u bits\n", needs.plain_bits);
  else
    printf("scale:      %u bits\nheadroom:   %u bits\n", needs.scale_bits, needs.headroom_bits);
  return CLI_DONE;
}

static int print_vectors(const sable_vectors *vectors) {
  sable_vectors_info info = {.struct_size = sizeof info};
  CLI_TRY(cli_check(sable_vectors_describe(&info, vectors)));
  printf("vectors:    %zu, each of %u slots and %u parts, at level %u\n", info.count,
         info.slot_count, info.part_count, info.level);
  if (info.scheme == SABLE_SCHEME_BFV) {
    sable_bfv_noise noise = {.struct_size = sizeof noise};
    CLI_TRY(cli_check(sable_bfv_noise_of(&noise, vectors)));
    printf("noise:      %.0f bits of budget, for %u more products\n", noise.budget,
           noise.depth_left);
    return CLI_DONE;
  }
  sable_ckks_bounds bounds = {.struct_size = sizeof bounds};
  CLI_TRY(cli_check(sable_ckks_vectors_bounds(&bounds, vectors)));
  printf("values:     up to %.3g, and off by up to %.3g\n", bounds.magnitude,
         bounds.noise + bounds.rounding);
  return CLI_DONE;
}

/* The file's object; or none, where its header says all. */
typedef struct contents {
  sable_table *table;
  sable_result *result;
  sable_secret_key *secret;
  sable_public_key *public_key;
  sable_server_key *server;
  sable_wrapped_key *wrapped;
  sable_stream *stream;
  sable_vectors *vectors;
  const sable_rlwe_context *context;
} contents;

/* Loading a key or vectors checks every checksum too. */
static sable_status load(contents *found, const sable_file_info *file, const char *path) {
  const bool has_ring = file->scheme != SABLE_SCHEME_TFHE;
  sable_status status = SABLE_OK;
  if (file->kind == SABLE_FILE_SERVER_KEY) {
    status = sable_server_key_load(&found->server, path);
    found->context = sable_server_key_context(found->server);
  } else if (has_ring && file->kind == SABLE_FILE_PUBLIC_KEY) {
    status = sable_public_key_load(&found->public_key, path);
    found->context = sable_public_key_context(found->public_key);
  } else if (has_ring && file->kind == SABLE_FILE_SECRET_KEY) {
    status = sable_secret_key_load(&found->secret, path);
    found->context = sable_secret_key_context(found->secret);
  } else if (file->kind == SABLE_FILE_VECTORS) {
    status = sable_stream_open(&found->stream, "cpu");
    if (status == SABLE_OK)
      status = sable_vectors_load(found->stream, &found->vectors, path);
    found->context = sable_vectors_context(found->vectors);
  } else if (file->kind == SABLE_FILE_WRAPPED_KEY) {
    status = sable_wrapped_key_load(&found->wrapped, path);
  } else {
    status = sable_file_verify(path);
  }
  if (status == SABLE_OK && file->kind == SABLE_FILE_TABLE)
    return sable_table_open(&found->table, &path, 1);
  if (status == SABLE_OK && file->kind == SABLE_FILE_RESULT)
    return sable_result_load(&found->result, path);
  return status;
}

static int describe(contents *found, const char *path) {
  sable_file_info file = {.struct_size = sizeof file};
  sable_key_info key = {.struct_size = sizeof key};
  CLI_TRY(cli_check(sable_file_describe(&file, path)));
  CLI_TRY(cli_check(sable_file_describe_key(&key, path)));
  CLI_TRY(cli_check(load(found, &file, path)));
  print_header(&file, &key);
  if (found->context)
    CLI_TRY(print_ring(found->context));
  if (found->table)
    print_table(found->table);
  if (found->result)
    print_result(found->result);
  if (found->server)
    print_parts(found->server);
  if (found->wrapped)
    printf("cipher:     %s\n", sable_wrapped_key_cipher(found->wrapped));
  return found->vectors ? print_vectors(found->vectors) : CLI_DONE;
}

static int run(const cli_arguments *arguments) {
  contents found = {0};
  const int status = describe(&found, arguments->operands.items[0]);
  sable_vectors_free(found.vectors);
  sable_stream_free(found.stream);
  sable_wrapped_key_free(found.wrapped);
  sable_server_key_free(found.server);
  sable_public_key_free(found.public_key);
  sable_secret_key_free(found.secret);
  sable_result_free(found.result);
  sable_table_free(found.table);
  return status;
}

const cli_verb cli_info = {
    .name = "info",
    .summary = "Check a file's checksums and describe it. Needs no key.",
    .usage = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
