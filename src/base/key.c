#include "base/key.h"

#include "base/status.h"

sable_status sbl_key_check_kind(const sbl_key *key, sable_file_kind kind) {
  if (!key)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the %s is NULL", sable_file_kind_name(kind));
  if (key->operations->kind != kind)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "a %s was given where a %s is needed",
                    sable_file_kind_name(key->operations->kind), sable_file_kind_name(kind));
  return SABLE_OK;
}

sable_status sbl_key_check(const sbl_key *key, sable_file_kind kind, sable_scheme scheme) {
  SBL_TRY(sbl_key_check_kind(key, kind));
  if (key->owner.scheme != scheme)
    return SBL_FAIL(SABLE_ERROR_KEY, "a %s key was given where a %s key is needed",
                    sable_scheme_name(key->owner.scheme), sable_scheme_name(scheme));
  return SABLE_OK;
}
