#include "ckks/bootstrap/keys.h"

#include "base/status.h"

static void request(sbl_bootstrap_requests *list, sbl_rlwe_purpose purpose, uint32_t level,
                    int64_t step) {
  list->items[list->count++] = (sbl_rlwe_request){purpose, level, step};
}

sable_status sbl_bootstrap_list_requests(sbl_bootstrap_requests *list,
                                         const sable_rlwe_context *context, uint32_t slot_count) {
  const uint32_t raised_level = sbl_bootstrap_raised_level(context);
  list->count = 0;
  request(list, SBL_RLWE_TO_SPARSE, 0, 0);
  request(list, SBL_RLWE_FROM_SPARSE, raised_level, 0);
  request(list, SBL_RLWE_CONJUGATION, sbl_bootstrap_sine_level(context), 0);
  request(list, SBL_RLWE_RELINEARIZATION, sbl_bootstrap_sine_level(context), 0);
  for (uint32_t step = slot_count; step < context->params.polynomial_size / 2; step *= 2)
    request(list, SBL_RLWE_ROTATION, raised_level, step);
  for (uint32_t index = 0; index < SBL_BOOTSTRAP_STAGE_COUNT; index++) {
    const sbl_bootstrap_stage stage = sbl_bootstrap_stage_of(slot_count, index);
    const sable_ckks_matrix_shape shape = sbl_bootstrap_stage_shape(&stage);
    sable_ckks_matrix_plan plan = {.struct_size = sizeof plan};
    SBL_TRY(sable_ckks_matrix_plan_of(&plan, &shape));
    for (size_t i = 0; i < plan.step_count; i++)
      request(list, SBL_RLWE_ROTATION, sbl_bootstrap_stage_level(context, index, true),
              plan.steps[i]);
  }
  return SABLE_OK;
}

sable_status sable_ckks_bootstrap_key_generate(sable_server_key **key,
                                               const sable_secret_key *secret, uint32_t slot_count,
                                               const sable_rlwe_key_options *options) {
  SBL_REQUIRE(key);
  *key = NULL;
  SBL_TRY(sbl_rlwe_key_check((const sbl_key *)secret, SABLE_FILE_SECRET_KEY));
  const sable_rlwe_context *context = sable_secret_key_context(secret);
  sbl_bootstrap_requests list;
  SBL_TRY(sbl_bootstrap_check_layout(&slot_count, context));
  SBL_TRY(sbl_bootstrap_list_requests(&list, context, slot_count));
  return sbl_rlwe_server_key_generate(key, secret, options, list.items, list.count);
}

static sable_status prepare_part(sable_stream *stream, const sbl_rlwe_server_key *key,
                                 sbl_rlwe_request wanted, uint32_t slot_count) {
  sable_ring_rotation rotation;
  if (wanted.purpose == SBL_RLWE_ROTATION) {
    const bool within_row = wanted.step % slot_count != 0;
    const uint32_t row_size =
        within_row ? slot_count : key->key.context->params.polynomial_size / 2;
    return sbl_rlwe_rotation_key(stream, &rotation, key, wanted.level, row_size, wanted.step);
  }
  const sbl_rlwe_part *part = NULL;
  SBL_TRY(sbl_rlwe_find_part(&part, key, wanted.purpose, wanted.level));
  return sbl_rlwe_part_switch_key(stream, &rotation.key, part);
}

sable_status sbl_bootstrap_prepare_key(sable_stream *stream, const sbl_rlwe_server_key *key,
                                       uint32_t slot_count) {
  sbl_bootstrap_requests list;
  SBL_TRY(sbl_bootstrap_list_requests(&list, key->key.context, slot_count));
  sable_status status = SABLE_OK;
  for (size_t i = 0; i < list.count && status == SABLE_OK; i++)
    status = prepare_part(stream, key, list.items[i], slot_count);
  if (status == SABLE_ERROR_UNSUPPORTED)
    return SBL_FAIL(status,
                    "the server key cannot bootstrap %u slots; make it with "
                    "sable_ckks_bootstrap_key_generate, for that `slot_count`",
                    slot_count);
  return status;
}
