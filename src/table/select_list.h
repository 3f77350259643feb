/* What a query selects: the outputs that an executor computes under encryption, and the columns
 * that decryption makes of them. A plan and its result have the same list.
 *
 * One formula makes every row of the answer. Its inputs are the outputs in a row of the table, or
 * else the keys and totals of a group. */
#ifndef SBL_TABLE_SELECT_LIST_H
#define SBL_TABLE_SELECT_LIST_H

#include "table/formula.h"
#include "table/types/schema.h"

/* Files hold these values. */
typedef enum sbl_output_kind {
  SBL_OUTPUT_ROWS = 0, /* a node's value in each row */
  SBL_OUTPUT_SUM = 1,  /* of a node, over all rows; and so for the others */
  SBL_OUTPUT_MIN = 2,
  SBL_OUTPUT_MAX = 3
} sbl_output_kind;

enum {
  SBL_MAX_OUTPUTS = 1 << 15,
  SBL_MAX_GROUPS = 1024,
  SBL_MAX_KEYS = 10, /* of GROUP BY */
  SBL_MAX_ORDER_STEPS = SBL_MAX_KEYS * SBL_MAX_PARTS
};

typedef struct sbl_plan_output {
  sbl_output_kind kind;
  sbl_interval interval; /* a sum's holds that of any of the table's rows; else it is the node's */
  sbl_number_type type;  /* the narrowest for the interval, and the scale */
  /* Files leave out the rest. */
  size_t node;     /* under TFHE it may be uniform, or a constant */
  size_t position; /* in the query, for SBL_PLAN_REFUSE */
  /* Usually 1. The least or greatest text has k words, which are k outputs of one kind, the most
   * significant first, and are ranked together. The first has k here, and the others 0. */
  size_t word_count;
} sbl_plan_output;

/* An output or, if that is SBL_NONE, a number that is no secret, such as the table's row count. */
typedef struct sbl_source {
  size_t output;
  sbl_big known;
} sbl_source;

/* A column of the answer, as steps of the formula. */
typedef struct sbl_selected {
  sbl_column column;   /* a number or text; a quotient has the scale of its dividend */
  size_t present;      /* the cell is NULL where this is 0 */
  size_t divisor;      /* of a quotient, such as an average; or else SBL_NONE */
  sbl_step_list words; /* a number's integer, or the words of a text */
} sbl_selected;

/* Starts as all zeros. */
typedef struct sbl_select_list {
  bool has_rows; /* a row for each of the table's, from SBL_OUTPUT_ROWS; or one for each group */
  sbl_plan_output *outputs;
  size_t output_count;
  size_t output_capacity;
  sbl_formula formula;
  size_t group_count;         /* 1 without GROUP BY */
  sbl_source *sources;        /* [group][input of the formula] */
  size_t *dictionary_columns; /* in the table, for each dictionary of the formula; not in files */
  size_t keep;                /* decryption drops a row in which this step is 0 */
  sbl_step_list order;        /* and sorts groups by these, of which the first decides */
  sbl_selected *columns;
  size_t column_count;
  size_t column_capacity;
} sbl_select_list;

static inline sbl_source sbl_source_known(sbl_big value) {
  return (sbl_source){SBL_NONE, value};
}

sable_status sbl_select_list_add_output(sbl_select_list *list, const sbl_plan_output *output);

/* Copies `selected` but for its name. Control characters in the heading become spaces. */
sable_status sbl_select_list_add_column(sbl_select_list *list, sbl_text heading,
                                        const sbl_selected *selected);

/* Copies what a file would hold. */
sable_status sbl_select_list_copy(sbl_select_list *empty, const sbl_select_list *list);
void sbl_select_list_clear(sbl_select_list *list);

/* Whether outputs are only shown, or divided by known numbers, which is all that reals allow. */
bool sbl_select_list_is_direct(const sbl_select_list *list);

void sbl_select_list_encode(sbl_encoder *encoder, const sbl_select_list *list);
sable_status sbl_select_list_decode(sbl_select_list *empty, sbl_decoder *decoder);

#endif
