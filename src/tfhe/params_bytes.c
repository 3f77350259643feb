/* Parameters to and from the bytes of an owner. docs/file-format.md gives the layout. */
#include <string.h>

#include "base/size.h"
#include "base/status.h"
#include "tfhe/params.h"

#define FIELD(name) offsetof(sable_tfhe_params, name)

static const size_t integer_fields[] = {FIELD(message_bits),        FIELD(max_norm),
                                        FIELD(word_bits),           FIELD(lwe_dimension),
                                        FIELD(glwe_dimension),      FIELD(polynomial_size),
                                        FIELD(group_size),          FIELD(keyswitch_bits),
                                        FIELD(lwe_noise.bound_log), FIELD(glwe_noise.bound_log),
                                        FIELD(bootstrap.base_log),  FIELD(bootstrap.level_count),
                                        FIELD(keyswitch.base_log),  FIELD(keyswitch.level_count)};

enum {
  FLAG_CENTRED = 1,
  FLAG_UNDER_SMALL_KEY = 2,
  KNOWN_FLAGS = FLAG_CENTRED | FLAG_UNDER_SMALL_KEY
};

typedef struct stored_params {
  uint32_t integers[SBL_COUNT_OF(integer_fields)];
  uint64_t flags;
  double lwe_deviation;
  double glwe_deviation;
} stored_params;

_Static_assert(sizeof(stored_params) == SBL_TFHE_PARAMS_SIZE, "stored as it lies in memory");

/* A zero has two spellings, and equal sets must have equal bytes. */
static double stored_deviation(sable_tfhe_noise noise) {
  return noise.bound_log != 0 ? 0.0 : noise.deviation;
}

void sbl_tfhe_params_encode(uint8_t bytes[SBL_TFHE_PARAMS_SIZE], const sable_tfhe_params *params) {
  stored_params stored = {.flags = (params->centred ? FLAG_CENTRED : 0) |
                                   (params->under_small_key ? FLAG_UNDER_SMALL_KEY : 0),
                          .lwe_deviation = stored_deviation(params->lwe_noise),
                          .glwe_deviation = stored_deviation(params->glwe_noise)};
  for (size_t i = 0; i < SBL_COUNT_OF(integer_fields); i++)
    memcpy(&stored.integers[i], (const char *)params + integer_fields[i], sizeof(uint32_t));
  memcpy(bytes, &stored, sizeof stored);
}

static bool decode(sable_tfhe_params *params, const sbl_owner *owner) {
  stored_params stored;
  if (owner->params_size != sizeof stored)
    return false;
  memcpy(&stored, owner->params, sizeof stored);
  *params = (sable_tfhe_params){.struct_size = sizeof *params,
                                .lwe_noise.deviation = stored.lwe_deviation,
                                .glwe_noise.deviation = stored.glwe_deviation,
                                .centred = (stored.flags & FLAG_CENTRED) != 0,
                                .under_small_key = (stored.flags & FLAG_UNDER_SMALL_KEY) != 0};
  for (size_t i = 0; i < SBL_COUNT_OF(integer_fields); i++)
    memcpy((char *)params + integer_fields[i], &stored.integers[i], sizeof(uint32_t));
  return (stored.flags & ~(uint64_t)KNOWN_FLAGS) == 0;
}

sable_status sbl_tfhe_set_of_owner(sbl_tfhe_set *set, const sbl_owner *owner, const char *what) {
  if (owner->scheme != SABLE_SCHEME_TFHE)
    return SBL_FAIL(SABLE_ERROR_FORMAT, "%s is for the scheme %s, not for tfhe", what,
                    sable_scheme_name(owner->scheme));
  sable_tfhe_params params;
  if (!decode(&params, owner))
    return SBL_FAIL(SABLE_ERROR_FORMAT,
                    "%s has parameters that Sable %s cannot read; it is damaged, or needs a newer "
                    "version",
                    what, sable_version());
  if (sbl_tfhe_set_create(set, &params) != SABLE_OK)
    return SBL_FAIL(SABLE_ERROR_FORMAT, "%s is damaged: %s", what, sable_last_error());
  sbl_tfhe_set_admit(set);
  return SABLE_OK;
}

void sbl_tfhe_set_to_owner(sbl_owner *owner, const sbl_tfhe_set *set) {
  *owner = (sbl_owner){.scheme = SABLE_SCHEME_TFHE, .params_size = SBL_TFHE_PARAMS_SIZE};
  sbl_tfhe_params_encode(owner->params, &set->params);
}
