/* What a query will take under BFV or CKKS, from a trial. */
#include "base/size.h"
#include "rlwe/keys.h"
#include "table/files/pieces.h"
#include "table/packed/trial.h"

static size_t count_products(const sbl_plan *plan) {
  size_t count = 0;
  for (size_t i = 0; i < plan->node_count; i++) {
    const sbl_plan_node *node = &plan->nodes[i];
    count += node->approximation ? node->approximation->info.product_count : 0;
    count += node->kind == SBL_NODE_MULTIPLY &&
             sbl_plan_operand(plan, node, 1)->kind != SBL_NODE_CONSTANT;
  }
  return count;
}

/* A query needs no other part. A device holds it with its masks. */
static size_t relinearization_size(const sable_server_key *key) {
  const sbl_rlwe_part *part =
      ((const sbl_rlwe_server_key *)key)->by_purpose[SBL_RLWE_RELINEARIZATION];
  return part->layout.seeded ? 2 * part->size : part->size;
}

sable_status sbl_packed_explain(const sbl_job *job, sable_query_cost *cost) {
  const sbl_select_list *select = &job->plan->select;
  const size_t group_count = sbl_packed_group_count(job->table);
  sbl_packed_trial trial = sbl_packed_trial_of(job);
  SBL_TRY(sbl_packed_trial_run(&trial));
  cost->product_count = (uint64_t)count_products(job->plan) * group_count;
  cost->depth = sbl_packed_deepest(job->plan)->depth;
  cost->device_size =
      sbl_size_min(trial.batch.group_count, group_count) * trial.batch.group_bytes +
      (select->has_rows ? 0 : select->output_count * sbl_packed_fresh_size(trial.context)) +
      (cost->product_count > 0 ? relinearization_size(job->key) : 0);
  cost->result_size = (uint64_t)(select->has_rows ? group_count : 1) *
                      (sbl_piece_frame_size(select->output_count) + trial.outputs_size);
  return SABLE_OK;
}
