/*   statement  SELECT item {, item} FROM name [WHERE expression]
 *              [GROUP BY expression {, expression}] [;]
 *   item       * | expression [AS name] */
#include <string.h>

#include "base/memory.h"
#include "base/size.h"
#include "table/sql/parser.h"

#define AFTER_TABLE "WHERE, GROUP BY or the end"
#define TABLE_ALIAS "an alias for the table is not supported"

sable_status sbl_parser_advance(sbl_parser *parser) {
  parser->taken_to = parser->token.text.bytes + parser->token.text.length;
  return sbl_token_advance(&parser->token, parser->statement->sql);
}

/* Names the part of SQL that a token begins, if the grammar lacks it. */
static const char *missing_feature(const sbl_token *token) {
  static const struct {
    const char *spellings;
    const char *name;
  } features[] = {{"ORDER", "ORDER BY"},
                  {"HAVING", "HAVING"},
                  {"LIMIT OFFSET", "LIMIT"},
                  {"JOIN INNER LEFT RIGHT FULL CROSS NATURAL", "JOIN"},
                  {"UNION INTERSECT EXCEPT", "combining queries"},
                  {"INSERT UPDATE DELETE CREATE DROP ALTER", "changing a table"},
                  {"SELECT EXISTS WITH", "a subquery"},
                  {"DISTINCT", "DISTINCT"},
                  {"LIKE GLOB REGEXP MATCH", "matching a pattern, as by LIKE,"},
                  {"CAST", "CAST"},
                  {"COLLATE", "COLLATE"},
                  {"OVER FILTER WINDOW", "a window or FILTER clause"},
                  {"& | ~ << >>", "a bitwise operator"},
                  {"[", "a name in square brackets, in place of double quotes,"},
                  {"||", "joining texts with ||"},
                  {"? @ $", "a parameter that is not written as :name"},
                  {".", "a table's name before a column's"}};
  for (size_t i = 0; i < SBL_COUNT_OF(features); i++)
    if (sbl_token_is_among(token, features[i].spellings))
      return features[i].name;
  return NULL;
}

/* Fails, and names the feature that the next token begins or else what was expected. */
static sable_status unexpected(const sbl_parser *parser, const char *expected) {
  const char *feature = missing_feature(&parser->token);
  if (feature)
    return SBL_PARSER_FAIL(parser, "%s is not supported", feature);
  if (parser->token.kind == SBL_TOKEN_END)
    return SBL_PARSER_FAIL(parser, "expected %s, but the query ends", expected);
  return SBL_PARSER_FAIL(parser, "expected %s, but found '%s'", expected,
                         sbl_excerpt_of(parser->token.text).text);
}

sable_status sbl_parser_expect(sbl_parser *parser, const char *spelling, const char *expected) {
  return sbl_parser_at(parser, spelling) ? sbl_parser_advance(parser)
                                         : unexpected(parser, expected);
}

/* Other keywords cannot stand where a name can, so they stay free as names of columns. */
bool sbl_parser_at_name(const sbl_parser *parser) {
  return parser->token.kind == SBL_TOKEN_QUOTED_NAME ||
         (parser->token.kind == SBL_TOKEN_WORD &&
          !sbl_parser_at(parser, "SELECT FROM WHERE AND OR NOT AS CASE CAST NULL DISTINCT EXISTS"));
}

/* The name may be a slip as well as an alias, so the message serves both. */
static sable_status refuse_stray_name(const sbl_parser *parser, const char *expected,
                                      const char *remark) {
  if (!sbl_parser_at_name(parser) || missing_feature(&parser->token))
    return SABLE_OK;
  return SBL_PARSER_FAIL(parser, "expected %s, but found '%s' (%s)", expected,
                         sbl_excerpt_of(parser->token.text).text, remark);
}

static sable_status parse_named_expression(sbl_parser *parser, sbl_select_item *item) {
  const sbl_token first = parser->token;
  SBL_TRY(sbl_parse_expression(parser, &item->expression));
  if (sbl_token_is_among(&first, "ALL TOP") &&
      parser->taken_to == first.text.bytes + first.text.length &&
      (parser->token.kind == SBL_TOKEN_NUMBER || sbl_parser_at_name(parser)))
    return SBL_SQL_FAIL(parser->statement->sql, first.text.bytes, "SELECT %s is not supported",
                        sbl_excerpt_of(first.text).text);
  item->text.length = (size_t)(parser->taken_to - item->text.bytes);
  if (!sbl_parser_at(parser, "AS"))
    return refuse_stray_name(parser, "',' or FROM", "an alias without AS is not supported");
  SBL_TRY(sbl_parser_advance(parser));
  if (!sbl_parser_at_name(parser) && parser->token.kind != SBL_TOKEN_STRING)
    return unexpected(parser, "a name after AS");
  item->alias = parser->token;
  return sbl_parser_advance(parser);
}

static sable_status parse_item(sbl_parser *parser) {
  sbl_statement *statement = parser->statement;
  sbl_select_item item = {.text = parser->token.text};
  if (statement->item_count == SABLE_MAX_COLUMNS)
    return SBL_PARSER_FAIL(parser, "a result has at most %d columns", SABLE_MAX_COLUMNS);
  if (sbl_parser_at(parser, "*"))
    SBL_TRY(sbl_parse_leaf(parser, &item.expression, SBL_SYNTAX_STAR));
  else
    SBL_TRY(parse_named_expression(parser, &item));
  sbl_select_item *items = sbl_grow(statement->items, &statement->item_capacity,
                                    statement->item_count + 1, sizeof *items);
  if (!items)
    return SABLE_ERROR_MEMORY;
  statement->items = items;
  items[statement->item_count++] = item;
  return SABLE_OK;
}

/* The name says nothing, so even that of a file will do, such as data/2024-q1.csv. */
static sable_status parse_table_name(sbl_parser *parser) {
  if (parser->token.kind == SBL_TOKEN_END || sbl_parser_at(parser, "WHERE ; , )"))
    return unexpected(parser, "a name after FROM");
  if (sbl_parser_at(parser, "("))
    return SBL_PARSER_FAIL(parser, "a subquery is not supported");
  do {
    SBL_TRY(sbl_parser_advance(parser));
  } while (parser->token.text.bytes == parser->taken_to && parser->token.kind != SBL_TOKEN_END &&
           !sbl_parser_at(parser, "WHERE ; ,"));
  if (sbl_parser_at(parser, ","))
    return SBL_PARSER_FAIL(parser, "JOIN is not supported");
  if (sbl_parser_at(parser, "AS"))
    return SBL_PARSER_FAIL(parser, TABLE_ALIAS);
  return sbl_parser_at(parser, "GROUP") ? SABLE_OK
                                        : refuse_stray_name(parser, AFTER_TABLE, TABLE_ALIAS);
}

static sable_status parse_grouping(sbl_parser *parser) {
  sbl_statement *statement = parser->statement;
  statement->group_token = parser->token;
  SBL_TRY(sbl_parser_advance(parser));
  SBL_TRY(sbl_parser_expect(parser, "BY", "BY"));
  SBL_TRY(sbl_parse_expression(parser, &statement->group_by));
  for (size_t last = statement->group_by; sbl_parser_at(parser, ",");) {
    size_t next = SBL_NONE;
    SBL_TRY(sbl_parser_advance(parser));
    SBL_TRY(sbl_parse_expression(parser, &next));
    statement->nodes[last].next_sibling = next;
    last = next;
  }
  return SABLE_OK;
}

static sable_status parse_ending(sbl_parser *parser) {
  const char *expected = AFTER_TABLE;
  if (sbl_parser_at(parser, "WHERE")) {
    parser->statement->where_token = parser->token;
    SBL_TRY(sbl_parser_advance(parser));
    SBL_TRY(sbl_parse_expression(parser, &parser->statement->where));
    expected = "AND, OR or the end";
  }
  if (sbl_parser_at(parser, "GROUP")) {
    SBL_TRY(parse_grouping(parser));
    expected = "',' or the end";
  }
  if (!sbl_parser_at(parser, ";"))
    return parser->token.kind == SBL_TOKEN_END ? SABLE_OK : unexpected(parser, expected);
  SBL_TRY(sbl_parser_advance(parser));
  if (parser->token.kind != SBL_TOKEN_END)
    return SBL_PARSER_FAIL(parser, "a second statement is not supported");
  return SABLE_OK;
}

sable_status sbl_sql_parse(sbl_statement *statement, const char *sql) {
  *statement = (sbl_statement){.sql = sql, .where = SBL_NONE, .group_by = SBL_NONE};
  if (strnlen(sql, SABLE_MAX_QUERY_SIZE + 1) > SABLE_MAX_QUERY_SIZE)
    return SBL_FAIL(SABLE_ERROR_QUERY, "the query is longer than %d bytes", SABLE_MAX_QUERY_SIZE);
  sbl_parser parser = {.statement = statement, .token.text = {sql, 0}};
  SBL_TRY(sbl_parser_advance(&parser));
  SBL_TRY(sbl_parser_expect(&parser, "SELECT", "SELECT"));
  SBL_TRY(parse_item(&parser));
  while (sbl_parser_at(&parser, ",")) {
    SBL_TRY(sbl_parser_advance(&parser));
    SBL_TRY(parse_item(&parser));
  }
  SBL_TRY(sbl_parser_expect(&parser, "FROM", "',' or FROM"));
  SBL_TRY(parse_table_name(&parser));
  return parse_ending(&parser);
}

void sbl_statement_clear(sbl_statement *statement) {
  sbl_free(statement->nodes);
  sbl_free(statement->items);
  *statement = (sbl_statement){0};
}

static bool has_same_token(const sbl_syntax *left, const sbl_syntax *right) {
  switch (left->kind) {
  case SBL_SYNTAX_NAME:
  case SBL_SYNTAX_PARAMETER:
    return sbl_token_same_name(&left->token, &right->token);
  case SBL_SYNTAX_NUMBER:
  case SBL_SYNTAX_TEXT:
    return left->number.negative == right->number.negative &&
           left->token.text.length == right->token.text.length &&
           memcmp(left->token.text.bytes, right->token.text.bytes, left->token.text.length) == 0;
  default:
    return true;
  }
}

bool sbl_syntax_equal(const sbl_statement *statement, const sbl_syntax *left,
                      const sbl_syntax *right) {
  if (left->kind != right->kind || left->relation != right->relation ||
      left->function != right->function || left->negated != right->negated ||
      left->has_subject != right->has_subject || left->child_count != right->child_count ||
      !has_same_token(left, right))
    return false;
  left = sbl_syntax_at(statement, left->first_child);
  right = sbl_syntax_at(statement, right->first_child);
  while (left && right && sbl_token_is(&left->joint, "-") == sbl_token_is(&right->joint, "-") &&
         sbl_syntax_equal(statement, left, right)) {
    left = sbl_syntax_at(statement, left->next_sibling);
    right = sbl_syntax_at(statement, right->next_sibling);
  }
  return !left;
}
