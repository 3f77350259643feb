/* The public operations. Each builds its circuit for its operands' types, and runs it. */
#include "base/key.h"
#include "base/size.h"
#include "base/status.h"
#include "integer/accumulator.h"
#include "integer/circuits.h"
#include "integer/handle.h"

enum { MAX_OPERANDS = 3 };

typedef struct operation operation;
typedef sbl_integer build_function(sbl_circuit *circuit, const sbl_integer *operands,
                                   const operation *call);

struct operation {
  build_function *build;
  const sable_integers *operands[MAX_OPERANDS];
  size_t operand_count;
  size_t boolean_count; /* of the first operands, which must be booleans */
  sable_comparison comparison;
  sbl_clear clear;
  sbl_type type;
  sable_lookup_table table;
};

static sable_status check_operand(const sbl_engine *engine, const sable_integers *operand) {
  SBL_TRY(sbl_integers_check(engine->stream, operand));
  return sbl_owner_check(&operand->blocks->owner, &engine->key->common.owner,
                         "an array of integers");
}

static sable_status check_operands(const sbl_engine *engine, const operation *call) {
  for (size_t i = 0; i < call->operand_count; i++) {
    const sable_integers *operand = call->operands[i];
    SBL_TRY(check_operand(engine, operand));
    if (operand->count != call->operands[0]->count)
      return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the operands' lengths differ: %zu and %zu",
                      call->operands[0]->count, operand->count);
    if (i < call->boolean_count && (operand->type.bits != 1 || operand->type.is_signed))
      return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                      "booleans are needed, not integers of type %c%u; compare them with 0 first",
                      operand->type.is_signed ? 'i' : 'u', operand->type.bits);
  }
  return SABLE_OK;
}

/* An array whose blocks a circuit fills. */
static sable_status create_result(const sbl_engine *engine, sable_integers **out, sbl_type type,
                                  size_t count) {
  SBL_TRY(sbl_type_check(type));
  SBL_TRY(sbl_integers_create(out, type, count));
  return sbl_tfhe_blocks_create(engine->stream, &(*out)->blocks, &engine->key->common.owner,
                                engine->set, sbl_size_multiply(count, sbl_digit_count(type)), 1);
}

/* An array that is given twice is one input, so that the builder can fold and share more. */
static size_t declare_operands(sbl_circuit *circuit, sbl_integer *operands, sbl_array *inputs,
                               const operation *call) {
  size_t input_count = 0;
  for (size_t i = 0; i < call->operand_count; i++) {
    size_t first = 0;
    while (call->operands[first] != call->operands[i])
      first++;
    if (first < i) {
      operands[i] = operands[first];
    } else {
      operands[i] = sbl_integer_input(circuit, call->operands[i]->type);
      inputs[input_count++] = sbl_integers_array(call->operands[i]);
    }
  }
  return input_count;
}

static sable_status build_and_run(const sbl_engine *engine, sable_integers **out,
                                  sbl_circuit *circuit, const operation *call) {
  sbl_integer operands[MAX_OPERANDS];
  sbl_array inputs[MAX_OPERANDS];
  const size_t input_count = declare_operands(circuit, operands, inputs, call);
  const sbl_integer result = call->build(circuit, operands, call);
  sbl_integer_output(circuit, &result);
  sbl_program *program = NULL;
  SBL_TRY(sbl_circuit_compile(&program, circuit));
  sable_status status = create_result(engine, out, result.type, call->operands[0]->count);
  if (status == SABLE_OK) {
    const sbl_array output = sbl_integers_array(*out);
    status = sbl_array_run(engine, &output, 1, program, inputs, input_count, output.lane_count);
  }
  sbl_program_free(program);
  return sbl_integers_finish(out, status);
}

static sable_status clear_output(sable_integers **out) {
  if (!out)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the place for the result is NULL");
  *out = NULL;
  return SABLE_OK;
}

static sable_status perform(sable_stream *stream, sable_integers **out, const sable_server_key *key,
                            const operation *call) {
  SBL_TRY(clear_output(out));
  sbl_engine engine;
  SBL_TRY(sbl_engine_encrypted(&engine, stream, key));
  SBL_TRY(check_operands(&engine, call));
  sbl_circuit *circuit = NULL;
  SBL_TRY(sbl_circuit_create(&circuit));
  /* Results share ciphertexts with their operands and with each other, and so may their digits. */
  sbl_circuit_expect_copies(circuit, engine.copy_budget);
  const sable_status status = build_and_run(&engine, out, circuit, call);
  sbl_circuit_free(circuit);
  return status;
}

/* ---- Arithmetic ---- */

static sbl_integer build_add(sbl_circuit *circuit, const sbl_integer *in, const operation *call) {
  (void)call;
  return sbl_integer_add(circuit, sbl_common_type(in[0].type, in[1].type), &in[0], &in[1]);
}

sable_status sable_integers_add(sable_stream *stream, sable_integers **out,
                                const sable_server_key *key, const sable_integers *left,
                                const sable_integers *right) {
  const operation call = {.build = build_add, .operands = {left, right}, .operand_count = 2};
  return perform(stream, out, key, &call);
}

static sbl_integer build_subtract(sbl_circuit *circuit, const sbl_integer *in,
                                  const operation *call) {
  (void)call;
  return sbl_integer_subtract(circuit, sbl_common_type(in[0].type, in[1].type), &in[0], &in[1]);
}

sable_status sable_integers_subtract(sable_stream *stream, sable_integers **out,
                                     const sable_server_key *key, const sable_integers *left,
                                     const sable_integers *right) {
  const operation call = {.build = build_subtract, .operands = {left, right}, .operand_count = 2};
  return perform(stream, out, key, &call);
}

static sbl_integer build_cast(sbl_circuit *circuit, const sbl_integer *in, const operation *call) {
  return sbl_integer_cast(circuit, call->type, &in[0]);
}

sable_status sable_integers_cast(sable_stream *stream, sable_integers **out,
                                 const sable_server_key *key, sable_signedness signedness,
                                 uint32_t bits, const sable_integers *in) {
  operation call = {.build = build_cast, .operands = {in}, .operand_count = 1};
  SBL_TRY(clear_output(out));
  SBL_TRY(sbl_type_of(&call.type, signedness, bits));
  return perform(stream, out, key, &call);
}

/* ---- Comparisons ---- */

static sbl_integer build_compare(sbl_circuit *circuit, const sbl_integer *in,
                                 const operation *call) {
  const sbl_integer right =
      call->operand_count == 2 ? in[1] : sbl_integer_constant(circuit, call->clear);
  return sbl_integer_of_boolean(sbl_compare(circuit, &in[0], call->comparison, &right));
}

sable_status sable_integers_compare(sable_stream *stream, sable_integers **out,
                                    const sable_server_key *key, const sable_integers *left,
                                    sable_comparison comparison, const sable_integers *right) {
  const operation call = {.build = build_compare,
                          .operands = {left, right},
                          .operand_count = 2,
                          .comparison = comparison};
  return perform(stream, out, key, &call);
}

static operation clear_comparison(const sable_integers *left, sable_comparison comparison,
                                  sbl_clear right) {
  return (operation){.build = build_compare,
                     .operands = {left},
                     .operand_count = 1,
                     .comparison = comparison,
                     .clear = right};
}

sable_status sable_integers_compare_clear(sable_stream *stream, sable_integers **out,
                                          const sable_server_key *key, const sable_integers *left,
                                          sable_comparison comparison, int64_t right) {
  const operation call =
      clear_comparison(left, comparison, (sbl_clear){&right, sizeof right, true});
  return perform(stream, out, key, &call);
}

sable_status sable_integers_compare_wide(sable_stream *stream, sable_integers **out,
                                         const sable_server_key *key, const sable_integers *left,
                                         sable_comparison comparison, const void *right,
                                         size_t value_size) {
  SBL_TRY(clear_output(out));
  SBL_REQUIRE(left);
  SBL_REQUIRE(right);
  SBL_TRY(sbl_clear_size_check(value_size));
  const operation call =
      clear_comparison(left, comparison, (sbl_clear){right, value_size, left->type.is_signed});
  return perform(stream, out, key, &call);
}

/* ---- Booleans ---- */

static sbl_integer build_and(sbl_circuit *circuit, const sbl_integer *in, const operation *call) {
  (void)call;
  return sbl_integer_of_boolean(
      sbl_all(circuit, (sbl_value[]){in[0].digits[0], in[1].digits[0]}, 2));
}

sable_status sable_integers_and(sable_stream *stream, sable_integers **out,
                                const sable_server_key *key, const sable_integers *left,
                                const sable_integers *right) {
  const operation call = {
      .build = build_and, .operands = {left, right}, .operand_count = 2, .boolean_count = 2};
  return perform(stream, out, key, &call);
}

static sbl_integer build_or(sbl_circuit *circuit, const sbl_integer *in, const operation *call) {
  (void)call;
  return sbl_integer_of_boolean(
      sbl_any(circuit, (sbl_value[]){in[0].digits[0], in[1].digits[0]}, 2));
}

sable_status sable_integers_or(sable_stream *stream, sable_integers **out,
                               const sable_server_key *key, const sable_integers *left,
                               const sable_integers *right) {
  const operation call = {
      .build = build_or, .operands = {left, right}, .operand_count = 2, .boolean_count = 2};
  return perform(stream, out, key, &call);
}

static sbl_integer build_not(sbl_circuit *circuit, const sbl_integer *in, const operation *call) {
  (void)call;
  return sbl_integer_of_boolean(sbl_not(circuit, in[0].digits[0]));
}

sable_status sable_integers_not(sable_stream *stream, sable_integers **out,
                                const sable_server_key *key, const sable_integers *in) {
  const operation call = {
      .build = build_not, .operands = {in}, .operand_count = 1, .boolean_count = 1};
  return perform(stream, out, key, &call);
}

static sbl_integer build_select(sbl_circuit *circuit, const sbl_integer *in,
                                const operation *call) {
  return call->operand_count == 3 ? sbl_select(circuit, in[0].digits[0], &in[1], &in[2])
                                  : sbl_select_or_zero(circuit, in[0].digits[0], &in[1]);
}

sable_status sable_integers_select(sable_stream *stream, sable_integers **out,
                                   const sable_server_key *key, const sable_integers *condition,
                                   const sable_integers *if_true, const sable_integers *if_false) {
  const operation call = {.build = build_select,
                          .operands = {condition, if_true, if_false},
                          .operand_count = if_false ? 3 : 2,
                          .boolean_count = 1};
  return perform(stream, out, key, &call);
}

/* ---- Tables ---- */

static sbl_integer build_lookup(sbl_circuit *circuit, const sbl_integer *in,
                                const operation *call) {
  return sbl_integer_lookup(circuit, &call->table, call->type.is_signed, &in[0]);
}

sable_status sable_integers_lookup(sable_stream *stream, sable_integers **out,
                                   const sable_server_key *key, const sable_integers *in,
                                   const sable_lookup_table *table, sable_signedness signedness) {
  operation call = {.build = build_lookup, .operands = {in}, .operand_count = 1};
  SBL_TRY(clear_output(out));
  SBL_TRY(sbl_lookup_table_read(&call.table, table));
  SBL_TRY(sbl_type_of(&call.type, signedness, call.table.output_bits));
  return perform(stream, out, key, &call);
}

/* ---- Across the array ---- */

static sable_status sum_into(const sbl_engine *engine, const sable_integers *sum,
                             const sable_integers *in) {
  const sbl_array addend = sbl_integers_array(in);
  sbl_array total = {0};
  sbl_accumulator *accumulator = NULL;
  SBL_TRY(sbl_accumulator_create(&accumulator, engine, &sum->type, 1));
  if (in->seeded)
    sbl_accumulator_trust_lanes(accumulator);
  sable_status status = sbl_accumulator_add(accumulator, &addend);
  if (status == SABLE_OK)
    status = sbl_accumulator_finish(accumulator, &total);
  if (status == SABLE_OK)
    status = sable_buffer_copy(engine->stream, sum->blocks->words, total.blocks);
  sbl_array_free(engine, &total);
  sbl_accumulator_free(accumulator);
  return status;
}

sable_status sable_integers_sum(sable_stream *stream, sable_integers **out,
                                const sable_server_key *key, const sable_integers *in) {
  SBL_TRY(clear_output(out));
  sbl_engine engine;
  SBL_TRY(sbl_engine_encrypted(&engine, stream, key));
  SBL_TRY(check_operand(&engine, in));
  sable_status status = create_result(&engine, out, sbl_sum_type(in->type, in->count), 1);
  if (status == SABLE_OK)
    status = sum_into(&engine, *out, in);
  return sbl_integers_finish(out, status);
}
