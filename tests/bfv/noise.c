/* The noise bound against measured noise, where an average-case bound would fail. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "growth.h"
#include "rlwe/array.h"

static void open_usual(rig *keys, uint32_t depth, bool rotates) {
  rig_open_small(keys, (sable_bfv_needs){.depth = depth, .plain_modulus = USUAL_PLAIN_MODULUS},
                 rotates);
}

static sable_vectors *encrypt_random(const rig *keys, size_t count, bool in_public) {
  residue *slots = rig_random(keys, count);
  sable_vectors *vectors = rig_encrypt(keys, slots, count, in_public);
  free(slots);
  return vectors;
}

/* The true budget is above the promised one, by at most `slack` bits. */
static void check_bound(const rig *keys, const sable_vectors *vectors, double slack) {
  const double measured = rig_measure(keys, vectors);
  const double promised = rig_noise(vectors).budget;
  if (measured < promised || measured > promised + slack)
    fail_msg("the budget is %.2f, for %.2f promised", measured, promised);
}

static void guard_is_within_two_levels(void **state) {
  (void)state;
  static const sable_bfv_needs cases[] = {
      {.depth = 1, .plain_modulus = 12289},
      {.depth = 10, .plain_modulus = USUAL_PLAIN_MODULUS},
      {.depth = 6, .plain_bits = 45, .word_bits = 64},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    rig keys;
    rig_open_small(&keys, cases[i], false);
    for (growth_kind kind = 0; kind < GROWTH_KIND_COUNT; kind++)
      check_growth(&keys, kind);
    rig_close(&keys);
  }
}

/* A key with one large value at a root makes all its products noisy. */
static void bound_holds_for_many_keys(void **state) {
  (void)state;
  for (int trial = 0; trial < 16; trial++) {
    rig keys;
    open_usual(&keys, 5, false);
    sable_vectors *first = encrypt_random(&keys, 4, trial % 2 != 0);
    sable_vectors *power = NULL;
    sable_vectors *next = NULL;
    assert_ok(sable_vectors_square(test_stream, &power, keys.server, first));
    do
      check_bound(&keys, power, 30);
    while (rig_replace(&power, &next,
                       sable_vectors_multiply(test_stream, &next, keys.server, power,
                                              trial % 4 < 2 ? power : first)) == SABLE_OK);
    sable_vectors_free(power);
    sable_vectors_free(first);
    rig_close(&keys);
  }
}

static void single_steps_have_tight_bounds(void **state) {
  (void)state;
  rig keys;
  open_usual(&keys, 40, false); /* Q is beyond a double's range */
  assert_true(keys.info.modulus_bits > 1100);
  for (int in_public = 0; in_public < 2; in_public++) {
    sable_vectors *fresh = encrypt_random(&keys, 4, in_public);
    sable_vectors *out = NULL;
    check_bound(&keys, fresh, 2.5);
    assert_ok(sable_vectors_square(test_stream, &out, keys.server, fresh));
    check_bound(&keys, out, 3.5);
    sable_vectors_free(out);
    assert_ok(sable_vectors_drop_to_level(test_stream, &out, fresh, 0));
    check_bound(&keys, out, 2.5);
    sable_vectors_free(out);
    sable_vectors_free(fresh);
  }
  rig_close(&keys);
}

static void doubling_is_refused_in_time(void **state) {
  (void)state;
  rig keys;
  open_usual(&keys, 0, false);
  residue *slots = rig_random(&keys, 1);
  sable_vectors *sum = rig_encrypt(&keys, slots, 1, true);
  sable_vectors *next = NULL;
  sable_status status = SABLE_OK;
  while ((status = sable_vectors_add(test_stream, &next, sum, sum)) == SABLE_OK) {
    (void)rig_replace(&sum, &next, status);
    for (size_t i = 0; i < keys.slot_count; i++)
      slots[i] = rig_add(&keys, slots[i], slots[i]);
    check_bound(&keys, sum, 2.5);
  }
  assert_refused(status, SABLE_ERROR_NOISE, "this sum might decrypt wrongly");
  assert_int_equal(rig_count_wrong(&keys, sum, slots), 0);
  sable_vectors_free(sum);
  free(slots);
  rig_close(&keys);
}

/* The sum of all slots multiplies one coefficient of the noise by N, not by its root. */
static void sums_of_slots_stay_within_the_bound(void **state) {
  (void)state;
  rig keys;
  open_usual(&keys, 2, true);
  sable_vectors *sum = encrypt_random(&keys, 8, true);
  sable_vectors *next = NULL;
  int count = 0;
  for (; sable_vectors_sum_slots(test_stream, &next, keys.server, sum) == SABLE_OK; count++) {
    (void)rig_replace(&sum, &next, SABLE_OK);
    check_bound(&keys, sum, 9);
  }
  assert_true(count >= 5);
  sable_vectors_free(sum);
  rig_close(&keys);
}

static void bound_ignores_the_values(void **state) {
  (void)state;
  rig keys;
  open_usual(&keys, 2, false);
  residue *slots = worst_plaintext(&keys);
  double budgets[2];
  for (int i = 0; i < 2; i++) {
    sable_plaintexts *plain = rig_encode(test_stream, &keys, slots, 1);
    sable_vectors *held = rig_encrypt(&keys, slots, 1, false);
    sable_vectors *next = NULL;
    for (int term = 0; term < 200; term++)
      assert_ok(
          rig_replace(&held, &next, sable_vectors_add_plain(test_stream, &next, held, plain)));
    assert_ok(
        rig_replace(&held, &next, sable_vectors_multiply_plain(test_stream, &next, held, plain)));
    assert_ok(
        rig_replace(&held, &next, sable_vectors_square(test_stream, &next, keys.server, held)));
    assert_true(rig_measure(&keys, held) > rig_noise(held).budget);
    budgets[i] = rig_noise(held).budget;
    sable_vectors_free(held);
    sable_plaintexts_free(plain);
    memset(slots, 0, keys.slot_count * sizeof *slots);
  }
  assert_true(budgets[0] == budgets[1]);
  free(slots);
  rig_close(&keys);
}

/* The rotation is the one with the most key switches. */
static void add_rotations(const rig *keys, sable_vectors **held, int64_t term_count) {
  sable_vectors *next = NULL;
  assert_ok(
      rig_replace(held, &next, sable_vectors_rotate(test_stream, &next, keys->server, *held, -1)));
  assert_ok(rig_replace(held, &next,
                        sable_vectors_multiply_clear(test_stream, &next, *held, term_count)));
}

static void run_the_stated_room(const sable_bfv_needs *needs, growth_kind kind) {
  rig keys;
  rig_open_small(&keys, *needs, true);
  residue *slots = rig_random(&keys, 1);
  sable_plaintexts *plain = rig_encode(test_stream, &keys, slots, 1);
  sable_vectors *first = rig_encrypt(&keys, slots, 1, true);
  sable_vectors *held = rig_encrypt(&keys, slots, 1, true);
  sable_vectors *next = NULL;
  add_rotations(&keys, &first, needs->term_count);
  add_rotations(&keys, &held, needs->term_count);
  for (uint32_t i = 0; i < needs->depth; i++) {
    assert_ok(rig_replace(&held, &next,
                          kind == BY_THE_WORST_PLAINTEXT
                              ? sable_vectors_multiply_plain(test_stream, &next, held, plain)
                              : sable_vectors_multiply(test_stream, &next, keys.server, held,
                                                       kind == BY_ITSELF ? held : first)));
    add_rotations(&keys, &held, needs->term_count);
  }
  const int64_t vector_count = (int64_t)(needs->summed_count / keys.slot_count);
  assert_ok(rig_replace(&held, &next,
                        sable_vectors_multiply_clear(test_stream, &next, held, vector_count)));
  assert_ok(
      rig_replace(&held, &next, sable_vectors_sum_slots(test_stream, &next, keys.server, held)));
  assert_true(rig_noise(held).budget >= needs->spare_bits);
  check_bound(&keys, held, 100);
  sable_vectors_free(held);
  sable_vectors_free(first);
  sable_plaintexts_free(plain);
  free(slots);
  rig_close(&keys);
}

static void parameters_have_the_stated_room(void **state) {
  (void)state;
  static const sable_bfv_needs cases[] = {
      {.depth = 0, .plain_bits = 16, .term_count = 1, .summed_count = 1024},
      {.depth = 1, .plain_bits = 29, .term_count = 100, .summed_count = 1024, .spare_bits = 11},
      {.depth = 3, .plain_bits = 96, .term_count = 4, .summed_count = 1 << 24},
      {.depth = 7, .plain_bits = 20, .term_count = 4, .summed_count = 1024},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    run_the_stated_room(&cases[i], BY_ITSELF);
    run_the_stated_room(&cases[i], BY_THE_SAME_VECTOR);
    run_the_stated_room(&cases[i], BY_THE_WORST_PLAINTEXT);
  }
}

static void refusal_names_the_depth_and_the_level(void **state) {
  (void)state;
  rig keys;
  open_usual(&keys, 3, false);
  sable_vectors *held = encrypt_random(&keys, 1, true);
  sable_vectors *next = NULL;
  for (uint32_t i = 0; i < keys.info.depth; i++)
    assert_ok(
        rig_replace(&held, &next, sable_vectors_square(test_stream, &next, keys.server, held)));
  assert_refused(sable_vectors_square(test_stream, &next, keys.server, held), SABLE_ERROR_NOISE,
                 "make keys for depth");
  assert_null(next);
  assert_int_equal(strtoul(strrchr(sable_last_error(), ' '), NULL, 10), keys.info.depth + 1);

  assert_ok(sable_vectors_drop_to_level(test_stream, &next, held, rig_noise(held).lowest_level));
  check_bound(&keys, next, 30);
  sable_vectors_free(held);
  assert_refused(sable_vectors_square(test_stream, &held, keys.server, next), SABLE_ERROR_NOISE,
                 "drop fewer levels");
  sable_vectors_free(next);
  rig_close(&keys);
}

/* Q has primes of 29 bits, and P has one. */
static void open_by_hand(rig *keys, uint32_t modulus_count, uint32_t digit_size) {
  sable_rlwe_params params = {.struct_size = sizeof params,
                              .polynomial_size = 1024,
                              .word_bits = 64,
                              .slot_generator = 3,
                              .modulus_count = modulus_count,
                              .special_count = 1,
                              .digit_size = digit_size,
                              .allow_insecure = true};
  const uint64_t plain = USUAL_PLAIN_MODULUS;
  assert_ok(sable_ring_find_primes(params.primes, modulus_count + 1, 1024, UINT64_C(1) << 29));
  assert_ok(sable_bfv_params_complete(&params, &plain, 1));
  rig_open_params(keys, &params, true);
}

static void digits_larger_than_p_are_counted(void **state) {
  (void)state;
  static const uint32_t digit_sizes[] = {5, 24};
  for (size_t i = 0; i < 2; i++) {
    rig keys;
    open_by_hand(&keys, 24, digit_sizes[i]);
    sable_vectors *fresh = encrypt_random(&keys, 2, false);
    sable_vectors *raw = NULL;
    sable_vectors *out = NULL;
    assert_ok(sable_vectors_multiply_raw(test_stream, &raw, fresh, fresh));
    const sable_status status = sable_vectors_relinearize(test_stream, &out, keys.server, raw);
    if (digit_sizes[i] == 24) {
      assert_refused(status, SABLE_ERROR_NOISE, "key switch");
      assert_int_equal(rig_noise(raw).depth_left, 0);
    } else {
      assert_ok(status);
      check_bound(&keys, out, 2.5);
    }
    sable_vectors_free(out);
    sable_vectors_free(raw);
    sable_vectors_free(fresh);
    rig_close(&keys);
  }
}

static void files_with_an_impossible_bound_are_refused(void **state) {
  (void)state;
  static const sbl_rlwe_state states[] = {{{-0.5}},     {{-1e9}},       {{-INFINITY}},
                                          {{-9, -1}},   {{-9, 1e12}},   {{-9, 0.5}},
                                          {{-9, 1, 1}}, {{-9, 0, 0, 1}}};
  rig keys;
  open_usual(&keys, 1, false);
  sable_vectors *vectors = encrypt_random(&keys, 1, false);
  for (size_t i = 0; i < sizeof states / sizeof *states; i++) {
    sable_vectors *loaded = NULL;
    vectors->array.shape.state = states[i];
    assert_ok(sable_vectors_save(test_stream, vectors, test_path("bound")));
    assert_refused(sable_vectors_load(test_stream, &loaded, test_path("bound")), SABLE_ERROR_FORMAT,
                   "");
  }
  sable_vectors_free(vectors);
  rig_close(&keys);
}

/* One prime has room for the rounding of two parts, but not for that of three. */
static void a_drop_without_room_is_refused(void **state) {
  (void)state;
  rig keys;
  open_by_hand(&keys, 3, 1);
  sable_vectors *fresh = encrypt_random(&keys, 1, true);
  sable_vectors *raw = NULL;
  sable_vectors *next = NULL;
  assert_ok(sable_vectors_multiply_raw(test_stream, &raw, fresh, fresh));
  const uint32_t lowest = rig_noise(raw).lowest_level;
  assert_true(lowest > 0);
  assert_refused(sable_vectors_drop_to_level(test_stream, &next, raw, lowest - 1),
                 SABLE_ERROR_NOISE, "keep them at level");
  assert_ok(sable_vectors_drop_to_level(test_stream, &next, raw, lowest));
  check_bound(&keys, next, 6);
  sable_vectors_free(next);
  sable_vectors_free(raw);
  sable_vectors_free(fresh);
  rig_close(&keys);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(guard_is_within_two_levels),
      cmocka_unit_test(bound_holds_for_many_keys),
      cmocka_unit_test(single_steps_have_tight_bounds),
      cmocka_unit_test(doubling_is_refused_in_time),
      cmocka_unit_test(sums_of_slots_stay_within_the_bound),
      cmocka_unit_test(bound_ignores_the_values),
      cmocka_unit_test(parameters_have_the_stated_room),
      cmocka_unit_test(refusal_names_the_depth_and_the_level),
      cmocka_unit_test(digits_larger_than_p_are_counted),
      cmocka_unit_test(files_with_an_impossible_bound_are_refused),
      cmocka_unit_test(a_drop_without_room_is_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
