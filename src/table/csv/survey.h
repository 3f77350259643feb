/* What only all the cells of a column together can say: its type, and what its marks mean. */
#ifndef SBL_TABLE_CSV_SURVEY_H
#define SBL_TABLE_CSV_SURVEY_H

#include "table/csv/cell.h"
#include "table/types/number_range.h"

/* A cell that a message may come to be about. */
typedef struct sbl_witness {
  uint64_t line; /* 0 if there is none */
  sbl_excerpt shown;
} sbl_witness;

/* Starts as all zeros, and is secret. */
typedef struct sbl_survey {
  bool has_null;
  uint64_t number_count;
  sbl_number_range range;
  sbl_witness padded; /* the first with a leading zero, which may be a code */
  sbl_witness unfit;  /* the first number that no type holds along with those before it */

  uint64_t other_counts[SBL_LIKENESS_COUNT];
  sbl_witness other; /* the first cell that is not a number */
  sbl_likeness other_likeness;
  size_t longest;

  bool point_is_decimal; /* some number cannot be read with a decimal comma */
  sbl_witness doubtful;  /* the first that can, as another number */
  bool has_comma;        /* some number has one, so the doubt holds in any file */
} sbl_survey;

/* Takes a cell of an open column that is not NULL. */
sable_status sbl_survey_add(sbl_survey *survey, const sbl_csv_cell *cell);

/* Gives an open column its type, or refuses it, and lets any column that has NULL allow it. */
sable_status sbl_survey_settle(const sbl_survey *survey, sbl_column *column,
                               const sbl_csv_rules *rules);

/* Takes any cell that is not NULL, if no option names the decimal mark. The second, after the last,
 * refuses a column of numbers that could all be read with either decimal mark. */
void sbl_survey_add_marks(sbl_survey *survey, const sbl_csv_cell *cell);
sable_status sbl_survey_check_marks(const sbl_survey *survey, const sbl_column *column,
                                    const sbl_csv_rules *rules);

/* Tells the options' `note` if a column was inferred as numbers that lose leading zeros. */
void sbl_survey_tell_guess(const sbl_survey *survey, const sbl_column *column,
                           const sbl_csv_rules *rules);

#endif
