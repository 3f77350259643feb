/* Decrypted rows, as cells and as CSV. */
#include "table/decrypt/answer.h"

#include <string.h>

#include "base/memory.h"
#include "base/size.h"
#include "table/decrypt/answer_csv.h"
#include "table/decrypt/cell.h"

enum { CELL_TEXT_SIZE = SABLE_MAX_TEXT_SIZE + 1 };
_Static_assert((int)CELL_TEXT_SIZE >= (int)SBL_BIG_TEXT_SIZE, "a cell holds any number");

typedef struct stored_cell {
  sable_cell_info info; /* without its text, which may move */
  size_t text;          /* an offset in `texts`, or SBL_NONE for NULL */
} stored_cell;

struct sable_answer {
  sbl_select_list select;
  bool is_approximate;
  sbl_entries **dictionaries;
  sbl_big *inputs; /* of the formula, in the row at work */
  sbl_big *steps;  /* likewise */
  size_t row_count;
  sbl_secret_bytes cells; /* stored_cell[row][column] */
  sbl_secret_bytes texts;
  sbl_secret_bytes csv;
};

static sable_status end_field(sable_answer *answer, size_t column) {
  return sbl_secret_append(&answer->csv, column + 1 < answer->select.column_count ? "," : "\n", 1);
}

sable_status sbl_answer_create(sable_answer **answer, const sbl_select_list *select,
                               bool is_approximate) {
  sable_answer *made = *answer = sbl_alloc(1, sizeof *made);
  if (!made)
    return SABLE_ERROR_MEMORY;
  made->is_approximate = is_approximate;
  SBL_TRY(sbl_select_list_copy(&made->select, select));
  made->dictionaries = sbl_alloc(select->formula.dictionary_count, sizeof(sbl_entries *));
  made->inputs = sbl_secret_alloc(select->formula.input_count, sizeof(sbl_big));
  made->steps = sbl_secret_alloc(select->formula.step_count, sizeof(sbl_big));
  if (!made->dictionaries || !made->inputs || !made->steps)
    return SABLE_ERROR_MEMORY;
  for (size_t i = 0; i < select->column_count; i++) {
    SBL_TRY(sbl_csv_append_text(&made->csv, select->columns[i].column.name));
    SBL_TRY(end_field(made, i));
  }
  return SABLE_OK;
}

sbl_entries **sbl_answer_dictionaries(sable_answer *answer) {
  return answer->dictionaries;
}

void sbl_answer_restart(sable_answer *answer) {
  answer->row_count = answer->cells.size = answer->texts.size = answer->csv.size = 0;
  answer->csv.bytes[0] = '\0';
}

void sable_answer_free(sable_answer *answer) {
  if (!answer)
    return;
  for (size_t i = 0; answer->dictionaries && i < answer->select.formula.dictionary_count; i++)
    sbl_secret_free(answer->dictionaries[i]);
  sbl_free(answer->dictionaries);
  sbl_select_list_clear(&answer->select);
  sbl_secret_free(answer->inputs);
  sbl_secret_free(answer->steps);
  sbl_secret_free(answer->cells.bytes);
  sbl_secret_free(answer->texts.bytes);
  sbl_secret_free(answer->csv.bytes);
  sbl_free(answer);
}

/* ---- Rows ---- */

/* The decrypted outputs of one row of the answer, and which of them the formula takes. */
typedef struct row_values {
  const sbl_decrypted *first;
  size_t stride;
  const sbl_source *sources;
} row_values;

static sable_status impossible(void) {
  return SBL_FAIL(SABLE_ERROR_FORMAT,
                  "the result is damaged: it holds a value that its query cannot give");
}

/* Reals take no part in it: a column that is one finds it by real_output. */
static sable_status evaluate(const sable_answer *answer, row_values row) {
  const sbl_formula *formula = &answer->select.formula;
  for (size_t i = 0; i < formula->input_count; i++)
    answer->inputs[i] = row.sources[i].output == SBL_NONE || answer->is_approximate
                            ? row.sources[i].known
                            : row.first[row.sources[i].output * row.stride].exact;
  return sbl_formula_evaluate(answer->steps, formula, answer->inputs, answer->dictionaries)
             ? SABLE_OK
             : impossible();
}

static const sbl_decrypted *real_output(const sable_answer *answer, row_values row, size_t index) {
  const sbl_step *step = &answer->select.formula.steps[index];
  if (!answer->is_approximate || step->kind != SBL_NODE_INPUT ||
      row.sources[step->index].output == SBL_NONE)
    return NULL;
  return &row.first[row.sources[step->index].output * row.stride];
}

static sable_status finish_number(const sable_answer *answer, sable_cell_info *info, char *text,
                                  const sbl_selected *selected, row_values row) {
  enum { AVERAGE_DECIMALS = 20 }; /* beyond the sum's; the bound usually stops them sooner */
  const uint32_t scale = selected->column.type.scale;
  const bool divides = selected->divisor != SBL_NONE;
  const sbl_big divisor = divides ? answer->steps[selected->divisor] : sbl_big_of(1);
  const sbl_decrypted *output = real_output(answer, row, selected->words.items[0]);
  if (sbl_big_sign(divisor) <= 0)
    return impossible();
  if (output)
    sbl_cell_real(info, text, output->real.value / sbl_big_to_real(divisor, 0),
                  output->real.error_bound / sbl_big_to_real(divisor, 0),
                  divides ? scale + AVERAGE_DECIMALS : scale);
  else if (divides)
    sbl_cell_quotient(info, text, answer->steps[selected->words.items[0]], scale, divisor);
  else
    sbl_cell_exact(info, text, answer->steps[selected->words.items[0]], scale);
  return SABLE_OK;
}

static void finish_text(const sable_answer *answer, char *text, const sbl_selected *selected) {
  uint64_t words[SBL_MAX_TEXT_WORDS];
  for (size_t i = 0; i < selected->words.count; i++)
    words[i] = answer->steps[selected->words.items[i]].words[0];
  sbl_text_from_words(text, selected->column.text_size, words, 1);
  sbl_wipe(words, sizeof words);
}

/* `cell` and `text` are room to work in, and start as zeros. */
static sable_status add_cell(sable_answer *answer, stored_cell *cell, char *text, row_values row,
                             size_t column) {
  const sbl_selected *selected = &answer->select.columns[column];
  const bool is_present = sbl_big_sign(answer->steps[selected->present]) != 0;
  const bool is_text = is_present && selected->column.kind == SBL_COLUMN_TEXT;
  cell->text = is_present ? answer->texts.size : SBL_NONE;
  cell->info.is_exact = is_text;
  if (is_text)
    finish_text(answer, text, selected);
  else if (is_present)
    SBL_TRY(finish_number(answer, &cell->info, text, selected, row));
  /* Readers pass over a blank line, so a lone NULL is written as empty text. */
  if (is_text || (!is_present && answer->select.column_count == 1))
    SBL_TRY(sbl_csv_append_text(&answer->csv, text));
  else
    SBL_TRY(sbl_secret_append(&answer->csv, text, strlen(text)));
  SBL_TRY(end_field(answer, column));
  SBL_TRY(sbl_secret_append(&answer->texts, text, strlen(text) + 1));
  return sbl_secret_append(&answer->cells, cell, sizeof *cell);
}

static sable_status add_row(sable_answer *answer, row_values row) {
  SBL_TRY(evaluate(answer, row));
  if (sbl_big_sign(answer->steps[answer->select.keep]) == 0)
    return SABLE_OK;
  sable_status status = SABLE_OK;
  for (size_t column = 0; status == SABLE_OK && column < answer->select.column_count; column++) {
    stored_cell cell = {0};
    char text[CELL_TEXT_SIZE] = "";
    status = add_cell(answer, &cell, text, row, column);
    sbl_wipe(text, sizeof text);
    sbl_wipe(&cell, sizeof cell);
  }
  answer->row_count++;
  return status;
}

/* ---- Groups. Only here can categories be put in order, since their texts are secret. ---- */

static row_values group_values(const sbl_select_list *select, const sbl_decrypted *totals,
                               size_t group) {
  return (row_values){totals, 1, select->sources + group * select->formula.input_count};
}

static bool comes_before(const sbl_big *left, const sbl_big *right, size_t count) {
  int order = 0;
  for (size_t i = 0; order == 0 && i < count; i++)
    order = sbl_big_compare(left[i], right[i]);
  return order < 0;
}

/* An insertion sort: there are few groups, and those of numbers are in order already. `keys` has
 * room for those of all groups. */
static sable_status sort_groups(const sable_answer *answer, size_t *sorted, sbl_big *keys,
                                const sbl_decrypted *totals) {
  const sbl_select_list *select = &answer->select;
  const size_t width = select->order.count;
  for (size_t group = 0; group < select->group_count; group++) {
    sbl_big *key = keys + group * width;
    SBL_TRY(evaluate(answer, group_values(select, totals, group)));
    for (size_t i = 0; i < width; i++)
      key[i] = answer->steps[select->order.items[i]];
    size_t place = group;
    for (; place > 0 && comes_before(key, keys + sorted[place - 1] * width, width); place--)
      sorted[place] = sorted[place - 1];
    sorted[place] = group;
  }
  return SABLE_OK;
}

static sable_status add_groups(sable_answer *answer, const sbl_decrypted *totals) {
  const sbl_select_list *select = &answer->select;
  size_t *sorted = sbl_secret_alloc(select->group_count, sizeof *sorted);
  sbl_big *keys = sbl_secret_alloc(select->group_count * select->order.count, sizeof *keys);
  sable_status status =
      sorted && keys ? sort_groups(answer, sorted, keys, totals) : SABLE_ERROR_MEMORY;
  for (size_t i = 0; status == SABLE_OK && i < select->group_count; i++)
    status = add_row(answer, group_values(select, totals, sorted[i]));
  sbl_secret_free(sorted);
  sbl_secret_free(keys);
  return status;
}

sable_status sbl_answer_add(sable_answer *answer, const sbl_decrypted *values, size_t stride,
                            size_t first, size_t count) {
  const sbl_select_list *select = &answer->select;
  if (!select->has_rows)
    return add_groups(answer, values);
  for (size_t i = first; i < first + count; i++)
    SBL_TRY(add_row(answer, (row_values){select->output_count > 0 ? values + i : values, stride,
                                         select->sources}));
  return SABLE_OK;
}

/* ---- Reading ---- */

size_t sable_answer_row_count(const sable_answer *answer) {
  return answer ? answer->row_count : 0;
}

size_t sable_answer_column_count(const sable_answer *answer) {
  return answer ? answer->select.column_count : 0;
}

const char *sable_answer_column_name(const sable_answer *answer, size_t column) {
  return column < sable_answer_column_count(answer) ? answer->select.columns[column].column.name
                                                    : NULL;
}

static const stored_cell *find_cell(const sable_answer *answer, size_t row, size_t column) {
  if (row >= sable_answer_row_count(answer) || column >= sable_answer_column_count(answer))
    return NULL;
  const stored_cell *cells = (const void *)answer->cells.bytes;
  return &cells[row * answer->select.column_count + column];
}

const char *sable_answer_cell(const sable_answer *answer, size_t row, size_t column) {
  const stored_cell *cell = find_cell(answer, row, column);
  return cell && cell->text != SBL_NONE ? answer->texts.bytes + cell->text : NULL;
}

sable_status sable_answer_describe_cell(sable_cell_info *info, const sable_answer *answer,
                                        size_t row, size_t column) {
  SBL_REQUIRE(answer);
  SBL_REQUIRE(info);
  const stored_cell *cell = find_cell(answer, row, column);
  if (!cell)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "an answer of %zu rows and %zu columns has no row %zu, column %zu",
                    answer->row_count, answer->select.column_count, row, column);
  sable_cell_info ours = cell->info;
  ours.struct_size = sizeof ours;
  ours.text = sable_answer_cell(answer, row, column);
  return sbl_struct_write(info, &ours, sizeof ours);
}

const char *sable_answer_csv(const sable_answer *answer) {
  return answer ? answer->csv.bytes : NULL;
}
