/* BFV's calls, against arithmetic modulo t. */
#include "base/modular.h"
#include "client.h"

enum { N = 1024, LARGEST_N = 16384, T = 786433 };

static const int three_levels[] = {50, 40, 45, 50, 0};
static int64_t x[LARGEST_N], y[LARGEST_N];
static uint64_t decrypted[LARGEST_N];

__extension__ typedef __int128 wide;

static uint64_t residue(const client *owner, wide value) {
  const wide modulus = owner->params->plain_modulus;
  return (uint64_t)((value % modulus + modulus) % modulus);
}

/* `expected` is an expression in the slot's index i. */
#define assert_decrypts(ciphertext, expected)                                                      \
  do {                                                                                             \
    client_decrypt(&owner, decrypted, ciphertext);                                                 \
    for (size_t i = 0; i < owner.params->size; i++)                                                \
      assert_int_equal(decrypted[i], residue(&owner, expected));                                   \
  } while (0)

static sable_seal_ciphertext *encrypt_random(const client *owner, int64_t *values) {
  for (size_t i = 0; i < owner->params->size; i++)
    values[i] = (int64_t)test_random() / 4;
  return CIPHER(encrypt, owner->public_key,
                PLAIN(encode_integers, owner->context, values, owner->params->size));
}

static void check_arithmetic(client owner) {
  const sable_seal_ciphertext *a = encrypt_random(&owner, x);
  const sable_seal_ciphertext *b = encrypt_random(&owner, y);
  const sable_seal_plaintext *plain = PLAIN(encode_integers, owner.context, y, N);
  const sable_seal_ciphertext *product = CIPHER(multiply, a, b);
  assert_decrypts(CIPHER(negate, a), -x[i]);
  assert_decrypts(CIPHER(add, a, b), x[i] + y[i]);
  assert_decrypts(CIPHER(subtract, a, b), x[i] - y[i]);
  assert_decrypts(CIPHER(square, a), (wide)x[i] * x[i]);
  assert_decrypts(CIPHER(subtract, a, product), x[i] - (wide)x[i] * y[i]);
  assert_decrypts(CIPHER(subtract_plain, product, plain), (wide)x[i] * y[i] - y[i]);
  assert_decrypts(CIPHER(add_plain, a, plain), x[i] + y[i]);
  assert_decrypts(CIPHER(multiply_plain, a, plain), (wide)x[i] * y[i]);
  assert_decrypts(CIPHER(multiply_plain, product, PLAIN(encode_integer, owner.context, -3)),
                  (wide)x[i] * y[i] * -3);
  assert_decrypts(CIPHER(add_plain, a, PLAIN(encode_integer, owner.context, INT64_MIN)),
                  (wide)x[i] + INT64_MIN);
  assert_decrypts(CIPHER(add_plain, a, PLAIN(encode_integers, owner.context, y, 3)),
                  x[i] + (i < 3 ? y[i] : 0));
  assert_decrypts(CIPHER(relinearize, owner.relin_keys, product), (wide)x[i] * y[i]);
  assert_decrypts(CIPHER(relinearize, owner.relin_keys, a), x[i]);
  assert_decrypts(CIPHER(multiply_relinearize, owner.relin_keys, a, b), (wide)x[i] * y[i]);
  client_free(&owner);
}

static void arithmetic_is_exact(void **state) {
  (void)state;
  check_arithmetic(client_create(N, three_levels, T));
  check_arithmetic(
      client_create(N, (int[]){60, 60, 60, 60, 0}, sbl_prime_below(UINT64_C(1) << 58, N, NULL, 0)));
}

static void seals_default_moduli_bear_a_chain_of_products(void **state) {
  (void)state;
  client owner = client_create(LARGEST_N, (int[]){48, 48, 48, 49, 49, 49, 49, 49, 49, 0}, T);
  assert_false(owner.params->insecure);
  const sable_seal_ciphertext *power = encrypt_random(&owner, x);
  for (int i = 0; i < 10; i++)
    power = CIPHER(multiply_relinearize, owner.relin_keys, power, power);
  assert_decrypts(power, sbl_power_mod(residue(&owner, x[i]), 1024, T));
  client_free(&owner);
}

static void operands_meet_at_the_lower_level(void **state) {
  (void)state;
  client owner = client_create(N, three_levels, T);
  const sable_seal_ciphertext *a = encrypt_random(&owner, x);
  const sable_seal_ciphertext *b = CIPHER(mod_switch, encrypt_random(&owner, y), 1);
  assert_decrypts(CIPHER(add, a, CIPHER(mod_switch, b, 0)), x[i] + y[i]);
  assert_decrypts(CIPHER(add_plain, b, PLAIN(encode_integers, owner.context, x, N)), x[i] + y[i]);
  assert_decrypts(CIPHER(multiply_relinearize, owner.relin_keys, b, a), (wide)x[i] * y[i]);
  assert_decrypts(CIPHER(mod_switch, CIPHER(multiply, a, b), 0), (wide)x[i] * y[i]);
  assert_cipher_refused(SABLE_ERROR_ARGUMENT, "cannot go up", mod_switch, b, 2);
  client_free(&owner);

  owner = client_create(N, (int[]){18, 50, 50, 0}, T);
  assert_cipher_refused(SABLE_ERROR_NOISE, "lowest level is 1", mod_switch,
                        encrypt_random(&owner, x), 0);
  client_free(&owner);
}

static size_t rotated(size_t i, int64_t steps) {
  return i - i % (N / 2) + (i + (size_t)steps) % (N / 2);
}

static void rotations_use_the_keys_that_exist(void **state) {
  (void)state;
  client owner = client_create(N, three_levels, T);
  const sable_seal_ciphertext *a = encrypt_random(&owner, x);
  sable_seal_galois_keys *keys = client_load_galois_keys(&owner, (int[]){3, -10, 0}, 3);
  const int64_t steps[] = {3, -10, -1, 27, 0, N / 2 + 3, INT64_MIN};
  for (size_t s = 0; s < sizeof steps / sizeof *steps; s++)
    assert_decrypts(CIPHER(rotate, keys, a, steps[s]), x[rotated(i, steps[s])]);
  assert_decrypts(CIPHER(swap_rows, keys, CIPHER(mod_switch, a, 0)), x[i ^ N / 2]);
  assert_cipher_refused(SABLE_ERROR_UNSUPPORTED, "rotates by 30", rotate, keys, a, 30);
  assert_cipher_refused(SABLE_ERROR_UNSUPPORTED, "for CKKS", conjugate, keys, a);
  assert_cipher_refused(SABLE_ERROR_ARGUMENT, "relinearize", rotate, keys, CIPHER(square, a), 3);
  sable_seal_galois_keys_free(keys);

  keys = client_load_galois_keys(&owner, (int[]){1}, 1);
  assert_cipher_refused(SABLE_ERROR_UNSUPPORTED, "step 0", swap_rows, keys, a);
  sable_seal_galois_keys_free(keys);
  client_free(&owner);
}

static sable_seal_plaintext *load_plaintext(const client *owner, const uint64_t *words,
                                            size_t count) {
  const file object = file_of_plaintext(NULL, words, count, 1);
  sable_seal_plaintext *plain =
      PLAIN(plaintext_load, NULL, owner->context, object.bytes, object.size);
  file_free(object);
  return plain;
}

/* (X - 1) and (X^2 + 128) modulo 256, with and without a special prime. */
static void a_plain_modulus_without_slots_computes_on_polynomials(void **state) {
  (void)state;
  const int *const moduli[] = {three_levels, (int[]){54, 0}};
  for (size_t m = 0; m < 2; m++) {
    client owner = client_create(N, moduli[m], 256);
    const sable_seal_ciphertext *a =
        CIPHER(encrypt, owner.public_key, load_plaintext(&owner, (uint64_t[]){255, 1}, 2));
    const sable_seal_plaintext *plain = load_plaintext(&owner, (uint64_t[]){128, 0, 1}, 3);
    const int64_t sum[N] = {127, 1, 1};
    const int64_t product[N] = {-128, 128, -1, 1};
    const int64_t square[N] = {1, -2, 1};
    assert_decrypts(CIPHER(add_plain, a, plain), sum[i]);
    assert_decrypts(CIPHER(multiply_plain, a, plain), product[i]);
    assert_decrypts(CIPHER(square, a), square[i]);
    assert_plain_refused(SABLE_ERROR_UNSUPPORTED, "no slots", encode_integers, owner.context, x, 1);
    client_free(&owner);
  }
}

static void saved_objects_load_again(void **state) {
  (void)state;
  client owner = client_create(N, three_levels, T);
  const sable_seal_ciphertext *a = CIPHER(square, encrypt_random(&owner, x));
  const sable_seal_plaintext *plain = PLAIN(encode_integers, owner.context, x, N);
  for (sable_seal_compression kind = SABLE_SEAL_UNCOMPRESSED; kind <= SABLE_SEAL_ZSTD; kind++) {
    file object = saved(a, kind);
    const sable_seal_ciphertext *loaded =
        CIPHER(ciphertext_load, NULL, owner.context, object.bytes, object.size);
    assert_refused(sable_seal_ciphertext_save(test_stream, object.bytes, object.size / 2,
                                              &object.size, a, kind),
                   SABLE_ERROR_ARGUMENT, "too few");
    assert_ok(sable_seal_plaintext_save(test_stream, object.bytes, object.capacity, &object.size,
                                        plain, kind));
    assert_decrypts(CIPHER(add_plain, loaded,
                           PLAIN(plaintext_load, NULL, owner.context, object.bytes, object.size)),
                    (wide)x[i] * x[i] + x[i]);
    file_free(object);
  }
  client_free(&owner);
}

static void a_transparent_result_is_not_saved(void **state) {
  (void)state;
  client owner = client_create(N, three_levels, T);
  const sable_seal_ciphertext *a = encrypt_random(&owner, x);
  const sable_seal_ciphertext *zero = CIPHER(subtract, a, a);
  size_t size = 1;
  assert_refused(
      sable_seal_ciphertext_save(test_stream, y, sizeof y, &size, zero, SABLE_SEAL_UNCOMPRESSED),
      SABLE_ERROR_INSECURE, "transparent");
  assert_int_equal(size, 0);
  assert_decrypts(CIPHER(add, zero, a), x[i]);
  client_free(&owner);
}

static void wrong_operands_are_refused(void **state) {
  (void)state;
  client owner = client_create(N, three_levels, T);
  client other = client_create(N, three_levels, 65537);
  const sable_seal_ciphertext *a = encrypt_random(&owner, x);
  const sable_seal_ciphertext *b = encrypt_random(&other, y);
  assert_cipher_refused(SABLE_ERROR_KEY, "different parameters", add, a, b);
  assert_null(last_ciphertext);
  assert_cipher_refused(SABLE_ERROR_KEY, "different", multiply_relinearize, other.relin_keys, a, a);
  assert_cipher_refused(SABLE_ERROR_ARGUMENT, "NULL", relinearize, NULL, a);
  assert_cipher_refused(SABLE_ERROR_ARGUMENT, "NULL", add_plain, a, NULL);
  assert_cipher_refused(SABLE_ERROR_ARGUMENT, "relinearize", multiply, a, CIPHER(square, a));
  assert_cipher_refused(SABLE_ERROR_UNSUPPORTED, "for CKKS", rescale, a);
  assert_plain_refused(SABLE_ERROR_ARGUMENT, "1024 slots", encode_integers, owner.context, x,
                       N + 1);
  assert_refused(sable_seal_negate(test_stream, NULL, a), SABLE_ERROR_ARGUMENT, "NULL");
  client_free(&other);
  client_free(&owner);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(arithmetic_is_exact),
      cmocka_unit_test(seals_default_moduli_bear_a_chain_of_products),
      cmocka_unit_test(operands_meet_at_the_lower_level),
      cmocka_unit_test(rotations_use_the_keys_that_exist),
      cmocka_unit_test(a_plain_modulus_without_slots_computes_on_polynomials),
      cmocka_unit_test(saved_objects_load_again),
      cmocka_unit_test(a_transparent_result_is_not_saved),
      cmocka_unit_test(wrong_operands_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
