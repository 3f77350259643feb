/* sable-mpi query: every rank runs its share of the rows, and rank 0 finishes the result. */
#include "query.h"

#include <inttypes.h>
#include <stdio.h>

#include "merge.h"
#include "placement.h"
#include "query_job.h"

static int open_inputs(cli_query_job *job, const cli_arguments *arguments, ranks_place place) {
  CLI_TRY(cli_query_prepare(job, arguments, place.rank == 0));
  return cli_query_load_key(job, arguments,
                            placement_device(cli_value(arguments, "device"), place.local_rank));
}

static bool others_go_on(void *context, uint64_t done, uint64_t total) {
  (void)context, (void)done, (void)total;
  return !ranks_another_has_failed();
}

static int run_and_merge(cli_query_job *job, ranks_place place, uint64_t first_row,
                         uint64_t row_count) {
  const sable_query_options options = {sizeof options, .progress = others_go_on};
  sable_partial_free(job->partial);
  const sable_status status = sable_query_run(job->stream, &job->partial, job->key, job->query,
                                              first_row, row_count, &options);
  /* A rank that was stopped has no fault of its own to tell. */
  CLI_TRY(ranks_agree(status == SABLE_ERROR_CANCELLED ? CLI_DONE : cli_check(status)));
  return merge_at_first_rank(&job->partial, place);
}

static int take_share(const cli_query_job *job, ranks_place place, uint64_t *first_row,
                      uint64_t *row_count) {
  const sable_device *device = sable_stream_device(job->stream);
  CLI_TRY(cli_check(sable_query_share(first_row, row_count, job->query, (uint32_t)place.rank,
                                      (uint32_t)place.count)));
  cli_note("using %s (%s) for %" PRIu64 " of %" PRIu64 " rows", sable_device_name(device),
           sable_device_model(device), *row_count, sable_table_row_count(job->table));
  return CLI_DONE;
}

static int work_together(cli_query_job *job, const cli_arguments *arguments, ranks_place place) {
  uint64_t first_row = 0;
  uint64_t row_count = 0;
  CLI_TRY(ranks_agree(open_inputs(job, arguments, place)));
  /* A round without rows shows, before any long work, that all have the same files and query. */
  CLI_TRY(run_and_merge(job, place, 0, 0));
  CLI_TRY(ranks_agree(take_share(job, place, &first_row, &row_count)));
  return cli_flag(arguments, "explain") ? CLI_DONE
                                        : run_and_merge(job, place, first_row, row_count);
}

static int finish_alone(cli_query_job *job, const cli_arguments *arguments, ranks_place place) {
  if (!cli_flag(arguments, "explain"))
    return cli_query_save(job, arguments);
  CLI_TRY(cli_query_explain(job, false));
  printf("ranks:      %d; the figures above are for all rows on one of them\n", place.count);
  return CLI_DONE;
}

int query_on_ranks(const cli_arguments *arguments) {
  const ranks_place place = ranks_join();
  cli_query_job job = {0};
  int status = work_together(&job, arguments, place);
  /* Before anything is written, so that no other rank can fail after that. */
  ranks_leave();
  if (status == CLI_DONE && place.rank == 0)
    status = finish_alone(&job, arguments, place);
  cli_query_job_clear(&job);
  return status;
}
