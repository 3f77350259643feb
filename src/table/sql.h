/* A query as it was written. Names and types mean nothing here; plan.h gives them meaning. */
#ifndef SBL_TABLE_SQL_H
#define SBL_TABLE_SQL_H

#include "table/schema.h"
#include "table/sql_lexer.h"

/* A comparison is the set of outcomes for which it holds. */
typedef enum sbl_relation {
  SBL_RELATION_LESS = 1,
  SBL_RELATION_EQUAL = 2,
  SBL_RELATION_LESS_OR_EQUAL = 3,
  SBL_RELATION_GREATER = 4,
  SBL_RELATION_NOT_EQUAL = 5,
  SBL_RELATION_GREATER_OR_EQUAL = 6
} sbl_relation;

typedef enum sbl_syntax_kind {
  SBL_SYNTAX_NUMBER,
  SBL_SYNTAX_NAME,
  SBL_SYNTAX_STAR,
  SBL_SYNTAX_CALL,
  SBL_SYNTAX_COMPARE,
  SBL_SYNTAX_NOT,
  SBL_SYNTAX_AND, /* of two or more children, so that a long list is not a deep tree */
  SBL_SYNTAX_OR
} sbl_syntax_kind;

typedef struct sbl_syntax {
  sbl_syntax_kind kind;
  sbl_token token; /* the name, the operator or the number */
  sbl_relation relation;
  sbl_decimal number;
  size_t first_child;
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
} sbl_statement;

/* The caller clears the statement afterwards, even on failure. */
sable_status sbl_sql_parse(sbl_statement *statement, const char *sql);
void sbl_statement_clear(sbl_statement *statement);

#endif
