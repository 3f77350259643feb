/* A recursive descent, whose depth SABLE_MAX_QUERY_DEPTH bounds.
 *
 *   statement   SELECT item {, item} FROM name [WHERE expression] [;]
 *   item        (* | expression) [AS name]
 *   expression  conjunction {OR conjunction}
 *   conjunction negation {AND negation}
 *   negation    NOT negation | primary [relation primary]
 *   primary     [+ | -] number | name | name ( * | expression ) | ( expression ) */
#include "table/sql.h"

#include <string.h>

#include "base/memory.h"
#include "base/size.h"

typedef struct parser {
  sbl_statement *statement;
  sbl_token token;      /* the next one to be taken */
  const char *taken_to; /* the end of the last one that was */
  unsigned depth;
} parser;

typedef sable_status parse_function(parser *p, size_t *node);

static parse_function parse_expression;

static sable_status advance(parser *p) {
  p->taken_to = p->token.text.bytes + p->token.text.length;
  return sbl_token_advance(&p->token, p->statement->sql);
}

static bool at(const parser *p, const char *spelling) {
  return sbl_token_is(&p->token, spelling);
}

/* Whether the token is in a list that spaces separate. */
static bool is_among(const sbl_token *token, const char *list) {
  char spelling[16];
  while (*list) {
    const size_t length = strcspn(list, " ");
    memcpy(spelling, list, length);
    spelling[length] = '\0';
    if (sbl_token_is(token, spelling))
      return true;
    list += length + (list[length] == ' ');
  }
  return false;
}

/* Names the part of SQL that a token begins, if Sable lacks it. */
static const char *missing_feature(const sbl_token *token) {
  static const struct {
    const char *spellings;
    const char *name;
  } features[] = {{"GROUP", "GROUP BY"},
                  {"ORDER", "ORDER BY"},
                  {"HAVING", "HAVING"},
                  {"LIMIT OFFSET", "LIMIT"},
                  {"JOIN INNER LEFT RIGHT FULL CROSS NATURAL", "JOIN"},
                  {"UNION INTERSECT EXCEPT", "combining queries"},
                  {"INSERT UPDATE DELETE CREATE DROP ALTER", "changing a table"},
                  {"SELECT EXISTS WITH", "a subquery"},
                  {"DISTINCT", "DISTINCT"},
                  {"BETWEEN", "BETWEEN"},
                  {"IN", "IN"},
                  {"LIKE GLOB", "LIKE"},
                  {"IS ISNULL NOTNULL", "IS NULL"},
                  {"NULL", "NULL"},
                  {"CASE", "CASE"},
                  {"CAST", "CAST"},
                  {"OVER FILTER", "a window or FILTER clause"},
                  {"+ - * / % & | ~ << >>", "arithmetic"},
                  {": ? @ $", "a parameter"},
                  {".", "a table's name before a column's"}};
  if (token->kind == SBL_TOKEN_STRING)
    return "text in single quotes (a column's name takes double quotes)";
  for (size_t i = 0; i < SBL_COUNT_OF(features); i++)
    if (is_among(token, features[i].spellings))
      return features[i].name;
  return NULL;
}

static sable_status unexpected(const parser *p, const char *expected) {
  const char *sql = p->statement->sql;
  sbl_token culprit = p->token;
  if (at(p, "NOT")) /* as in NOT IN */
    SBL_TRY(sbl_token_advance(&culprit, sql));
  const char *feature = missing_feature(&culprit);
  if (feature)
    return SBL_SQL_FAIL(sql, culprit.text.bytes, "%s is not supported", feature);
  if (p->token.kind == SBL_TOKEN_END)
    return SBL_SQL_FAIL(sql, p->token.text.bytes, "expected %s, but the query ends", expected);
  return SBL_SQL_FAIL(sql, p->token.text.bytes, "expected %s, but found '%s'", expected,
                      sbl_excerpt_of(p->token.text).text);
}

static sable_status expect(parser *p, const char *spelling, const char *expected) {
  return at(p, spelling) ? advance(p) : unexpected(p, expected);
}

/* Other keywords cannot stand where a name can, so they stay free as names of columns. */
static bool at_name(const parser *p) {
  return p->token.kind == SBL_TOKEN_QUOTED_NAME ||
         (p->token.kind == SBL_TOKEN_WORD &&
          !is_among(&p->token, "SELECT FROM WHERE AND OR NOT AS CASE CAST NULL DISTINCT EXISTS"));
}

static sbl_syntax *node_at(const parser *p, size_t node) {
  return &p->statement->nodes[node];
}

/* Makes a node of the next token. */
static sable_status add_node(parser *p, size_t *node, sbl_syntax_kind kind, size_t first_child) {
  sbl_statement *statement = p->statement;
  sbl_syntax *nodes = sbl_grow(statement->nodes, &statement->node_capacity,
                               statement->node_count + 1, sizeof *nodes);
  if (!nodes)
    return SABLE_ERROR_MEMORY;
  statement->nodes = nodes;
  *node = statement->node_count++;
  nodes[*node] = (sbl_syntax){
      .kind = kind, .token = p->token, .first_child = first_child, .next_sibling = SBL_NONE};
  return SABLE_OK;
}

static sable_status take_node(parser *p, size_t *node, sbl_syntax_kind kind, size_t first_child) {
  SBL_TRY(add_node(p, node, kind, first_child));
  return advance(p);
}

static sable_status parse_nested(parser *p, size_t *node, parse_function *parse) {
  if (++p->depth > SABLE_MAX_QUERY_DEPTH)
    return SBL_SQL_FAIL(p->statement->sql, p->token.text.bytes,
                        "parentheses and NOT nest more than %d deep", SABLE_MAX_QUERY_DEPTH);
  SBL_TRY(parse(p, node));
  p->depth--;
  return SABLE_OK;
}

static sable_status parse_child(parser *p, size_t parent, parse_function *parse) {
  size_t child = SBL_NONE;
  SBL_TRY(parse_nested(p, &child, parse));
  node_at(p, parent)->first_child = child;
  return SABLE_OK;
}

static sable_status parse_star_or_expression(parser *p, size_t *node) {
  return at(p, "*") ? take_node(p, node, SBL_SYNTAX_STAR, SBL_NONE) : parse_expression(p, node);
}

static sable_status parse_number(parser *p, size_t *node) {
  const parser start = *p;
  const bool negative = at(p, "-");
  if (negative || at(p, "+"))
    SBL_TRY(advance(p));
  if (p->token.kind != SBL_TOKEN_NUMBER)
    return unexpected(&start, "a column or a number");
  SBL_TRY(take_node(p, node, SBL_SYNTAX_NUMBER, SBL_NONE));
  sbl_syntax *syntax = node_at(p, *node);
  sbl_decimal_parse(&syntax->number, syntax->token.text.bytes, syntax->token.text.length);
  syntax->number.negative = negative;
  return SABLE_OK;
}

static sable_status parse_name_or_call(parser *p, size_t *node) {
  SBL_TRY(take_node(p, node, SBL_SYNTAX_NAME, SBL_NONE));
  if (!at(p, "("))
    return SABLE_OK;
  const sbl_token name = node_at(p, *node)->token;
  if (!is_among(&name, "count sum"))
    return SBL_SQL_FAIL(p->statement->sql, name.text.bytes,
                        "the function %s is not supported; there are count and sum",
                        sbl_excerpt_of(name.text).text);
  node_at(p, *node)->kind = SBL_SYNTAX_CALL;
  SBL_TRY(advance(p));
  SBL_TRY(parse_child(p, *node, parse_star_or_expression));
  return expect(p, ")", "')'");
}

static sable_status parse_primary(parser *p, size_t *node) {
  if (at_name(p))
    return parse_name_or_call(p, node);
  if (!at(p, "("))
    return parse_number(p, node);
  SBL_TRY(advance(p));
  SBL_TRY(parse_nested(p, node, parse_expression));
  return expect(p, ")", "')'");
}

static sable_status parse_comparison(parser *p, size_t *node) {
  static const struct {
    const char *spellings;
    sbl_relation relation;
  } relations[] = {{"= ==", SBL_RELATION_EQUAL}, {"!= <>", SBL_RELATION_NOT_EQUAL},
                   {"<", SBL_RELATION_LESS},     {"<=", SBL_RELATION_LESS_OR_EQUAL},
                   {">", SBL_RELATION_GREATER},  {">=", SBL_RELATION_GREATER_OR_EQUAL}};
  SBL_TRY(parse_primary(p, node));
  for (size_t i = 0; i < SBL_COUNT_OF(relations); i++) {
    if (!is_among(&p->token, relations[i].spellings))
      continue;
    const size_t left = *node;
    size_t right = SBL_NONE;
    SBL_TRY(take_node(p, node, SBL_SYNTAX_COMPARE, left));
    SBL_TRY(parse_primary(p, &right));
    node_at(p, *node)->relation = relations[i].relation;
    node_at(p, left)->next_sibling = right;
    break;
  }
  return SABLE_OK;
}

static sable_status parse_negation(parser *p, size_t *node) {
  if (!at(p, "NOT"))
    return parse_comparison(p, node);
  SBL_TRY(take_node(p, node, SBL_SYNTAX_NOT, SBL_NONE));
  return parse_child(p, *node, parse_negation);
}

static sable_status parse_joined(parser *p, size_t *node, const char *keyword, sbl_syntax_kind kind,
                                 parse_function *parse_operand) {
  SBL_TRY(parse_operand(p, node));
  size_t last = *node;
  if (at(p, keyword))
    SBL_TRY(add_node(p, node, kind, last));
  while (at(p, keyword)) {
    size_t next = SBL_NONE;
    SBL_TRY(advance(p));
    SBL_TRY(parse_operand(p, &next));
    node_at(p, last)->next_sibling = next;
    last = next;
  }
  return SABLE_OK;
}

static sable_status parse_conjunction(parser *p, size_t *node) {
  return parse_joined(p, node, "AND", SBL_SYNTAX_AND, parse_negation);
}

static sable_status parse_expression(parser *p, size_t *node) {
  return parse_joined(p, node, "OR", SBL_SYNTAX_OR, parse_conjunction);
}

static sable_status parse_alias(parser *p, sbl_token *alias) {
  SBL_TRY(advance(p));
  if (!at_name(p) && p->token.kind != SBL_TOKEN_STRING)
    return unexpected(p, "a name after AS");
  *alias = p->token;
  return advance(p);
}

static sable_status parse_item(parser *p) {
  sbl_statement *statement = p->statement;
  sbl_select_item item = {.text = p->token.text};
  if (statement->item_count == SABLE_MAX_COLUMNS)
    return SBL_SQL_FAIL(statement->sql, item.text.bytes, "a result has at most %d columns",
                        SABLE_MAX_COLUMNS);
  if (at(p, "FROM") || p->token.kind == SBL_TOKEN_END)
    return unexpected(p, "count(*) or sum(column)");
  SBL_TRY(parse_star_or_expression(p, &item.expression));
  item.text.length = (size_t)(p->taken_to - item.text.bytes);
  if (at(p, "AS"))
    SBL_TRY(parse_alias(p, &item.alias));
  sbl_select_item *items = sbl_grow(statement->items, &statement->item_capacity,
                                    statement->item_count + 1, sizeof *items);
  if (!items)
    return SABLE_ERROR_MEMORY;
  statement->items = items;
  items[statement->item_count++] = item;
  return SABLE_OK;
}

/* The name says nothing, so even that of a file will do, such as data/2024-q1.csv. */
static sable_status parse_table_name(parser *p) {
  if (p->token.kind == SBL_TOKEN_END || is_among(&p->token, "WHERE ; , )"))
    return unexpected(p, "a name after FROM");
  if (at(p, "("))
    return SBL_SQL_FAIL(p->statement->sql, p->token.text.bytes, "a subquery is not supported");
  do {
    SBL_TRY(advance(p));
  } while (p->token.text.bytes == p->taken_to && p->token.kind != SBL_TOKEN_END &&
           !is_among(&p->token, "WHERE ; ,"));
  if (at(p, ","))
    return SBL_SQL_FAIL(p->statement->sql, p->token.text.bytes, "JOIN is not supported");
  return SABLE_OK;
}

static sable_status parse_ending(parser *p) {
  const char *expected = "WHERE or the end";
  if (at(p, "WHERE")) {
    SBL_TRY(advance(p));
    SBL_TRY(parse_expression(p, &p->statement->where));
    expected = "AND, OR or the end";
  }
  if (!at(p, ";"))
    return p->token.kind == SBL_TOKEN_END ? SABLE_OK : unexpected(p, expected);
  SBL_TRY(advance(p));
  if (p->token.kind != SBL_TOKEN_END)
    return SBL_SQL_FAIL(p->statement->sql, p->token.text.bytes,
                        "a second statement is not supported");
  return SABLE_OK;
}

sable_status sbl_sql_parse(sbl_statement *statement, const char *sql) {
  *statement = (sbl_statement){.sql = sql, .where = SBL_NONE};
  if (strnlen(sql, SABLE_MAX_QUERY_LENGTH + 1) > SABLE_MAX_QUERY_LENGTH)
    return SBL_FAIL(SABLE_ERROR_QUERY, "the query is longer than %d bytes", SABLE_MAX_QUERY_LENGTH);
  parser p = {.statement = statement, .token.text = {sql, 0}};
  SBL_TRY(advance(&p));
  SBL_TRY(expect(&p, "SELECT", "SELECT"));
  SBL_TRY(parse_item(&p));
  while (at(&p, ",")) {
    SBL_TRY(advance(&p));
    SBL_TRY(parse_item(&p));
  }
  SBL_TRY(expect(&p, "FROM", "',' or FROM"));
  SBL_TRY(parse_table_name(&p));
  return parse_ending(&p);
}

void sbl_statement_clear(sbl_statement *statement) {
  sbl_free(statement->nodes);
  sbl_free(statement->items);
  *statement = (sbl_statement){0};
}
