/* sable transcipher. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cipher/files.h"
#include "cipher/key_bytes.h"
#include "columns.h"

enum { PIECE_SIZE = 4096, IV_DIGITS = 2 * SABLE_TRANSCIPHER_IV_SIZE };

typedef struct transciphering {
  sable_schema *schema;
  sable_records records;
  size_t record_size;
  uint64_t skipped_size;
  cipher_source source;
  uint8_t piece[PIECE_SIZE];
  size_t piece_size;
  uint64_t position; /* of the piece in the source */
  sable_wrapped_key *wrapped;
  sable_stream *stream;
  sable_server_key *key;
  sable_transcipher *transcipher;
  sable_record_writer *writer;
} transciphering;

static int read_record(transciphering *job, const cli_arguments *arguments) {
  CLI_TRY(cli_check(sable_schema_create(&job->schema)));
  job->records.schema = job->schema;
  char *list = strdup(cli_value(arguments, "record"));
  int status = list ? CLI_DONE : CLI_FAIL("out of memory");
  for (char *rest = list; rest && status == CLI_DONE;)
    status = cli_declare_column(job->schema, sable_record_add_column, arguments->verb, "record",
                                strsep(&rest, ","));
  free(list);
  CLI_TRY(status);
  return cli_check_usage(arguments->verb, sable_record_size(&job->record_size, job->schema));
}

static int read_iv(transciphering *job, const cli_arguments *arguments) {
  const size_t length = strlen(cli_value(arguments, "iv-hex"));
  size_t size = 0;
  if (length != IV_DIGITS)
    return CLI_FAIL("--iv-hex takes the whole first counter, in %d hexadecimal digits and not "
                    "%zu; openssl fills a short IV up with zeros at its end",
                    IV_DIGITS, length);
  return cipher_read_hex(job->records.iv, sizeof job->records.iv, &size, arguments, "iv-hex");
}

static int read_skip(transciphering *job, const cli_arguments *arguments) {
  const char *text = cli_value(arguments, "skip-records");
  int64_t count = 0;
  if (text && (!cli_parse_integer(&count, text, strlen(text)) || count < 0 ||
               __builtin_mul_overflow(count, job->record_size, &job->skipped_size)))
    return CLI_MISUSE(arguments->verb, "--skip-records takes a number of records, from 0");
  job->records.first_record = (uint64_t)count;
  return CLI_DONE;
}

static int check_size(const transciphering *job, uint64_t size) {
  CLI_TRY(cli_check(sable_records_check(job->schema, NULL, 0, size, job->source.name)));
  if (job->skipped_size > size)
    return CLI_FAIL("--skip-records is %" PRIu64 ", but %s has only %" PRIu64 " records",
                    job->records.first_record, job->source.name, size / job->record_size);
  return CLI_DONE;
}

static int read_piece(transciphering *job) {
  return cipher_source_read(&job->source, job->piece, sizeof job->piece, &job->piece_size);
}

/* The checks that need no device or server key come first, so that a slip costs no time. */
static int open_inputs(transciphering *job, const cli_arguments *arguments) {
  const char *path = arguments->operands.items[0];
  const char *inputs[] = {strcmp(path, "-") == 0 ? "/dev/stdin" : path,
                          cli_value(arguments, "wrapped-key")};
  CLI_TRY(cli_check_output(arguments, SABLE_FILE_TABLE, (cli_list){inputs, 2}));
  CLI_TRY(cli_check(sable_wrapped_key_load(&job->wrapped, inputs[1])));
  CLI_TRY(cipher_source_open(&job->source, path));
  CLI_TRY(read_piece(job));
  CLI_TRY(cli_check(
      sable_records_check(job->schema, job->piece, job->piece_size, 0, job->source.name)));
  if (job->source.has_size)
    CLI_TRY(check_size(job, job->source.size));
  CLI_TRY(cli_open_stream(&job->stream, arguments));
  CLI_TRY(cli_require_tfhe(sable_stream_device(job->stream)));
  CLI_TRY(cli_check(sable_server_key_load(&job->key, cli_value(arguments, "key"))));
  return cli_check(
      sable_transcipher_create(job->stream, &job->transcipher, job->key, job->wrapped));
}

/* A file's skipped records are passed over, and a pipe's are read. */
static int next_piece(transciphering *job) {
  job->position += job->piece_size;
  if (job->source.has_size && job->position < job->skipped_size) {
    if (lseek(job->source.descriptor, (off_t)(job->skipped_size - job->position), SEEK_CUR) < 0)
      return CLI_FAIL("cannot read %s: %s", job->source.name, strerror(errno));
    job->position = job->skipped_size;
  }
  return read_piece(job);
}

static int write_table(transciphering *job, const char *path) {
  cli_hold_signals();
  cli_report_device(job->stream);
  cli_progress_start("transciphering", "records");
  const uint64_t size = job->source.has_size ? job->source.size - job->skipped_size : 0;
  CLI_TRY(cli_check(
      sable_record_writer_open(job->transcipher, &job->writer, path, &job->records, size)));
  while (job->piece_size > 0) {
    const uint64_t start =
        job->skipped_size > job->position ? job->skipped_size - job->position : 0;
    if (start < job->piece_size)
      CLI_TRY(cli_check(
          sable_record_writer_add(job->writer, job->piece + start, job->piece_size - start)));
    CLI_TRY(next_piece(job));
  }
  CLI_TRY(check_size(job, job->position));
  return cli_check(sable_record_writer_commit(job->writer));
}

static int work(transciphering *job, const cli_arguments *arguments) {
  CLI_TRY(read_record(job, arguments));
  CLI_TRY(read_iv(job, arguments));
  CLI_TRY(read_skip(job, arguments));
  CLI_TRY(open_inputs(job, arguments));
  return write_table(job, cli_value(arguments, "output"));
}

static int run(const cli_arguments *arguments) {
  transciphering job = {.records = {.struct_size = sizeof job.records, .progress = cli_progress}};
  const int status = work(&job, arguments);
  sable_record_writer_free(job.writer);
  sable_transcipher_free(job.transcipher);
  sable_server_key_free(job.key);
  sable_stream_free(job.stream);
  sable_wrapped_key_free(job.wrapped);
  cipher_source_close(&job.source);
  sable_schema_free(job.schema);
  return status;
}

const cli_verb cli_transcipher = {
    .name = "transcipher",
    .summary = "Turn records under AES-CTR into an encrypted table, without the AES key.",
    .usage = "--key DIR/server.key --wrapped-key W.sable --iv-hex HEX --record LIST [OPTION]... IN "
             "-o T.sable",
    .details = "IN is what 'openssl enc -aes-128-ctr -K HEX -iv HEX' writes, or -aes-256-ctr;\n"
               "- is standard input. It holds records end to end, with no padding:\n"
               "  --record id=u32,heat=i16.1,site=text8\n"
               "Numbers are little-endian and whole bytes. Text is filled up with zeros.\n"
               "CTR has no integrity: a wrong key or IV, or a changed byte, gives wrong cells\n"
               "and no error. Never use a key and an IV for two messages.",
    .options = {{"key", "FILE", "a server key from 'sable keygen --transcipher'", .required = true},
                {"wrapped-key", "FILE", "the AES key, from 'sable wrap-key'", .required = true},
                {"iv-hex", "HEX", "the IV with which IN was encrypted", .required = true},
                {"record", "LIST", "a record's columns and their types", .required = true},
                {"skip-records", "N", .help = "leave out the first N records of IN"},
                {"output", "FILE", "the table to write", 'o', .required = true},
                CLI_FORCE_OPTION,
                CLI_TFHE_DEVICE_OPTION},
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
