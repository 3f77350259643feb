/* A query as it was written. Names and types mean nothing here; plan/plan.h gives them meaning. */
#ifndef SBL_TABLE_SQL_SQL_H
#define SBL_TABLE_SQL_SQL_H

#include "sable/function.h"
#include "table/node_kind.h"
#include "table/sql/lexer.h"
#include "table/types/schema.h"

typedef enum sbl_sql_function {
  SBL_FUNCTION_COUNT,
  SBL_FUNCTION_SUM,
  SBL_FUNCTION_AVG,
  SBL_FUNCTION_MIN, /* over the rows with one argument, and within a row with more */
  SBL_FUNCTION_MAX,
  SBL_FUNCTION_ABS,
  /* The rest are those of sable_ckks_function_kind, in its order. */
  SBL_FUNCTION_SIGMOID,
  SBL_FUNCTION_EXP,
  SBL_FUNCTION_INVERSE,
  SBL_FUNCTION_SQRT,
  SBL_FUNCTION_SIGN, /* these two may have a gap as a second argument */
  SBL_FUNCTION_RELU
} sbl_sql_function;

/* A chain has two or more children, so that a long list is not a deep tree. */
typedef enum sbl_syntax_kind {
  SBL_SYNTAX_NUMBER, /* with its sign */
  SBL_SYNTAX_TEXT,
  SBL_SYNTAX_NULL,
  SBL_SYNTAX_PARAMETER,
  SBL_SYNTAX_NAME,
  SBL_SYNTAX_STAR, /* a selected item, or the argument of count */
  SBL_SYNTAX_CALL,
  SBL_SYNTAX_NEGATE,
  SBL_SYNTAX_TERMS,   /* a chain of + and - */
  SBL_SYNTAX_FACTORS, /* a chain of * */
  SBL_SYNTAX_DIVIDE,
  SBL_SYNTAX_REMAINDER,
  SBL_SYNTAX_COMPARE,
  SBL_SYNTAX_BETWEEN, /* the value, then its bounds */
  SBL_SYNTAX_IN,      /* the value, then the list */
  SBL_SYNTAX_IS_NULL,
  SBL_SYNTAX_CASE, /* any subject, each WHEN and its THEN, and any ELSE */
  SBL_SYNTAX_NOT,
  SBL_SYNTAX_AND, /* a chain */
  SBL_SYNTAX_OR   /* a chain */
} sbl_syntax_kind;

typedef struct sbl_syntax {
  sbl_syntax_kind kind;
  sbl_token token; /* the name, the literal, the keyword or the first operator */
  sbl_token joint; /* the operator before it, in a chain of which it is not the first */
  sbl_relation relation;
  sbl_sql_function function;
  sbl_decimal number;
  bool negated;     /* NOT BETWEEN, NOT IN, IS NOT NULL */
  bool has_subject; /* CASE x WHEN */
  unsigned height;  /* 0 without children, and at most SABLE_MAX_QUERY_DEPTH */
  size_t child_count;
  size_t first_child;
  size_t last_child;
  size_t next_sibling;
} sbl_syntax;

typedef struct sbl_select_item {
  size_t expression;
  sbl_text text;   /* of the expression */
  sbl_token alias; /* SBL_TOKEN_END without AS */
} sbl_select_item;

/* It points into the query's text. Links are indices of `nodes`, or SBL_NONE. */
typedef struct sbl_statement {
  const char *sql;
  sbl_syntax *nodes;
  size_t node_count;
  size_t node_capacity;
  sbl_select_item *items;
  size_t item_count;
  size_t item_capacity;
  size_t where;
  size_t group_by;       /* the first expression, whose siblings are the others */
  sbl_token where_token; /* these two keywords are SBL_TOKEN_END without their clause */
  sbl_token group_token;
} sbl_statement;

/* The caller clears the statement afterwards, even on failure. */
sable_status sbl_sql_parse(sbl_statement *statement, const char *sql);
void sbl_statement_clear(sbl_statement *statement);

/* NULL for SBL_NONE. */
static inline const sbl_syntax *sbl_syntax_at(const sbl_statement *statement, size_t index) {
  return index == SBL_NONE ? NULL : &statement->nodes[index];
}

/* Whether it is a call of count, sum or avg, or of min or max with one argument. */
static inline bool sbl_syntax_is_aggregate(const sbl_syntax *syntax) {
  return syntax->kind == SBL_SYNTAX_CALL && syntax->function < SBL_FUNCTION_ABS &&
         syntax->child_count == 1;
}

/* Of a call of SBL_FUNCTION_SIGMOID or a later one. */
static inline sable_ckks_function_kind sbl_syntax_real_function(const sbl_syntax *syntax) {
  return (sable_ckks_function_kind)(syntax->function - SBL_FUNCTION_SIGMOID);
}

/* Whether two expressions are written alike, but for spaces, parentheses and the case of names. */
bool sbl_syntax_equal(const sbl_statement *statement, const sbl_syntax *left,
                      const sbl_syntax *right);

/* Refuses the first thing that needs TFHE, for a table under this other scheme, and more functions
 * than a query may have. */
sable_status sbl_statement_check_arithmetic(const sbl_statement *statement, const char *scheme,
                                            bool has_functions);

#endif
