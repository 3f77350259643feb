#include "table/select_list.h"

#include "base/memory.h"
#include "base/status.h"
#include "table/files/fields.h"

sable_status sbl_select_list_add_output(sbl_select_list *list, const sbl_plan_output *output) {
  sbl_plan_output *outputs =
      sbl_grow(list->outputs, &list->output_capacity, list->output_count + 1, sizeof *outputs);
  if (!outputs)
    return SABLE_ERROR_MEMORY;
  list->outputs = outputs;
  outputs[list->output_count++] = *output;
  return SABLE_OK;
}

sable_status sbl_select_list_add_column(sbl_select_list *list, sbl_text heading,
                                        const sbl_selected *selected) {
  sbl_selected *columns =
      sbl_grow(list->columns, &list->column_capacity, list->column_count + 1, sizeof *columns);
  if (!columns)
    return SABLE_ERROR_MEMORY;
  list->columns = columns;
  sbl_selected *added = &columns[list->column_count++];
  *added = (sbl_selected){.present = selected->present, .divisor = selected->divisor};
  SBL_TRY(sbl_column_init_like(&added->column, heading, &selected->column));
  for (char *c = added->column.name; *c; c++)
    if (sbl_is_control(*c))
      *c = ' ';
  return sbl_step_list_copy(&added->words, &selected->words);
}

sable_status sbl_select_list_copy(sbl_select_list *empty, const sbl_select_list *list) {
  sbl_encoder encoder = {0};
  sbl_select_list_encode(&encoder, list);
  const sable_status status =
      encoder.out_of_memory
          ? SABLE_ERROR_MEMORY
          : sbl_select_list_decode(empty, &(sbl_decoder){encoder.bytes, encoder.size, false});
  sbl_free(encoder.bytes);
  return status;
}

void sbl_select_list_clear(sbl_select_list *list) {
  for (size_t i = 0; i < list->column_count; i++) {
    sbl_free(list->columns[i].column.name);
    sbl_free(list->columns[i].words.items);
  }
  sbl_free(list->columns);
  sbl_free(list->order.items);
  sbl_free(list->dictionary_columns);
  sbl_free(list->sources);
  sbl_formula_clear(&list->formula);
  sbl_free(list->outputs);
  *list = (sbl_select_list){0};
}

static bool is_constant(const sbl_select_list *list, size_t step) {
  return step == SBL_NONE || list->formula.steps[step].kind == SBL_NODE_CONSTANT;
}

bool sbl_select_list_is_direct(const sbl_select_list *list) {
  bool is_direct = list->group_count == 1 && is_constant(list, list->keep);
  for (size_t i = 0; i < list->formula.step_count; i++)
    is_direct &= list->formula.steps[i].operands.count == 0;
  for (size_t i = 0; i < list->column_count; i++) {
    const sbl_selected *selected = &list->columns[i];
    is_direct &= selected->column.kind == SBL_COLUMN_NUMBER &&
                 is_constant(list, selected->present) && is_constant(list, selected->divisor);
  }
  return is_direct;
}

/* ---- Files, in which SBL_NONE is UINT32_MAX ---- */

static size_t take_index_or_none(sbl_decoder *decoder, size_t limit) {
  const uint32_t index = sbl_take_u32(decoder);
  decoder->overrun |= index >= limit && index != UINT32_MAX;
  return index < limit ? index : SBL_NONE;
}

static void encode_column(sbl_encoder *encoder, const sbl_selected *selected) {
  sbl_put_text(encoder, selected->column.name);
  sbl_put_column_type(encoder, &selected->column);
  sbl_put_u32(encoder, (uint32_t)selected->present);
  sbl_put_u32(encoder, (uint32_t)selected->divisor);
  for (size_t i = 0; i < selected->words.count; i++)
    sbl_put_u32(encoder, (uint32_t)selected->words.items[i]);
}

void sbl_select_list_encode(sbl_encoder *encoder, const sbl_select_list *list) {
  sbl_put_u32(encoder, list->has_rows);
  sbl_put_u32(encoder, (uint32_t)list->output_count);
  for (size_t i = 0; i < list->output_count; i++) {
    sbl_put_u32(encoder, list->outputs[i].kind);
    sbl_put_u32(encoder, list->outputs[i].type.scale);
    sbl_put_value(encoder, list->outputs[i].interval.min);
    sbl_put_value(encoder, list->outputs[i].interval.max);
  }
  sbl_formula_encode(encoder, &list->formula);
  sbl_put_u32(encoder, (uint32_t)list->group_count);
  for (size_t i = 0; i < list->group_count * list->formula.input_count; i++) {
    sbl_put_u32(encoder, (uint32_t)list->sources[i].output);
    if (list->sources[i].output == SBL_NONE)
      sbl_put_value(encoder, list->sources[i].known);
  }
  sbl_put_u32(encoder, (uint32_t)list->keep);
  sbl_step_list_encode(encoder, &list->order);
  sbl_put_u32(encoder, (uint32_t)list->column_count);
  for (size_t i = 0; i < list->column_count; i++)
    encode_column(encoder, &list->columns[i]);
}

static sable_status decode_output(sbl_select_list *list, sbl_decoder *decoder) {
  sbl_plan_output output = {.kind = (sbl_output_kind)sbl_take_index(decoder, SBL_OUTPUT_MAX + 1),
                            .node = SBL_NONE};
  const uint32_t scale = (uint32_t)sbl_take_index(decoder, SABLE_MAX_VALUE_SCALE + 1);
  output.interval.min = sbl_take_value(decoder);
  output.interval.max = sbl_take_value(decoder);
  output.type = sbl_interval_type(output.interval, scale);
  if (decoder->overrun || (output.kind == SBL_OUTPUT_ROWS) != list->has_rows ||
      sbl_big_compare(output.interval.min, output.interval.max) > 0)
    return SABLE_ERROR_FORMAT;
  return sbl_select_list_add_output(list, &output);
}

static sable_status decode_sources(sbl_select_list *list, sbl_decoder *decoder) {
  list->group_count = sbl_take_index(decoder, (list->has_rows ? 1 : SBL_MAX_GROUPS) + 1);
  const size_t count = list->group_count * list->formula.input_count;
  if (list->group_count == 0 || count > decoder->remaining / sizeof(uint32_t))
    return SABLE_ERROR_FORMAT;
  list->sources = sbl_alloc(count, sizeof *list->sources);
  if (!list->sources)
    return SABLE_ERROR_MEMORY;
  for (size_t i = 0; i < count; i++) {
    list->sources[i].output = take_index_or_none(decoder, list->output_count);
    if (list->sources[i].output == SBL_NONE)
      list->sources[i].known = sbl_take_value(decoder);
  }
  return SABLE_OK;
}

static sable_status decode_column(sbl_select_list *list, sbl_decoder *decoder) {
  const size_t step_count = list->formula.step_count;
  const sbl_text heading = sbl_take_text(decoder);
  size_t words[SBL_MAX_TEXT_WORDS];
  sbl_selected selected = {
      .column = sbl_take_column_type(decoder, SABLE_MAX_VALUE_BITS, SABLE_MAX_VALUE_SCALE)};
  selected.present = sbl_take_index(decoder, step_count);
  selected.divisor =
      take_index_or_none(decoder, selected.column.kind == SBL_COLUMN_NUMBER ? step_count : 0);
  selected.words = (sbl_step_list){words, sbl_value_part_count(&selected.column)};
  for (size_t i = 0; i < selected.words.count; i++)
    words[i] = sbl_take_index(decoder, step_count);
  if (decoder->overrun || selected.column.kind == SBL_COLUMN_CATEGORY)
    return SABLE_ERROR_FORMAT;
  return sbl_select_list_add_column(list, heading, &selected);
}

sable_status sbl_select_list_decode(sbl_select_list *empty, sbl_decoder *decoder) {
  empty->has_rows = sbl_take_index(decoder, 2);
  for (size_t left = sbl_take_count(decoder, SBL_MAX_OUTPUTS); left > 0; left--)
    SBL_TRY(decode_output(empty, decoder));
  SBL_TRY(sbl_formula_decode(&empty->formula, decoder));
  SBL_TRY(decode_sources(empty, decoder));
  empty->keep = sbl_take_index(decoder, empty->formula.step_count);
  SBL_TRY(sbl_step_list_decode(&empty->order, decoder, empty->formula.step_count));
  for (size_t left = sbl_take_count(decoder, SABLE_MAX_COLUMNS); left > 0; left--)
    SBL_TRY(decode_column(empty, decoder));
  return empty->column_count > 0 && empty->order.count <= SBL_MAX_ORDER_STEPS ? SABLE_OK
                                                                              : SABLE_ERROR_FORMAT;
}
