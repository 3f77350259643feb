/* GCM on the CPU stays right under a libcrypto that will not turn a decryption into an encryption,
 * or that begins a new message when it does. This program's definition hides libcrypto's. */
#include <dlfcn.h>

#include <openssl/evp.h>

#include "cipher/sample.h"

static enum { KEEPS_HASH, REFUSES, RESTARTS, BEHAVIOUR_COUNT } behaviour;
static size_t turn_count;

__attribute__((visibility("default"))) int EVP_CipherInit_ex2(EVP_CIPHER_CTX *ctx,
                                                              const EVP_CIPHER *cipher,
                                                              const uint8_t *key, const uint8_t *iv,
                                                              int enc, const OSSL_PARAM params[]) {
  __typeof__(EVP_CipherInit_ex2) *real_init = NULL;
  *(void **)&real_init = dlsym(RTLD_NEXT, "EVP_CipherInit_ex2");
  static const uint8_t other_iv[16] = {1};
  const bool turns = !cipher && !key && !iv;
  turn_count += turns;
  if (turns && behaviour == REFUSES)
    return 0;
  return real_init(ctx, cipher, key, turns && behaviour == RESTARTS ? other_iv : iv, enc, params);
}

static void decryption_does_not_depend_on_the_turn(void **state) {
  (void)state;
  cipher_sample sample = random_sample("aes-256-gcm", 5000);
  consult_oracles(&sample);
  for (behaviour = KEEPS_HASH; behaviour < BEHAVIOUR_COUNT; behaviour++)
    for (memory_layout layout = APART; layout <= IN_PLACE; layout++) {
      turn_count = 0;
      assert_true(sample_passes(&sample, (trial_plan){.layout = layout}));
      assert_int_equal(turn_count, 0);
      assert_true(sample_passes(&sample, (trial_plan){.layout = layout, .piece_count = 4}));
      assert_true(behaviour == KEEPS_HASH ? turn_count >= 1 : turn_count == 1);
    }
  free_sample(&sample);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {cmocka_unit_test(decryption_does_not_depend_on_the_turn)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
