/* The planner lowers SQL's values, which may be NULL, text or quotients, to the integers of
 * graph.h. A failure sticks in the graph, and later calls give values that mean nothing.
 *
 * What the query selects is planned once, as nodes on SBL_NODE_INPUT that become the formula. Each
 * input says what it stands for, and every group then gets outputs for it under its own mask. */
#ifndef SBL_TABLE_PLAN_PLANNER_H
#define SBL_TABLE_PLAN_PLANNER_H

#include "table/plan/graph.h"

/* An operation on two kinds of number gives the later kind. */
typedef enum sbl_term_kind {
  SBL_TERM_NULL, /* of no type yet */
  SBL_TERM_INTEGER,
  SBL_TERM_DECIMAL, /* even of scale 0, as is 2.0 */
  SBL_TERM_QUOTIENT,
  SBL_TERM_TEXT,
  SBL_TERM_CATEGORY
} sbl_term_kind;

/* The value of an expression, as nodes. */
typedef struct sbl_term {
  sbl_term_kind kind;
  size_t present;                   /* a condition: it is not NULL */
  bool is_blank;                    /* its words are 0 where it is NULL, and not just anything */
  size_t words[SBL_MAX_TEXT_WORDS]; /* a number, a dividend or a code is the first */
  size_t divisor;                   /* positive; SBL_ONE but for a quotient */
  uint32_t text_size;
  size_t column;     /* of a category */
  bool is_condition; /* its word is where it is true, and `fails` is where it is false */
  size_t fails;
} sbl_term;

/* An expression of GROUP BY. */
typedef struct sbl_group_key {
  const sbl_syntax *syntax;
  sbl_term in_row;
  sbl_term in_group;
  size_t value_count; /* with NULL, if it can be that */
} sbl_group_key;

typedef struct sbl_planner {
  sbl_graph graph;
  const sbl_statement *statement;
  const sbl_plan_inputs *inputs;
  const char *row_clause; /* where a row's expression stands; NULL while it is of totals */
  size_t filter;
  sbl_group_key keys[SBL_MAX_KEYS];
  size_t key_count;
} sbl_planner;

/* Sets the position of what follows. */
static inline void sbl_planner_at(sbl_planner *planner, const sbl_token *token) {
  planner->graph.position = (size_t)(token->text.bytes - planner->statement->sql);
}

static inline const sbl_syntax *sbl_first_child(const sbl_planner *planner, const sbl_syntax *of) {
  return sbl_syntax_at(planner->statement, of->first_child);
}
static inline const sbl_syntax *sbl_next_sibling(const sbl_planner *planner, const sbl_syntax *of) {
  return sbl_syntax_at(planner->statement, of->next_sibling);
}

static inline sbl_term sbl_term_number(sbl_term_kind kind, size_t node, size_t present) {
  return (sbl_term){.kind = kind,
                    .present = present,
                    .is_blank = present == SBL_ONE,
                    .words = {node},
                    .divisor = SBL_ONE};
}
static inline sbl_term sbl_term_null(void) {
  return (sbl_term){.kind = SBL_TERM_NULL, .is_blank = true, .divisor = SBL_ONE};
}
static inline bool sbl_term_is_text(const sbl_term *term) {
  return term->kind >= SBL_TERM_TEXT;
}
static inline size_t sbl_term_word_count(const sbl_term *term) {
  return term->kind == SBL_TERM_TEXT ? sbl_text_word_count(term->text_size) : 1;
}

/* The condition under which its words may be used as they are, and 0 elsewhere. */
static inline size_t sbl_term_mask(const sbl_term *term) {
  return term->is_blank && term->present != SBL_ZERO ? SBL_ONE : term->present;
}

/* A call that takes syntax gives the term of one kind of it. */

/* ---- expression.c ---- */

sbl_term sbl_plan_expression(sbl_planner *planner, const sbl_syntax *syntax);

/* An expression of a row, within a clause that has this name in messages. */
sbl_term sbl_plan_row_expression(sbl_planner *planner, const sbl_syntax *syntax,
                                 const char *clause);
sbl_term sbl_plan_column(sbl_planner *planner, size_t column);

/* The column that a name or a parameter stands for in a schema, or SBL_NONE. */
size_t sbl_plan_find_column(sbl_planner *planner, const sable_schema *schema,
                            const sbl_token *name);

/* ---- number.c ---- */

/* Refuses text. */
sbl_term sbl_plan_number(sbl_planner *planner, const sbl_syntax *syntax);

sbl_term sbl_plan_literal(sbl_planner *planner, const sbl_syntax *syntax);
sbl_term sbl_plan_negation_or_abs(sbl_planner *planner, const sbl_syntax *syntax);
sbl_term sbl_plan_terms(sbl_planner *planner, const sbl_syntax *syntax);
sbl_term sbl_plan_factors(sbl_planner *planner, const sbl_syntax *syntax);
sbl_term sbl_plan_division(sbl_planner *planner, const sbl_syntax *syntax);

/* An exact quotient, even of integers. */
sbl_term sbl_term_divide(sbl_graph *graph, const sbl_term *dividend, const sbl_term *divisor);

/* Gives the dividends that two numbers have over one divisor. */
void sbl_term_common_dividends(sbl_graph *graph, size_t dividends[2], const sbl_term *left,
                               const sbl_term *right);

/* ---- function.c ---- */

/* sigmoid, exp, inverse, sqrt, sign or relu. */
sbl_term sbl_plan_function(sbl_planner *planner, const sbl_syntax *syntax);

/* ---- text.c ---- */

sbl_term sbl_plan_text(sbl_planner *planner, const sbl_syntax *syntax);

/* A category as text, by a step of the formula. Any other term stays as it is. */
sbl_term sbl_term_decode(sbl_planner *planner, const sbl_term *term);

/* Refuses text with a number. Makes texts and categories texts of one size. */
void sbl_term_match(sbl_planner *planner, sbl_term *left, sbl_term *right);

/* Where the relation holds, if both are present. Either is text or a category. */
size_t sbl_term_compare_text(sbl_planner *planner, sbl_term left, unsigned relation,
                             sbl_term right);

/* ---- condition.c ---- */

/* Any number as a condition, which is true where it is not 0. */
sbl_term sbl_plan_condition(sbl_planner *planner, const sbl_syntax *syntax);

/* A comparison, BETWEEN, IN, IS NULL, NOT, AND or OR. */
sbl_term sbl_plan_test(sbl_planner *planner, const sbl_syntax *syntax);

/* Where the relation holds, if both are present. */
size_t sbl_term_compare(sbl_planner *planner, const sbl_term *left, unsigned relation,
                        const sbl_term *right);

/* A condition: the comparison of a term with an expression, at the operator's position. */
sbl_term sbl_plan_compare_with(sbl_planner *planner, const sbl_term *left, unsigned relation,
                               const sbl_syntax *right, const sbl_token *at);

/* ---- choice.c ---- */

sbl_term sbl_term_select(sbl_planner *planner, size_t condition, sbl_term if_true,
                         sbl_term if_false);
sbl_term sbl_plan_case(sbl_planner *planner, const sbl_syntax *syntax);

/* min or max of several arguments. */
sbl_term sbl_plan_extreme(sbl_planner *planner, const sbl_syntax *syntax);

/* ---- total.c ---- */

sbl_term sbl_plan_aggregate(sbl_planner *planner, const sbl_syntax *syntax);

/* How many of a group's rows meet a condition. */
size_t sbl_plan_count(sbl_planner *planner, size_t condition);

/* ---- group.c ---- */

/* Sets the keys, and the select list's number of groups and their order. */
void sbl_plan_keys(sbl_planner *planner);

/* Where a row passes the filter and belongs to a group. */
size_t sbl_plan_group_mask(sbl_planner *planner, size_t group);

/* What a key's input is in a group. */
sbl_big sbl_plan_key_value(const sbl_planner *planner, const sbl_plan_node *input, size_t group);

/* ---- output.c ---- */

/* The `entry` of an input is an sbl_output_kind, or this. */
enum { SBL_INPUT_KEY = SBL_OUTPUT_MAX + 1 };

/* An input that stands for an output of one of `count` words, in the rows that meet a condition.
 * Several words are ranked together. */
size_t sbl_plan_input(sbl_planner *planner, sbl_output_kind kind, size_t condition,
                      const size_t *words, size_t count, size_t word);

/* The same for all of a term's words. The rest of it stays. */
sbl_term sbl_term_output(sbl_planner *planner, sbl_output_kind kind, size_t condition,
                         const sbl_term *term);

/* Gives these inputs their sources in every group, and adds the outputs that this takes. */
void sbl_plan_outputs(sbl_planner *planner, const size_t *inputs, size_t count);

/* ---- formula.c ---- */

/* Until this call the select list has nodes in the place of steps. */
void sbl_plan_formula(sbl_planner *planner);

#endif
