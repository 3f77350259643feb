/* Numbers as spreadsheets spell them, and what else a cell may be. */
#ifndef SBL_TABLE_CSV_NUMBER_H
#define SBL_TABLE_CSV_NUMBER_H

#include "table/types/number.h"
#include "table/types/text.h"

/* Whether the whole text is a number whose decimal mark is `mark`, a point or a comma. The other of
 * the two, a space or an apostrophe may mark thousands. */
bool sbl_csv_number_parse(sbl_decimal *number, sbl_text text, char mark);

/* Whether it is a number, perhaps with a currency, whose comma cannot mark thousands. */
bool sbl_csv_has_decimal_comma(sbl_text text);

static inline char sbl_other_mark(char mark) {
  return mark == ',' ? '.' : ',';
}

/* What a text looks like that is not a number. */
typedef enum sbl_likeness {
  SBL_LIKE_TEXT,
  SBL_LIKE_MISSING,    /* NA, #DIV/0! */
  SBL_LIKE_OTHER_MARK, /* a number with the other decimal mark */
  SBL_LIKE_FORMATTED,  /* $5, 5%, (5) */
  SBL_LIKENESS_COUNT
} sbl_likeness;

sbl_likeness sbl_likeness_of(sbl_text text, char mark);

#endif
