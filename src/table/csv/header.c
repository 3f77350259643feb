#include "table/csv/header.h"

#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "table/csv/number.h"

enum { LINES_TO_LOOK_AHEAD = 30 };

/* A heading that a spreadsheet has wrapped over several lines gets spaces instead. */
static char *copy_heading(sbl_text cell) {
  char *name = sbl_secret_alloc(cell.length + 1, 1);
  for (size_t i = 0, length = 0; name && i < cell.length; i++)
    if (cell.bytes[i] == ' ' || !sbl_is_space(cell.bytes[i]))
      name[length++] = cell.bytes[i];
    else if (length > 0 && name[length - 1] != ' ')
      name[length++] = ' ';
  return name;
}

static bool is_number(sbl_text text) {
  sbl_decimal number;
  return sbl_csv_number_parse(&number, text, '.') || sbl_csv_number_parse(&number, text, ',');
}

static bool is_year(sbl_text text) {
  return text.length == 4 && (memcmp(text.bytes, "19", 2) == 0 || memcmp(text.bytes, "20", 2) == 0);
}

/* The first cell that makes a row look like data, or SBL_NONE. Years may stand beside a name. */
static size_t find_datum(const sbl_csv_row *row) {
  size_t year = SBL_NONE;
  bool has_word = false;
  for (size_t i = 0; i < row->filled_count; i++) {
    if (!is_number(row->cells[i]))
      has_word |= row->cells[i].length > 0;
    else if (is_year(row->cells[i]))
      year = i;
    else
      return i;
  }
  return has_word ? SBL_NONE : year;
}

bool sbl_csv_may_be_header(const sbl_csv_row *row) {
  return find_datum(row) == SBL_NONE;
}

static size_t count_filled(const sbl_csv_row *row) {
  size_t count = 0;
  for (size_t i = 0; i < row->filled_count; i++)
    count += row->cells[i].length > 0;
  return count;
}

static size_t count_named(const sbl_csv_header *header) {
  size_t count = 0;
  for (size_t i = 0; i < header->row.filled_count; i++)
    count += *header->names[i] != '\0';
  return count;
}

static bool has_cell(const sbl_csv_row *row, const char *name) {
  for (size_t i = 0; name && i < row->filled_count; i++)
    if (sbl_text_matches(row->cells[i], name))
      return true;
  return false;
}

/* A title with a comma hides the delimiter of the table below it. */
static bool is_parted_otherwise(const sbl_csv_row *row) {
  const sbl_text cell = row->cells[0];
  return row->cell_count == 1 &&
         (memchr(cell.bytes, ';', cell.length) || memchr(cell.bytes, '\t', cell.length));
}

/* The first row that has the name, or another delimiter; or else the first of the fullest rows, if
 * it may be a header and is not as wide as the one that was taken for it. 0 if there is none. */
static uint64_t find_true_header(const sbl_csv_header *header, const sbl_csv_row *row,
                                 const char *name) {
  size_t most = 0;
  uint64_t line = 0;
  for (; row || sbl_csv_next(header->csv, &row) == SABLE_OK; row = NULL) {
    if (row->cell_count == 0 || row->line > header->row.line + LINES_TO_LOOK_AHEAD)
      break;
    if (has_cell(row, name) || (row->delimiter == ',' && is_parted_otherwise(row)))
      return row->line;
    if (count_filled(row) > most) {
      most = count_filled(row);
      line = sbl_csv_may_be_header(row) ? row->line : 0;
    }
  }
  return most == count_named(header) ? 0 : line;
}

sbl_title_hint sbl_csv_title_hint(const sbl_csv_header *header, const sbl_csv_row *row,
                                  const char *name) {
  const uint64_t line = find_true_header(header, row, name);
  sbl_title_hint hint = {""};
  if (line > 0)
    (void)snprintf(hint.text, sizeof hint.text,
                   "; if line %" PRIu64 " is the header, add --skip-lines %" PRIu64, line,
                   line - 1);
  return hint;
}

static sable_status no_such_column(const sbl_csv_header *header, const char *name) {
  if (strchr(name, '=') && strchr(name, ','))
    return SBL_ROW_FAIL(&header->row,
                        "there is no column '%s'; give each column a --type of its own",
                        SBL_SHOW(name));
  sbl_name_list names = {0};
  for (size_t i = 0; i < header->row.filled_count; i++)
    if (*header->names[i])
      sbl_name_list_add(&names, header->names[i]);
  const sbl_title_hint hint = sbl_csv_title_hint(header, NULL, name);
  return SBL_ROW_FAIL(&header->row, "there is no column '%s'; the header has %s%s", SBL_SHOW(name),
                      names.text, hint.text);
}

static sable_status find_position(const sbl_csv_header *header, size_t *position,
                                  const char *name) {
  const sbl_text wanted = sbl_text_of(name);
  const uint32_t hash = sbl_text_hash(wanted);
  *position = SBL_NONE;
  for (size_t i = 0; i < header->row.filled_count; i++) {
    if (header->hashes[i] != hash || !sbl_text_matches(wanted, header->names[i]))
      continue;
    if (*position != SBL_NONE) {
      const sbl_title_hint hint = sbl_csv_title_hint(header, NULL, NULL);
      return SBL_ROW_FAIL(&header->row,
                          "columns %zu and %zu are both named '%s'; rename one, or leave both out "
                          "with --columns%s",
                          *position + 1, i + 1, SBL_SHOW(name), hint.text);
    }
    *position = i;
  }
  return *position == SBL_NONE ? no_such_column(header, name) : SABLE_OK;
}

static sable_status take_column(sbl_csv_header *header, sable_schema *schema, const char *name,
                                const sable_schema *types) {
  static const sbl_column undeclared = {0};
  size_t position = SBL_NONE;
  SBL_TRY(find_position(header, &position, name));
  if (sbl_schema_find(schema, sbl_text_of(name)) != SBL_NONE)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the column '%s' is asked for twice", SBL_SHOW(name));
  const sbl_text heading = sbl_text_of(header->names[position]);
  const size_t declared = types ? sbl_schema_find(types, heading) : SBL_NONE;
  const sable_status status = sbl_schema_append_like(
      schema, heading, declared == SBL_NONE ? &undeclared : &types->columns[declared]);
  if (status == SABLE_ERROR_ARGUMENT) {
    const sbl_title_hint hint = sbl_csv_title_hint(header, NULL, NULL);
    return SBL_ROW_FAIL(&header->row, "%s%s", sable_last_error(), hint.text);
  }
  if (status == SABLE_OK)
    header->positions[schema->column_count - 1] = position;
  return status;
}

static sable_status choose_columns(sbl_csv_header *header, sable_schema *schema,
                                   const sable_csv_options *options) {
  for (size_t i = 0; header->takes_all && i < header->row.filled_count; i++)
    if (*header->names[i])
      SBL_TRY(take_column(header, schema, header->names[i], options->types));
  for (size_t i = 0; i < options->column_count; i++)
    SBL_TRY(take_column(header, schema, options->columns[i], options->types));
  for (size_t i = 0; options->types && i < options->types->column_count; i++) {
    const char *name = options->types->columns[i].name;
    size_t position = SBL_NONE;
    SBL_TRY(find_position(header, &position, name));
    if (sbl_schema_find(schema, sbl_text_of(name)) == SBL_NONE)
      return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                      "the column '%s' has a type, but --columns leaves it out", SBL_SHOW(name));
  }
  return SABLE_OK;
}

/* A first row of data would be lost, and its cells would stand in the clear as names. */
static sable_status may_be_data(const sbl_csv_header *header, size_t datum) {
  const sbl_title_hint hint = sbl_csv_title_hint(header, NULL, NULL);
  return SBL_ROW_FAIL(&header->row,
                      "the header has the number '%s' for a name; add a row of names or, if these "
                      "are the names, list them with --columns%s",
                      SBL_SHOW(header->names[datum]), hint.text);
}

sable_status sbl_csv_header_read(sbl_csv_header *header, sable_schema *empty, sbl_csv *csv,
                                 const sable_csv_options *options) {
  const sbl_csv_row *row = NULL;
  SBL_TRY(sbl_csv_next_filled(csv, &row));
  if (row->cell_count == 0)
    return SBL_FAIL(SABLE_ERROR_DATA, "%s is empty%s; its first row must name the columns",
                    row->path, options->skip_lines > 0 ? " after --skip-lines" : "");
  header->csv = csv;
  header->takes_all = options->column_count == 0;
  header->names = sbl_alloc(row->filled_count, sizeof *header->names);
  header->hashes = sbl_secret_alloc(row->filled_count, sizeof *header->hashes);
  header->positions = sbl_alloc(row->filled_count, sizeof *header->positions);
  if (!header->names || !header->hashes || !header->positions)
    return SABLE_ERROR_MEMORY;
  header->row = *row;
  for (size_t i = 0; i < row->filled_count; i++) {
    header->names[i] = copy_heading(row->cells[i]);
    if (!header->names[i])
      return SABLE_ERROR_MEMORY;
    header->hashes[i] = sbl_text_hash(sbl_text_of(header->names[i]));
  }
  const size_t datum = header->takes_all ? find_datum(row) : SBL_NONE;
  return datum == SBL_NONE ? choose_columns(header, empty, options) : may_be_data(header, datum);
}

void sbl_csv_header_clear(sbl_csv_header *header) {
  for (size_t i = 0; i < header->row.filled_count; i++)
    sbl_secret_free(header->names[i]);
  sbl_free(header->names);
  sbl_secret_free(header->hashes);
  sbl_free(header->positions);
}

bool sbl_csv_header_is_repeated(const sbl_csv_header *header, const sbl_csv_row *row) {
  if (row->filled_count != header->row.filled_count || row->filled_count == 1)
    return false;
  for (size_t i = 0; i < row->filled_count; i++)
    if (!sbl_text_matches(row->cells[i], header->names[i]))
      return false;
  return true;
}
