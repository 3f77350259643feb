#include "table/csv/body.h"

#include <stdio.h>

#include "base/size.h"
#include "table/csv/number.h"

static const char *mend_for_more_cells(const sbl_csv_body *body) {
  const sbl_csv_row *header = &body->header->row;
  if (header->filled_count == 1 && header->delimiter == ',')
    return "put text that has a comma in quotes, add --decimal-comma for numbers such as 1,5, or "
           "drop the extra cells with --ragged cut";
  if (header->filled_count == 1)
    return "if the file has one column, add --delimiter ,";
  return header->delimiter == ','
             ? "put quotes around text or numbers that have a comma, or drop the extra cells with "
               "--ragged cut"
             : "put quotes around text that has the delimiter, or drop the extra cells with "
               "--ragged cut";
}

static sable_status ragged(const sbl_csv_body *body, const sbl_csv_row *row, size_t found) {
  const sbl_csv_row *header = &body->header->row;
  const sbl_csv_row place = *row;
  const sbl_title_hint hint = sbl_csv_title_hint(body->header, row, NULL);
  const char *mend =
      found > header->filled_count
          ? mend_for_more_cells(body)
          : "mend or remove the row, or make its missing cells NULL with --ragged pad";
  return SBL_ROW_FAIL(&place,
                      "there %s %zu cell%s, but the header on line %" PRIu64 " has %zu%s; %s%s",
                      found == 1 ? "is" : "are", found, found == 1 ? "" : "s", header->line,
                      header->filled_count, hint.text, *hint.text ? "otherwise " : "", mend);
}

/* A comma within a number pushes the row's last cell out, which shows only in the count if that
 * cell is empty. So cells past those of the header are forgiven only if all rows have as many. */
static sable_status check_surplus(const sbl_csv_body *body, const sbl_csv_row *row) {
  const sbl_csv_row *first = &body->first_row;
  const sbl_csv_row *longer = row->cell_count > first->cell_count ? row : first;
  const size_t expected = body->header->row.cell_count;
  if (row->cell_count == first->cell_count || longer->cell_count <= expected)
    return SABLE_OK;
  const sbl_csv_row *shorter = longer == row ? first : row;
  return SBL_ROW_FAIL(
      longer, "there are %zu cells, but the header has %zu and line %" PRIu64 " has %zu; %s",
      longer->cell_count, expected, shorter->line, shorter->cell_count, mend_for_more_cells(body));
}

static sable_status check_unnamed(const sbl_csv_header *header, const sbl_csv_row *row) {
  for (size_t i = 0; i < sbl_size_min(row->filled_count, header->row.filled_count); i++) {
    if (*header->names[i] || row->cells[i].length == 0)
      continue;
    const sbl_title_hint hint = sbl_csv_title_hint(header, row, NULL);
    return SBL_ROW_FAIL(&header->row,
                        "column %zu has no name; name it, or leave it out with --columns%s", i + 1,
                        hint.text);
  }
  return SABLE_OK;
}

static sable_status check_shape(const sbl_csv_body *body, const sbl_csv_row *row) {
  const size_t expected = body->header->row.filled_count;
  const bool pads = body->options->ragged & SABLE_RAGGED_PAD;
  const bool cuts = body->options->ragged & SABLE_RAGGED_CUT;
  if (row->cell_count < expected && !pads)
    return ragged(body, row, row->cell_count);
  if (row->filled_count > expected && !cuts)
    return ragged(body, row, row->filled_count);
  if (!cuts)
    SBL_TRY(check_surplus(body, row));
  if (sbl_csv_header_is_repeated(body->header, row))
    return SBL_ROW_FAIL(row, "%s", "the header is repeated, as when files are joined; remove it");
  return body->header->takes_all ? check_unnamed(body->header, row) : SABLE_OK;
}

static bool is_labelled_as_totals(const sbl_csv_row *row) {
  static const char *const labels[] = {"total", "totals", "sum", "grand total"};
  for (size_t i = 0; i < row->filled_count; i++) {
    sbl_text text = row->cells[i];
    text.length -= text.length > 0 && text.bytes[text.length - 1] == ':';
    for (size_t j = 0; j < SBL_COUNT_OF(labels); j++)
      if (sbl_text_matches(text, labels[j]))
        return true;
  }
  return false;
}

/* A spreadsheet pads a note below the table with empty cells, so that it has the shape of a row. */
static void watch_for_note(sbl_csv_body *body, const sbl_csv_row *row) {
  sbl_decimal number;
  const bool after_gap = body->in_gap && body->has_values;
  body->gap_count += after_gap;
  if (row->filled_count != 1 || body->header->row.filled_count == 1 ||
      sbl_csv_number_parse(&number, row->cells[0], '.'))
    body->note_line = 0;
  else if (after_gap && body->gap_count == 1)
    body->note_line = row->line;
}

static void tally(sbl_csv_tally *rows, const sbl_csv_row *row) {
  if (rows->count++ == 0)
    rows->first_line = row->line;
}

/* An empty cell is NULL and a blank line is nothing. But a spreadsheet saves an unused row as empty
 * cells, and a missing value in a file of one column as a blank line, so both are tallied. */
static bool keeps_empty_row(sbl_csv_body *body, const sbl_csv_row *row) {
  const bool has_one_column = body->header->row.filled_count == 1;
  if (row->cell_count == 1 && !has_one_column)
    return false;
  if (body->options->empty_rows != SABLE_EMPTY_ROWS_DEFAULT)
    return body->options->empty_rows == SABLE_EMPTY_ROWS_KEEP;
  if (row->is_blank_line)
    tally(&body->skipped, row);
  else if (row->cell_count > 1)
    tally(&body->kept, row);
  return !row->is_blank_line;
}

sable_status sbl_csv_body_next(sbl_csv_body *body, const sbl_csv_row **row) {
  for (uint64_t passed = 1;; passed++) {
    SBL_TRY(sbl_csv_next(body->header->csv, row));
    if ((*row)->cell_count == 0) {
      *row = NULL;
      return SABLE_OK;
    }
    body->in_gap |= (*row)->filled_count == 0;
    if ((*row)->filled_count > 0 || keeps_empty_row(body, *row))
      break;
    SBL_TRY(sbl_csv_pass_over(*row, passed));
  }
  if (body->row_count++ == 0)
    body->first_row = **row;
  if ((*row)->filled_count > 0) {
    body->totals_line = is_labelled_as_totals(*row) ? (*row)->line : 0;
    watch_for_note(body, *row);
    body->has_values = true;
    body->in_gap = false;
  }
  return check_shape(body, *row);
}

static void tell(const sbl_csv_body *body, sbl_csv_tally rows, const char *guess,
                 const char *mend) {
  char message[512];
  if (rows.count == 0 || !body->options->note)
    return;
  (void)snprintf(message, sizeof message, "%.256s, line %" PRIu64 ": %s (%" PRIu64 " in all); %s",
                 body->header->row.path, rows.first_line, guess, rows.count, mend);
  body->options->note(body->options->note_context, message);
}

void sbl_csv_body_tell_guesses(const sbl_csv_body *body) {
  tell(body, body->kept, "a row of empty cells counts as a row of NULLs",
       "if such rows are not data, add --empty-rows skip");
  tell(body, body->skipped, "a blank line is passed over",
       "if such lines are missing values, add --empty-rows keep");
}

static bool has_numbers(const sable_schema *schema) {
  for (size_t i = 0; i < schema->column_count; i++)
    if (schema->columns[i].kind == SBL_COLUMN_NUMBER)
      return true;
  return false;
}

sable_status sbl_csv_body_check_end(const sbl_csv_body *body, const sable_schema *schema) {
  const sbl_csv_row totals = {.path = body->header->row.path, .line = body->totals_line};
  const sbl_csv_row note = {.path = totals.path, .line = body->note_line};
  if (totals.line > 0 && has_numbers(schema))
    return SBL_ROW_FAIL(&totals, "%s",
                        "the last row is labelled as totals, which would count twice; remove it "
                        "or, if it is data, move it up");
  if (note.line > 0)
    return SBL_ROW_FAIL(&note, "%s",
                        "this looks like a note below the table; remove it or, if it is data, the "
                        "empty row above it");
  return SABLE_OK;
}
