/* What the tests of BFV, CKKS and their common layer share. */
#ifndef TESTS_SUPPORT_VECTORS_H
#define TESTS_SUPPORT_VECTORS_H

#include "sable/vector.h"
#include "support/check.h"

static inline sable_vectors_info info_of(const sable_vectors *vectors) {
  sable_vectors_info info = {.struct_size = sizeof info};
  assert_ok(sable_vectors_describe(&info, vectors));
  return info;
}

#endif
