/* Integer slots, against direct evaluation, 128-bit arithmetic and SEAL. */
#include <stdlib.h>
#include <string.h>

#include "base/modular.h"
#include "base/size.h"
#include "rig.h"

__extension__ typedef __int128 signed_wide;
typedef sbl_double_word wide;

static const uint64_t plain_prime = 786433;

static bool is_signed(sbl_integer_type type) {
  return type == SBL_INT64 || type == SBL_INT128;
}

static wide value_at(const uint64_t *values, size_t index, sbl_integer_type type) {
  if (type == SBL_INT128 || type == SBL_UINT128)
    return (wide)values[2 * index + 1] << 64 | values[2 * index];
  return is_signed(type) ? (wide)(int64_t)values[index] : values[index];
}

static wide reduced(wide value, wide modulus, sbl_integer_type type) {
  if (is_signed(type) && (signed_wide)value < 0)
    return (modulus - (0 - value) % modulus) % modulus;
  return value % modulus;
}

static uint64_t evaluate(const rig *made, const uint64_t *limb, uint32_t prime_index, size_t slot) {
  const uint32_t size = made->ring->size;
  const uint64_t prime = made->ring->primes[prime_index];
  const uint32_t exponent = slot_exponent(made, slot);
  const uint64_t point = sbl_power_mod(made->ring->roots[prime_index],
                                       slot < size / 2 ? exponent : 2 * size - exponent, prime);
  uint64_t sum = 0;
  for (size_t i = size; i-- > 0;)
    sum = (sbl_multiply_mod(sum, point, prime) + limb[i]) % prime;
  return sum;
}

static void check_some_slots(const rig *made, const uint64_t *values, sbl_value_counts counts,
                             sbl_integer_type type) {
  const sable_ring *ring = made->ring;
  uint64_t *words = rig_read(made, made->plain);
  for (size_t limb = 0; limb < made->batch.count * ring->prime_count; limb++) {
    const uint32_t prime = (uint32_t)(limb % ring->prime_count);
    for (int sample = 0; sample < (ring->size > 4096 ? 1 : 8); sample++) {
      const size_t slot = test_random() % ring->size;
      const size_t index = limb / ring->prime_count * counts.per_item + slot;
      const bool is_set =
          slot < counts.per_item && index < counts.total && sbl_basis_has(made->batch.basis, prime);
      assert_int_equal(evaluate(made, words + limb * ring->size, prime, slot),
                       is_set ? reduced(value_at(values, index, type), ring->primes[prime], type)
                              : 0);
    }
  }
  free(words);
}

static void check_values(const rig *made, const uint64_t *values, sbl_value_counts counts,
                         sbl_integer_type type) {
  uint64_t *decoded = calloc(2 * (counts.total + 1), sizeof *decoded);
  assert_ok(sbl_encode_integers(test_stream, made->plain, values, counts, type, &made->batch));
  check_some_slots(made, values, counts, type);
  assert_ok(sbl_decode_integers(test_stream, decoded, counts, type, made->plain, &made->batch));
  wide modulus = 1;
  for (uint32_t i = 0; i < made->ring->prime_count; i++)
    modulus *= sbl_basis_has(made->batch.basis, i) ? made->ring->primes[i] : 1;
  for (size_t i = 0; i < counts.total; i++) {
    const wide residue = reduced(value_at(values, i, type), modulus, type);
    const wide expected = is_signed(type) && residue > modulus / 2 ? residue - modulus : residue;
    if (value_at(decoded, i, type) != expected)
      fail_msg("N = %u, %u bits, type %d: value %zu is wrong", made->ring->size,
               made->ring->word_bits, type, i);
  }
  assert_true(value_at(decoded, counts.total, type) == 0);
  free(decoded);
}

static void check_round_trip(const rig *made, sbl_value_counts counts, sbl_integer_type type) {
  uint64_t *values = calloc(2 * counts.total, sizeof *values);
  test_random_fill(values, counts.total * sizeof(wide));
  check_values(made, values, counts, type);
  free(values);
}

static void every_size_width_and_generator(void **state) {
  (void)state;
  for (uint32_t log_size = 10; log_size <= 17; log_size++) {
    const uint32_t word_bits = log_size % 2 ? 64 : 32;
    rig made = rig_open((rig_shape){1U << log_size, word_bits, log_size & 2 ? 5 : 3, 2, 1, NULL});
    check_round_trip(&made, (sbl_value_counts){made.ring->size, made.ring->size}, SBL_INT128);
    rig_close(&made);
  }
}

static void every_type_in_short_vectors_and_chunks(void **state) {
  (void)state;
  for (uint32_t word_bits = 32; word_bits <= 64; word_bits *= 2)
    for (sbl_integer_type type = SBL_INT64; type <= SBL_UINT128; type++) {
      rig made = rig_open((rig_shape){1024, word_bits, 5, 7, 5, NULL});
      made.batch.basis = sable_basis_range(2, (type < SBL_INT128 ? 64 : 128) / word_bits);
      sable_stream_set_budget(test_stream, is_signed(type) ? 64 << 10 : 0);
      check_round_trip(&made, (sbl_value_counts){1024, 4097}, type);
      check_round_trip(&made, (sbl_value_counts){701, 2000}, type);
      rig_close(&made);
    }
  sable_stream_set_budget(test_stream, 0);
}

/* The values fill a GPU's mailbox more than once. */
static void a_long_column(void **state) {
  (void)state;
  rig made = rig_open((rig_shape){8192, 32, 5, 2, 70, NULL});
  check_round_trip(&made, (sbl_value_counts){8192, (size_t)8192 * 70 - 5}, SBL_INT128);
  rig_close(&made);
}

static void every_device_gives_the_same_words(void **state) {
  (void)state;
  static uint64_t values[4 * 4096];
  test_random_fill(values, sizeof values);
  sable_stream *streams[2] = {NULL, test_stream};
  assert_ok(sable_stream_open(&streams[0], "cpu:baseline"));
  for (uint32_t word_bits = 32; word_bits <= 64; word_bits *= 2) {
    uint64_t *words[2];
    for (size_t i = 0; i < 2; i++) {
      test_stream = streams[i];
      rig made = rig_open((rig_shape){4096, word_bits, 3, 3, 2, NULL});
      assert_ok(sbl_encode_integers(test_stream, made.plain, values, (sbl_value_counts){4096, 8000},
                                    SBL_INT128, &made.batch));
      words[i] = rig_read(&made, made.plain);
      rig_close(&made);
    }
    assert_true(memcmp(words[0], words[1], sizeof(uint64_t[2][3][4096])) == 0);
    free(words[0]);
    free(words[1]);
  }
  sable_stream_free(streams[0]);
}

static void extreme_values_give_their_residues(void **state) {
  (void)state;
  rig made = rig_open((rig_shape){1024, 32, 5, 1, 1, &plain_prime});
  const int64_t values[] = {-786438, INT64_C(1) << 50, INT64_MIN, 393217, 393216, INT64_MAX, -1};
  const uint64_t residues[] = {786428, 700872, 203909, 393217, 393216, 582523, 786432, 0};
  const sbl_value_counts given = {SBL_COUNT_OF(values), SBL_COUNT_OF(values)};
  const sbl_value_counts read = {SBL_COUNT_OF(residues), SBL_COUNT_OF(residues)};
  uint64_t decoded[SBL_COUNT_OF(residues)];
  assert_ok(sbl_encode_integers(test_stream, made.plain, values, given, SBL_INT64, &made.batch));
  assert_ok(sbl_decode_integers(test_stream, decoded, read, SBL_UINT64, made.plain, &made.batch));
  assert_memory_equal(decoded, residues, sizeof residues);
  assert_ok(sbl_decode_integers(test_stream, decoded, read, SBL_INT64, made.plain, &made.batch));
  assert_int_equal(decoded[3], -393216);
  assert_int_equal(decoded[4], 393216);

  assert_ok(sbl_encode_integers(test_stream, made.plain, values, given, SBL_UINT64, &made.batch));
  assert_ok(sbl_decode_integers(test_stream, decoded, read, SBL_UINT64, made.plain, &made.batch));
  assert_int_equal(decoded[2], (UINT64_C(1) << 63) % plain_prime);

  for (size_t i = 0; i < SBL_COUNT_OF(values); i++) {
    sbl_integer_residues(decoded, values[i], made.ring, made.batch.basis);
    assert_int_equal(decoded[0], residues[i]);
  }
  rig_close(&made);
}

/* A GPU gets them as 32 bits, unless one of them needs more. */
static void small_values_with_one_at_the_edge_of_32_bits(void **state) {
  (void)state;
  enum { SIZE = 32768 };
  static uint64_t values[SIZE];
  static uint64_t decoded[SIZE];
  const int64_t edges[] = {INT32_MIN - 1LL, INT32_MIN,       -1, INT32_MAX, INT32_MAX + 1LL,
                           UINT32_MAX,      UINT32_MAX + 1LL};
  const sbl_value_counts counts = {SIZE, SIZE};
  rig made = rig_open((rig_shape){SIZE, 32, 5, 1, 1, &plain_prime});
  for (sbl_integer_type type = SBL_INT64; type <= SBL_UINT64; type++)
    for (size_t edge = 0; edge < SBL_COUNT_OF(edges); edge++) {
      for (size_t i = 0; i < SIZE; i++)
        values[i] = test_random() % 2000000 - (is_signed(type) ? 1000000 : 0);
      values[test_random() % SIZE] = (uint64_t)edges[edge];
      assert_ok(sbl_encode_integers(test_stream, made.plain, values, counts, type, &made.batch));
      assert_ok(
          sbl_decode_integers(test_stream, decoded, counts, SBL_UINT64, made.plain, &made.batch));
      for (size_t i = 0; i < SIZE; i++)
        assert_int_equal(decoded[i], reduced(value_at(values, i, type), plain_prime, type));
    }
  rig_close(&made);
}

/* A GPU has a kernel of its own for them, from N = 2^11 to 2^14. */
static void small_values_of_every_size_in_short_vectors(void **state) {
  (void)state;
  static uint64_t values[3 << 15];
  for (uint32_t log_size = 10; log_size <= 15; log_size++) {
    const size_t size = (size_t)1 << log_size;
    rig made = rig_open((rig_shape){(uint32_t)size, 32, log_size & 1 ? 5 : 3, 2, 3, NULL});
    made.batch.basis = sable_basis_range(1, 1);
    for (sbl_integer_type type = SBL_INT64; type <= SBL_UINT64; type++) {
      for (size_t i = 0; i < 3 * size; i++)
        values[i] = (test_random() >> 32) - (is_signed(type) ? UINT64_C(1) << 31 : 0);
      check_values(&made, values, (sbl_value_counts){size, 3 * size}, type);
      check_values(&made, values, (sbl_value_counts){size - 323, size}, type);
    }
    rig_close(&made);
  }
}

static void apply_automorphism(const rig *made, uint32_t element) {
  assert_ok(sable_ntt_forward(test_stream, made->plain, made->plain, &made->batch));
  assert_ok(sable_ring_automorphism(test_stream, made->spare, made->plain, element, &made->batch));
  assert_ok(sable_ntt_inverse(test_stream, made->plain, made->spare, &made->batch));
}

static rig encode_squares(uint32_t generator) {
  rig made = rig_open((rig_shape){1024, 64, generator, 1, 1, &plain_prime});
  int64_t squares[1024];
  for (int64_t i = 0; i < 1024; i++)
    squares[i] = i * i / 2;
  assert_ok(sbl_encode_integers(test_stream, made.plain, squares, (sbl_value_counts){1024, 1024},
                                SBL_INT64, &made.batch));
  return made;
}

static void automorphisms_rotate_and_swap_rows(void **state) {
  (void)state;
  for (uint32_t generator = 3; generator <= 5; generator += 2) {
    rig made = encode_squares(generator);
    apply_automorphism(&made, sable_ring_rotation_element(made.ring, 7));
    apply_automorphism(&made, 2 * 1024 - 1);
    uint64_t decoded[1024];
    assert_ok(sbl_decode_integers(test_stream, decoded, (sbl_value_counts){1024, 1024}, SBL_UINT64,
                                  made.plain, &made.batch));
    for (size_t i = 0; i < 1024; i++) {
      const size_t source = (i + 7) % 512 + (i < 512 ? 512 : 0);
      assert_int_equal(decoded[i], source * source / 2);
    }
    rig_close(&made);
  }
}

/* What the BatchEncoder of Microsoft SEAL makes of the same values. */
static void generator_three_gives_the_coefficients_of_seal(void **state) {
  (void)state;
  const uint64_t expected[] = {567723, 139179, 377603, 252180, 149426, 442031};
  rig made = encode_squares(3);
  uint64_t *words = rig_read(&made, made.plain);
  assert_memory_equal(words, expected, sizeof expected);
  free(words);
  rig_close(&made);
}

static void bad_calls_are_refused(void **state) {
  (void)state;
  rig made = rig_open((rig_shape){1024, 32, 5, 3, 2, NULL});
  static uint64_t values[4096];
  const sbl_value_counts one = {1, 1};
  assert_refused(sbl_encode_integers(test_stream, made.plain, values,
                                     (sbl_value_counts){1025, 1025}, SBL_INT64, &made.batch),
                 SABLE_ERROR_ARGUMENT, "1025 values do not fit in 1024 slots");
  assert_refused(sbl_encode_integers(test_stream, made.plain, values, (sbl_value_counts){10, 21},
                                     SBL_INT64, &made.batch),
                 SABLE_ERROR_ARGUMENT, "2 plaintexts");
  assert_refused(sbl_encode_integers(test_stream, made.plain, NULL, one, SBL_INT64, &made.batch),
                 SABLE_ERROR_ARGUMENT, "NULL");
  assert_refused(sbl_decode_integers(test_stream, values, one, SBL_INT64, made.plain, &made.batch),
                 SABLE_ERROR_ARGUMENT, "80 bits");
  made.batch.count = 3;
  assert_refused(sbl_encode_integers(test_stream, made.plain, values, one, SBL_INT64, &made.batch),
                 SABLE_ERROR_ARGUMENT, "the plaintext");
  assert_refused(sbl_decode_integers(test_stream, values, one, SBL_INT128, made.plain, &made.batch),
                 SABLE_ERROR_ARGUMENT, "the plaintext");
  rig_close(&made);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_size_width_and_generator),
      cmocka_unit_test(every_type_in_short_vectors_and_chunks),
      cmocka_unit_test(a_long_column),
      cmocka_unit_test(every_device_gives_the_same_words),
      cmocka_unit_test(extreme_values_give_their_residues),
      cmocka_unit_test(small_values_with_one_at_the_edge_of_32_bits),
      cmocka_unit_test(small_values_of_every_size_in_short_vectors),
      cmocka_unit_test(automorphisms_rotate_and_swap_rows),
      cmocka_unit_test(generator_three_gives_the_coefficients_of_seal),
      cmocka_unit_test(bad_calls_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
