/* Whether a key has room for a query. If not, trials on other parameters find the ones to advise.
 */
#include <stdio.h>

#include "base/size.h"
#include "table/packed/trial.h"

enum { MAX_ATTEMPTS = 24 };

static sable_status try_needs(const sbl_packed_trial *failed, const sable_table_needs *needs) {
  sbl_packed_trial attempt = {.job = failed->job, .scheme = failed->scheme};
  sable_rlwe_params params = {.struct_size = sizeof params};
  SBL_TRY(attempt.scheme->choose(&params, needs));
  SBL_TRY(sbl_rlwe_context_of_params(&attempt.context, &params));
  const sable_status status = sbl_packed_trial_run(&attempt);
  sbl_rlwe_context_release(attempt.context);
  return status;
}

static sable_status widen_until_fit(sable_table_needs *found, const sbl_packed_trial *failed,
                                    sable_table_needs from) {
  sable_status status = SABLE_ERROR_NOISE;
  *found = from;
  for (uint32_t attempt = 0; status == SABLE_ERROR_NOISE && attempt < MAX_ATTEMPTS; attempt++) {
    failed->scheme->widen(found, failed->job->plan, attempt);
    status = try_needs(failed, found);
  }
  return status;
}

static sable_status advise(const sbl_packed_trial *failed, const sbl_packed_shortage *shortage,
                           sable_table_needs least) {
  const sbl_plan *plan = failed->job->plan;
  const sbl_packed_scheme *scheme = failed->scheme;
  sable_table_needs needs;
  sable_status status = widen_until_fit(&needs, failed, least);
  /* A small scale may not bear the new depth, and with a large one that may fit no ring. */
  const uint32_t tried = least.scale_bits;
  for (size_t i = 0; status != SABLE_OK && i < SBL_COUNT_OF(scheme->other_scales); i++) {
    least.scale_bits = scheme->other_scales[i];
    if (least.scale_bits != tried)
      status = widen_until_fit(&needs, failed, least);
  }
  if (status == SABLE_ERROR_MEMORY)
    return status;
  if (status != SABLE_OK)
    return SBL_PLAN_REFUSE(plan, shortage->position, "%s; no key is large enough, so %s",
                           shortage->cause, scheme->other_mend);
  char flags[SBL_PACKED_FLAGS_SIZE];
  scheme->write_flags(flags, &needs);
  return SBL_PLAN_REFUSE(
      plan, shortage->position, "%s; make keys with %s, and encrypt the table again%s",
      shortage->cause, flags, shortage->depends_on_types ? "; a narrower --type may also do" : "");
}

sable_status sbl_packed_check_groups(const sbl_table_file *file,
                                     const sable_rlwe_context *context) {
  if (file->group_rows != sbl_packed_slot_count(context))
    return SBL_DAMAGED(file->reader, "its groups of rows do not match its slots");
  return SABLE_OK;
}

sable_status sbl_packed_accept(const sbl_job *job) {
  sbl_packed_trial attempt = sbl_packed_trial_of(job);
  sable_table_needs needs;
  sbl_packed_shortage shortage = {0};
  for (size_t i = 0; i < job->table->file_count; i++)
    SBL_TRY(sbl_packed_check_groups(&job->table->files[i], attempt.context));
  SBL_TRY(attempt.scheme->describe(&needs, attempt.context));
  if (!attempt.scheme->falls_short(&shortage, &needs, job->plan)) {
    const sable_status status = sbl_packed_trial_run(&attempt);
    if (status != SABLE_ERROR_NOISE)
      return status;
    shortage.position = attempt.position;
    (void)snprintf(shortage.cause, sizeof shortage.cause, "%s",
                   attempt.failed_in_function
                       ? "this function needs more precision or room than the key has"
                       : attempt.scheme->trial_cause);
  }
  return advise(&attempt, &shortage, needs);
}
