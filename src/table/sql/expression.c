/* Expressions, by precedence climbing with SQLite's levels. SABLE_MAX_QUERY_DEPTH bounds both the
 * recursion here and the height of the tree.
 *
 *   expression  operand {operator operand | [NOT] BETWEEN expression AND expression
 *                        | [NOT] IN ( [list] ) | IS [NOT] NULL | ISNULL | NOTNULL | NOT NULL}
 *   operand     number | 'text' | NULL | :parameter | name | function ( * | list ) | ( expression )
 *               | (+ | -) operand | NOT expression
 *               | CASE [expression] WHEN expression THEN expression {WHEN ...}
 *                 [ELSE expression] END
 *   list        expression {, expression} */
#include "base/memory.h"
#include "base/size.h"
#include "table/sql/parser.h"

/* From the loosest to the tightest. NOT binds between AND and EQUALITY. */
typedef enum level {
  LEVEL_OR,
  LEVEL_AND,
  LEVEL_EQUALITY,
  LEVEL_ORDER,
  LEVEL_TERMS,
  LEVEL_FACTORS,
  LEVEL_OPERAND
} level;

typedef struct infix {
  const char *spellings;
  level level;
  sbl_syntax_kind kind;
  sbl_relation relation;
  bool is_chain;
} infix;

static const infix INFIXES[] = {
    {"OR", LEVEL_OR, SBL_SYNTAX_OR, .is_chain = true},
    {"AND", LEVEL_AND, SBL_SYNTAX_AND, .is_chain = true},
    {"= ==", LEVEL_EQUALITY, SBL_SYNTAX_COMPARE, .relation = SBL_RELATION_EQUAL},
    {"!= <>", LEVEL_EQUALITY, SBL_SYNTAX_COMPARE, .relation = SBL_RELATION_NOT_EQUAL},
    {"BETWEEN", LEVEL_EQUALITY, .kind = SBL_SYNTAX_BETWEEN},
    {"IN", LEVEL_EQUALITY, .kind = SBL_SYNTAX_IN},
    {"IS ISNULL NOTNULL NOT", LEVEL_EQUALITY, .kind = SBL_SYNTAX_IS_NULL},
    {"<", LEVEL_ORDER, SBL_SYNTAX_COMPARE, .relation = SBL_RELATION_LESS},
    {"<=", LEVEL_ORDER, SBL_SYNTAX_COMPARE, .relation = SBL_RELATION_LESS_OR_EQUAL},
    {">", LEVEL_ORDER, SBL_SYNTAX_COMPARE, .relation = SBL_RELATION_GREATER},
    {">=", LEVEL_ORDER, SBL_SYNTAX_COMPARE, .relation = SBL_RELATION_GREATER_OR_EQUAL},
    {"+ -", LEVEL_TERMS, SBL_SYNTAX_TERMS, .is_chain = true},
    {"*", LEVEL_FACTORS, SBL_SYNTAX_FACTORS, .is_chain = true},
    {"/", LEVEL_FACTORS, .kind = SBL_SYNTAX_DIVIDE},
    {"%", LEVEL_FACTORS, .kind = SBL_SYNTAX_REMAINDER}};

static const struct {
  const char *name;
  size_t most_arguments;
} FUNCTIONS[] = {[SBL_FUNCTION_COUNT] = {"count", 1},     [SBL_FUNCTION_SUM] = {"sum", 1},
                 [SBL_FUNCTION_AVG] = {"avg", 1},         [SBL_FUNCTION_MIN] = {"min", SIZE_MAX},
                 [SBL_FUNCTION_MAX] = {"max", SIZE_MAX},  [SBL_FUNCTION_ABS] = {"abs", 1},
                 [SBL_FUNCTION_SIGMOID] = {"sigmoid", 1}, [SBL_FUNCTION_EXP] = {"exp", 1},
                 [SBL_FUNCTION_INVERSE] = {"inverse", 1}, [SBL_FUNCTION_SQRT] = {"sqrt", 1},
                 [SBL_FUNCTION_SIGN] = {"sign", 2},       [SBL_FUNCTION_RELU] = {"relu", 2}};

static sable_status parse_level(sbl_parser *parser, size_t *node, level loosest);

/* Adding a node moves them all. */
static sbl_syntax *node_at(const sbl_parser *parser, size_t node) {
  return &parser->statement->nodes[node];
}

#define FAIL_AT(parser, node, ...)                                                                 \
  SBL_SQL_FAIL((parser)->statement->sql, node_at(parser, node)->token.text.bytes, __VA_ARGS__)

#define TOO_DEEP "parentheses or operators nest more than %d deep"

/* Makes a node of the next token, and leaves that to be taken. */
static sable_status add_node(sbl_parser *parser, size_t *node, sbl_syntax_kind kind) {
  sbl_statement *statement = parser->statement;
  sbl_syntax *nodes = sbl_grow(statement->nodes, &statement->node_capacity,
                               statement->node_count + 1, sizeof *nodes);
  if (!nodes)
    return SABLE_ERROR_MEMORY;
  statement->nodes = nodes;
  *node = statement->node_count++;
  nodes[*node] = (sbl_syntax){.kind = kind,
                              .token = parser->token,
                              .first_child = SBL_NONE,
                              .last_child = SBL_NONE,
                              .next_sibling = SBL_NONE};
  return SABLE_OK;
}

sable_status sbl_parse_leaf(sbl_parser *parser, size_t *node, sbl_syntax_kind kind) {
  SBL_TRY(add_node(parser, node, kind));
  return sbl_parser_advance(parser);
}

static sable_status adopt(const sbl_parser *parser, size_t parent, size_t child) {
  sbl_syntax *syntax = node_at(parser, parent);
  if (syntax->child_count++ == 0)
    syntax->first_child = child;
  else
    node_at(parser, syntax->last_child)->next_sibling = child;
  syntax->last_child = child;
  if (syntax->height <= node_at(parser, child)->height)
    syntax->height = node_at(parser, child)->height + 1;
  if (syntax->height > SABLE_MAX_QUERY_DEPTH)
    return FAIL_AT(parser, parent, TOO_DEEP, SABLE_MAX_QUERY_DEPTH);
  return SABLE_OK;
}

static sable_status parse_child(sbl_parser *parser, size_t parent, level loosest) {
  size_t child = SBL_NONE;
  SBL_TRY(parse_level(parser, &child, loosest));
  return adopt(parser, parent, child);
}

static sable_status parse_list(sbl_parser *parser, size_t parent) {
  SBL_TRY(parse_child(parser, parent, LEVEL_OR));
  while (sbl_parser_at(parser, ",")) {
    SBL_TRY(sbl_parser_advance(parser));
    SBL_TRY(parse_child(parser, parent, LEVEL_OR));
  }
  return SABLE_OK;
}

static sable_status parse_arguments(sbl_parser *parser, size_t call) {
  const sbl_sql_function function = node_at(parser, call)->function;
  if (function == SBL_FUNCTION_COUNT && sbl_parser_at(parser, "*")) {
    size_t star = SBL_NONE;
    SBL_TRY(sbl_parse_leaf(parser, &star, SBL_SYNTAX_STAR));
    return adopt(parser, call, star);
  }
  SBL_TRY(parse_list(parser, call));
  if (node_at(parser, call)->child_count > FUNCTIONS[function].most_arguments)
    return FAIL_AT(parser, call, "%s takes one argument%s", FUNCTIONS[function].name,
                   FUNCTIONS[function].most_arguments > 1 ? ", and perhaps a gap" : "");
  return SABLE_OK;
}

static sable_status parse_name_or_call(sbl_parser *parser, size_t *node) {
  const sbl_token name = parser->token;
  SBL_TRY(sbl_parse_leaf(parser, node, SBL_SYNTAX_NAME));
  if (!sbl_parser_at(parser, "("))
    return SABLE_OK;
  size_t function = 0;
  while (function < SBL_COUNT_OF(FUNCTIONS) && !sbl_token_is(&name, FUNCTIONS[function].name))
    function++;
  if (function == SBL_COUNT_OF(FUNCTIONS))
    return FAIL_AT(parser, *node,
                   "the function %s is not supported; there are count, sum, avg, min, max, "
                   "abs, sign, relu, sigmoid, exp, inverse and sqrt",
                   sbl_excerpt_of(name.text).text);
  node_at(parser, *node)->kind = SBL_SYNTAX_CALL;
  node_at(parser, *node)->function = (sbl_sql_function)function;
  SBL_TRY(sbl_parser_advance(parser));
  SBL_TRY(parse_arguments(parser, *node));
  return sbl_parser_expect(parser, ")", "')'");
}

static sable_status parse_case(sbl_parser *parser, size_t *node) {
  SBL_TRY(sbl_parse_leaf(parser, node, SBL_SYNTAX_CASE));
  if (!sbl_parser_at(parser, "WHEN")) {
    node_at(parser, *node)->has_subject = true;
    SBL_TRY(parse_child(parser, *node, LEVEL_OR));
  }
  do {
    SBL_TRY(sbl_parser_expect(parser, "WHEN", "WHEN"));
    SBL_TRY(parse_child(parser, *node, LEVEL_OR));
    SBL_TRY(sbl_parser_expect(parser, "THEN", "THEN"));
    SBL_TRY(parse_child(parser, *node, LEVEL_OR));
  } while (sbl_parser_at(parser, "WHEN"));
  if (sbl_parser_at(parser, "ELSE")) {
    SBL_TRY(sbl_parser_advance(parser));
    SBL_TRY(parse_child(parser, *node, LEVEL_OR));
  }
  return sbl_parser_expect(parser, "END", "END");
}

static sable_status parse_number(sbl_parser *parser, size_t *node) {
  SBL_TRY(sbl_parse_leaf(parser, node, SBL_SYNTAX_NUMBER));
  sbl_syntax *syntax = node_at(parser, *node);
  sbl_decimal_parse(&syntax->number, syntax->token.text.bytes, syntax->token.text.length);
  return SABLE_OK;
}

static sable_status parse_signed(sbl_parser *parser, size_t *node) {
  const sbl_token sign = parser->token;
  SBL_TRY(sbl_parser_advance(parser));
  SBL_TRY(parse_level(parser, node, LEVEL_OPERAND));
  const size_t operand = *node;
  if (sbl_token_is(&sign, "+"))
    return SABLE_OK;
  if (node_at(parser, operand)->kind == SBL_SYNTAX_NUMBER) {
    node_at(parser, operand)->number.negative = !node_at(parser, operand)->number.negative;
    return SABLE_OK;
  }
  SBL_TRY(add_node(parser, node, SBL_SYNTAX_NEGATE));
  node_at(parser, *node)->token = sign;
  return adopt(parser, *node, operand);
}

/* An operand with expressions inside it, or a name. */
static sable_status parse_compound(sbl_parser *parser, size_t *node) {
  if (sbl_parser_at(parser, "+ -"))
    return parse_signed(parser, node);
  if (sbl_parser_at(parser, "CASE"))
    return parse_case(parser, node);
  if (sbl_parser_at(parser, "NOT")) {
    SBL_TRY(sbl_parse_leaf(parser, node, SBL_SYNTAX_NOT));
    return parse_child(parser, *node, LEVEL_EQUALITY);
  }
  if (sbl_parser_at_name(parser))
    return parse_name_or_call(parser, node);
  SBL_TRY(sbl_parser_expect(parser, "(", "a column or a number"));
  SBL_TRY(sbl_parse_expression(parser, node));
  if (sbl_parser_at(parser, ","))
    return SBL_PARSER_FAIL(parser, "a row of values in parentheses is not supported");
  return sbl_parser_expect(parser, ")", "')'");
}

/* Counts a level of recursion, which the caller takes off again. */
static sable_status descend(sbl_parser *parser) {
  if (parser->depth++ > SABLE_MAX_QUERY_DEPTH)
    return SBL_PARSER_FAIL(parser, TOO_DEEP, SABLE_MAX_QUERY_DEPTH);
  return SABLE_OK;
}

static sable_status parse_operand(sbl_parser *parser, size_t *node) {
  if (parser->token.kind == SBL_TOKEN_NUMBER)
    return parse_number(parser, node);
  if (parser->token.kind == SBL_TOKEN_STRING)
    return sbl_parse_leaf(parser, node, SBL_SYNTAX_TEXT);
  if (parser->token.kind == SBL_TOKEN_PARAMETER)
    return sbl_parse_leaf(parser, node, SBL_SYNTAX_PARAMETER);
  if (sbl_parser_at(parser, "NULL"))
    return sbl_parse_leaf(parser, node, SBL_SYNTAX_NULL);
  return parse_compound(parser, node);
}

static const infix *next_infix(const sbl_parser *parser, level loosest) {
  for (size_t i = 0; i < SBL_COUNT_OF(INFIXES); i++)
    if (INFIXES[i].level >= loosest && sbl_parser_at(parser, INFIXES[i].spellings))
      return &INFIXES[i];
  return NULL;
}

/* SQLite would read a IS NULL + 1 as a IS (NULL + 1). */
static sable_status parse_null_after_is(sbl_parser *parser) {
  SBL_TRY(sbl_parser_expect(parser, "NULL", "NULL after IS (no other form of IS is supported)"));
  if (next_infix(parser, LEVEL_ORDER))
    return SBL_PARSER_FAIL(parser, "put the test for NULL before this operator in parentheses");
  return SABLE_OK;
}

static sable_status parse_bounds(sbl_parser *parser, size_t node) {
  SBL_TRY(sbl_parser_expect(parser, "BETWEEN", "BETWEEN"));
  SBL_TRY(parse_child(parser, node, LEVEL_EQUALITY));
  SBL_TRY(sbl_parser_expect(parser, "AND", "AND"));
  return parse_child(parser, node, LEVEL_ORDER);
}

static sable_status parse_members(sbl_parser *parser, size_t node) {
  SBL_TRY(sbl_parser_advance(parser));
  SBL_TRY(sbl_parser_expect(parser, "(", "'('"));
  if (!sbl_parser_at(parser, ")"))
    SBL_TRY(parse_list(parser, node));
  return sbl_parser_expect(parser, ")", "',' or ')'");
}

/* What follows the left side of BETWEEN, IN or a test for NULL. */
static sable_status parse_test(sbl_parser *parser, size_t node) {
  sbl_syntax *syntax = node_at(parser, node);
  const bool after_is = sbl_parser_at(parser, "IS");
  if (after_is)
    SBL_TRY(sbl_parser_advance(parser));
  syntax->negated = sbl_parser_at(parser, "NOT NOTNULL");
  if (!after_is && sbl_parser_at(parser, "ISNULL NOTNULL"))
    return sbl_parser_advance(parser);
  if (sbl_parser_at(parser, "NOT"))
    SBL_TRY(sbl_parser_advance(parser));
  if (after_is)
    return parse_null_after_is(parser);
  if (!sbl_parser_at(parser, "BETWEEN IN"))
    return sbl_parser_expect(parser, "NULL", "BETWEEN, IN or NULL");
  syntax->token = parser->token;
  syntax->kind = sbl_parser_at(parser, "IN") ? SBL_SYNTAX_IN : SBL_SYNTAX_BETWEEN;
  return (syntax->kind == SBL_SYNTAX_IN ? parse_members : parse_bounds)(parser, node);
}

static sable_status parse_right_side(sbl_parser *parser, size_t node, const infix *operation) {
  if (operation->kind == SBL_SYNTAX_BETWEEN || operation->kind == SBL_SYNTAX_IN ||
      operation->kind == SBL_SYNTAX_IS_NULL) {
    SBL_TRY(descend(parser));
    SBL_TRY(parse_test(parser, node));
    parser->depth--;
    return SABLE_OK;
  }
  const sbl_token joint = parser->token;
  SBL_TRY(sbl_parser_advance(parser));
  SBL_TRY(parse_child(parser, node, operation->level + 1));
  node_at(parser, node_at(parser, node)->last_child)->joint = joint;
  return SABLE_OK;
}

static sable_status parse_level(sbl_parser *parser, size_t *node, level loosest) {
  SBL_TRY(descend(parser));
  SBL_TRY(parse_operand(parser, node));
  parser->depth--;
  const infix *previous = NULL;
  for (const infix *next = next_infix(parser, loosest); next; next = next_infix(parser, loosest)) {
    /* SQLite would compare the first comparison's 0 or 1, which is never what was meant. */
    if (previous && previous->level == LEVEL_ORDER && next->level == LEVEL_ORDER)
      return SBL_PARSER_FAIL(parser, "comparisons do not chain; write 1 < a AND a < 5");
    if (next != previous || !next->is_chain) {
      const size_t left = *node;
      SBL_TRY(add_node(parser, node, next->kind));
      node_at(parser, *node)->relation = next->relation;
      SBL_TRY(adopt(parser, *node, left));
    }
    SBL_TRY(parse_right_side(parser, *node, next));
    previous = next;
  }
  return SABLE_OK;
}

sable_status sbl_parse_expression(sbl_parser *parser, size_t *node) {
  return parse_level(parser, node, LEVEL_OR);
}
