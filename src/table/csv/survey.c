#include "table/csv/survey.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void keep_first(sbl_witness *witness, const sbl_csv_cell *cell) {
  if (witness->line == 0)
    *witness = (sbl_witness){cell->line, sbl_excerpt_of(cell->text)};
}

static sbl_csv_cell cell_of(const sbl_witness *witness, const sbl_column *column,
                            const sbl_csv_rules *rules) {
  const sbl_text text = sbl_text_of(witness->shown.text);
  return (sbl_csv_cell){rules, column, witness->line, text, text};
}

static sable_status add_other(sbl_survey *survey, const sbl_csv_cell *cell) {
  const sbl_likeness likeness = sbl_likeness_of(cell->text, sbl_csv_decimal_mark(cell->rules));
  if (cell->rules->needs.only_numbers)
    return sbl_csv_cell_not_a_number(cell, likeness);
  survey->other_counts[likeness]++;
  if (survey->other.line == 0)
    survey->other_likeness = likeness;
  keep_first(&survey->other, cell);
  return sbl_csv_cell_check_text(cell);
}

static bool has_leading_zero(sbl_text text) {
  return text.length > 1 && text.bytes[0] == '0' && text.bytes[1] >= '0' && text.bytes[1] <= '9';
}

sable_status sbl_survey_add(sbl_survey *survey, const sbl_csv_cell *cell) {
  if (cell->written.length > survey->longest)
    survey->longest = cell->written.length;
  if (cell->column->kind == SBL_COLUMN_TEXT)
    return sbl_csv_cell_check_text(cell);
  sbl_decimal number;
  if (!sbl_csv_number_parse(&number, cell->text, sbl_csv_decimal_mark(cell->rules)))
    return add_other(survey, cell);
  survey->number_count++;
  if (has_leading_zero(cell->text))
    keep_first(&survey->padded, cell);
  if (survey->unfit.line == 0 && !sbl_number_range_widen(&survey->range, &number))
    keep_first(&survey->unfit, cell);
  return SABLE_OK;
}

/* One slip must not turn a column of numbers into text, which compares in another order. So words
 * have to outnumber what looks like a number, and those for a missing value count for neither. */
static bool is_text(const sbl_survey *survey) {
  const uint64_t *counts = survey->other_counts;
  const uint64_t numbers =
      survey->number_count + counts[SBL_LIKE_OTHER_MARK] + counts[SBL_LIKE_FORMATTED];
  return survey->other.line > 0 && (numbers == 0 || counts[SBL_LIKE_TEXT] > numbers);
}

static sable_status no_type_holds(const sbl_survey *survey, const sbl_csv_cell *cell) {
  if (survey->range.scale > SABLE_MAX_SCALE)
    return SBL_CELL_FAIL(cell, "has more than %d decimals; round the column", SABLE_MAX_SCALE);
  return SBL_CELL_FAIL(cell,
                       "takes the column, with its %u decimals, past %d bits; round the column, "
                       "%sor leave it out with --columns",
                       survey->range.scale, SBL_MAX_COLUMN_BITS,
                       cell->rules->needs.only_numbers ? "" : "declare it as text with --type, ");
}

static sable_status infer(const sbl_survey *survey, sbl_column *column,
                          const sbl_csv_rules *rules) {
  if (column->kind == SBL_COLUMN_TEXT || is_text(survey)) {
    column->kind = SBL_COLUMN_TEXT;
    column->text_size = sbl_text_size_for(survey->longest);
  } else if (survey->other.line > 0) {
    const sbl_csv_cell cell = cell_of(&survey->other, column, rules);
    return sbl_csv_cell_not_a_number(&cell, survey->other_likeness);
  } else if (survey->unfit.line > 0) {
    const sbl_csv_cell cell = cell_of(&survey->unfit, column, rules);
    return no_type_holds(survey, &cell);
  } else {
    column->type = sbl_number_range_type(&survey->range, rules->needs.tight_types);
  }
  return SABLE_OK;
}

sable_status sbl_survey_settle(const sbl_survey *survey, sbl_column *column,
                               const sbl_csv_rules *rules) {
  if (sbl_column_is_open(column))
    SBL_TRY(infer(survey, column, rules));
  column->is_nullable |= survey->has_null;
  sbl_column_format_type(column);
  return SABLE_OK;
}

void sbl_survey_tell_guess(const sbl_survey *survey, const sbl_column *column,
                           const sbl_csv_rules *rules) {
  char message[1024];
  if (survey->padded.line == 0 || column->kind != SBL_COLUMN_NUMBER || rules->needs.only_numbers ||
      !rules->options.note)
    return;
  (void)snprintf(message, sizeof message,
                 "%.256s, line %" PRIu64 ": '%s' is read as a number, without its leading zeros; "
                 "if it is a code, add --type '%s=text'",
                 rules->path, survey->padded.line, survey->padded.shown.text,
                 SBL_SHOW(column->name));
  rules->options.note(rules->options.note_context, message);
}

void sbl_survey_add_marks(sbl_survey *survey, const sbl_csv_cell *cell) {
  const sbl_text text = cell->text;
  if (survey->point_is_decimal)
    return;
  const bool has_comma = memchr(text.bytes, ',', text.length) != NULL;
  if (!has_comma && !memchr(text.bytes, '.', text.length))
    return;
  sbl_decimal number;
  survey->point_is_decimal = !sbl_csv_number_parse(&number, text, ',');
  survey->has_comma |= has_comma;
  keep_first(&survey->doubtful, cell);
}

/* 1,234 is always in doubt. 1.234 is where semicolons or other cells hint at a decimal comma. */
sable_status sbl_survey_check_marks(const sbl_survey *survey, const sbl_column *column,
                                    const sbl_csv_rules *rules) {
  if (column->kind != SBL_COLUMN_NUMBER || survey->doubtful.line == 0 || survey->point_is_decimal)
    return SABLE_OK;
  if (!survey->has_comma && rules->delimiter != ';' && !rules->has_decimal_comma)
    return SABLE_OK;
  const sbl_csv_cell cell = cell_of(&survey->doubtful, column, rules);
  return SBL_CELL_FAIL(&cell, "%s",
                       "may have decimals or a mark of thousands; say how this file marks "
                       "decimals with --decimal-point or --decimal-comma");
}
