/* libcsv is fed one line at a time, so that each feed ends at most one row and lines are known. */
#include "table/csv/rows.h"

#include <csv.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "table/csv/delimiter.h"

/* A fuzzer's inputs are short, and must reach the ends of the buffers too. */
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
enum { INPUT_SIZE = 64, MAX_ROW_SIZE = 256 };
#else
enum { INPUT_SIZE = 1 << 16, MAX_ROW_SIZE = SABLE_MAX_ROW_SIZE };
#endif

/* libcsv keeps a closing quote, and a spare byte. */
enum { CELL_BUFFER_SIZE = SABLE_MAX_CELL_SIZE + 2 };

struct sbl_csv {
  int descriptor;
  sable_status failure; /* within a callback of the parser */
  off_t start;          /* negative for a pipe */
  const sbl_progress *progress;
  uint64_t skip_lines;
  struct csv_parser parser;
  sbl_csv_row row;
  size_t row_size; /* bytes of input since the row began */
  uint64_t line;
  bool decimal_comma;
  bool row_complete;
  bool after_return; /* the last byte was CR, so an LF now ends no line of its own */
  bool ends_line;    /* of what is being fed */
  size_t next;       /* in `input` */
  size_t filled;
  size_t text_size;
  sbl_text cells[SABLE_MAX_COLUMNS];
  sbl_text written[SABLE_MAX_COLUMNS];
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

/* Keeps what has not been taken. The buffer is then full unless the input has ended. */
static sable_status refill(sbl_csv *csv) {
  csv->filled -= csv->next;
  memmove(csv->input, csv->input + csv->next, csv->filled);
  csv->next = 0;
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

/* Refills an empty buffer, and says whether any input is left. */
static sable_status has_input(sbl_csv *csv, bool *has) {
  if (csv->next == INPUT_SIZE)
    SBL_TRY(refill(csv));
  *has = csv->next < csv->filled;
  return SABLE_OK;
}

/* Takes the buffer's input up to and with the next line end. */
static sbl_text take_line(sbl_csv *csv) {
  const char *start = csv->input + csv->next;
  const size_t content = strcspn(start, "\r\n");
  const char ending = start[content];
  const size_t length = content + (ending != '\0');
  csv->next += length;
  csv->ends_line = ending == '\r' || (ending == '\n' && (content > 0 || !csv->after_return));
  csv->line += csv->ends_line;
  csv->after_return = ending == '\r';
  return (sbl_text){start, length};
}

/* Counts bytes towards the row that begins, or has begun. */
static sable_status take_row_line(sbl_csv *csv, sbl_text *line) {
  if (csv->row_size == 0)
    csv->row.line = csv->line;
  *line = take_line(csv);
  csv->row_size += line->length;
  if (csv->row_size > MAX_ROW_SIZE)
    return SBL_ROW_FAIL(&csv->row, "the row is longer than %d bytes", MAX_ROW_SIZE);
  return SABLE_OK;
}

/* They are not parsed, so a title may have any quotes. */
static sable_status skip_lines(sbl_csv *csv) {
  sbl_text line;
  csv->row_size = 0;
  for (bool more = csv->skip_lines > 0; more && csv->line <= csv->skip_lines;) {
    SBL_TRY(has_input(csv, &more));
    SBL_TRY(take_row_line(csv, &line));
    if (csv->ends_line)
      csv->row_size = 0;
  }
  return csv->skip_lines > 0 && csv->filled == INPUT_SIZE ? refill(csv) : SABLE_OK;
}

static sable_status detect_delimiter(sbl_csv *csv) {
  csv->row.delimiter = sbl_delimiter_detect(csv->input + csv->next, csv->decimal_comma);
  if (csv->row.delimiter)
    return SABLE_OK;
  while (csv->input[csv->next] && sbl_is_space(csv->input[csv->next]) &&
         strspn(csv->input + csv->next, " \t") == strcspn(csv->input + csv->next, "\r\n"))
    take_line(csv);
  csv->row.line = csv->line;
  return SBL_ROW_FAIL(&csv->row, "%s",
                      "the header has more than one of comma, semicolon and tab; say which parts "
                      "the cells with --delimiter or, if this is a title, use --skip-lines");
}

static sable_status start_reading(sbl_csv *csv) {
  static const char byte_order_mark[] = "\xef\xbb\xbf";
  csv->line = 1;
  csv->after_return = false;
  csv->next = csv->filled = 0;
  SBL_TRY(refill(csv));
  if (strncmp(csv->input, byte_order_mark, strlen(byte_order_mark)) == 0)
    csv->next = strlen(byte_order_mark);
  const size_t announced = sbl_delimiter_line_length(csv->input + csv->next);
  csv->next += announced; /* its line end stays, as a blank line */
  if (announced > 0 && !csv->row.delimiter)
    csv->row.delimiter = csv->input[csv->next - 1];
  SBL_TRY(skip_lines(csv));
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

static sable_status check_file(const sbl_csv *csv) {
  struct stat file;
  if (csv->descriptor < 0 || fstat(csv->descriptor, &file) != 0)
    return cannot_read(csv);
  if ((uint64_t)file.st_size > SABLE_MAX_FILE_SIZE)
    return SBL_FAIL(SABLE_ERROR_DATA, "%s is larger than 1 TiB; split it", csv->row.path);
  return SABLE_OK;
}

sable_status sbl_csv_open(sbl_csv **csv, const char *path, const sable_csv_options *options,
                          const sbl_progress *progress) {
  *csv = NULL;
  const char delimiter = options->delimiter;
  if (delimiter && !sbl_can_delimit(delimiter))
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "'%s' cannot be a delimiter",
                    sbl_excerpt_of((sbl_text){&delimiter, 1}).text);
  sbl_csv *made = sbl_secret_alloc(1, sizeof *made);
  if (!made)
    return SABLE_ERROR_MEMORY;
  const bool standard = strcmp(path, "-") == 0;
  made->row = (sbl_csv_row){.path = standard ? "standard input" : path,
                            .delimiter = delimiter,
                            .cells = made->cells,
                            .written = made->written};
  made->skip_lines = options->skip_lines;
  made->decimal_comma = options->decimal_mark == ',';
  made->progress = progress;
  made->descriptor =
      standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
  made->start = made->descriptor < 0 ? -1 : lseek(made->descriptor, 0, SEEK_CUR);
  sable_status status = check_file(made);
  if (status == SABLE_OK)
    status = start_reading(made);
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
                      SABLE_MAX_CELL_SIZE);
}

/* libcsv has dropped the spaces and tabs outside quotes, so any at an end were meant. */
static void add_cell(sbl_csv *csv, const char *bytes, size_t length) {
  char *start = csv->text + csv->text_size;
  char *end = start;
  for (size_t i = 0; i < length; i++)
    if (bytes[i] != '\r' || i + 1 == length || bytes[i + 1] != '\n')
      *end++ = bytes[i];
  csv->text_size += (size_t)(end - start);
  const sbl_text cell = trimmed(start, end);
  const bool keeps_spaces = cell.length > 0 && (sbl_is_space(*start) || sbl_is_space(end[-1]));
  csv->written[csv->row.cell_count] =
      keeps_spaces ? (sbl_text){start, (size_t)(end - start)} : cell;
  csv->cells[csv->row.cell_count++] = cell;
  if (cell.length > 0)
    csv->row.filled_count = csv->row.cell_count;
}

static void take_cell(void *bytes, size_t length, void *context) {
  sbl_csv *csv = context;
  if (length > SABLE_MAX_CELL_SIZE)
    csv->failure = cell_too_long(csv);
  else if (csv->row.cell_count == SABLE_MAX_COLUMNS)
    csv->failure = SBL_ROW_FAIL(&csv->row, "there are more than %d cells", SABLE_MAX_COLUMNS);
  else
    add_cell(csv, bytes, length);
}

static void begin_row(sbl_csv *csv) {
  csv->row.cell_count = csv->row.filled_count = csv->row_size = csv->text_size = 0;
  csv->row_complete = csv->row.is_blank_line = false;
}

static void end_row(int terminator, void *context) {
  (void)terminator;
  sbl_csv *csv = context;
  csv->row.is_blank_line = csv->row.cell_count == 0 && csv->ends_line;
  if (csv->row.is_blank_line)
    add_cell(csv, "", 0);
  if (csv->row.cell_count > 0)
    csv->row_complete = true;
  else
    begin_row(csv);
}

static sable_status parse_failure(sbl_csv *csv) {
  if (csv_error(&csv->parser) == CSV_EPARSE)
    return SBL_ROW_FAIL(&csv->row, "%s",
                        "a quote is out of place; put quotes around a whole cell, and write a "
                        "quote within it twice; above the header, pass it with --skip-lines");
  return csv_get_buffer_size(&csv->parser) == 0 ? SABLE_ERROR_MEMORY : cell_too_long(csv);
}

static sable_status feed_line(sbl_csv *csv) {
  sbl_text line;
  SBL_TRY(take_row_line(csv, &line));
  if (csv_parse(&csv->parser, line.bytes, line.length, take_cell, end_row, csv) != line.length)
    return parse_failure(csv);
  return csv->failure;
}

sable_status sbl_csv_next(sbl_csv *csv, const sbl_csv_row **row) {
  *row = &csv->row;
  begin_row(csv);
  while (!csv->row_complete) {
    bool more = false;
    SBL_TRY(has_input(csv, &more));
    if (!more)
      return csv_fini(&csv->parser, take_cell, end_row, csv) == 0
                 ? csv->failure
                 : SBL_ROW_FAIL(&csv->row, "%s", "a quote is never closed");
    SBL_TRY(feed_line(csv));
  }
  return SABLE_OK;
}

sable_status sbl_csv_next_filled(sbl_csv *csv, const sbl_csv_row **row) {
  for (uint64_t passed = 1;; passed++) {
    SBL_TRY(sbl_csv_next(csv, row));
    if ((*row)->cell_count == 0 || (*row)->filled_count > 0)
      return SABLE_OK;
    SBL_TRY(sbl_csv_pass_over(*row, passed));
  }
}

sable_status sbl_csv_pass_over(const sbl_csv_row *row, uint64_t count) {
  if (count > SABLE_MAX_EMPTY_ROWS)
    return SBL_ROW_FAIL(row, "more than %d empty rows follow one another; remove them",
                        SABLE_MAX_EMPTY_ROWS);
  return SABLE_OK;
}
