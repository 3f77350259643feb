/* Scenarios of a server for SEAL's clients. */
#include "scenario.h"

#ifndef HAS_SEAL
void scenario_seal_bfv(void) {
  skip();
}

void scenario_seal_ckks(void) {
  skip();
}
#else
#include <math.h>

#include "seal/client.h"

enum { N = 1024 };

#define STEP(call, ...) (in = c, MAKE(c, sable_seal_##call(test_stream, &c, __VA_ARGS__)))

typedef struct server {
  sable_seal_context *context;
  sable_seal_public_key *public_key;
  sable_seal_relin_keys *relin;
  sable_seal_galois_keys *galois;
} server;

static server load_keys(const client *owner) {
  server s;
  const file public_key = client_public_key(owner, SBL_SEAL_SHAKE256);
  const file relin = client_relin_keys(owner, SBL_SEAL_BLAKE2XB);
  const file galois = client_galois_keys(owner, (int[]){1, 0}, 2, 0);
  const file params = file_compress(&owner->params_file, SABLE_SEAL_ZSTD);
  sable_seal_object_info info = {.struct_size = sizeof info};
  TRY(sable_seal_identify(&info, params.bytes, params.size));
  assert_int_equal(info.kind, SABLE_SEAL_PARAMETERS);
  MAKE(s.context, sable_seal_context_load(&s.context, NULL, params.bytes, params.size, &insecure));
  MAKE(s.public_key, sable_seal_public_key_load(&s.public_key, NULL, s.context, public_key.bytes,
                                                public_key.size));
  MAKE(s.relin, sable_seal_relin_keys_load(&s.relin, NULL, s.context, relin.bytes, relin.size));
  MAKE(s.galois,
       sable_seal_galois_keys_load(&s.galois, NULL, s.context, galois.bytes, galois.size));
  file_free(public_key);
  file_free(relin);
  file_free(galois);
  file_free(params);
  return s;
}

/* Gives x^2 - x^2 + x^2, with its slots rotated by 2. */
static sable_seal_ciphertext *compute(server s, sable_seal_plaintext *x) {
  static uint8_t bytes[1 << 17];
  size_t size = 0;
  sable_seal_ciphertext *c = NULL;
  const sable_seal_ciphertext *in = NULL;
  TRY(sable_seal_plaintext_save(test_stream, bytes, sizeof bytes, &size, x, SABLE_SEAL_ZSTD));
  MAKE(x, sable_seal_plaintext_load(test_stream, &x, NULL, s.context, bytes, size));
  STEP(encrypt, s.public_key, x);
  TRY(sable_seal_ciphertext_save(test_stream, bytes, sizeof bytes, &size, c, SABLE_SEAL_ZLIB));
  STEP(ciphertext_load, NULL, s.context, bytes, size);
  STEP(add_plain, in, x);
  STEP(subtract_plain, in, x);
  const sable_seal_ciphertext *fresh = c;
  STEP(multiply_plain, fresh, x);
  const sable_seal_ciphertext *by_plain = c;
  STEP(multiply_relinearize, s.relin, fresh, fresh);
  const sable_seal_ciphertext *fused = c;
  STEP(square, fresh);
  STEP(relinearize, s.relin, in);
  STEP(negate, in);
  STEP(add, in, by_plain);
  STEP(mod_switch, in, 1);
  STEP(add, in, fused);
  STEP(rotate, s.galois, in, 2);
  return c;
}

/* Such a plain modulus is no prime of the ring. */
static void compute_without_batching(void) {
  static int64_t values[N];
  client owner = client_create(N, (int[]){50, 51, 0}, 256);
  sable_seal_plaintext *x = NULL;
  sable_seal_ciphertext *c = NULL;
  const sable_seal_ciphertext *in = NULL;
  MAKE(x, sable_seal_encode_integer(test_stream, &x, owner.context, 3));
  STEP(encrypt, owner.public_key, x);
  STEP(multiply_plain, in, x);
  STEP(add_plain, in, x);
  client_decrypt(&owner, values, c);
  assert_int_equal(values[0], 12);
  client_free(&owner);
}

void scenario_seal_bfv(void) {
  static int64_t values[N];
  compute_without_batching();
  client owner = client_create(N, (int[]){50, 50, 50, 51, 0}, 12289);
  const server s = load_keys(&owner);
  sable_seal_plaintext *x = NULL;
  MAKE(x, sable_seal_encode_integers(test_stream, &x, s.context, (int64_t[]){0, 0, 7}, 3));
  sable_seal_ciphertext *c = compute(s, x);
  const sable_seal_ciphertext *in = NULL;
  MAKE(x, sable_seal_encode_integer(test_stream, &x, s.context, 1));
  STEP(add_plain, in, x);
  STEP(swap_rows, s.galois, in);
  client_decrypt(&owner, values, c);
  assert_int_equal(values[N / 2], 50);
  client_free(&owner);
}

void scenario_seal_ckks(void) {
  static double values[N];
  client owner = client_create(N, (int[]){50, 30, 30, 51, 0}, 0);
  const server s = load_keys(&owner);
  sable_seal_plaintext *x = NULL;
  MAKE(x, sable_seal_encode_reals(test_stream, &x, s.context, (double[]){0, 0, 1.5}, 3, 2, 0x1p30));
  sable_seal_ciphertext *c = compute(s, x);
  const sable_seal_ciphertext *in = NULL;
  STEP(rescale, in);
  STEP(set_scale, in, 0x1p30);
  MAKE(x, sable_seal_encode_real(test_stream, &x, s.context, 1, 1, 0x1p30));
  STEP(add_plain, in, x);
  STEP(conjugate, s.galois, in);
  client_decrypt(&owner, values, c);
  assert_true(fabs(values[0] - 3.25) < 0.01);
  client_free(&owner);
}
#endif
