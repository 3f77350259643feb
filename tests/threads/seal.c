/* Threads share a SEAL client's context and keys, each from its first use. */
#include "seal/client.h"
#include "team.h"

enum { N = 4096, T = 786433 };

static client owner;
static sable_seal_galois_keys *galois_keys;
static sable_seal_ciphertext *ciphertexts[TEAM_SIZE];

static sable_status encrypt(sable_stream *stream, uint32_t member) {
  const int64_t values[] = {1, 2 + member};
  sable_seal_plaintext *plain = NULL;
  SBL_TRY(sable_seal_encode_integers(stream, &plain, owner.context, values, 2));
  SBL_TRY(sable_seal_encrypt(stream, &ciphertexts[member], owner.public_key, plain));
  sable_seal_plaintext_free(plain);
  return SABLE_OK;
}

static sable_seal_ciphertext *products[TEAM_SIZE];

static sable_status multiply_by_the_first(sable_stream *stream, uint32_t member) {
  return sable_seal_multiply_relinearize(stream, &products[member], owner.relin_keys,
                                         ciphertexts[member], ciphertexts[0]);
}

static sable_status rotate(sable_stream *stream, uint32_t member) {
  sable_seal_ciphertext_free(ciphertexts[member]);
  return sable_seal_rotate(stream, &ciphertexts[member], galois_keys, products[member], 1);
}

static void threads_share_a_clients_keys(void **state) {
  (void)state;
  static uint64_t slots[N];
  owner = client_create(N, (int[]){50, 50, 50, 0}, T);
  galois_keys = client_load_galois_keys(&owner, (int[]){1}, 1);
  team_run(encrypt);
  team_run(multiply_by_the_first);
  team_run(rotate);
  for (size_t member = 0; member < TEAM_SIZE; member++) {
    client_decrypt(&owner, slots, ciphertexts[member]);
    for (size_t i = 0; i < N; i++)
      assert_int_equal(slots[i], i == 0 ? 2 * (2 + member) : i == N / 2 - 1);
    sable_seal_ciphertext_free(ciphertexts[member]);
    sable_seal_ciphertext_free(products[member]);
  }
  sable_seal_galois_keys_free(galois_keys);
  client_free(&owner);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {cmocka_unit_test(threads_share_a_clients_keys)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
