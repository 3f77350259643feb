/* sable cipher. */
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "pipeline.h"

/* One core gets through about this much of the slower ciphers while a GPU's driver starts. */
enum { SMALLEST_GPU_INPUT = 32 << 20 };

typedef struct cipher_job {
  cipher_settings settings;
  sable_cipher *cipher;
  sable_stream *stream;
  sable_stream *verifier;
  cipher_source source;
  cipher_source aad;
  cipher_source spool;
  cipher_sink sink;
} cipher_job;

static bool is_standard(const char *path) {
  return path && strcmp(path, "-") == 0;
}

static int check_standard_output(cli_list inputs) {
  struct stat output;
  if (fstat(STDOUT_FILENO, &output) != 0)
    return CLI_FAIL("standard output is closed");
  return S_ISREG(output.st_mode) ? cli_check_is_no_input("standard output", &output, inputs)
                                 : CLI_DONE;
}

/* The first reader would leave nothing for the second. */
static int check_pipes(cli_list inputs) {
  for (size_t i = 1; i < inputs.count; i++) {
    struct stat input;
    if (stat(inputs.items[i], &input) == 0 && S_ISFIFO(input.st_mode) &&
        cli_is_among(&input, (cli_list){inputs.items, i}))
      return CLI_FAIL("%s is a pipe, which only one input can read", inputs.items[i]);
  }
  return CLI_DONE;
}

static int check_paths(const cli_arguments *arguments) {
  const char *const given[] = {arguments->operands.items[1], cli_value(arguments, "key-file"),
                               cli_value(arguments, "aad-file")};
  const char *paths[sizeof given / sizeof *given];
  cli_list inputs = {paths, 0};
  size_t standard_count = 0;
  for (size_t i = 0; i < sizeof given / sizeof *given; i++) {
    standard_count += is_standard(given[i]);
    if (given[i])
      paths[inputs.count++] = is_standard(given[i]) ? "/dev/stdin" : given[i];
  }
  if (standard_count > 1)
    return CLI_MISUSE(arguments->verb, "only one input can be standard input");
  CLI_TRY(check_pipes(inputs));
  return is_standard(cli_value(arguments, "output"))
             ? check_standard_output(inputs)
             : cli_check_output(arguments, SABLE_FILE_FOREIGN, inputs);
}

static int add_aad(cipher_job *job, const char *path) {
  uint8_t bytes[1 << 16];
  CLI_TRY(cipher_source_open(&job->aad, path));
  for (size_t size = sizeof bytes; size == sizeof bytes;) {
    CLI_TRY(cipher_source_read(&job->aad, bytes, sizeof bytes, &size));
    CLI_TRY(cli_check(sable_cipher_add_aad(job->cipher, bytes, size)));
  }
  return CLI_DONE;
}

/* Why the CPU does the work, or NULL if --device decides. */
static const char *reason_for_cpu(const cipher_job *job, const cli_arguments *arguments) {
  const cipher_settings *settings = &job->settings;
  const char *name = cli_value(arguments, "device");
  if (settings->info->mode == SABLE_MODE_CBC && settings->direction == SABLE_ENCRYPT)
    return "CBC encryption of one message is serial";
  if ((name && strcmp(name, "auto") != 0) || cli_flag(arguments, "aes-variant"))
    return NULL;
  if (strncmp(settings->info->name, "aes", 3) == 0)
    return "it runs AES as fast as a file can be read";
  if (job->source.has_size && job->source.size < SMALLEST_GPU_INPUT)
    return "it is done before a GPU has started";
  return NULL;
}

static int open_streams(cipher_job *job, const cli_arguments *arguments) {
  const char *name = cli_value(arguments, "device");
  const char *reason = reason_for_cpu(job, arguments);
  sable_device *named = NULL;
  if (name && strcmp(name, "auto") != 0)
    CLI_TRY(cli_check_usage(arguments->verb, sable_device_find(&named, name)));
  if (cli_flag(arguments, "verify"))
    CLI_TRY(cli_check(sable_stream_open(&job->verifier, "cpu")));
  if (!reason || sable_device_kind_of(named) == SABLE_DEVICE_CPU) {
    CLI_TRY(cli_open_stream(&job->stream, arguments));
    cli_report_device(job->stream);
    return CLI_DONE;
  }
  cli_note("using cpu%s%s: %s", named ? ", not " : "", sable_device_name(named), reason);
  return cli_check(sable_stream_open(&job->stream, "cpu"));
}

/* A pipe cannot take plaintext back. So the ciphertext is checked first, and meanwhile copied to
 * where nobody can change it before it is decrypted again. */
static int check_tag_first(cipher_job *job, cipher_pass *pass) {
  cipher_sink copy;
  CLI_TRY(cipher_spool_open(&copy, &job->spool));
  cipher_pass checking = *pass;
  checking.sink = &copy;
  checking.copies_input = true;
  cli_progress_start("checking the tag", "MiB");
  CLI_TRY(cipher_run_pass(&checking));
  pass->source = &job->spool;
  return cipher_spool_rewind(&job->spool);
}

static int stream_message(cipher_job *job, const char *output) {
  const bool decrypt = job->settings.direction == SABLE_DECRYPT;
  cipher_pass pass = {.settings = &job->settings,
                      .cipher = job->cipher,
                      .stream = job->stream,
                      .verifier = job->verifier,
                      .source = &job->source,
                      .sink = &job->sink};
  job->sink = (cipher_sink){.name = "standard output", .descriptor = STDOUT_FILENO};
  if (!is_standard(output)) {
    cli_hold_signals();
    CLI_TRY(cli_check(sable_output_open(&job->sink.file, output)));
  } else if (decrypt && job->settings.info->mode == SABLE_MODE_GCM) {
    CLI_TRY(check_tag_first(job, &pass));
  }
  cli_progress_start(decrypt ? "decrypting" : "encrypting", "MiB");
  CLI_TRY(cipher_run_pass(&pass));
  if (cli_interrupted())
    return CLI_FAILED;
  return job->sink.file ? cli_check(sable_output_commit(job->sink.file)) : CLI_DONE;
}

static int work(cipher_job *job, const cli_arguments *arguments) {
  const cipher_settings *settings = &job->settings;
  CLI_TRY(cipher_read_settings(&job->settings, arguments));
  CLI_TRY(check_paths(arguments));
  CLI_TRY(cipher_create(&job->cipher, settings, arguments));
  CLI_TRY(
      cli_check(sable_cipher_start(job->cipher, settings->direction,
                                   settings->iv_size ? settings->iv : NULL, settings->iv_size)));
  if (cli_flag(arguments, "aad-file"))
    CLI_TRY(add_aad(job, cli_value(arguments, "aad-file")));
  CLI_TRY(cipher_source_open(&job->source, arguments->operands.items[1]));
  CLI_TRY(open_streams(job, arguments));
  return stream_message(job, cli_value(arguments, "output"));
}

static int run(const cli_arguments *arguments) {
  cipher_job job = {0};
  const int status = work(&job, arguments);
  sable_output_free(job.sink.file);
  cipher_source_close(&job.spool);
  cipher_source_close(&job.aad);
  cipher_source_close(&job.source);
  sable_cipher_free(job.cipher);
  sable_stream_free(job.verifier);
  sable_stream_free(job.stream);
  return status;
}

static const char *cipher_name_at(size_t index) {
  const sable_cipher_info *info = sable_cipher_at(index);
  return info ? info->name : NULL;
}

const cli_verb cli_cipher = {
    .name = "cipher",
    .summary = "Encrypt or decrypt a file with a block cipher, as 'openssl enc -K -iv' does.",
    .usage =
        "encrypt|decrypt --cipher NAME (--key-file FILE | --key-hex HEX) [OPTION]... IN -o OUT",
    .details = "IN and OUT may be - for standard input and output. The ciphers are:\n"
               "  aes-{128,192,256}-{ecb,cbc,ctr,gcm}  aes-{128,256}-xts\n"
               "  camellia-{128,192,256}-{ecb,cbc,ctr}\n"
               "  {bf,cast5,des,des-ede3,idea}-{ecb,cbc}, for existing data only\n"
               "GCM's tag of 16 bytes follows the ciphertext. Never use a key and an IV twice.",
    .options = {{"cipher", "NAME", "such as aes-256-gcm", .required = true,
                 .choices.word_at = cipher_name_at},
                {"key-file", "FILE", .help = "the key, as raw bytes; - is standard input"},
                {"key-hex", "HEX", .help = "the key, which other users may see"},
                {"iv-hex", "HEX",
                 .help = "the IV; for XTS the first sector's number, by default 0"},
                {.name = "no-pad", .help = "ECB and CBC: whole blocks, without PKCS #7 padding"},
                {"aad-file", "FILE", .help = "GCM: the associated data"},
                {"sector-size", "N", .help = "XTS: the bytes of a sector, by default 512"},
                {"buffer-size", "N", .help = "the bytes read at a time, by default 8M"},
                {"aes-variant", "NAME", "on a GPU: tables, four-threads or bitsliced",
                 .choices.words = "tables four-threads bitsliced"},
                {.name = "verify", .help = "compare with the CPU as it goes"},
                {"output", "FILE", "the file to write", 'o', .required = true},
                {.name = "force", .help = "let -o replace a file, but never one of Sable's keys"},
                CLI_DEVICE_OPTION},
    .min_operands = 2,
    .max_operands = 2,
    .actions.words = "encrypt decrypt",
    .run = run,
};
