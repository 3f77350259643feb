/* The parts of the grammar that need TFHE. */
#include "table/sql/sql.h"

typedef struct feature {
  const char *name;    /* NULL for arithmetic */
  const char *instead; /* a way round it with arithmetic, or NULL */
  const char *at;
} feature;

/* The planner refuses what only CKKS has. */
static feature feature_of_call(const sbl_statement *statement, size_t index, bool has_functions) {
  static const char *const names[] = {[SBL_FUNCTION_MIN] = "min",
                                      [SBL_FUNCTION_MAX] = "max",
                                      [SBL_FUNCTION_ABS] = "abs",
                                      [SBL_FUNCTION_SIGN] = "sign",
                                      [SBL_FUNCTION_RELU] = "relu"};
  const sbl_syntax *call = &statement->nodes[index];
  const char *name = names[call->function];
  if (!sbl_syntax_is_aggregate(call))
    return (feature){.name = has_functions ? NULL : name};
  if (name)
    return (feature){.name = name};
  for (size_t i = 0; i < statement->item_count; i++)
    if (statement->items[i].expression == index)
      return (feature){0};
  return (feature){.name = "a total inside an expression",
                   .instead = "put the arithmetic inside it, as in sum(2 * a - b)"};
}

static feature feature_of(const sbl_statement *statement, size_t index, bool has_functions) {
  static const feature features[] = {
      [SBL_SYNTAX_TEXT] = {.name = "text", .instead = "put a column's name in double quotes"},
      [SBL_SYNTAX_NULL] = {.name = "NULL"},
      [SBL_SYNTAX_PARAMETER] = {.name = "a parameter"},
      [SBL_SYNTAX_DIVIDE] = {.name = "division",
                             .instead = "write a * 0.01 for a / 100, divide after decryption"},
      [SBL_SYNTAX_REMAINDER] = {.name = "the remainder (%)"},
      [SBL_SYNTAX_COMPARE] = {.name = "a comparison"},
      [SBL_SYNTAX_BETWEEN] = {.name = "BETWEEN"},
      [SBL_SYNTAX_IN] = {.name = "IN"},
      [SBL_SYNTAX_IS_NULL] = {.name = "IS NULL"},
      [SBL_SYNTAX_CASE] = {.name = "CASE"},
      [SBL_SYNTAX_NOT] = {.name = "NOT"},
      [SBL_SYNTAX_AND] = {.name = "AND"},
      [SBL_SYNTAX_OR] = {.name = "OR"}};
  const sbl_syntax *syntax = &statement->nodes[index];
  if (syntax->kind == SBL_SYNTAX_DIVIDE && has_functions)
    return (feature){0};
  feature found = syntax->kind == SBL_SYNTAX_CALL ? feature_of_call(statement, index, has_functions)
                                                  : features[syntax->kind];
  found.at = syntax->token.text.bytes;
  return found;
}

static void keep_earlier(feature *first, feature other) {
  if (other.name && other.at && (!first->name || other.at < first->at))
    *first = other;
}

/* Finding an approximation is slow, so they are counted before the first is sought. */
enum { MAX_FUNCTIONS = 256 };

static size_t count_functions(const sbl_statement *statement, const sbl_syntax *syntax) {
  if (syntax->kind == SBL_SYNTAX_DIVIDE)
    return statement->nodes[syntax->last_child].kind != SBL_SYNTAX_NUMBER;
  if (syntax->kind != SBL_SYNTAX_CALL || sbl_syntax_is_aggregate(syntax))
    return 0;
  return syntax->function < SBL_FUNCTION_ABS ? syntax->child_count - 1 : 1;
}

static sable_status check_function_count(const sbl_statement *statement) {
  size_t count = 0;
  for (size_t i = 0; i < statement->node_count; i++) {
    count += count_functions(statement, &statement->nodes[i]);
    if (count > MAX_FUNCTIONS)
      return SBL_SQL_FAIL(statement->sql, statement->nodes[i].token.text.bytes,
                          "a query has at most %d functions and divisions; split it",
                          MAX_FUNCTIONS);
  }
  return SABLE_OK;
}

sable_status sbl_statement_check_arithmetic(const sbl_statement *statement, const char *scheme,
                                            bool has_functions) {
  feature first = {0};
  keep_earlier(&first, (feature){"WHERE", .at = statement->where_token.text.bytes});
  keep_earlier(&first, (feature){"GROUP BY", .at = statement->group_token.text.bytes});
  for (size_t i = 0; i < statement->node_count; i++)
    keep_earlier(&first, feature_of(statement, i, has_functions));
  if (!first.name)
    return check_function_count(statement);
  const char *offered = has_functions
                            ? "use only arithmetic, functions of a row, count, sum and avg"
                            : "use only + - *, count, sum and avg";
  return SBL_SQL_FAIL(statement->sql, first.at,
                      "%s needs TFHE, but the table is under %s; %s, or encrypt it with keys from "
                      "'sable keygen --scheme tfhe'",
                      first.name, scheme, first.instead ? first.instead : offered);
}
