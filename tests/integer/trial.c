#include "trial.h"

trial now;

void trial_begin(sable_expression_form form, size_t lane_count) {
  now = (trial){.lane_count = lane_count};
  assert_ok(sable_expression_create(&now.expression));
  sable_expression_set_form(now.expression, form);
}

static void check_simulated(void) {
  static int64_t actual[MAX_OUTPUTS][MAX_LANES];
  sable_clear_input inputs[MAX_INPUTS];
  sable_clear_output outputs[MAX_OUTPUTS];
  for (size_t i = 0; i < now.input_count; i++)
    inputs[i] = (sable_clear_input){now.inputs[i].values, sizeof(int64_t), now.lane_count};
  for (size_t i = 0; i < now.output_count; i++)
    outputs[i] = (sable_clear_output){actual[i], sizeof(int64_t), now.lane_count};
  assert_ok(sable_expression_simulate(outputs, now.output_count, now.expression, inputs,
                                      now.input_count));
  for (size_t i = 0; i < now.output_count; i++) {
    sable_signedness signedness = SABLE_UNSIGNED;
    uint32_t bits = 0;
    assert_ok(sable_term_type(&signedness, &bits, now.outputs[i].term));
    assert_int_equal(signedness, signedness_of(now.outputs[i].type));
    assert_int_equal(bits, now.outputs[i].type.bits);
    assert_memory_equal(actual[i], now.outputs[i].values, now.lane_count * sizeof(int64_t));
  }
}

static void check_encrypted(void) {
  sable_integers *inputs[MAX_INPUTS];
  sable_integers *outputs[MAX_OUTPUTS];
  for (size_t i = 0; i < now.input_count; i++) {
    const mirror *in = &now.inputs[i];
    assert_ok(sable_integers_encrypt(test_stream, &inputs[i], keys.secret, signedness_of(in->type),
                                     in->type.bits, in->values, sizeof(int64_t), now.lane_count));
  }
  assert_ok(sable_expression_run(test_stream, outputs, now.output_count, keys.server,
                                 now.expression, (const sable_integers *const *)inputs,
                                 now.input_count));
  for (size_t k = 0; k < now.output_count; k++)
    EXPECT(outputs[k], now.outputs[k].type, now.lane_count, now.outputs[k].values[i]);
  for (size_t i = 0; i < now.input_count; i++)
    sable_integers_free(inputs[i]);
}

void trial_finish(bool is_encrypted) {
  check_simulated();
  if (is_encrypted)
    check_encrypted();
  sable_expression_free(now.expression);
}
