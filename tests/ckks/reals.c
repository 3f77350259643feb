#include "reals.h"

sable_status try_encoding(const double *values, size_t count, sable_ckks_encoding encoding) {
  encoding.struct_size = sizeof encoding;
  return sable_ckks_encode(test_stream, new_plaintexts(), rig.context, values, count, &encoding);
}

sable_vectors *encrypt_reals(const double *values, size_t count,
                             const sable_ckks_encoding *encoding) {
  sable_plaintexts **plain = new_plaintexts();
  assert_ok(sable_ckks_encode(test_stream, plain, rig.context, values, count, encoding));
  return APPLY(sable_vectors_encrypt, rig.secret, *plain);
}

sable_status decrypt_reals(double *values, size_t count, const sable_vectors *vectors,
                           const sable_ckks_encoding *encoding) {
  sable_plaintexts **plain = new_plaintexts();
  assert_ok(sable_vectors_decrypt(test_stream, plain, rig.secret, vectors));
  return sable_ckks_decode(test_stream, values, count, *plain, encoding);
}
