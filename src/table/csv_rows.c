/* libcsv is fed one line at a time, so that each feed ends at most one row and lines are known. */
#include "table/csv_rows.h"

#include <csv.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"

enum {
  INPUT_SIZE = 1 << 16,
  MAX_ROW_SIZE = 1 << 21,
  CELL_BUFFER_SIZE = SABLE_MAX_CELL_LENGTH + 2 /* libcsv keeps a closing quote, and a spare byte */
};

struct sbl_csv {
  int descriptor;
  off_t start; /* negative for a pipe */
  const sbl_progress *progress;
  struct csv_parser parser;
  sable_status failure; /* within a callback of the parser */
  sbl_csv_row row;
  bool row_complete;
  size_t row_size; /* bytes of input since the row began */
  uint64_t line;
  bool after_return; /* the last byte was CR, so an LF now ends no line of its own */
  size_t next;       /* in `input` */
  size_t filled;
  size_t text_size;
  sbl_text cells[SABLE_MAX_COLUMNS];
  char input[INPUT_SIZE + 1]; /* terminated */
  char text[MAX_ROW_SIZE];
};

static sable_status cannot_read(const sbl_csv *csv) {
  return SBL_FAIL(SABLE_ERROR_SYSTEM, "cannot read %s: %s", csv->row.path, strerror(errno));
}

/* libcsv gets one buffer and may not grow it, which bounds a cell. */
static void *allocate_cell_buffer(void *buffer, size_t size) {
  return !buffer && size == CELL_BUFFER_SIZE ? sbl_secret_alloc(size, 1) : NULL;
}

/* Before any of the input is parsed, so that the message is about the file and not some cell. */
static sable_status check_is_text(sbl_csv *csv) {
  if (strlen(csv->input) == csv->filled)
    return SABLE_OK;
  csv->row.line = csv->line;
  for (const char *c = csv->input; *c; c++)
    csv->row.line += *c == '\n';
  return SBL_ROW_FAIL(&csv->row, "%s",
                      "there is a zero byte, as in UTF-16 or a workbook; save the file as CSV in "
                      "UTF-8");
}

static sable_status refill(sbl_csv *csv) {
  csv->next = csv->filled = 0;
  for (ssize_t got = 1; got != 0 && csv->filled < INPUT_SIZE;) {
    SBL_TRY(sbl_progress_report(csv->progress));
    got = read(csv->descriptor, csv->input + csv->filled, INPUT_SIZE - csv->filled);
    if (got < 0 && errno != EINTR)
      return cannot_read(csv);
    csv->filled += got > 0 ? (size_t)got : 0;
  }
  csv->input[csv->filled] = '\0';
  return check_is_text(csv);
}

static bool can_delimit(char c) {
  return (unsigned char)c <= '~' && !strchr("\"\r\n.+-0123456789", c);
}

static sable_status detect_delimiter(sbl_csv *csv) {
  const char *start = csv->input + csv->next;
  char found = 0;
  bool quoted = false;
  for (const char *c = start + strspn(start, " \t\r\n"); *c && (quoted || !strchr("\r\n", *c));
       c++) {
    quoted ^= *c == '"';
    if (quoted || !strchr(",;\t", *c) || *c == found)
      continue;
    if (found)
      return SBL_FAIL(SABLE_ERROR_DATA,
                      "%s: the header has more than one of comma, semicolon and tab; say which "
                      "parts the cells with --delimiter",
                      csv->row.path);
    found = *c;
  }
  csv->row.delimiter = (char)(found ? found : ',');
  return SABLE_OK;
}

/* Excel's first line "sep=;". Its line end stays, as a blank line. */
static void take_delimiter_line(sbl_csv *csv) {
  const char *line = csv->input + csv->next;
  const size_t length = strlen("sep=");
  if (strncmp(line, "sep=", length) != 0 || strcspn(line, "\r\n") != length + 1 ||
      !can_delimit(line[length]))
    return;
  if (!csv->row.delimiter)
    csv->row.delimiter = line[length];
  csv->next += length + 1;
}

static sable_status start_reading(sbl_csv *csv) {
  static const char byte_order_mark[] = "\xef\xbb\xbf";
  csv->line = 1;
  csv->after_return = false;
  SBL_TRY(refill(csv));
  if (strncmp(csv->input, byte_order_mark, strlen(byte_order_mark)) == 0)
    csv->next = strlen(byte_order_mark);
  take_delimiter_line(csv);
  if (!csv->row.delimiter)
    SBL_TRY(detect_delimiter(csv));
  csv_free(&csv->parser);
  csv_init(&csv->parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
  csv_set_delim(&csv->parser, (unsigned char)csv->row.delimiter);
  csv_set_blk_size(&csv->parser, CELL_BUFFER_SIZE);
  csv_set_realloc_func(&csv->parser, allocate_cell_buffer);
  csv_set_free_func(&csv->parser, sbl_secret_free);
  return SABLE_OK;
}

sable_status sbl_csv_open(sbl_csv **csv, const char *path, char delimiter,
                          const sbl_progress *progress) {
  *csv = NULL;
  if (delimiter && !can_delimit(delimiter))
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "'%s' cannot be a delimiter",
                    sbl_excerpt_of((sbl_text){&delimiter, 1}).text);
  sbl_csv *made = sbl_secret_alloc(1, sizeof *made);
  if (!made)
    return SABLE_ERROR_MEMORY;
  const bool standard = strcmp(path, "-") == 0;
  made->row = (sbl_csv_row){
      .path = standard ? "standard input" : path, .delimiter = delimiter, .cells = made->cells};
  made->progress = progress;
  made->descriptor =
      standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
  made->start = made->descriptor < 0 ? -1 : lseek(made->descriptor, 0, SEEK_CUR);
  const sable_status status = made->descriptor < 0 ? cannot_read(made) : start_reading(made);
  if (status == SABLE_OK)
    *csv = made;
  else
    sbl_csv_free(made);
  return status;
}

void sbl_csv_free(sbl_csv *csv) {
  if (!csv)
    return;
  csv_free(&csv->parser);
  if (csv->descriptor >= 0)
    (void)close(csv->descriptor);
  sbl_secret_free(csv);
}

bool sbl_csv_can_rewind(const sbl_csv *csv) {
  return csv->start >= 0;
}

sable_status sbl_csv_rewind(sbl_csv *csv) {
  return lseek(csv->descriptor, csv->start, SEEK_SET) < 0 ? cannot_read(csv) : start_reading(csv);
}

/* Spreadsheets pad with no-break spaces too. */
static sbl_text trimmed(const char *start, const char *end) {
  static const char no_break[2] = {'\xc2', '\xa0'};
  for (;;) {
    if (start < end && sbl_is_space(*start))
      start++;
    else if (start < end && sbl_is_space(end[-1]))
      end--;
    else if (end - start >= 2 && memcmp(start, no_break, 2) == 0)
      start += 2;
    else if (end - start >= 2 && memcmp(end - 2, no_break, 2) == 0)
      end -= 2;
    else
      return (sbl_text){start, (size_t)(end - start)};
  }
}

static sable_status cell_too_long(const sbl_csv *csv) {
  return SBL_ROW_FAIL(&csv->row, "a cell is longer than %d bytes; is a closing quote missing?",
                      SABLE_MAX_CELL_LENGTH);
}

static void take_cell(void *bytes, size_t length, void *context) {
  sbl_csv *csv = context;
  sbl_csv_row *row = &csv->row;
  if (length > SABLE_MAX_CELL_LENGTH) {
    csv->failure = cell_too_long(csv);
  } else if (row->cell_count == SABLE_MAX_COLUMNS) {
    csv->failure = SBL_ROW_FAIL(row, "there are more than %d cells", SABLE_MAX_COLUMNS);
  } else {
    char *copy = memcpy(csv->text + csv->text_size, bytes, length);
    csv->text_size += length;
    const sbl_text cell = trimmed(copy, copy + length);
    csv->cells[row->cell_count++] = cell;
    if (cell.length > 0)
      row->filled_count = row->cell_count;
  }
}

static void begin_row(sbl_csv *csv) {
  csv->row.cell_count = csv->row.filled_count = csv->row_size = csv->text_size = 0;
  csv->row_complete = false;
}

static void end_row(int terminator, void *context) {
  (void)terminator;
  sbl_csv *csv = context;
  if (csv->row.cell_count > 0)
    csv->row_complete = true;
  else
    begin_row(csv);
}

static sable_status parse_failure(sbl_csv *csv) {
  if (csv_error(&csv->parser) == CSV_EPARSE)
    return SBL_ROW_FAIL(&csv->row, "%s",
                        "a quote is out of place; put quotes around a whole cell, and write a "
                        "quote within it twice");
  return csv_get_buffer_size(&csv->parser) == 0 ? SABLE_ERROR_MEMORY : cell_too_long(csv);
}

/* Feeds the input up to and with the next line end. */
static sable_status feed_line(sbl_csv *csv) {
  const char *start = csv->input + csv->next;
  const size_t content = strcspn(start, "\r\n");
  const char ending = start[content];
  const size_t length = content + (ending != '\0');
  if (csv->row_size == 0)
    csv->row.line = csv->line;
  csv->next += length;
  csv->row_size += length;
  if (csv->row_size > MAX_ROW_SIZE)
    return SBL_ROW_FAIL(&csv->row, "the row is longer than %d bytes", MAX_ROW_SIZE);
  csv->line += ending == '\r' || (ending == '\n' && (content > 0 || !csv->after_return));
  csv->after_return = ending == '\r';
  if (csv_parse(&csv->parser, start, length, take_cell, end_row, csv) != length)
    return parse_failure(csv);
  return csv->failure;
}

sable_status sbl_csv_next(sbl_csv *csv, const sbl_csv_row **row) {
  *row = &csv->row;
  begin_row(csv);
  while (!csv->row_complete) {
    if (csv->next == INPUT_SIZE)
      SBL_TRY(refill(csv));
    if (csv->next == csv->filled)
      return csv_fini(&csv->parser, take_cell, end_row, csv) == 0
                 ? csv->failure
                 : SBL_ROW_FAIL(&csv->row, "%s", "a quote is never closed");
    SBL_TRY(feed_line(csv));
  }
  return SABLE_OK;
}
