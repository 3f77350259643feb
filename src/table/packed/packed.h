/* Tables whose columns are packed into the slots of BFV or CKKS: a group of rows is one vector for
 * each column, padded with zeros. One executor serves both schemes, through the hooks below.
 *
 * Nothing is rotated or masked. A polynomial's constant term is the mean of its slots, so a total
 * is sent as that one coefficient. Padding adds a public number to it, which decryption takes off
 * again. And a group counts wholly in the range that has its first row. */
#ifndef SBL_TABLE_PACKED_PACKED_H
#define SBL_TABLE_PACKED_PACKED_H

#include "rlwe/scheme.h"
#include "rlwe/storage.h"
#include "sable/table_keys.h"
#include "table/executor.h"

/* A node's values, for a batch of groups. Whoever holds it frees `vectors`. */
typedef struct sbl_packed_value {
  sable_vectors *vectors;
  /* Both are 0 under BFV. */
  uint32_t shift;     /* the slots hold the node's integers times 10^-shift */
  uint32_t roundings; /* of doubles on the host; each may cost 2^-53 of the magnitude */
} sbl_packed_value;

/* An output, as partial results and results hold it. */
typedef struct sbl_packed_output {
  sbl_packed_value value;
  sbl_big surplus; /* of a total: what padding has added, in the node's integers */
  /* These count the same units, and are 0 unless an approximation feeds the node. */
  double real_surplus;
  double error; /* beside the vector's bounds, of a row or of the whole total */
} sbl_packed_output;

enum { SBL_PACKED_FLAGS_SIZE = 96, SBL_PACKED_CAUSE_SIZE = 96 };

/* Why a key will not do for a query. */
typedef struct sbl_packed_shortage {
  char cause[SBL_PACKED_CAUSE_SIZE];
  size_t position; /* in the query */
  bool depends_on_types;
} sbl_packed_shortage;

/* A hook that makes a value finds `*out` filled with zeros. */
typedef struct sbl_packed_scheme {
  /* ---- Parameters ---- */
  sable_table_needs defaults;
  sable_status (*choose)(sable_rlwe_params *params, const sable_table_needs *needs);
  sable_status (*describe)(sable_table_needs *needs, const sable_rlwe_context *context);

  /* All of keygen's options, so that mending one shortage does not bring back another. */
  void (*write_flags)(char flags[SBL_PACKED_FLAGS_SIZE], const sable_table_needs *needs);

  /* Judges a plan by its types and its depth alone. Where `needs` fall short, raises them. */
  bool (*falls_short)(sbl_packed_shortage *shortage, sable_table_needs *needs,
                      const sbl_plan *plan);

  const char *trial_cause; /* for a plan that passes that check, but whose trial runs out of room */
  uint32_t other_scales[4]; /* to try in turn, where the key's own will not do; 0 under BFV */
  const char *other_mend;   /* than a larger key */

  /* The next needs to try. Attempts count from 0. */
  void (*widen)(sable_table_needs *needs, const sbl_plan *plan, uint32_t attempt);

  /* ---- Columns ---- */
  sbl_packed_value (*column)(sbl_number_type type); /* without vectors */
  sable_status (*encode)(sable_stream *stream, sable_plaintexts **out,
                         const sable_rlwe_context *context, sbl_number_type type,
                         const uint64_t *cells, size_t count);

  /* For one group's cells, of which only totals will be read: gives them bounds that hold for the
   * mean of the slots, where those are tighter. May be NULL. */
  void (*bound_for_totals)(sbl_rlwe_shape *cells, size_t row_count);

  /* ---- Arithmetic with the plan's integers ---- */
  sable_status (*add_constant)(sable_stream *stream, sbl_packed_value *out,
                               const sbl_packed_value *in, sbl_big constant);
  sable_status (*multiply_constant)(sable_stream *stream, sbl_packed_value *out,
                                    const sbl_packed_value *in, sbl_big constant);

  /* The same integers at another shift; a larger one takes a level. NULL where all shifts are 0. */
  sable_status (*change_shift)(sable_stream *stream, sbl_packed_value *out,
                               const sbl_packed_value *in, uint32_t shift);

  /* NULL for a scheme without functions. `key` is NULL only for an empty batch. */
  sable_status (*apply)(sable_stream *stream, sbl_packed_value *out, const sable_server_key *key,
                        const sbl_approximation *approximation, const sbl_packed_value *in);

  /* ---- Decryption, of one vector, on the client's stream ---- */
  sable_status (*decrypt_rows)(const sbl_client *client, sbl_decrypted *values,
                               const sbl_plan_output *output, const sbl_packed_output *in,
                               size_t first_slot, size_t count);
  sable_status (*decrypt_total)(const sbl_client *client, sbl_decrypted *total,
                                const sbl_plan_output *output, const sbl_packed_output *in);
} sbl_packed_scheme;

extern const sbl_packed_scheme sbl_bfv_tables;
extern const sbl_packed_scheme sbl_ckks_tables;

/* NULL for a scheme without slots. */
const sbl_packed_scheme *sbl_packed_scheme_of(sable_scheme scheme);

static inline uint32_t sbl_packed_slot_count(const sable_rlwe_context *context) {
  return context->params.polynomial_size / 2 * context->scheme->row_count;
}

static inline const sbl_rlwe_shape *sbl_packed_shape(const sbl_packed_value *value) {
  return &value->vectors->array.shape;
}

/* The bytes of one column of a group, with its mask. */
static inline size_t sbl_packed_fresh_size(const sable_rlwe_context *context) {
  return sbl_vectors_stored_size(context, 1, context->top_level, 2, false);
}

/* The first of the deepest nodes, or NULL if the plan has none. */
static inline const sbl_plan_node *sbl_packed_deepest(const sbl_plan *plan) {
  const sbl_plan_node *deepest = NULL;
  for (size_t i = 0; i < plan->node_count; i++)
    if (!deepest || plan->nodes[i].depth > deepest->depth)
      deepest = &plan->nodes[i];
  return deepest;
}

/* A client's state is a stream on the CPU. */
static inline sable_stream *sbl_packed_stream(const sbl_client *client) {
  return client->state;
}

static inline const sable_secret_key *sbl_packed_secret(const sbl_client *client) {
  return (const sable_secret_key *)client->key;
}

/* ---- Stored cells ---- */

sable_status sbl_packed_check_groups(const sbl_table_file *file, const sable_rlwe_context *context);

/* A column of the span's whole group, as one vector. The caller frees it even on failure. */
sable_status sbl_packed_read_cells(sable_stream *stream, sable_vectors **cells,
                                   const sable_rlwe_context *context, const sbl_span *span,
                                   size_t column);

/* ---- Outputs (output.c) ---- */

sable_status sbl_packed_seal(sable_stream *stream, sbl_sealed *sealed,
                             const sbl_packed_output *output);

/* The bytes of a sealed output that has this shape. */
size_t sbl_packed_sealed_size(const sbl_rlwe_shape *shape);

/* Gives one vector with all its slots. The caller frees it even on failure. */
sable_status sbl_packed_unseal(sable_stream *stream, sbl_packed_output *output,
                               const sbl_owner *owner, const sbl_sealed *sealed);

/* Refuses an array from a file unless it is one vector of two parts with all its slots. */
sable_status sbl_packed_check_vector(const sable_vectors *vectors, const char *what);

/* Replaces an array by the same values at the lowest level that holds them. */
sable_status sbl_packed_shrink(sable_stream *stream, sable_vectors **vectors);

/* A copy of one vector, whose first part has only its constant term. */
sable_status sbl_packed_keep_constant_term(sable_stream *stream, sable_vectors **out,
                                           const sable_vectors *in);

/* ---- The executor's hooks ---- */

sable_status sbl_packed_accept(const sbl_job *job);
sable_status sbl_packed_explain(const sbl_job *job, sable_query_cost *cost);
sable_status sbl_packed_run(const sbl_job *job);
sable_status sbl_packed_finish(const sbl_job *job, sbl_sealed *totals, const sbl_piece *pieces,
                               size_t piece_count);

#endif
