/* Gates against C's operators, on both orders of a lookup, and their noise against the model. */
#include "sable/gates.h"

#include <math.h>

#include "measure.h"

enum { COUNT = 43, OPERAND_COUNT = 3, GATE_COUNT = SABLE_GATE_XNOR + 1 };

static bool clear_gate(sable_gate gate, bool left, bool right) {
  const bool results[] = {[SABLE_GATE_AND] = left && right,    [SABLE_GATE_OR] = left || right,
                          [SABLE_GATE_XOR] = left != right,    [SABLE_GATE_NAND] = !(left && right),
                          [SABLE_GATE_NOR] = !(left || right), [SABLE_GATE_XNOR] = left == right};
  return results[gate];
}

/* An array beside its clear values. */
typedef struct wire {
  sable_tfhe_booleans *bits;
  bool values[COUNT];
} wire;

/* Operand j has bit j of the index, so that together they take all values. */
static wire operand(const sable_secret_key *key, unsigned number) {
  wire made;
  for (size_t i = 0; i < COUNT; i++)
    made.values[i] = i >> number & 1;
  assert_ok(sable_tfhe_booleans_encrypt(test_stream, &made.bits, key, made.values, COUNT));
  return made;
}

static wire checked(const sable_secret_key *key, wire made) {
  bool actual[COUNT];
  assert_int_equal(sable_tfhe_booleans_count(made.bits), COUNT);
  assert_ok(sable_tfhe_booleans_decrypt(test_stream, actual, COUNT, key, made.bits));
  assert_memory_equal(actual, made.values, sizeof actual);
  return made;
}

static wire gate_of(key_pair pair, sable_gate gate, const wire *left, const wire *right) {
  wire made;
  assert_ok(sable_tfhe_booleans_gate(test_stream, &made.bits, pair.server, gate, left->bits,
                                     right->bits));
  for (size_t i = 0; i < COUNT; i++)
    made.values[i] = clear_gate(gate, left->values[i], right->values[i]);
  return checked(pair.secret, made);
}

static wire mux_of(key_pair pair, const wire *condition, const wire *if_true,
                   const wire *if_false) {
  wire made;
  assert_ok(sable_tfhe_booleans_mux(test_stream, &made.bits, pair.server, condition->bits,
                                    if_true->bits, if_false->bits));
  for (size_t i = 0; i < COUNT; i++)
    made.values[i] = condition->values[i] ? if_true->values[i] : if_false->values[i];
  return checked(pair.secret, made);
}

static wire not_of(key_pair pair, const wire *in) {
  wire made;
  assert_ok(sable_tfhe_booleans_not(test_stream, &made.bits, in->bits));
  for (size_t i = 0; i < COUNT; i++)
    made.values[i] = !in->values[i];
  return checked(pair.secret, made);
}

/* Every truth table, and then a random circuit that feeds gates their own results. */
static void check_gates(const sable_tfhe_params *params, size_t depth) {
  const key_pair pair = key_pair_generate(params);
  wire wires[OPERAND_COUNT];
  for (unsigned i = 0; i < OPERAND_COUNT; i++)
    wires[i] = checked(pair.secret, operand(pair.secret, i));
  for (sable_gate gate = 0; gate < (sable_gate)GATE_COUNT; gate++)
    sable_tfhe_booleans_free(gate_of(pair, gate, &wires[0], &wires[1]).bits);
  sable_tfhe_booleans_free(mux_of(pair, &wires[0], &wires[1], &wires[2]).bits);
  for (size_t step = 0; step < depth; step++) {
    wire *target = &wires[step % OPERAND_COUNT];
    const wire *other = &wires[test_random() % OPERAND_COUNT];
    wire fresh = operand(pair.secret, (unsigned)(test_random() % 5));
    wire mixed = gate_of(pair, (sable_gate)(step % GATE_COUNT), target, other);
    wire negated = not_of(pair, &mixed);
    const wire next = mux_of(pair, &fresh, &negated, target);
    sable_tfhe_booleans_free(fresh.bits);
    sable_tfhe_booleans_free(mixed.bits);
    sable_tfhe_booleans_free(negated.bits);
    sable_tfhe_booleans_free(target->bits);
    *target = next;
  }
  for (size_t i = 0; i < OPERAND_COUNT; i++)
    sable_tfhe_booleans_free(wires[i].bits);
  key_pair_free(pair);
}

static sable_tfhe_params short_boolean_params(void) {
  sable_tfhe_params params = named_params("boolean");
  params.lwe_dimension = 24;
  params.allow_insecure = true;
  return params;
}

static void the_boolean_set(void **state) {
  (void)state;
  const sable_tfhe_params params = affordable_params("boolean");
  check_gates(&params, test_on_cpu() ? 0 : 12);
}

static void small_sets_whole_and_in_chunks(void **state) {
  (void)state;
  const sable_tfhe_params sets[] = {short_boolean_params(), named_params("insecure-test")};
  for (size_t i = 0; i < 4; i++) {
    sable_stream_set_budget(test_stream, i < 2 ? 200000 : 0);
    check_gates(&sets[i % 2], 6);
  }
}

/* The mean squared distance of exported bits from plus or minus 1/8. Frees the bits. */
static double bit_variance(sable_tfhe_booleans *bits, const sable_tfhe_params *params,
                           const sable_secret_key *key, const bool *values) {
  const size_t count = sable_tfhe_booleans_count(bits);
  const size_t length = params->lwe_dimension + 1;
  const uint8_t *large = NULL;
  const uint8_t *small = NULL;
  assert_ok(sable_tfhe_secret_key_raw(&large, &small, key));
  uint32_t *words = test_calloc(count * length, sizeof *words);
  assert_ok(sable_tfhe_booleans_export(test_stream, words, count * length * sizeof *words, bits));
  double sum = 0;
  for (size_t i = 0; i < count; i++) {
    uint32_t error = words[i * length + length - 1] - ((values[i] ? 1U : 7U) << 29);
    for (size_t j = 0; j < length - 1; j++)
      error -= small[j] * words[i * length + j];
    sum += squared((uint64_t)error << 32);
  }
  test_free(words);
  sable_tfhe_booleans_free(bits);
  return sum / (double)count;
}

/* With rotations that are noisier than the keyswitch, so that a mux's second one shows. */
static void results_have_the_modelled_noise(void **state) {
  (void)state;
  enum { SAMPLES = 1500 };
  sable_tfhe_params params = short_boolean_params();
  params.glwe_dimension = 1;
  params.polynomial_size = 256;
  params.glwe_noise.deviation = 5e-8;
  const sable_tfhe_params_info model = params_info(&params);
  sable_tfhe_gates_info gates = {.struct_size = sizeof gates};
  assert_ok(sable_tfhe_gates_describe(&gates, &params));
  assert_true(gates.mux_variance > 1.8 * model.result_variance);

  const key_pair pair = typical_keys(&params);
  bool values[SAMPLES];
  for (size_t i = 0; i < SAMPLES; i++)
    values[i] = test_random() % 2;
  sable_tfhe_booleans *in[OPERAND_COUNT];
  for (size_t i = 0; i < OPERAND_COUNT; i++)
    assert_ok(sable_tfhe_booleans_encrypt(test_stream, &in[i], pair.secret, values, SAMPLES));
  sable_tfhe_booleans *both = NULL;
  sable_tfhe_booleans *picked = NULL;
  assert_ok(
      sable_tfhe_booleans_gate(test_stream, &both, pair.server, SABLE_GATE_AND, in[0], in[1]));
  assert_ok(sable_tfhe_booleans_mux(test_stream, &picked, pair.server, in[0], in[1], in[2]));
  const double first_step = 1.0 / params.lwe_dimension;
  int agreed = agrees("and", bit_variance(both, &params, pair.secret, values),
                      model.result_variance, first_step * model.result_variance, SAMPLES);
  agreed += agrees("mux", bit_variance(picked, &params, pair.secret, values), gates.mux_variance,
                   first_step * gates.mux_variance, SAMPLES);
  for (size_t i = 0; i < OPERAND_COUNT; i++)
    agreed += agrees("fresh", bit_variance(in[i], &params, pair.secret, values),
                     model.fresh_variance, 0, SAMPLES);
  key_pair_free(pair);
  assert_int_equal(agreed, 2 + OPERAND_COUNT);
}

static void every_named_set_keeps_its_bound(void **state) {
  (void)state;
  for (size_t i = 0; sable_tfhe_params_name_at(i); i++) {
    const sable_tfhe_params params = named_params(sable_tfhe_params_name_at(i));
    sable_tfhe_gates_info info = {.struct_size = sizeof info};
    assert_ok(sable_tfhe_gates_describe(&info, &params));
    assert_true(info.log2_mux_failure < -128);
    assert_true(info.log2_xor_failure < info.log2_and_failure &&
                info.log2_and_failure < info.log2_mux_failure);
    if (params.message_bits == 1)
      print_message("  and 2^%.1f, xor 2^%.1f, mux 2^%.1f\n", info.log2_and_failure,
                    info.log2_xor_failure, info.log2_mux_failure);
  }
}

static void bits_go_to_blocks_and_words_and_back(void **state) {
  (void)state;
  const wire in = operand(keys.secret, 1);
  sable_tfhe_blocks *blocks = NULL;
  assert_ok(sable_tfhe_booleans_to_blocks(test_stream, &blocks, in.bits));
  wire back = in;
  assert_ok(sable_tfhe_booleans_from_blocks(test_stream, &back.bits, blocks));
  uint32_t values[COUNT];
  for (size_t i = 0; i < COUNT; i++)
    values[i] = 8 * in.values[i];
  expect_values(blocks, keys.secret, values, COUNT);

  const sable_tfhe_params params = named_params("insecure-test");
  sable_key_info info = {.struct_size = sizeof info};
  assert_ok(sable_secret_key_describe(&info, keys.secret));
  const size_t size = COUNT * params_info(&params).block_size;
  void *words = test_malloc(size);
  assert_ok(sable_tfhe_booleans_export(test_stream, words, size, back.bits));
  sable_tfhe_booleans_free(back.bits);
  assert_ok(
      sable_tfhe_booleans_import(test_stream, &back.bits, &params, &info.fingerprint, words, size));
  sable_tfhe_booleans_free(gate_of(keys, SABLE_GATE_OR, &back, &in).bits);
  test_free(words);
  sable_tfhe_booleans_free(back.bits);
  sable_tfhe_booleans_free(in.bits);
}

static void misuse_is_refused(void **state) {
  (void)state;
  sable_tfhe_booleans *ours = operand(keys.secret, 0).bits;
  sable_tfhe_booleans *theirs = operand(other_keys.secret, 0).bits;
  sable_tfhe_booleans *empty = NULL;
  sable_tfhe_booleans *out = NULL;
  assert_ok(sable_tfhe_booleans_encrypt(test_stream, &empty, keys.secret, NULL, 0));
  const sable_gate gate = SABLE_GATE_AND;
  assert_refused(sable_tfhe_booleans_gate(test_stream, &out, keys.server, gate, ours, theirs),
                 SABLE_ERROR_KEY, "bits");
  assert_refused(sable_tfhe_booleans_gate(test_stream, &out, keys.server, gate, ours, empty),
                 SABLE_ERROR_ARGUMENT, "43 and 0");
  assert_refused(
      sable_tfhe_booleans_gate(test_stream, &out, keys.server, (sable_gate)GATE_COUNT, ours, ours),
      SABLE_ERROR_ARGUMENT, "no gate");
  assert_refused(sable_tfhe_booleans_mux(test_stream, &out, keys.server, ours, ours, NULL),
                 SABLE_ERROR_ARGUMENT, "NULL");
  assert_refused(sable_tfhe_booleans_mux(test_stream, &out, other_keys.server, ours, ours, ours),
                 SABLE_ERROR_KEY, "bits");
  assert_null(out);
  assert_ok(sable_tfhe_booleans_mux(test_stream, &out, keys.server, empty, empty, empty));
  sable_tfhe_booleans_free(out);
  assert_ok(sable_tfhe_booleans_gate(test_stream, &out, keys.server, gate, empty, empty));
  assert_int_equal(sable_tfhe_booleans_count(out), 0);
  sable_tfhe_booleans_free(out);
  sable_tfhe_booleans_free(empty);
  sable_tfhe_booleans_free(theirs);
  sable_tfhe_booleans_free(ours);
}

static void noisy_operands_are_refused(void **state) {
  (void)state;
  const sable_tfhe_params params = named_params("boolean");
  const key_pair pair = key_pair_generate(&params);
  const uint32_t zero = 0;
  const int32_t factor = 1150;
  sable_tfhe_blocks *fresh = encrypted(pair.secret, &zero, 1);
  sable_tfhe_blocks *noisy = NULL;
  sable_tfhe_booleans *bits = NULL;
  sable_tfhe_booleans *out = NULL;
  assert_ok(sable_tfhe_blocks_multiply_clear(test_stream, &noisy, fresh, &factor, 1));
  assert_ok(sable_tfhe_booleans_from_blocks(test_stream, &bits, noisy));
  assert_refused(
      sable_tfhe_booleans_gate(test_stream, &out, pair.server, SABLE_GATE_OR, bits, bits),
      SABLE_ERROR_NOISE, "2^-64");
  assert_refused(sable_tfhe_booleans_mux(test_stream, &out, pair.server, bits, bits, bits),
                 SABLE_ERROR_NOISE, "2^-64");
  sable_tfhe_booleans_free(bits);
  sable_tfhe_blocks_free(noisy);
  sable_tfhe_blocks_free(fresh);
  key_pair_free(pair);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(small_sets_whole_and_in_chunks),
      cmocka_unit_test(the_boolean_set),
      cmocka_unit_test(results_have_the_modelled_noise),
      cmocka_unit_test(every_named_set_keeps_its_bound),
      cmocka_unit_test(bits_go_to_blocks_and_words_and_back),
      cmocka_unit_test(misuse_is_refused),
      cmocka_unit_test(noisy_operands_are_refused),
  };
  return cmocka_run_group_tests(tests, keys_set_up, keys_tear_down);
}
