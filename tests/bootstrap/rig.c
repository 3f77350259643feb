#include "rig.h"

#include <stdlib.h>

enum { MOST_SLOTS = 1 << 15 };

sable_ckks_evaluator *evaluator;

int close_all(void **state) {
  sable_ckks_evaluator_free(evaluator);
  evaluator = NULL;
  return rig_close(state);
}

void open_keys(sable_ckks_bootstrap_needs needs, uint32_t slot_count,
               sable_rlwe_key_options options) {
  (void)close_all(NULL);
  needs.struct_size = sizeof needs;
  options.struct_size = sizeof options;
  options.stream = test_stream;
  rig.params.struct_size = sizeof rig.params;
  assert_ok(sable_ckks_bootstrap_params_choose(&rig.params, &needs));
  assert_ok(sable_rlwe_secret_key_generate(&rig.secret, &rig.params));
  assert_ok(sable_ckks_bootstrap_key_generate(&rig.server, rig.secret, slot_count, &options));
  rig.context = sable_secret_key_context(rig.secret);
}

void open_small_keys(uint32_t depth, uint32_t slot_count) {
  open_keys((sable_ckks_bootstrap_needs){.depth = depth,
                                         .polynomial_size = SMALL_SIZE,
                                         .allow_insecure = true},
            slot_count, (sable_rlwe_key_options){0});
}

void open_evaluator(sable_ckks_evaluator_options options) {
  sable_ckks_evaluator_free(evaluator);
  options.struct_size = sizeof options;
  assert_ok(sable_ckks_evaluator_create(test_stream, &evaluator, rig.server, &options));
}

sable_ckks_evaluator_info evaluator_info(void) {
  sable_ckks_evaluator_info info = {.struct_size = sizeof info};
  assert_ok(sable_ckks_evaluator_describe(&info, evaluator));
  return info;
}

void random_square(double complex *values, size_t count, double range) {
  for (size_t i = 0; i < count; i++) {
    const double real = random_real();
    values[i] = range * CMPLX(real, random_real());
  }
}

precision precision_of(const sable_vectors *vectors, const double complex *expected, size_t count) {
  static double complex values[MOST_SLOTS];
  const sable_ckks_encoding encoding = {sizeof encoding, .packing = SABLE_CKKS_COMPLEX};
  sable_plaintexts **plain = new_plaintexts();
  assert_true(count <= MOST_SLOTS);
  assert_ok(sable_vectors_decrypt(test_stream, plain, rig.secret, vectors));
  const double worst = plain_error(*plain, expected, count);
  assert_ok(sable_ckks_decode(test_stream, (double *)values, count, *plain, &encoding));
  double sum = 0;
  for (size_t i = 0; i < count; i++)
    sum += cabs(values[i] - expected[i]);
  return (precision){-log2(sum / (double)count), -log2(worst)};
}

static precision report(const char *what, const sable_vectors *vectors,
                        const double complex *expected) {
  const precision bits = precision_of(vectors, expected, rig.params.polynomial_size / 2);
  const sable_ckks_bounds bounds = bounds_of(vectors);
  print_message("N = %u, %s: %.1f bits on average, %.1f in the worst slot, %.1f by the bound\n",
                rig.params.polynomial_size, what, bits.average_bits, bits.worst_bits,
                -log2(bounds.noise + bounds.rounding));
  return bits;
}

void check_full_slots(void) {
  static double complex values[MOST_SLOTS];
  const size_t count = rig.params.polynomial_size / 2;
  random_square(values, count, 1);
  const sable_vectors *fresh =
      encrypt_values(values, count, (sable_ckks_encoding){.magnitude = M_SQRT2});
  const sable_vectors *low =
      APPLY(sable_vectors_drop_to_level, fresh, SABLE_CKKS_BOOTSTRAP_ENTRY_LEVEL);
  const sable_vectors *result = APPLY(sable_ckks_evaluator_bootstrap, evaluator, low);
  assert_int_equal(info_of(result).level, info_of(fresh).level);
  assert_true(bounds_of(result).scale == bounds_of(fresh).scale);
  const precision bits = report("one bootstrap", result, values);
  assert_true(bits.average_bits >= 21);
  assert_true(bits.worst_bits >= 19);
  assert_true(bounds_of(result).noise + bounds_of(result).rounding < 0x1p-14);
}

/* The factors lie on the unit circle, so that neither values nor errors fade. */
void check_rounds(uint32_t round_count) {
  static double complex values[MOST_SLOTS];
  static double complex turns[MOST_SLOTS];
  const size_t count = rig.params.polynomial_size / 2;
  const sable_ckks_evaluator_info before = evaluator_info();
  const uint32_t depth = before.top_level - SABLE_CKKS_BOOTSTRAP_ENTRY_LEVEL;
  random_slots(values, count);
  for (size_t i = 0; i < count; i++)
    turns[i] = cexp(I * M_PI * random_real());
  const sable_vectors *factor = encrypt_values(turns, count, DEFAULTS);
  sable_vectors **product = new_vectors();
  assert_ok(
      sable_vectors_slice(test_stream, product, encrypt_values(values, count, DEFAULTS), 0, 1));
  for (uint32_t step = 0; step <= round_count * depth; step++) {
    sable_vectors *earlier = *product;
    assert_ok(sable_ckks_evaluator_multiply(test_stream, product, evaluator, *product, factor));
    sable_vectors_free(earlier);
    for (size_t i = 0; i < count; i++)
      values[i] *= turns[i];
  }
  assert_int_equal(evaluator_info().bootstrap_count - before.bootstrap_count, round_count);
  assert_true(report("rounds of products", *product, values).worst_bits >= 15);
}
