#include "query_job.h"

#include <inttypes.h>
#include <stdio.h>
#include <strings.h>
#include <unistd.h>

static int check_output(const cli_arguments *arguments, cli_list tables) {
  if (!cli_value(arguments, "output"))
    return CLI_MISUSE(arguments->verb, "query needs --output FILE, or --explain");
  CLI_TRY(cli_check_output(arguments, SABLE_FILE_RESULT, tables));
  return cli_check_output(arguments, SABLE_FILE_RESULT, cli_values(arguments, "param"));
}

int cli_query_prepare(cli_query_job *job, const cli_arguments *arguments, bool writes) {
  const char *const *paths = arguments->operands.items;
  const size_t path_count = arguments->operands.count - 1;
  const char *sql = paths[path_count];
  for (size_t i = 0; i < path_count; i++)
    if (strcasecmp(paths[i], "select") == 0 && access(paths[i], F_OK) != 0)
      return CLI_MISUSE(arguments->verb, "put the query in quotes, so that it is one argument");
  if (access(sql, F_OK) == 0)
    return CLI_MISUSE(arguments->verb, "%s is a file, but the last argument must be the query",
                      sql);
  if (writes && !cli_flag(arguments, "explain"))
    CLI_TRY(check_output(arguments, (cli_list){arguments->operands.items, path_count}));
  CLI_TRY(cli_check(sable_table_open(&job->table, paths, path_count)));
  const char *parameters = cli_value(arguments, "param");
  if (parameters)
    CLI_TRY(cli_check(sable_table_open(&job->parameters, &parameters, 1)));
  return cli_check(sable_query_prepare(&job->query, job->table, sql, job->parameters));
}

int cli_query_load_key(cli_query_job *job, const cli_arguments *arguments, const char *device) {
  CLI_TRY(cli_open_named_stream(&job->stream, arguments->verb, device));
  CLI_TRY(cli_require_tfhe(sable_stream_device(job->stream)));
  return cli_check(sable_server_key_load(&job->key, cli_value(arguments, "key")));
}

static void print_time(double seconds) {
  static const struct {
    const char *name;
    double seconds;
  } units[] = {{"days", 86400}, {"hours", 3600}, {"minutes", 60}, {"s", 1}, {"ms", 1e-3}};
  size_t unit = 0;
  while (unit + 1 < sizeof units / sizeof *units && seconds < 2 * units[unit].seconds)
    unit++;
  const double count = seconds / units[unit].seconds;
  printf("time:       about %.*f %s\n", count < 10, count, units[unit].name);
}

int cli_query_explain(const cli_query_job *job, bool reports_device) {
  sable_key_info key = {.struct_size = sizeof key};
  sable_query_cost cost = {.struct_size = sizeof cost};
  CLI_TRY(cli_check(sable_server_key_describe(&key, job->key)));
  CLI_TRY(cli_check(sable_query_explain(job->stream, &cost, job->key, job->query)));
  if (reports_device)
    cli_report_device(job->stream);
  printf("rows:       %" PRIu64 "\n", sable_table_row_count(job->table));
  if (key.scheme == SABLE_SCHEME_TFHE) {
    printf("bootstraps: %" PRIu64 "\n", cost.bootstrap_count);
    print_time(cost.seconds);
  } else {
    printf("products:   %" PRIu64 "\n", cost.product_count);
    printf("depth:      %u\n", cost.depth);
  }
  printf("memory:     about %s\n", cli_format_size(cost.device_size).text);
  printf("result:     about %s\n", cli_format_size(cost.result_size).text);
  return CLI_DONE;
}

int cli_query_save(cli_query_job *job, const cli_arguments *arguments) {
  CLI_TRY(
      cli_check(sable_query_finish(job->stream, &job->result, job->key, job->query, job->partial)));
  /* Until here Ctrl-C ends the program at once, since nothing has been written. */
  cli_hold_signals();
  return cli_check(sable_result_save(job->result, cli_value(arguments, "output")));
}

void cli_query_job_clear(cli_query_job *job) {
  sable_result_free(job->result);
  sable_partial_free(job->partial);
  sable_server_key_free(job->key);
  sable_stream_free(job->stream);
  sable_query_free(job->query);
  sable_table_free(job->parameters);
  sable_table_free(job->table);
}
