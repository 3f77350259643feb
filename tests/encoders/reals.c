/* Real slots and coefficients, against direct evaluation in long double, BIGNUM and SEAL. */
#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/size.h"
#include "rig.h"

/* Seeded, between -magnitude and magnitude. The caller frees them. */
static double *random_reals(size_t count, double magnitude) {
  double *values = calloc(count, sizeof *values);
  for (size_t i = 0; i < count; i++)
    values[i] = (double)(int64_t)test_random() * 0x1p-63 * magnitude;
  return values;
}

static size_t doubles_per_value(sbl_real_format format) {
  return format.packing == SBL_COMPLEX_SLOTS ? 2 : 1;
}

/* Eight deviations of the rounding. */
static double tolerance_of(sbl_real_format format, double largest) {
  const double rounding =
      format.packing == SBL_COEFFICIENTS ? 0.5 : 8 * sqrt(format.slot_count / 6.0);
  return rounding / format.scale + 2 * sbl_encoding_error(format) * largest;
}

static sable_status encode(const rig *made, const double *values, size_t count,
                           sbl_real_format format) {
  return sbl_encode_reals(test_stream, made->plain, NULL, values, (sbl_value_counts){count, count},
                          format, INFINITY, &made->batch);
}

static void decode(const rig *made, double *values, size_t count, sbl_real_format format) {
  assert_ok(sbl_decode_reals(test_stream, values, (sbl_value_counts){count, count}, format,
                             made->plain, &made->batch));
}

static uint64_t *read_coefficients(const rig *made) {
  assert_ok(sable_ntt_inverse(test_stream, made->spare, made->plain, &made->batch));
  return rig_read(made, made->spare);
}

static void check_round_trip(const rig *made, sbl_value_counts counts, sbl_real_format format,
                             double magnitude) {
  const size_t length = counts.total * doubles_per_value(format);
  double *values = random_reals(length, magnitude);
  double *decoded = calloc(length + 1, sizeof *decoded);
  double largest = 0;
  assert_ok(sbl_encode_reals(test_stream, made->plain, &largest, values, counts, format, INFINITY,
                             &made->batch));
  assert_ok(sbl_decode_reals(test_stream, decoded, counts, format, made->plain, &made->batch));
  const double tolerance = tolerance_of(format, largest);
  double truly_largest = 0;
  for (size_t i = 0; i < length; i++) {
    if (!(fabs(decoded[i] - values[i]) <= tolerance))
      fail_msg("N = %u, %u bits, packing %d, %u slots: double %zu is %g, not %g", made->ring->size,
               made->ring->word_bits, format.packing, format.slot_count, i, decoded[i], values[i]);
    const double other = format.packing == SBL_COMPLEX_SLOTS ? values[i ^ 1] : 0;
    truly_largest = fmax(truly_largest, hypot(values[i], other));
  }
  assert_true(largest >= truly_largest && largest <= truly_largest * (1 + 0x1p-48));
  assert_true(decoded[length] == 0);
  free(values);
  free(decoded);
}

/* ---- Where slots lie. The first limb holds each coefficient whole. ---- */

static long double complex evaluate(const rig *made, const uint64_t *limb, size_t slot) {
  const uint64_t prime = made->ring->primes[0];
  const long double complex point =
      cexpl(I * M_PIl * slot_exponent(made, slot) / (long double)made->ring->size);
  long double complex sum = 0;
  for (size_t i = made->ring->size; i-- > 0;)
    sum = sum * point + (long double)(int64_t)(limb[i] > prime / 2 ? limb[i] - prime : limb[i]);
  return sum;
}

static void check_slots_by_evaluation(const rig *made, size_t count, uint32_t slot_count) {
  const sbl_real_format format = {SBL_COMPLEX_SLOTS, slot_count,
                                  made->ring->word_bits == 32 ? 0x1p28 : 0x1p58};
  double *values = random_reals(2 * count, 1);
  assert_ok(encode(made, values, count, format));
  uint64_t *words = read_coefficients(made);
  for (int sample = 0; sample < (made->ring->size > 4096 ? 3 : 16); sample++) {
    const size_t slot = slot_count == 1 ? 0 : test_random() % (made->ring->size / 2);
    const size_t index = slot % slot_count;
    const double complex expected =
        index < count ? values[2 * index] + I * values[2 * index + 1] : 0;
    const long double error = cabsl(evaluate(made, words, slot) / format.scale - expected);
    if (!(error <= tolerance_of(format, 1)))
      fail_msg("N = %u, %u slots: slot %zu is off by %Lg", made->ring->size, slot_count, slot,
               error);
  }
  free(words);
  free(values);
  check_round_trip(made, (sbl_value_counts){count, count}, format, 1);
}

static void every_size_width_and_generator(void **state) {
  (void)state;
  for (uint32_t log_size = 10; log_size <= 17; log_size++) {
    const uint32_t word_bits = log_size % 2 ? 64 : 32;
    rig made = rig_open((rig_shape){1U << log_size, word_bits, log_size & 2 ? 5 : 3, 2, 1, NULL});
    check_slots_by_evaluation(&made, made.ring->size / 2, made.ring->size / 2);
    rig_close(&made);
  }
}

static void few_slots_repeat_and_few_values_are_padded(void **state) {
  (void)state;
  for (uint32_t generator = 3; generator <= 5; generator += 2) {
    rig made = rig_open((rig_shape){2048, generator == 3 ? 32 : 64, generator, 3, 1, NULL});
    for (uint32_t slot_count = 1; slot_count <= 1024; slot_count *= 2)
      check_slots_by_evaluation(&made, slot_count - slot_count / 3, slot_count);
    rig_close(&made);
  }
}

static void every_packing_in_batches_and_chunks(void **state) {
  (void)state;
  for (uint32_t word_bits = 32; word_bits <= 64; word_bits *= 2) {
    rig made = rig_open((rig_shape){1024, word_bits, word_bits == 32 ? 5 : 3, 7, 5, NULL});
    made.batch.basis = (sable_basis){{0x56}};
    for (sbl_real_packing packing = SBL_REAL_SLOTS; packing <= SBL_COEFFICIENTS; packing++) {
      const size_t full = packing == SBL_COEFFICIENTS ? 1024 : 512;
      check_round_trip(&made, (sbl_value_counts){full, 4 * full + 1},
                       (sbl_real_format){packing, 512, 1.234e15}, 1000);
      sable_stream_set_budget(test_stream, 96 << 10);
      check_round_trip(&made, (sbl_value_counts){13, 41}, (sbl_real_format){packing, 16, 0x1p40},
                       1);
      sable_stream_set_budget(test_stream, 0);
    }
    rig_close(&made);
  }
  rig large = rig_open((rig_shape){16384, 32, 5, 3, 3, NULL});
  check_round_trip(&large, (sbl_value_counts){8192, 20000},
                   (sbl_real_format){SBL_COMPLEX_SLOTS, 8192, 0x1p50}, 1);
  rig_close(&large);
}

static void automorphisms_rotate_and_conjugate(void **state) {
  (void)state;
  for (uint32_t generator = 3; generator <= 5; generator += 2)
    for (uint32_t slot_count = 8; slot_count <= 512; slot_count *= 64) {
      rig made = rig_open((rig_shape){1024, 32, generator, 3, 1, NULL});
      const sbl_real_format format = {SBL_COMPLEX_SLOTS, slot_count, 0x1p50};
      double *values = random_reals(1024, 1);
      double decoded[1024];
      assert_ok(encode(&made, values, slot_count, format));
      assert_ok(sable_ring_automorphism(test_stream, made.spare, made.plain,
                                        sable_ring_rotation_element(made.ring, 3), &made.batch));
      assert_ok(sable_ring_automorphism(test_stream, made.plain, made.spare, 2047, &made.batch));
      decode(&made, decoded, slot_count, format);
      for (size_t i = 0; i < slot_count; i++) {
        const double *source = values + 2 * ((i + 3) % slot_count);
        assert_true(hypot(decoded[2 * i] - source[0], decoded[2 * i + 1] + source[1]) < 1e-12);
      }
      free(values);
      rig_close(&made);
    }
}

/* What the CKKSEncoder of Microsoft SEAL makes of the same values. Each word of an NTT depends on
 * every coefficient. */
static void generator_three_gives_the_words_of_seal(void **state) {
  (void)state;
  const uint64_t prime = 1125899906826241;
  const uint64_t expected[] = {925898803910546, 463775539121839, 710193648760076};
  rig made = rig_open((rig_shape){1024, 64, 3, 1, 1, &prime});
  double values[1024];
  for (size_t i = 0; i < 1024; i++)
    values[i] = (double)(i * i % 1009) / 100;
  assert_ok(encode(&made, values, 512, (sbl_real_format){SBL_COMPLEX_SLOTS, 512, 0x1p20}));
  uint64_t *words = rig_read(&made, made.plain);
  assert_memory_equal(words, expected, sizeof expected);
  free(words);
  rig_close(&made);
}

/* ---- Magnitudes ---- */

static BIGNUM *number_of(double integer) {
  char digits[DBL_MAX_10_EXP + 3];
  (void)snprintf(digits, sizeof digits, "%.0f", integer);
  BIGNUM *number = NULL;
  assert_true(BN_dec2bn(&number, digits) > 0);
  return number;
}

static void check_exact_coefficients(const rig *made, const double *values) {
  const sbl_real_format format = {SBL_COEFFICIENTS, 0, 1};
  assert_ok(encode(made, values, 1024, format));
  uint64_t *words = read_coefficients(made);
  double decoded[1024];
  decode(made, decoded, 1024, format);
  for (size_t i = 0; i < 1024; i++) {
    BIGNUM *number = number_of(values[i]);
    for (size_t prime = i % 4; prime < made->ring->prime_count; prime += 4)
      assert_int_equal(words[prime * 1024 + i], residue_of(number, made->ring->primes[prime]));
    assert_true(fabs(decoded[i] - rint(values[i])) <= fabs(values[i]) * 0x1p-47);
    BN_free(number);
  }
  free(words);
}

static void coefficients_of_any_size_are_exact(void **state) {
  (void)state;
  for (uint32_t word_bits = 32; word_bits <= 64; word_bits *= 2) {
    rig made = rig_open((rig_shape){1024, word_bits, 5, word_bits == 32 ? 36 : 19, 1, NULL});
    double *values = random_reals(1024, 1);
    for (int i = 0; i < 1024; i++)
      values[i] = ldexp(values[i], i - 2);
    check_exact_coefficients(&made, values);
    const int piece_bits = word_bits == 32 ? 28 : 50;
    for (int i = 0; i < 1024; i++) /* halves, right up to what one piece holds */
      values[i] = (i & 2 ? -1 : 1) * (ldexp(1, piece_bits) - 1.5 - i);
    check_exact_coefficients(&made, values);
    free(values);
    rig_close(&made);
  }
}

static void large_values_and_scales_return(void **state) {
  (void)state;
  const sbl_value_counts counts = {512, 512};
  rig made = rig_open((rig_shape){1024, 32, 5, 12, 1, NULL});
  check_round_trip(&made, counts, (sbl_real_format){SBL_REAL_SLOTS, 512, 0x1p40}, 1e25);
  check_round_trip(&made, counts, (sbl_real_format){SBL_REAL_SLOTS, 512, 0x1p140}, 1);
  check_round_trip(&made, counts, (sbl_real_format){SBL_COMPLEX_SLOTS, 512, 0x1p-700}, 1e300);
  rig_close(&made);
  for (uint32_t word_bits = 32; word_bits <= 64; word_bits *= 2) {
    made = rig_open((rig_shape){1024, word_bits, 5, SABLE_RING_MAX_PRIMES, 1, NULL});
    check_round_trip(&made, (sbl_value_counts){32, 32},
                     (sbl_real_format){SBL_COMPLEX_SLOTS, 32, 0x1p1000}, 1e6);
    rig_close(&made);
  }
}

/* Products have coefficients that no double holds. */
static void decoding_takes_larger_integers_and_fewer_limbs(void **state) {
  (void)state;
  rig made = rig_open((rig_shape){1024, 32, 5, 60, 1, NULL});
  uint64_t *words = calloc((size_t)60 * 1024, sizeof *words);
  BIGNUM *number = number_of(-3);
  assert_true(BN_lshift(number, number, 1700));
  for (size_t prime = 0; prime < 60; prime++) {
    words[prime * 1024] = residue_of(number, made.ring->primes[prime]);
    words[prime * 1024 + 1] = made.ring->primes[prime] - 5;
  }
  rig_write(&made, made.plain, words);
  assert_ok(sable_ntt_forward(test_stream, made.plain, made.plain, &made.batch));
  const sbl_real_format format = {SBL_COEFFICIENTS, 0, 0x1p1000};
  double decoded[2];
  decode(&made, decoded, 2, format);
  assert_true(fabs(decoded[0] / -0x3p700 - 1) < 1e-14 && decoded[1] == -0x5p-1000);
  made.batch.basis = sable_basis_range(41, 1);
  decode(&made, decoded, 2, format);
  assert_true(decoded[1] == -0x5p-1000);
  BN_free(number);
  free(words);
  rig_close(&made);
}

static void check_constant(const rig *made, double value, double scale, const char *expected) {
  uint64_t residues[3];
  assert_ok(sbl_real_residues(residues, value, scale, made->ring, sable_basis_range(1, 3)));
  BIGNUM *number = NULL;
  assert_true(BN_dec2bn(&number, expected) > 0);
  for (size_t i = 0; i < 3; i++)
    assert_int_equal(residues[i], residue_of(number, made->ring->primes[i + 1]));
  BN_free(number);
}

static void constants_are_exact(void **state) {
  (void)state;
  rig made = rig_open((rig_shape){1024, 64, 5, 4, 1, NULL});
  check_constant(&made, 0, 0x1p40, "0");
  check_constant(&made, 1e-300, 0x1p40, "0");
  check_constant(&made, -0.3, 5.1, "-2");
  check_constant(&made, 0.7, 0.7, "0");
  check_constant(&made, 0.75, 0.75, "1");
  check_constant(&made, 0x1p53 - 1, 0x1p53 - 3, "81129638414606645666991986180099");
  check_constant(&made, -1e25, 0x1p40, "-10995116277760000996124179980315787264");
  uint64_t residues[4];
  assert_refused(sbl_real_residues(residues, NAN, 1, made.ring, made.batch.basis), SABLE_ERROR_DATA,
                 "finite");
  rig_close(&made);
}

/* ---- Refusals ---- */

static void bad_values_are_refused_by_their_slot(void **state) {
  (void)state;
  rig made = rig_open((rig_shape){8192, 32, 5, 2, 1, NULL});
  static double values[8192];
  const struct {
    double value;
    const char *words;
  } faults[] = {
      {NAN, "is NaN"}, {-INFINITY, "is infinite"}, {1e200, "is 1e+200"}, {-400, "is 400"}};
  for (sbl_real_packing packing = SBL_REAL_SLOTS; packing <= SBL_COEFFICIENTS; packing++)
    for (size_t i = 0; i < SBL_COUNT_OF(faults); i++)
      for (size_t slot = i; slot < 4095; slot += 4094 - i) {
        const sbl_real_format format = {packing, 4096, 0x1p40};
        double *place = &values[(slot + 1) * doubles_per_value(format) - 1];
        char words[64];
        (void)snprintf(words, sizeof words, "%s %zu %s",
                       packing == SBL_COEFFICIENTS ? "coefficient" : "slot", slot, faults[i].words);
        *place = faults[i].value;
        assert_refused(encode(&made, values, 4095, format), SABLE_ERROR_DATA, words);
        *place = 0;
      }
  rig_close(&made);
}

static void limits_and_formats_are_checked(void **state) {
  (void)state;
  rig made = rig_open((rig_shape){1024, 32, 5, 2, 2, NULL});
  const double values[] = {1, -2, 0, -3};
  const sbl_value_counts counts = {2, 4};
  const sbl_real_format format = {SBL_REAL_SLOTS, 2, 0x1p20};
  assert_ok(
      sbl_encode_reals(test_stream, made.plain, NULL, values, counts, format, 3, &made.batch));
  assert_refused(
      sbl_encode_reals(test_stream, made.plain, NULL, values, counts, format, 2.5, &made.batch),
      SABLE_ERROR_DATA, "slot 1 of vector 1 is 3 in magnitude, and at most 2.5");
  assert_refused(encode(&made, values, 3, format), SABLE_ERROR_ARGUMENT, "do not fit in 2 slots");
  const uint32_t slot_counts[] = {0, 3, 1024};
  const double scales[] = {0, -1, NAN};
  for (size_t i = 0; i < 3; i++) {
    assert_refused(encode(&made, values, 1, (sbl_real_format){SBL_REAL_SLOTS, slot_counts[i], 1}),
                   SABLE_ERROR_ARGUMENT, "power of two up to 512");
    assert_refused(encode(&made, values, 1, (sbl_real_format){SBL_REAL_SLOTS, 1, scales[i]}),
                   SABLE_ERROR_ARGUMENT, "a scale lies between");
  }
  rig_close(&made);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_size_width_and_generator),
      cmocka_unit_test(few_slots_repeat_and_few_values_are_padded),
      cmocka_unit_test(every_packing_in_batches_and_chunks),
      cmocka_unit_test(automorphisms_rotate_and_conjugate),
      cmocka_unit_test(generator_three_gives_the_words_of_seal),
      cmocka_unit_test(coefficients_of_any_size_are_exact),
      cmocka_unit_test(large_values_and_scales_return),
      cmocka_unit_test(decoding_takes_larger_integers_and_fewer_limbs),
      cmocka_unit_test(constants_are_exact),
      cmocka_unit_test(bad_values_are_refused_by_their_slot),
      cmocka_unit_test(limits_and_formats_are_checked),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
