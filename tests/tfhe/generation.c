/* Decrypts server keys with libcrypto's AES and schoolbook products. What is left once the
 * plaintext is taken away must be noise of just the stated size, so products are exact. */
#include <math.h>
#include <string.h>

#include <openssl/evp.h>

#include "support/tfhe_fixture.h"
#include "tfhe/server_key.h"

typedef struct opened_key {
  sable_tfhe_params params;
  const sbl_key_part *parts;
  const uint8_t *large;
  const uint8_t *small;
} opened_key;

/* Errors, in the top of 64 bits, that should be T-uniform. */
typedef struct tally {
  double bound;
  double sum_of_squares;
  double count;
} tally;

static void tally_add(tally *errors, uint64_t error) {
  const double size = fabs((double)(int64_t)error);
  assert_true(size <= errors->bound);
  errors->sum_of_squares += size * size;
  errors->count++;
}

static void tally_check(const tally *errors) {
  const double ratio = errors->sum_of_squares / errors->count / (errors->bound * errors->bound / 3);
  assert_true(fabs(ratio - 1) < 6 / sqrt(errors->count) + 0.01);
}

static void *mask_of(const sable_seed *seed, uint64_t number, size_t size) {
  uint8_t counter[16] = {0};
  for (size_t i = 0; i < 8; i++)
    counter[7 - i] = (uint8_t)(number >> (8 * i));
  uint8_t *mask = test_calloc(size, 1);
  EVP_CIPHER_CTX *cipher = EVP_CIPHER_CTX_new();
  int length = 0;
  assert_true(EVP_EncryptInit_ex(cipher, EVP_aes_128_ctr(), NULL, seed->bytes, counter));
  assert_true(EVP_EncryptUpdate(cipher, mask, &length, mask, (int)size));
  EVP_CIPHER_CTX_free(cipher);
  return mask;
}

static void check_keyswitch_key(const opened_key *key) {
  const sable_tfhe_params *params = &key->params;
  const sbl_key_part *part = &key->parts[SBL_TFHE_KEYSWITCH_PART];
  const uint32_t bits = params->keyswitch_bits;
  tally errors = {.bound = ldexp(1, (int)(params->lwe_noise.bound_log + 64 - params->word_bits))};
  size_t index = 0;
  for (size_t bit = 0; bit < (size_t)params->glwe_dimension * params->polynomial_size; bit++)
    for (uint32_t level = params->keyswitch.level_count; level >= 1; level--, index++) {
      if (index > 2000 && index % 101 != 0)
        continue;
      void *mask = mask_of(&part->seed, index, (size_t)params->lwe_dimension * bits / 8);
      uint64_t error = top_word(part->words, index, bits) -
                       ((uint64_t)key->large[bit] << (64 - level * params->keyswitch.base_log));
      for (size_t i = 0; i < params->lwe_dimension; i++)
        error -= key->small[i] * top_word(mask, i, bits);
      tally_add(&errors, error);
      test_free(mask);
    }
  assert_int_equal(index * bits / 8, part->size);
  tally_check(&errors);
}

static uint64_t product_coefficient(const opened_key *key, const void *mask, size_t degree) {
  const size_t size = key->params.polynomial_size;
  uint64_t sum = 0;
  for (size_t start = 0; start < key->params.glwe_dimension * size; start += size)
    for (size_t i = 0; i < size; i++) {
      const uint64_t term =
          key->large[start + i] *
          top_word(mask, start + ((degree - i) & (size - 1)), key->params.word_bits);
      sum += i <= degree ? term : 0 - term;
    }
  return sum;
}

/* Checks the constant coefficient and some others. */
static void check_row(tally *errors, const opened_key *key, size_t index, size_t row,
                      uint64_t gadget) {
  const sable_tfhe_params *params = &key->params;
  const sbl_key_part *part = &key->parts[SBL_TFHE_BOOTSTRAP_PART];
  const size_t size = params->polynomial_size;
  void *mask = mask_of(&part->seed, index, params->glwe_dimension * size * params->word_bits / 8);
  for (size_t degree = 0; degree < size; degree += 1 + test_random() % (size / 12)) {
    const uint64_t plaintext = row < params->glwe_dimension
                                   ? 0 - gadget * key->large[row * size + degree]
                                   : gadget * (degree == 0);
    tally_add(errors, top_word(part->words, index * size + degree, params->word_bits) -
                          product_coefficient(key, mask, degree) - plaintext);
  }
  test_free(mask);
}

static void check_bootstrap_key(const opened_key *key) {
  const sable_tfhe_params *params = &key->params;
  const size_t entry_count = params->group_size == 1 ? 1 : (size_t)1 << params->group_size;
  tally errors = {.bound = ldexp(1, (int)(params->glwe_noise.bound_log + 64 - params->word_bits))};
  size_t index = 0;
  for (size_t first = 0; first < params->lwe_dimension; first += params->group_size) {
    size_t spelled = 0;
    for (size_t i = 0; i < params->group_size; i++)
      spelled = 2 * spelled + key->small[first + i];
    for (size_t entry = 0; entry < entry_count; entry++) {
      const uint64_t bit = entry_count == 1 ? spelled : entry == spelled;
      for (uint32_t level = params->bootstrap.level_count; level >= 1; level--)
        for (size_t row = 0; row <= params->glwe_dimension; row++)
          check_row(&errors, key, index++, row, bit << (64 - level * params->bootstrap.base_log));
    }
  }
  assert_int_equal(index * params->polynomial_size * params->word_bits / 8,
                   key->parts[SBL_TFHE_BOOTSTRAP_PART].size);
  tally_check(&errors);
}

static void check_keys(const sable_tfhe_params *params) {
  const key_pair pair = key_pair_generate(params);
  opened_key key = {.params = *params, .parts = ((const sbl_tfhe_server_key *)pair.server)->parts};
  assert_ok(sable_tfhe_secret_key_raw(&key.large, &key.small, pair.secret));
  assert_memory_not_equal(&key.parts[0].seed, &key.parts[1].seed, sizeof(sable_seed));
  check_keyswitch_key(&key);
  check_bootstrap_key(&key);
  key_pair_free(pair);
}

static void every_group_size(void **state) {
  (void)state;
  sable_tfhe_params params = named_params("insecure-test");
  params.lwe_dimension = 12;
  params.glwe_noise.bound_log = 3;
  for (params.group_size = 1; params.group_size <= 4; params.group_size++) {
    params.glwe_dimension = 5 - params.group_size;
    params.bootstrap = (sable_decomposition){11, 1 + params.group_size % 3};
    params.keyswitch_bits = params.group_size % 2 ? 32 : 64;
    check_keys(&params);
  }
}

static void narrow_words(void **state) {
  (void)state;
  sable_tfhe_params params = narrow_params();
  params.lwe_noise = (sable_tfhe_noise){.bound_log = 9};
  params.glwe_noise = (sable_tfhe_noise){.bound_log = 3};
  check_keys(&params);
}

static void the_largest_polynomials(void **state) {
  (void)state;
  sable_tfhe_params params = named_params("insecure-test");
  params.lwe_dimension = 2;
  params.group_size = 1;
  params.glwe_dimension = 4;
  params.polynomial_size = 65536;
  params.glwe_noise.bound_log = 3;
  params.keyswitch.level_count = 1;
  check_keys(&params);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_group_size),
      cmocka_unit_test(narrow_words),
      cmocka_unit_test(the_largest_polynomials),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
