/* The named set keeps its precision, over twenty rounds where a GPU makes them quick. */
#include "rig.h"

static void the_named_set_keeps_its_precision(void **state) {
  (void)state;
  open_keys((sable_ckks_bootstrap_needs){0}, 0, (sable_rlwe_key_options){0});
  open_evaluator((sable_ckks_evaluator_options){0});
  assert_int_equal(evaluator_info().top_level, SABLE_CKKS_BOOTSTRAP_ENTRY_LEVEL + 13);
  assert_true(evaluator_info().log2_failure < -138);
  check_full_slots();
  if (sable_device_kind_of(sable_stream_device(test_stream)) != SABLE_DEVICE_CPU)
    check_rounds(20);
}

static void sparse_slots_keep_it_too(void **state) {
  (void)state;
  enum { SLOTS = 256 };
  double complex values[SLOTS];
  random_slots(values, SLOTS);
  open_keys((sable_ckks_bootstrap_needs){0}, SLOTS, (sable_rlwe_key_options){0});
  open_evaluator((sable_ckks_evaluator_options){.slot_count = SLOTS});
  const sable_vectors *in =
      encrypt_values(values, SLOTS, (sable_ckks_encoding){.slot_count = SLOTS});
  const precision bits =
      precision_of(APPLY(sable_ckks_evaluator_bootstrap, evaluator, in), values, SLOTS);
  print_message("%.1f bits on average, %.1f in the worst slot\n", bits.average_bits,
                bits.worst_bits);
  assert_true(bits.average_bits >= 21 && bits.worst_bits >= 19);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {cmocka_unit_test(the_named_set_keeps_its_precision),
                                     cmocka_unit_test(sparse_slots_keep_it_too)};
  return cmocka_run_group_tests(tests, NULL, close_all);
}
