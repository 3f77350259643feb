/* Files of packed blocks, integers, vectors and wrapped keys. */
#include <stdlib.h>

#include "base/size.h"
#include "fuzz.h"

enum { COUNT = 3 };

static void add_packed(sable_status status, sable_tfhe_packed **packed) {
  assert_ok(status);
  assert_ok(sable_tfhe_packed_save(*packed, next_seed()));
  sable_tfhe_packed_free(*packed);
}

static void add_blocks(const key_owner *owner) {
  const uint32_t values[COUNT] = {1, 2, 3};
  sable_tfhe_packed *packed = NULL;
  sable_tfhe_blocks *blocks = NULL;
  add_packed(sable_tfhe_packed_encrypt(&packed, owner->secret, values, COUNT), &packed);
  add_packed(sable_tfhe_packed_encrypt_public(&packed, owner->public_key, values, COUNT), &packed);
  assert_ok(sable_tfhe_blocks_encrypt(test_stream, &blocks, owner->secret, values, COUNT));
  add_packed(sable_tfhe_blocks_pack(test_stream, &packed, blocks), &packed);
  add_packed(sable_tfhe_blocks_compress(test_stream, &packed, owner->server, blocks), &packed);
  sable_tfhe_blocks_free(blocks);
}

static void add_integers(const key_owner *owner) {
  const int8_t values[COUNT] = {1, -2, 3};
  sable_integers *integers = NULL;
  assert_ok(sable_integers_encrypt(test_stream, &integers, owner->secret, SABLE_SIGNED, 3, values,
                                   1, COUNT));
  assert_ok(sable_integers_save(test_stream, integers, next_seed()));
  assert_ok(sable_integers_encrypt_to_file_public(next_seed(), owner->public_key, SABLE_SIGNED, 3,
                                                  values, 1, COUNT));
  sable_integers_free(integers);
}

static void add_wrapped_key(void) {
  sable_tfhe_params params = {.struct_size = sizeof params};
  sable_secret_key *secret = NULL;
  sable_wrapped_key *wrapped = NULL;
  assert_ok(sable_tfhe_params_named(&params, "insecure-test"));
  assert_ok(sable_tfhe_secret_key_generate(&secret, &params));
  assert_ok(sable_wrap_key(&wrapped, secret, "sixteen bytes...", 16));
  assert_ok(sable_wrapped_key_save(wrapped, next_seed()));
  sable_wrapped_key_free(wrapped);
  sable_secret_key_free(secret);
}

static void add_vectors(const key_owner *owner) {
  const sable_rlwe_context *context = sable_secret_key_context(owner->secret);
  const sable_vectors_label label = {2, "no"};
  sable_plaintexts *plain = NULL;
  sable_vectors *fresh = NULL;
  sable_vectors *square = NULL;
  assert_ok(
      owner == &owners[BFV_OWNER]
          ? sable_bfv_encode(test_stream, &plain, context, (int64_t[]){1, -2, 3}, COUNT)
          : sable_ckks_encode(test_stream, &plain, context, (double[]){1, -2, 3}, COUNT, NULL));
  assert_ok(sable_vectors_encrypt(test_stream, &fresh, owner->secret, plain));
  assert_ok(sable_vectors_square(test_stream, &square, owner->server, fresh));
  assert_ok(sable_vectors_save(test_stream, fresh, next_seed()));
  assert_ok(sable_vectors_save_labelled(test_stream, square, &label, next_seed()));
  sable_vectors_free(square);
  sable_vectors_free(fresh);
  sable_plaintexts_free(plain);
}

static void set_up(void) {
  owners_create();
  add_blocks(&owners[TFHE]);
  add_integers(&owners[TFHE]);
  add_wrapped_key();
  add_vectors(&owners[BFV_OWNER]);
  add_vectors(&owners[CKKS_OWNER]);
}

static void use_blocks(const char *path, const key_owner *owner) {
  sable_tfhe_packed *packed = NULL;
  sable_tfhe_packed *again = NULL;
  sable_tfhe_blocks *blocks = NULL;
  uint32_t values[COUNT];
  if (!accepted(sable_tfhe_packed_load(&packed, path)))
    return;
  REQUIRE(accepted(sable_tfhe_packed_from_bytes(&again, sable_tfhe_packed_bytes(packed),
                                                sable_tfhe_packed_size(packed))));
  const size_t count = sbl_size_min(sable_tfhe_packed_count(packed), COUNT);
  const size_t first = sable_tfhe_packed_count(packed) - count;
  accepted(sable_tfhe_packed_decrypt(values, count, owner->secret, packed, first));
  accepted(sable_tfhe_blocks_unpack(test_stream, &blocks, owner->server, packed, first, count));
  sable_tfhe_blocks_free(blocks);
  sable_tfhe_packed_free(again);
  sable_tfhe_packed_free(packed);
}

static void use_integers(const char *path, const key_owner *owner) {
  sable_integers *integers = NULL;
  sable_integers_info info = {.struct_size = sizeof info};
  if (!accepted(sable_integers_load(test_stream, &integers, path)) &&
      !accepted(sable_integers_receive(test_stream, &integers, owner->server, path)))
    return;
  REQUIRE(accepted(sable_integers_describe(&info, integers)));
  int64_t *values = calloc(info.count, sizeof *values);
  accepted(sable_integers_decrypt(test_stream, values, sizeof *values, info.count, owner->secret,
                                  integers));
  free(values);
  sable_integers_free(integers);
}

static void use_vectors(const char *path, const key_owner *owner) {
  sable_vectors *vectors = NULL;
  sable_vectors *square = NULL;
  sable_plaintexts *plain = NULL;
  sable_vectors_label label;
  if (!accepted(sable_vectors_load_labelled(test_stream, &vectors, &label, path)))
    return;
  accepted(sable_vectors_square(test_stream, &square, owner->server, vectors));
  if (accepted(sable_vectors_decrypt(test_stream, &plain, owner->secret, vectors)))
    accepted(owner == &owners[BFV_OWNER]
                 ? sable_bfv_decode(test_stream, (int64_t[COUNT]){0}, COUNT, plain)
                 : sable_ckks_decode(test_stream, (double[COUNT]){0}, COUNT, plain, NULL));
  sable_plaintexts_free(plain);
  sable_vectors_free(square);
  sable_vectors_free(vectors);
}

static void use_wrapped_key(const char *path) {
  sable_wrapped_key *wrapped = NULL;
  if (accepted(sable_wrapped_key_load(&wrapped, path)))
    REQUIRE(sable_wrapped_key_cipher(wrapped));
  sable_wrapped_key_free(wrapped);
}

static void run(const uint8_t *bytes, size_t size) {
  const char *path = as_file(bytes, size);
  sable_file_kind kind = SABLE_FILE_FOREIGN;
  const key_owner *owner = owner_of(&kind, path);
  if (kind == SABLE_FILE_CIPHERTEXTS)
    use_blocks(path, owner);
  else if (kind == SABLE_FILE_INTEGERS)
    use_integers(path, owner);
  else if (kind == SABLE_FILE_VECTORS)
    use_vectors(path, owner);
  else
    use_wrapped_key(path);
}

const fuzz_target fuzz_arrays = {"arrays", set_up, run, mutate_container};
