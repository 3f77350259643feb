#include "table/packed/evaluate.h"

#include "base/memory.h"
#include "base/size.h"
#include "device/device.h"

/* Room, in values, for what a step holds beside its operands: loose vectors, a tensor. */
enum { SCRATCH_VALUES = 3 };

static void find_last_uses(const sbl_packed_evaluator *evaluator) {
  const sbl_plan *plan = evaluator->plan;
  for (size_t i = 0; i < plan->node_count; i++)
    for (size_t j = 0; j < plan->nodes[i].operand_count; j++)
      evaluator->last_uses[plan->nodes[i].operands[j]] = i;
  for (size_t i = 0; i < plan->select.output_count; i++)
    evaluator->last_uses[plan->select.outputs[i].node] = SBL_NONE;
}

/* Whether this use of an operand is its very last. A square names its operand twice. */
static bool ends_operand(const sbl_packed_evaluator *evaluator, size_t node, size_t operand) {
  const size_t *operands = evaluator->plan->nodes[node].operands;
  return evaluator->last_uses[operands[operand]] == node &&
         (operand == 0 || operands[operand] != operands[0]);
}

static size_t count_peak(const sbl_packed_evaluator *evaluator) {
  size_t held = 0;
  size_t peak = 0;
  for (size_t i = 0; i < evaluator->plan->node_count; i++) {
    /* A function keeps about a value for each of its products. */
    const sbl_approximation *function = evaluator->plan->nodes[i].approximation;
    peak = sbl_size_max(peak, ++held + (function ? function->info.product_count : 0));
    for (size_t j = 0; j < evaluator->plan->nodes[i].operand_count; j++)
      held -= ends_operand(evaluator, i, j);
  }
  return peak;
}

sable_status sbl_packed_evaluator_prepare(sbl_packed_evaluator *evaluator) {
  evaluator->values = sbl_alloc(evaluator->plan->node_count, sizeof *evaluator->values);
  evaluator->last_uses = sbl_alloc(evaluator->plan->node_count, sizeof *evaluator->last_uses);
  if (!evaluator->values || !evaluator->last_uses)
    return SABLE_ERROR_MEMORY;
  find_last_uses(evaluator);
  evaluator->peak_count = count_peak(evaluator);
  return SABLE_OK;
}

sbl_packed_batch sbl_packed_batch_size(const sbl_packed_evaluator *evaluator) {
  const size_t bytes = (evaluator->peak_count + SCRATCH_VALUES) *
                       sbl_packed_fresh_size(sable_server_key_context(evaluator->key));
  const size_t fitting = sbl_size_max(evaluator->stream->budget / bytes, 1);
  return (sbl_packed_batch){sbl_size_min(fitting, SBL_PACKED_MAX_BATCH_GROUPS), bytes};
}

static void forget(sbl_packed_value *value) {
  sable_vectors_free(value->vectors);
  *value = (sbl_packed_value){0};
}

static void forget_all(const sbl_packed_evaluator *evaluator) {
  for (size_t i = 0; i < evaluator->plan->node_count; i++)
    forget(&evaluator->values[i]);
}

void sbl_packed_evaluator_clear(sbl_packed_evaluator *evaluator) {
  if (evaluator->values)
    forget_all(evaluator);
  sbl_free(evaluator->values);
  sbl_free(evaluator->last_uses);
}

/* Gives two operands one shift, by replacing one of them with `moved`. The larger shift is better,
 * as the slots stay small, but it is free only for an operand with a level to lose. */
static sable_status align(const sbl_packed_evaluator *evaluator, sbl_packed_value *moved,
                          const sbl_packed_value *operands[2]) {
  if (operands[0]->shift == operands[1]->shift)
    return SABLE_OK;
  const size_t smaller = operands[1]->shift < operands[0]->shift;
  const bool has_spare_level =
      sbl_packed_shape(operands[smaller])->level > sbl_packed_shape(operands[!smaller])->level;
  const size_t mover = has_spare_level ? smaller : !smaller;
  SBL_TRY(evaluator->scheme->change_shift(evaluator->stream, moved, operands[mover],
                                          operands[!mover]->shift));
  operands[mover] = moved;
  return SABLE_OK;
}

static sable_status add(const sbl_packed_evaluator *evaluator, sbl_packed_value *out,
                        const sbl_packed_value *left, const sbl_packed_value *right,
                        bool subtract) {
  const sbl_packed_value *operands[] = {left, right};
  sbl_packed_value moved = {0};
  sable_status status = align(evaluator, &moved, operands);
  out->shift = operands[0]->shift;
  out->roundings = (uint32_t)sbl_size_max(operands[0]->roundings, operands[1]->roundings);
  if (status == SABLE_OK)
    status = (subtract ? sable_vectors_subtract : sable_vectors_add)(
        evaluator->stream, &out->vectors, operands[0]->vectors, operands[1]->vectors);
  forget(&moved);
  return status;
}

/* The bounds of a product of empty batches, for parameters that have no key yet. */
static sable_status pretend_product(sable_stream *stream, sable_vectors **out,
                                    const sable_vectors *left, const sable_vectors *right) {
  sable_vectors *raw = NULL;
  SBL_TRY(sable_vectors_multiply_raw(stream, &raw, left, right));
  sbl_rlwe_shape shape = raw->array.shape;
  sable_vectors_free(raw);
  const sbl_rlwe_scheme *scheme = shape.context->scheme;
  sbl_rlwe_array *switched = NULL;
  shape.part_count = 2;
  SBL_TRY(scheme->track_switch(&shape));
  SBL_TRY(sbl_rlwe_array_create(stream, &switched, &shape));
  if (!scheme->rescale)
    return sbl_vectors_publish(stream, out, &switched, SABLE_OK);
  sbl_rlwe_array *rescaled = NULL;
  const sable_status status = scheme->rescale(stream, &rescaled, switched);
  sbl_rlwe_array_release(switched);
  return sbl_vectors_publish(stream, out, &rescaled, status);
}

static sable_status multiply(const sbl_packed_evaluator *evaluator, sbl_packed_value *out,
                             const sbl_packed_value *left, const sbl_packed_value *right) {
  out->shift = left->shift + right->shift;
  out->roundings = left->roundings + right->roundings;
  if (!evaluator->key)
    return pretend_product(evaluator->stream, &out->vectors, left->vectors, right->vectors);
  return sable_vectors_multiply(evaluator->stream, &out->vectors, evaluator->key, left->vectors,
                                right->vectors);
}

static sable_status combine(const sbl_packed_evaluator *evaluator, sbl_packed_value *out,
                            const sbl_plan_node *node) {
  const sbl_packed_value *left = &evaluator->values[node->operands[0]];
  const sbl_packed_value *right = &evaluator->values[node->operands[1]];
  const sbl_plan_node *last = sbl_plan_operand(evaluator->plan, node, 1);
  const bool is_product = node->kind == SBL_NODE_MULTIPLY;
  if (last->kind == SBL_NODE_CONSTANT)
    return (is_product ? evaluator->scheme->multiply_constant : evaluator->scheme->add_constant)(
        evaluator->stream, out, left, last->constant);
  return is_product ? multiply(evaluator, out, left, right)
                    : add(evaluator, out, left, right, node->kind == SBL_NODE_SUBTRACT);
}

static sable_status negate(sable_stream *stream, sbl_packed_value *out,
                           const sbl_packed_value *in) {
  *out = (sbl_packed_value){.shift = in->shift, .roundings = in->roundings};
  return sable_vectors_negate(stream, &out->vectors, in->vectors);
}

static sable_status evaluate_node(const sbl_packed_evaluator *evaluator, sbl_packed_value *out,
                                  const sbl_plan_node *node) {
  switch (node->kind) {
  case SBL_NODE_CONSTANT:
    return SABLE_OK;
  case SBL_NODE_COLUMN:
    *out = evaluator->scheme->column(node->type);
    return evaluator->load(evaluator->source, &out->vectors, node);
  case SBL_NODE_RESCALE:
    return evaluator->scheme->multiply_constant(
        evaluator->stream, out, &evaluator->values[node->operands[0]], node->constant);
  case SBL_NODE_NEGATE:
    return negate(evaluator->stream, out, &evaluator->values[node->operands[0]]);
  case SBL_NODE_ADD:
  case SBL_NODE_SUBTRACT:
  case SBL_NODE_MULTIPLY:
    return combine(evaluator, out, node);
  case SBL_NODE_FUNCTION:
    return evaluator->scheme->apply(evaluator->stream, out, evaluator->key, node->approximation,
                                    &evaluator->values[node->operands[0]]);
  default:
    return SBL_PLAN_REFUSE(evaluator->plan, node->position, "%s",
                           "this needs TFHE; make keys with --scheme tfhe");
  }
}

sable_status sbl_packed_evaluate(sbl_packed_evaluator *evaluator) {
  forget_all(evaluator);
  for (size_t i = 0; i < evaluator->plan->node_count; i++) {
    const sbl_plan_node *node = &evaluator->plan->nodes[i];
    evaluator->node = node;
    SBL_TRY(evaluate_node(evaluator, &evaluator->values[i], node));
    for (size_t j = 0; j < node->operand_count; j++)
      if (ends_operand(evaluator, i, j))
        forget(&evaluator->values[node->operands[j]]);
  }
  return SABLE_OK;
}
