/* What the two halves of the parser share: sql.c has statements, expression.c expressions. */
#ifndef SBL_TABLE_SQL_PARSER_H
#define SBL_TABLE_SQL_PARSER_H

#include "table/sql/sql.h"

typedef struct sbl_parser {
  sbl_statement *statement;
  sbl_token token;      /* the next one to be taken */
  const char *taken_to; /* the end of the last one that was */
  unsigned depth;
} sbl_parser;

/* Fails at the next token. */
#define SBL_PARSER_FAIL(parser, ...)                                                               \
  SBL_SQL_FAIL((parser)->statement->sql, (parser)->token.text.bytes, __VA_ARGS__)

/* Whether the next token is in a list that spaces separate. */
static inline bool sbl_parser_at(const sbl_parser *parser, const char *spellings) {
  return sbl_token_is_among(&parser->token, spellings);
}

bool sbl_parser_at_name(const sbl_parser *parser);
sable_status sbl_parser_advance(sbl_parser *parser);

/* Any other token fails, with the feature that it begins or else with what was expected. */
sable_status sbl_parser_expect(sbl_parser *parser, const char *spelling, const char *expected);

/* Takes the next token as a node without children. */
sable_status sbl_parse_leaf(sbl_parser *parser, size_t *node, sbl_syntax_kind kind);
sable_status sbl_parse_expression(sbl_parser *parser, size_t *node);

#endif
