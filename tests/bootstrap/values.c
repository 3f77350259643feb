/* A bootstrap keeps values, for every number of slots, range, level and length of array. */
#include "rig.h"

enum { MOST_VECTORS = 9 };
static double complex values[MOST_VECTORS * SMALL_SLOTS];

static double bits_after(size_t count, sable_ckks_encoding encoding) {
  const sable_vectors *in = encrypt_values(values, count, encoding);
  const sable_vectors *out = APPLY(sable_ckks_evaluator_bootstrap, evaluator, in);
  assert_int_equal(info_of(out).level, evaluator_info().top_level);
  assert_int_equal(info_of(out).count, info_of(in).count);
  assert_int_equal(info_of(out).slot_count, info_of(in).slot_count);
  return precision_of(out, values, count).worst_bits;
}

static void each_phase_of_the_chain_works(void **state) {
  (void)state;
  for (uint32_t depth = 1; depth <= 3; depth++) {
    open_small_keys(depth, 0);
    open_evaluator((sable_ckks_evaluator_options){0});
    check_full_slots();
  }
}

static void every_number_of_slots_works(void **state) {
  (void)state;
  for (uint32_t slots = 1; slots < SMALL_SLOTS; slots *= 2) {
    open_small_keys(1, slots);
    open_evaluator((sable_ckks_evaluator_options){.slot_count = slots});
    random_slots(values, slots);
    assert_true(bits_after(slots, (sable_ckks_encoding){.slot_count = slots}) >= 21);
    assert_true(bits_after(1, (sable_ckks_encoding){.slot_count = 1}) >= 21);
  }
}

/* These gather all their weight in one slot or one coefficient on the way. */
static void values_at_the_corners_work(void **state) {
  (void)state;
  open_small_keys(1, 0);
  open_evaluator((sable_ckks_evaluator_options){0});
  for (size_t i = 0; i < SMALL_SLOTS; i++) {
    values[i] = CMPLX(1, 1);
    values[SMALL_SLOTS + i] = i == 0 ? CMPLX(-1, 1) : 0;
  }
  assert_true(bits_after((size_t)2 * SMALL_SLOTS, (sable_ckks_encoding){.magnitude = 1.5}) >= 21);
}

static void errors_are_a_share_of_the_range(void **state) {
  (void)state;
  open_small_keys(1, 0);
  const double ranges[] = {0.01, 3, 1000, 0x1p20};
  for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++) {
    open_evaluator((sable_ckks_evaluator_options){.range = ranges[i]});
    random_square(values, SMALL_SLOTS, ranges[i]);
    const sable_ckks_encoding encoding = {.magnitude = 2 * ranges[i]};
    assert_true(bits_after(SMALL_SLOTS, encoding) >= 21 - log2(fmax(ranges[i], 1)));
  }
  /* Values that are known to be small get a narrower range. */
  random_slots(values, SMALL_SLOTS);
  assert_true(bits_after(SMALL_SLOTS, DEFAULTS) >= 21);
}

static void beyond_the_range_a_value_becomes_a_sine(void **state) {
  (void)state;
  open_small_keys(1, 4);
  open_evaluator((sable_ckks_evaluator_options){.slot_count = 4});
  const double complex given[] = {0.5, 8, 100, 4096.25};
  const sable_ckks_encoding encoding = {sizeof encoding, SABLE_CKKS_COMPLEX, 4, .magnitude = 5000};
  const sable_vectors *out =
      APPLY(sable_ckks_evaluator_bootstrap, evaluator, encrypt_values(given, 4, encoding));
  sable_plaintexts **plain = new_plaintexts();
  assert_ok(sable_vectors_decrypt(test_stream, plain, rig.secret, out));
  assert_refused(sable_ckks_decode(test_stream, (double *)values, 4, *plain, &encoding),
                 SABLE_ERROR_NOISE, "promise");

  const sable_vectors *small = APPLY(sable_ckks_multiply_clear, out, 1.0 / 128, 0);
  const sable_vectors *roomy = APPLY(sable_vectors_add, small, encrypt_number(0, DEFAULTS));
  assert_ok(sable_vectors_decrypt(test_stream, plain = new_plaintexts(), rig.secret, roomy));
  assert_ok(sable_ckks_decode(test_stream, (double *)values, 4, *plain, &encoding));
  const double angle = 2 * M_PI / 4096;
  assert_true(cabs(128 * values[0] - given[0]) < 0x1p-19);
  for (size_t i = 1; i < 4; i++)
    assert_true(cabs(128 * values[i] - sin(angle * creal(given[i])) / angle) < 0x1p-12);
}

static void arrays_of_any_length_work(void **state) {
  (void)state;
  open_small_keys(1, 0);
  open_evaluator((sable_ckks_evaluator_options){0});
  random_slots(values, (size_t)MOST_VECTORS * SMALL_SLOTS);
  assert_true(bits_after((size_t)5 * SMALL_SLOTS, DEFAULTS) >= 21);
  const sable_vectors *none = encrypt_values(values, 0, DEFAULTS);
  assert_int_equal(info_of(APPLY(sable_ckks_evaluator_bootstrap, evaluator, none)).count, 0);

  open_evaluator((sable_ckks_evaluator_options){.real = true});
  for (size_t i = 0; i < (size_t)MOST_VECTORS * SMALL_SLOTS; i++)
    values[i] = random_real();
  assert_true(bits_after((size_t)3 * SMALL_SLOTS, DEFAULTS) >= 21);
  assert_true(bits_after((size_t)MOST_VECTORS * SMALL_SLOTS, DEFAULTS) >= 21);
  assert_int_equal(evaluator_info().bootstrap_count, 3 + MOST_VECTORS);
}

static void other_scales_and_three_parts_work(void **state) {
  (void)state;
  open_small_keys(2, 0);
  open_evaluator((sable_ckks_evaluator_options){0});
  random_slots(values, SMALL_SLOTS);
  assert_true(bits_after(SMALL_SLOTS, (sable_ckks_encoding){.scale = 3e10, .levels_down = 2}) >=
              21);
  assert_true(bits_after(SMALL_SLOTS, (sable_ckks_encoding){.scale = 7e13, .levels_down = 2}) >=
              21);
  const sable_vectors *in = encrypt_values(values, SMALL_SLOTS, DEFAULTS);
  const sable_vectors *raw = APPLY(sable_vectors_multiply_raw, in, in);
  for (size_t i = 0; i < SMALL_SLOTS; i++)
    values[i] *= values[i];
  const sable_vectors *out = APPLY(sable_ckks_evaluator_bootstrap, evaluator, raw);
  assert_true(precision_of(out, values, SMALL_SLOTS).worst_bits >= 21);
}

static void a_saved_key_bootstraps(void **state) {
  (void)state;
  open_small_keys(1, 0);
  assert_ok(sable_server_key_save(rig.server, test_path("server.key"), false));
  sable_server_key_free(rig.server);
  assert_ok(sable_server_key_load(&rig.server, test_path("server.key")));
  open_evaluator((sable_ckks_evaluator_options){0});
  check_full_slots();
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_phase_of_the_chain_works),
      cmocka_unit_test(every_number_of_slots_works),
      cmocka_unit_test(values_at_the_corners_work),
      cmocka_unit_test(errors_are_a_share_of_the_range),
      cmocka_unit_test(beyond_the_range_a_value_becomes_a_sine),
      cmocka_unit_test(arrays_of_any_length_work),
      cmocka_unit_test(other_scales_and_three_parts_work),
      cmocka_unit_test(a_saved_key_bootstraps),
  };
  return cmocka_run_group_tests(tests, NULL, close_all);
}
