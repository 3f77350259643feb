#include "table/formula.h"

#include <string.h>

#include "base/memory.h"
#include "base/status.h"
#include "table/files/fields.h"

void sbl_formula_clear(sbl_formula *formula) {
  for (size_t i = 0; i < formula->step_count; i++)
    sbl_free(formula->steps[i].operands.items);
  sbl_free(formula->steps);
  *formula = (sbl_formula){0};
}

/* ---- Evaluation ---- */

static bool compares(const sbl_step *step, const sbl_big *values) {
  const size_t *words = step->operands.items;
  const size_t count = step->operands.count / 2;
  int order = 0;
  for (size_t i = 0; order == 0 && i < count; i++)
    order = sbl_big_compare(values[words[i]], values[words[count + i]]);
  return step->relation >> (order + 1) & 1;
}

static size_t count_true(const sbl_step *step, const sbl_big *values) {
  size_t count = 0;
  for (size_t i = 0; i < step->operands.count; i++)
    count += sbl_big_sign(values[step->operands.items[i]]) != 0;
  return count;
}

static sbl_big divide(sbl_plan_node_kind kind, sbl_big dividend, sbl_big divisor) {
  if (sbl_big_sign(divisor) == 0)
    return divisor;
  sbl_big remainder;
  const sbl_big quotient = sbl_big_quotient(dividend, divisor, &remainder);
  return kind == SBL_NODE_DIVIDE ? quotient : remainder;
}

static sbl_big decode_word(const sbl_step *step, const sbl_entries *entries, sbl_big code) {
  uint64_t words[SBL_MAX_TEXT_WORDS];
  sbl_text_to_words(words, 1, step->text_size,
                    sbl_text_of(entries->texts[code.words[0] % SBL_MAX_ENTRIES]));
  const sbl_big word = sbl_big_of(words[step->word]);
  sbl_wipe(words, sizeof words);
  return word;
}

static sbl_big operate(const sbl_step *step, const sbl_big *values,
                       sbl_entries *const *dictionaries) {
  const sbl_big first = values[step->operands.items[0]];
  const sbl_big last = values[step->operands.items[step->operands.count - 1]];
  switch (step->kind) {
  case SBL_NODE_RESCALE:
    return sbl_big_multiply(first, step->constant);
  case SBL_NODE_NEGATE:
    return sbl_big_negate(first);
  case SBL_NODE_ADD:
    return sbl_big_add(first, last);
  case SBL_NODE_SUBTRACT:
    return sbl_big_subtract(first, last);
  case SBL_NODE_MULTIPLY:
    return sbl_big_multiply(first, last);
  case SBL_NODE_DIVIDE:
  case SBL_NODE_REMAINDER:
    return divide(step->kind, first, last);
  case SBL_NODE_ABS:
    return sbl_big_abs(first);
  case SBL_NODE_LEAST:
    return sbl_big_min(first, last);
  case SBL_NODE_GREATEST:
    return sbl_big_max(first, last);
  case SBL_NODE_SELECT:
    return sbl_big_sign(first) != 0 ? values[step->operands.items[1]] : last;
  case SBL_NODE_COMPARE:
    return sbl_big_of(compares(step, values));
  case SBL_NODE_NOT:
    return sbl_big_of(count_true(step, values) == 0);
  case SBL_NODE_AND:
    return sbl_big_of(count_true(step, values) == step->operands.count);
  case SBL_NODE_OR:
    return sbl_big_of(count_true(step, values) > 0);
  default:
    return decode_word(step, dictionaries[step->index], first);
  }
}

bool sbl_formula_evaluate(sbl_big *values, const sbl_formula *formula, const sbl_big *inputs,
                          sbl_entries *const *dictionaries) {
  for (size_t i = 0; i < formula->step_count; i++) {
    const sbl_step *step = &formula->steps[i];
    if (step->kind == SBL_NODE_INPUT)
      values[i] = inputs[step->index];
    else if (step->kind == SBL_NODE_CONSTANT)
      values[i] = step->constant;
    else if (sbl_big_bits(values[i] = operate(step, values, dictionaries)) >= SABLE_MAX_VALUE_BITS)
      return false;
  }
  return true;
}

/* ---- Files ---- */

sable_status sbl_step_list_copy(sbl_step_list *copy, const sbl_step_list *list) {
  size_t *items = sbl_alloc(list->count, sizeof *items);
  if (items && list->count > 0)
    memcpy(items, list->items, list->count * sizeof *items);
  *copy = (sbl_step_list){items, items ? list->count : 0};
  return items ? SABLE_OK : SABLE_ERROR_MEMORY;
}

void sbl_step_list_encode(sbl_encoder *encoder, const sbl_step_list *list) {
  sbl_put_u32(encoder, (uint32_t)list->count);
  for (size_t i = 0; i < list->count; i++)
    sbl_put_u32(encoder, (uint32_t)list->items[i]);
}

sable_status sbl_step_list_decode(sbl_step_list *empty, sbl_decoder *decoder, size_t limit) {
  const size_t count = sbl_take_count(decoder, SBL_MAX_STEPS);
  empty->items = sbl_alloc(count, sizeof *empty->items);
  if (!empty->items)
    return SABLE_ERROR_MEMORY;
  for (; empty->count < count; empty->count++)
    empty->items[empty->count] = sbl_take_index(decoder, limit);
  return SABLE_OK;
}

static void encode_step(sbl_encoder *encoder, const sbl_step *step) {
  sbl_put_u32(encoder, step->kind);
  sbl_step_list_encode(encoder, &step->operands);
  if (step->kind == SBL_NODE_CONSTANT || step->kind == SBL_NODE_RESCALE)
    sbl_put_value(encoder, step->constant);
  if (step->kind == SBL_NODE_COMPARE)
    sbl_put_u32(encoder, step->relation);
  if (step->kind == SBL_NODE_INPUT || step->kind == SBL_NODE_DECODE)
    sbl_put_u32(encoder, (uint32_t)step->index);
  if (step->kind == SBL_NODE_DECODE) {
    sbl_put_u32(encoder, step->text_size);
    sbl_put_u32(encoder, (uint32_t)step->word);
  }
}

void sbl_formula_encode(sbl_encoder *encoder, const sbl_formula *formula) {
  sbl_put_u32(encoder, (uint32_t)formula->input_count);
  sbl_put_u32(encoder, (uint32_t)formula->dictionary_count);
  sbl_put_u32(encoder, (uint32_t)formula->step_count);
  for (size_t i = 0; i < formula->step_count; i++)
    encode_step(encoder, &formula->steps[i]);
}

static bool takes_operands(sbl_plan_node_kind kind, size_t count) {
  switch (kind) {
  case SBL_NODE_COLUMN:
  case SBL_NODE_PARAMETER:
  case SBL_NODE_ENTRY:
    return false;
  case SBL_NODE_CONSTANT:
  case SBL_NODE_INPUT:
    return count == 0;
  case SBL_NODE_RESCALE:
  case SBL_NODE_NEGATE:
  case SBL_NODE_ABS:
  case SBL_NODE_NOT:
  case SBL_NODE_DECODE:
    return count == 1;
  case SBL_NODE_SELECT:
    return count == 3;
  case SBL_NODE_COMPARE:
    return count >= 2 && count % 2 == 0;
  case SBL_NODE_AND:
  case SBL_NODE_OR:
    return count >= 2;
  default:
    return count == 2;
  }
}

static sable_status decode_step(sbl_formula *formula, sbl_decoder *decoder) {
  const size_t earlier = formula->step_count++;
  sbl_step *step = &formula->steps[earlier];
  step->kind = (sbl_plan_node_kind)sbl_take_index(decoder, SBL_NODE_DECODE + 1);
  SBL_TRY(sbl_step_list_decode(&step->operands, decoder, earlier));
  if (step->kind == SBL_NODE_CONSTANT || step->kind == SBL_NODE_RESCALE)
    step->constant = sbl_take_value(decoder);
  if (step->kind == SBL_NODE_COMPARE)
    step->relation = (sbl_relation)sbl_take_index(decoder, SBL_RELATION_GREATER_OR_EQUAL + 1);
  if (step->kind == SBL_NODE_INPUT)
    step->index = sbl_take_index(decoder, formula->input_count);
  if (step->kind == SBL_NODE_DECODE) {
    step->index = sbl_take_index(decoder, formula->dictionary_count);
    step->text_size = (uint32_t)sbl_take_index(decoder, SABLE_MAX_TEXT_SIZE + 1);
    step->word = sbl_take_index(decoder, sbl_text_word_count(step->text_size));
  }
  return !decoder->overrun && takes_operands(step->kind, step->operands.count) ? SABLE_OK
                                                                               : SABLE_ERROR_FORMAT;
}

sable_status sbl_formula_decode(sbl_formula *empty, sbl_decoder *decoder) {
  empty->input_count = sbl_take_count(decoder, SBL_MAX_STEPS);
  empty->dictionary_count = sbl_take_count(decoder, SABLE_MAX_COLUMNS);
  const size_t count = sbl_take_count(decoder, SBL_MAX_STEPS);
  empty->steps = sbl_alloc(count, sizeof *empty->steps);
  if (!empty->steps)
    return SABLE_ERROR_MEMORY;
  while (empty->step_count < count)
    SBL_TRY(decode_step(empty, decoder));
  return SABLE_OK;
}
