/* What a scheme must do for tables. Everything else in this layer treats ciphertexts as bytes.
 *
 * Keys have been checked to own the data, but sealed bytes come from files, so every hook checks
 * them. Outputs start as zeros, and the caller frees them even on failure. */
#ifndef SBL_TABLE_EXECUTOR_H
#define SBL_TABLE_EXECUTOR_H

#include "base/key.h"
#include "table/files/table.h"
#include "table/plan/plan.h"
#include "table/progress.h"

/* A key that encrypts one table or decrypts one table or result, on the CPU. */
typedef struct sbl_client {
  const sbl_key *key; /* secret or, to encrypt, public */
  bool for_sharing;   /* what is decrypted may be shown to others */
  void *state;        /* NULL at first; what the executor keeps between calls, such as a stream */
} sbl_client;

/* The outputs of a plan over a range of rows: totals, or the rows' own values. */
typedef struct sbl_piece {
  uint64_t first_row;
  uint64_t row_count;
  uint32_t first_slot; /* of rows: where the first lies in each output, as in sbl_span's `first` */
  sbl_sealed *outputs; /* one for each of plan->select.outputs, of at most SBL_MAX_OUTPUT_SIZE */
} sbl_piece;

/* A range of rows to run a plan on. It may begin and end anywhere in a group, and the last group of
 * every file may be short. sbl_job_span says which rows of a group the range covers: a total must
 * leave out the group's other rows, and any padding after them. */
typedef struct sbl_job {
  sable_stream *stream;
  const sable_server_key *key;
  const sbl_plan *plan;
  const sable_table *table;
  const sable_table *parameters; /* or NULL */
  uint64_t first_row;
  uint64_t row_count;
  sbl_progress *progress; /* the executor sets `done`, counting from the range's first row */

  /* Takes the next piece, which stays the executor's to free. Pieces cover the range in order.
   * Totals need only one. One of rows has at most SBL_MAX_GROUP_ROWS, and goes into the result as
   * it is, so it should be as small as it can be made. */
  sable_status (*emit)(const struct sbl_job *job, const sbl_piece *piece);
  void *receiver; /* for `emit` */
} sbl_job;

/* The rows of the range that lie in one group, from the one after the first `done`. */
static inline sbl_span sbl_job_span(const sbl_job *job, uint64_t done) {
  return sbl_table_span(job->table, job->first_row + done, job->row_count - done);
}

/* A decrypted value. */
typedef union sbl_decrypted {
  sbl_big exact; /* in units of 10^-scale */
  struct {
    double value; /* the number itself, with no scale */
    double error_bound;
  } real;
} sbl_decrypted;

typedef struct sbl_executor {
  /* Any other query is refused before it is planned, as one that needs TFHE. So plans have only
   * the nodes of arithmetic, and their outputs are rows or sums of nodes that are not constants. */
  bool only_arithmetic;
  bool has_functions;  /* it takes SBL_NODE_FUNCTION beside those */
  bool packs_rows;     /* a part of a group costs as much as all of it */
  bool is_approximate; /* `decrypt` gives reals */

  /* The rows that a group should have. Refuses a key that cannot encrypt tables. */
  sable_status (*group_rows)(uint32_t *rows, const sbl_key *key);

  /* Encrypts one column of a group. The cells are within their type; sbl_cell_value reads them. */
  sable_status (*encrypt)(sbl_client *client, sbl_sealed *sealed, sbl_number_type type,
                          const uint64_t *cells, size_t count);

  /* Refuses, with SBL_PLAN_REFUSE, a plan that the scheme or the key cannot run, or whose result
   * could overflow. It comes before `run` and `finish`, with a job for all rows that has no `emit`
   * or `progress`. */
  sable_status (*accept)(const sbl_job *job);

  /* Fills in a cost of zeros for such a job, of at least one row and one output. Of the result it
   * counts the pieces. */
  sable_status (*explain)(const sbl_job *job, sable_query_cost *cost);

  /* Emits the pieces of a job of at least one row and one output. */
  sable_status (*run)(const sbl_job *job);

  /* Joins the totals of one or more pieces, which cover the table, into the form that a result
   * stores. The job is for all rows, and has no `emit` or `progress`. */
  sable_status (*finish)(const sbl_job *job, sbl_sealed *totals, const sbl_piece *pieces,
                         size_t piece_count);

  /* Decrypts `count` rows of an output from `first_slot` on, or a finished total, for which these
   * are 1 and 0. An exact scheme has nothing to do for sharing: its values carry no noise. */
  sable_status (*decrypt)(sbl_client *client, sbl_decrypted *values, const sbl_plan_output *output,
                          const sbl_sealed *sealed, size_t first_slot, size_t count);

  /* Decrypts a stored part of a column in all rows of the span's group, which has that part. The
   * values are those that `decrypt` would give if a query selected it. */
  sable_status (*decrypt_cells)(sbl_client *client, sbl_decrypted *values, const sbl_span *span,
                                size_t column, size_t part);

  /* Frees a client's state that is not NULL. An executor that keeps none leaves this out. */
  void (*free_state)(void *state);
} sbl_executor;

extern const sbl_executor sbl_tfhe_executor;
extern const sbl_executor sbl_bfv_executor;
extern const sbl_executor sbl_ckks_executor;

sable_status sbl_executor_find(const sbl_executor **executor, sable_scheme scheme);

static inline void sbl_client_clear(sbl_client *client, const sbl_executor *executor) {
  if (client->state)
    executor->free_state(client->state);
  client->state = NULL;
}

#endif
