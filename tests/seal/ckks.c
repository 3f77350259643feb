/* CKKS's calls, against complex arithmetic. */
#include <complex.h>
#include <math.h>

#include "client.h"

enum { N = 2048, SLOTS = N / 2, TOP = 2 };

#define SCALE 0x1p40

static const int moduli[] = {60, 40, 40, 60, 0};
static double complex x[SLOTS], y[SLOTS], decrypted[SLOTS];

/* `expected` is an expression in the slot's index i. */
#define assert_decrypts(ciphertext, expected)                                                      \
  do {                                                                                             \
    client_decrypt(&owner, decrypted, ciphertext);                                                 \
    for (size_t i = 0; i < SLOTS; i++)                                                             \
      assert_true(cabs(decrypted[i] - (expected)) < 1e-7);                                         \
  } while (0)

static sable_seal_plaintext *encode(const client *owner, const double complex *values,
                                    uint32_t level, double scale) {
  return PLAIN(encode_complex, owner->context, (const double *)values, SLOTS, level, scale);
}

static sable_seal_ciphertext *encrypt_random(const client *owner, double complex *values,
                                             uint32_t level) {
  for (size_t i = 0; i < SLOTS; i++)
    values[i] = (double)(int64_t)test_random() * 0x1p-63 + (double)test_random() * 0x1p-64 * I;
  return CIPHER(encrypt, owner->public_key, encode(owner, values, level, SCALE));
}

static sable_seal_data_info info_of(const sable_seal_ciphertext *ciphertext) {
  sable_seal_data_info info = {.struct_size = sizeof info};
  assert_ok(sable_seal_ciphertext_describe(&info, ciphertext));
  return info;
}

static void arithmetic_is_close(void **state) {
  (void)state;
  client owner = client_create(N, moduli, 0);
  const sable_seal_ciphertext *a = encrypt_random(&owner, x, TOP);
  const sable_seal_ciphertext *b = encrypt_random(&owner, y, 1);
  const sable_seal_plaintext *plain = encode(&owner, y, TOP, SCALE);
  assert_decrypts(CIPHER(negate, a), -x[i]);
  assert_decrypts(CIPHER(add, a, b), x[i] + y[i]);
  assert_decrypts(CIPHER(subtract_plain, a, plain), x[i] - y[i]);
  assert_decrypts(CIPHER(multiply_plain, b, plain), y[i] * y[i]);
  assert_decrypts(CIPHER(rescale, CIPHER(multiply_relinearize, owner.relin_keys, a, a)),
                  x[i] * x[i]);
  assert_decrypts(CIPHER(relinearize, owner.relin_keys, CIPHER(multiply, a, b)), x[i] * y[i]);
  assert_decrypts(CIPHER(multiply_relinearize, owner.relin_keys, a, b), x[i] * y[i]);
  assert_decrypts(CIPHER(add_plain, a, PLAIN(encode_real, owner.context, -2.5, 0, SCALE)),
                  x[i] - 2.5);
  assert_decrypts(
      CIPHER(add_plain, a, PLAIN(encode_reals, owner.context, (double[]){7}, 1, TOP, SCALE)),
      x[i] + (i == 0 ? 7 : 0));
  client_free(&owner);
}

static void scales_follow_seals_rules(void **state) {
  (void)state;
  client owner = client_create(N, moduli, 0);
  const sable_seal_ciphertext *a = encrypt_random(&owner, x, TOP);
  const sable_seal_ciphertext *square = CIPHER(multiply_relinearize, owner.relin_keys, a, a);
  const sable_seal_ciphertext *rescaled = CIPHER(rescale, square);
  assert_true(info_of(rescaled).scale == SCALE * SCALE / (double)owner.params->primes[TOP]);
  assert_int_equal(info_of(rescaled).level, 1);
  assert_decrypts(CIPHER(subtract, a, CIPHER(square, a)), x[i] - x[i] * x[i]);
  assert_decrypts(CIPHER(subtract, square, a), x[i] * x[i] - x[i]);
  assert_decrypts(CIPHER(set_scale, a, 2 * SCALE), x[i] / 2);
  assert_decrypts(CIPHER(mod_switch, a, 0), x[i]);
  assert_cipher_refused(SABLE_ERROR_ARGUMENT, "differ", add, a, rescaled);
  assert_cipher_refused(SABLE_ERROR_NOISE, "too large for level 0", mod_switch, square, 0);
  assert_cipher_refused(SABLE_ERROR_NOISE, "rescale first", square, square);
  assert_cipher_refused(SABLE_ERROR_NOISE, "no prime left", rescale, CIPHER(mod_switch, a, 0));
  assert_cipher_refused(SABLE_ERROR_ARGUMENT, "positive", set_scale, a, NAN);
  assert_cipher_refused(SABLE_ERROR_ARGUMENT, "positive", set_scale, a, -1);
  client_free(&owner);
}

static void slots_rotate_and_conjugate(void **state) {
  (void)state;
  client owner = client_create(N, moduli, 0);
  const sable_seal_ciphertext *a = encrypt_random(&owner, x, 1);
  sable_seal_galois_keys *keys = client_load_galois_keys(&owner, (int[]){-1, 8, 0}, 3);
  assert_decrypts(CIPHER(rotate, keys, a, 15), x[(i + 15) % SLOTS]);
  assert_decrypts(CIPHER(conjugate, keys, a), conj(x[i]));
  assert_cipher_refused(SABLE_ERROR_UNSUPPORTED, "for BFV", swap_rows, keys, a);
  sable_seal_galois_keys_free(keys);
  client_free(&owner);
}

static void values_that_do_not_fit_are_refused(void **state) {
  (void)state;
  client owner = client_create(N, moduli, 0);
  const sable_seal_context *context = owner.context;
  assert_plain_refused(SABLE_ERROR_DATA, "slot 1 is NaN", encode_reals, context, (double[]){0, NAN},
                       2, TOP, SCALE);
  assert_plain_refused(SABLE_ERROR_DATA, "fits", encode_reals, context, (double[]){1e6}, 1, 0,
                       SCALE);
  assert_plain_refused(SABLE_ERROR_DATA, "fits", encode_real, context, -1e6, 0, SCALE);
  assert_plain_refused(SABLE_ERROR_DATA, "finite", encode_real, context, INFINITY, 0, SCALE);
  assert_plain_refused(SABLE_ERROR_ARGUMENT, "no level 3", encode_real, context, 1, 3, SCALE);
  assert_plain_refused(SABLE_ERROR_UNSUPPORTED, "for BFV", encode_integer, context, 1);
  client_free(&owner);
}

/* A result is in the version of its parameters, and SEAL 3's ciphertexts have a field less. */
static void a_client_gets_its_own_version(void **state) {
  (void)state;
  const uint8_t versions[][2] = {{3, 6}, {4, 1}, {4, 3}};
  for (size_t v = 0; v < 3; v++) {
    file_major = versions[v][0];
    file_minor = versions[v][1];
    client owner = client_create(N, moduli, 0);
    const file ours = saved(encrypt_random(&owner, x, 0), SABLE_SEAL_UNCOMPRESSED);
    const uint8_t *words = ours.bytes + ours.size - sizeof(uint64_t[2][N]);
    const file expected =
        file_of_ciphertext(owner.params, (sbl_seal_shape){0, 2, SCALE}, true, words, NULL);
    assert_int_equal(ours.size, expected.size);
    assert_memory_equal(ours.bytes, expected.bytes, ours.size);
    assert_decrypts(CIPHER(ciphertext_load, NULL, owner.context, ours.bytes, ours.size), x[i]);
    file_free(ours);
    file_free(expected);
    client_free(&owner);
  }
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(arithmetic_is_close),
      cmocka_unit_test(scales_follow_seals_rules),
      cmocka_unit_test(slots_rotate_and_conjugate),
      cmocka_unit_test(values_that_do_not_fit_are_refused),
      cmocka_unit_test(a_client_gets_its_own_version),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
