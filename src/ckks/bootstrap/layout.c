#include "ckks/bootstrap/layout.h"

#include <math.h>

#include "base/status.h"

sable_status sbl_bootstrap_check_layout(uint32_t *slot_count, const sable_rlwe_context *context) {
  SBL_TRY(sbl_rlwe_context_check(context, SABLE_SCHEME_CKKS));
  if (sbl_ckks_settings(context)->reserved_levels != SBL_BOOTSTRAP_RESERVED_LEVELS ||
      context->top_level <= SABLE_CKKS_BOOTSTRAP_ENTRY_LEVEL || context->params.slot_generator != 5)
    return SBL_FAIL(SABLE_ERROR_UNSUPPORTED, "these parameters cannot bootstrap; choose them with "
                                             "sable_ckks_bootstrap_params_choose");
  const uint32_t most_slots = context->params.polynomial_size / 2;
  if (*slot_count > most_slots || (*slot_count & (*slot_count - 1)) != 0)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "`slot_count` is %u; it must be a power of two up to %u",
                    *slot_count, most_slots);
  if (*slot_count == 0)
    *slot_count = most_slots;
  return SABLE_OK;
}

/* Over the modulus, a coefficient of c0 + c1 s is a sum of n terms that are uniform from -1/2 to
 * 1/2. It lies within d of one end of its range with the chance d^n / n!, for d up to 1. */
double sbl_bootstrap_log2_failure(uint32_t slot_count) {
  const int term_count = SBL_BOOTSTRAP_SPARSE_WEIGHT + 1;
  const double distance =
      term_count / 2.0 - (SBL_BOOTSTRAP_MOST_WRAPS + 1 - SBL_BOOTSTRAP_MESSAGE_RATIO);
  double chance = 2;
  for (int i = 1; i <= term_count; i++)
    chance *= distance / i;
  return log2(chance * 2 * slot_count);
}
