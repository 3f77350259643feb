#include "fixture.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MAX_KEPT = 256 };

sable_vectors *latest_result;
static sable_vectors *kept_vectors[MAX_KEPT];
static sable_plaintexts *kept_plaintexts[MAX_KEPT];
static size_t kept_count;

sable_rlwe_params modulus_of(uint32_t polynomial_size, uint32_t prime_bits, uint32_t prime_count) {
  sable_rlwe_params params = {.struct_size = sizeof params,
                              .polynomial_size = polynomial_size,
                              .word_bits = prime_bits > 30 ? 64 : 32,
                              .slot_generator = 5,
                              .modulus_count = prime_count,
                              .level_count = 1,
                              .levels = {{0, prime_count}}};
  assert_ok(sable_ring_find_primes(params.primes, prime_count, polynomial_size,
                                   UINT64_C(1) << prime_bits));
  return params;
}

sable_rlwe_params small_params(uint32_t word_bits) {
  sable_rlwe_params params = modulus_of(SLOTS, word_bits == 32 ? 30 : 50, 5);
  params.digit_size = 2;
  params.allow_insecure = true;
  assert_ok(sable_rlwe_choose_special_primes(&params));
  assert_ok(sable_bfv_params_complete(&params, (uint64_t[]){12289, 40961}, 2));
  return params;
}

key_set key_set_generate(const sable_rlwe_params *params, sable_rlwe_key_options options) {
  key_set keys = {0};
  options.struct_size = sizeof options;
  assert_ok(sable_rlwe_secret_key_generate(&keys.secret, params));
  assert_ok(sable_rlwe_public_key_generate(&keys.public_key, keys.secret));
  assert_ok(sable_rlwe_server_key_generate(&keys.server, keys.secret, &options));
  return keys;
}

void key_set_free(key_set keys) {
  sable_secret_key_free(keys.secret);
  sable_public_key_free(keys.public_key);
  sable_server_key_free(keys.server);
}

void fill_values(int64_t *values, size_t count) {
  for (size_t i = 0; i < count * SLOTS; i++)
    values[i] = (int64_t)(test_random() % 2001) - 1000;
}

sable_vectors *kept(sable_status status, const char *file, int line) {
  check_status(status, SABLE_OK, "", file, line);
  assert_true(kept_count < MAX_KEPT);
  return kept_vectors[kept_count++] = latest_result;
}

sable_plaintexts *encoded(const sable_secret_key *key, const int64_t *values, size_t count) {
  assert_true(kept_count < MAX_KEPT);
  sable_plaintexts **place = &kept_plaintexts[kept_count++];
  assert_ok(
      sable_bfv_encode(test_stream, place, sable_secret_key_context(key), values, count * SLOTS));
  return *place;
}

sable_vectors *encrypted(const sable_secret_key *key, const int64_t *values, size_t count) {
  return RESULT(encrypt, key, encoded(key, values, count));
}

int free_arrays(void **state) {
  (void)state;
  while (kept_count > 0) {
    kept_count--;
    sable_vectors_free(kept_vectors[kept_count]);
    sable_plaintexts_free(kept_plaintexts[kept_count]);
    kept_vectors[kept_count] = NULL;
    kept_plaintexts[kept_count] = NULL;
  }
  return 0;
}

void expect_slots_at(const sable_secret_key *key, const sable_vectors *vectors,
                     const int64_t *values, size_t count, int line) {
  assert_int_equal(info_of(vectors).count, count);
  int64_t *found = calloc(count * SLOTS + 1, sizeof *found);
  assert_non_null(found);
  sable_plaintexts *plain = NULL;
  assert_ok(sable_vectors_decrypt(test_stream, &plain, key, vectors));
  assert_ok(sable_bfv_decode(test_stream, found, count * SLOTS, plain));
  sable_plaintexts_free(plain);
  for (size_t i = 0; i < count * SLOTS; i++)
    if ((found[i] - values[i]) % PLAIN_MODULUS != 0)
      fail_msg("line %d: slot %zu is %" PRId64 ", not %" PRId64, line, i, found[i], values[i]);
  free(found);
}
