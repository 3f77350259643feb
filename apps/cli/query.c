/* sable query. */
#include "query_job.h"

typedef struct progress {
  const sable_stream *stream;
  bool started;
} progress;

/* The first report means that the key fits the table. */
static bool show_progress(void *context, uint64_t done, uint64_t total) {
  progress *shown = context;
  if (!shown->started) {
    cli_report_device(shown->stream);
    cli_progress_start("querying", "rows");
    shown->started = true;
  }
  return cli_progress(NULL, done, total);
}

static int answer(cli_query_job *job, const cli_arguments *arguments) {
  progress shown = {.stream = job->stream};
  const sable_query_options options = {sizeof options, show_progress, &shown, NULL};
  if (sable_query_selects_rows(job->query)) {
    cli_hold_signals(); /* rows are written as they come, and a stop must remove them */
    return cli_check(sable_query_write(job->stream, cli_value(arguments, "output"), job->key,
                                       job->query, &options));
  }
  CLI_TRY(cli_check(sable_query_run(job->stream, &job->partial, job->key, job->query, 0,
                                    sable_table_row_count(job->table), &options)));
  return cli_query_save(job, arguments);
}

static int work(cli_query_job *job, const cli_arguments *arguments) {
  CLI_TRY(cli_query_prepare(job, arguments, true));
  CLI_TRY(cli_query_load_key(job, arguments, cli_value(arguments, "device")));
  return cli_flag(arguments, "explain") ? cli_query_explain(job, true) : answer(job, arguments);
}

static int run(const cli_arguments *arguments) {
  cli_query_job job = {0};
  const int status = work(&job, arguments);
  cli_query_job_clear(&job);
  return status;
}

const cli_verb cli_query = {
    .name = "query",
    .summary = "Run SQL on an encrypted table, without the secret key.",
    .usage = "--key DIR/server.key [OPTION]... T.sable... 'SELECT ...' -o R.sable",
    .details = "Several files with one schema are one table, and any name may follow FROM:\n"
               "  SELECT city, count(*), max(visits) FROM t WHERE age >= 65 GROUP BY city\n"
               "A parameter, from 'sable encrypt --value who=42', is hidden from the server:\n"
               "  SELECT name, balance FROM t WHERE id = :who\n"
               "Under BFV and CKKS a query has +, -, *, count, sum and avg, and no conditions:\n"
               "  SELECT avg(age), sum(price * (1 - discount)) FROM t\n"
               "CKKS adds division, and functions such as sigmoid.",
    .options = {{"key", "FILE", "the server key", .required = true},
                {"output", "FILE", "the encrypted result to write", .letter = 'o'},
                {"param", "FILE",
                 .help = "the encrypted parameters, which the query reads as :name"},
                {"explain", .help = "print what the query would take, and run and write nothing"},
                CLI_FORCE_OPTION,
                CLI_TFHE_DEVICE_OPTION},
    .min_operands = 2,
    .max_operands = SIZE_MAX,
    .run = run,
};
