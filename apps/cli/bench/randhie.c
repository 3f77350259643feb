#include "randhie.h"

#include <csv.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../cli.h"

enum { MDVIS, IDP, DISEA, USED_COUNT };

typedef struct scan {
  randhie_answer answer;
  bool past_header;
  size_t column; /* of the latest cell, from 1 */
  size_t used_columns[USED_COUNT];
  double cells[USED_COUNT];
} scan;

static void take_cell(void *text, size_t length, void *state) {
  static const char *const names[USED_COUNT] = {"mdvis", "idp", "disea"};
  (void)length;
  scan *rows = state;
  rows->column++;
  for (size_t i = 0; i < USED_COUNT; i++) {
    if (!rows->past_header && strcmp(text, names[i]) == 0)
      rows->used_columns[i] = rows->column;
    else if (rows->used_columns[i] == rows->column)
      rows->cells[i] = strtod(text, NULL);
  }
}

static void end_row(int terminator, void *state) {
  (void)terminator;
  scan *rows = state;
  if (rows->past_header && rows->cells[IDP] == 1 && rows->cells[DISEA] > 10) {
    rows->answer.count++;
    rows->answer.sum += rows->cells[MDVIS];
  }
  rows->past_header = true;
  rows->column = 0;
}

static void scan_file(scan *rows, FILE *file) {
  static const char byte_order_mark[] = "\xef\xbb\xbf";
  struct csv_parser parser;
  (void)csv_init(&parser, CSV_APPEND_NULL);
  char bytes[BUFSIZ];
  if (fread(bytes, 1, 3, file) != 3 || memcmp(bytes, byte_order_mark, 3) != 0)
    rewind(file);
  for (size_t size = 0; (size = fread(bytes, 1, sizeof bytes, file)) > 0;)
    (void)csv_parse(&parser, bytes, size, take_cell, end_row, rows);
  (void)csv_fini(&parser, take_cell, end_row, rows);
  csv_free(&parser);
}

int randhie_answer_in_clear(randhie_answer *answer, const char *path) {
  FILE *file = fopen(path, "rb");
  if (!file)
    return CLI_FAIL("cannot open '%s': %s; --data names the folder that holds it", path,
                    strerror(errno));
  scan rows = {0};
  scan_file(&rows, file);
  (void)fclose(file);
  if (!rows.used_columns[MDVIS] || !rows.used_columns[IDP] || !rows.used_columns[DISEA])
    return CLI_FAIL("'%s' must have the columns mdvis, idp and disea, with commas between", path);
  *answer = rows.answer;
  return CLI_DONE;
}
