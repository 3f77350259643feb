#include "table/sqlite_judge.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Whether a decimal is `scaled` / 10^scale, however many zeros end it. */
static bool is_decimal(const char *cell, int64_t scaled, unsigned scale) {
  const bool is_negative = *cell == '-';
  const char *point = strchr(cell, '.');
  __extension__ __int128 digits = 0;
  __extension__ __int128 expected = scaled;
  for (const char *at = cell + is_negative; *at; at++)
    if (at != point) {
      if (*at < '0' || *at > '9' || digits >> 120)
        return false;
      digits = 10 * digits + (*at - '0');
    }
  size_t decimals = point ? strlen(point + 1) : 0;
  for (; decimals < scale; decimals++)
    digits *= 10;
  for (; decimals > scale; decimals--)
    expected *= 10;
  return is_negative ? -digits == expected && digits != 0 : digits == expected;
}

static bool is_same(const char *cell, sqlite3_stmt *statement, int column, unsigned scale) {
  const int type = sqlite3_column_type(statement, column);
  if (!cell || type == SQLITE_NULL)
    return !cell && type == SQLITE_NULL;
  if (type == SQLITE_TEXT)
    return strcmp(cell, (const char *)sqlite3_column_text(statement, column)) == 0;
  if (type == SQLITE_INTEGER)
    return is_decimal(cell, sqlite3_column_int64(statement, column), scale);
  const double expected = sqlite3_column_double(statement, column) / pow(10, scale);
  return fabs(strtod(cell, NULL) - expected) <= 1e-14 * fabs(expected);
}

static bool headings_match(const sable_answer *answer, sqlite3_stmt *statement) {
  assert_int_equal(sable_answer_column_count(answer), sqlite3_column_count(statement));
  for (int i = 0; i < sqlite3_column_count(statement); i++) {
    const char *ours = sable_answer_column_name(answer, (size_t)i);
    const char *theirs = sqlite3_column_name(statement, i);
    if (!theirs[strspn(theirs, "abcdefghijklmnopqrstuvwxyz_")] && strcmp(ours, theirs) != 0) {
      printf("column %d is called %s, and by SQLite %s\n", i, ours, theirs);
      return false;
    }
  }
  return true;
}

verdict judge_answer(const sable_answer *answer, sqlite3_stmt *statement, const unsigned *scales) {
  if (!headings_match(answer, statement))
    return VERDICT_DIFFERENT;
  verdict found = VERDICT_BOTH_BLANK;
  size_t row = 0;
  int status = SQLITE_OK;
  for (; (status = sqlite3_step(statement)) == SQLITE_ROW; row++)
    for (int i = 0; i < sqlite3_column_count(statement); i++) {
      const char *cell = sable_answer_cell(answer, row, (size_t)i);
      if (!is_same(cell, statement, i, scales[i])) {
        const char *theirs = (const char *)sqlite3_column_text(statement, i);
        printf("row %zu, column %d is %s, and by SQLite %s with %u decimals\n", row, i,
               cell ? cell : "NULL", theirs ? theirs : "NULL", scales[i]);
        return VERDICT_DIFFERENT;
      }
      if (cell && cell[strspn(cell, "0.")])
        found = VERDICT_SAME;
    }
  assert_int_equal(status, SQLITE_DONE);
  if (row == sable_answer_row_count(answer))
    return found;
  printf("there are %zu rows, and by SQLite %zu\n", sable_answer_row_count(answer), row);
  return VERDICT_DIFFERENT;
}
