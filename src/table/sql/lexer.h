/* The tokens of a query. */
#ifndef SBL_TABLE_SQL_LEXER_H
#define SBL_TABLE_SQL_LEXER_H

#include "base/status.h"
#include "table/types/number.h"
#include "table/types/text.h"

typedef enum sbl_token_kind {
  SBL_TOKEN_END,
  SBL_TOKEN_WORD,
  SBL_TOKEN_QUOTED_NAME,
  SBL_TOKEN_STRING,
  SBL_TOKEN_NUMBER,
  SBL_TOKEN_PARAMETER,
  SBL_TOKEN_SYMBOL
} sbl_token_kind;

typedef struct sbl_token {
  sbl_token_kind kind;
  sbl_text text; /* as written, with any quotes */
} sbl_token;

/* Replaces a token of the terminated text `sql` by the next, passing over spaces and comments. */
sable_status sbl_token_advance(sbl_token *token, const char *sql);

/* Whether the token is this keyword or symbol. */
bool sbl_token_is(const sbl_token *token, const char *spelling);

/* Whether it is any of those in a list that spaces separate. */
bool sbl_token_is_among(const sbl_token *token, const char *list);

/* Copies a word, a parameter without its colon, or a name or a text without its quotes. The caller
 * frees it with sbl_free. */
char *sbl_token_name(const sbl_token *token);

/* Whether two tokens are one name, in any case and with or without quotes. */
bool sbl_token_same_name(const sbl_token *left, const sbl_token *right);

/* Puts the position of `at`, in characters from 1, before this thread's message. */
void sbl_sql_locate_error(const char *sql, const char *at);

#define SBL_SQL_FAIL(sql, at, ...)                                                                 \
  (sbl_set_error(__VA_ARGS__), sbl_sql_locate_error(sql, at), SABLE_ERROR_QUERY)

#endif
