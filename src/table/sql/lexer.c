#include "table/sql/lexer.h"

#include <string.h>

#include "base/memory.h"
#include "base/size.h"
#include "sable/table.h"

void sbl_sql_locate_error(const char *sql, const char *at) {
  size_t position = 1;
  for (; sql < at; sql++)
    position += !sbl_continues_character(*sql);
  sbl_set_error("query, position %zu: %s", position, sable_last_error());
}

static bool in_word(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || sbl_is_digit(c) || c == '_' ||
         (unsigned char)c >= 0x80;
}

static size_t word_length(const char *at) {
  size_t length = 0;
  while (in_word(at[length]))
    length++;
  return length;
}

static sable_status skip_spaces_and_comments(const char **at, const char *sql) {
  for (;;) {
    if (sbl_is_space(**at)) {
      ++*at;
    } else if (strncmp(*at, "--", 2) == 0) {
      *at += strcspn(*at, "\r\n");
    } else if (strncmp(*at, "/*", 2) == 0) {
      const char *end = strstr(*at + 2, "*/");
      if (!end)
        return SBL_SQL_FAIL(sql, *at, "this comment is never closed");
      *at = end + 2;
    } else {
      return SABLE_OK;
    }
  }
}

/* A doubled quote stands for itself. */
static sable_status take_quoted(sbl_token *token, const char *at, const char *sql) {
  const char *end = at;
  do {
    end = strchr(end + 1, *at);
    if (!end)
      return SBL_SQL_FAIL(sql, at, "this quote is never closed");
  } while (*++end == *at);
  *token =
      (sbl_token){*at == '\'' ? SBL_TOKEN_STRING : SBL_TOKEN_QUOTED_NAME, {at, (size_t)(end - at)}};
  return SABLE_OK;
}

static size_t symbol_length(const char *at) {
  static const char *const pairs[] = {"<=", ">=", "<>", "!=", "==", "||", "&&", "<<", ">>"};
  for (size_t i = 0; i < SBL_COUNT_OF(pairs); i++)
    if (strncmp(at, pairs[i], 2) == 0)
      return 2;
  return 1;
}

sable_status sbl_token_advance(sbl_token *token, const char *sql) {
  const char *at = token->text.bytes + token->text.length;
  SBL_TRY(skip_spaces_and_comments(&at, sql));
  if (*at == '"' || *at == '`' || *at == '\'')
    return take_quoted(token, at, sql);
  if (strncmp(at, "\u2018", strlen("\u2018")) == 0 || strncmp(at, "\u201c", strlen("\u201c")) == 0)
    return SBL_SQL_FAIL(sql, at, "curly quotes are not supported; write 'text' and \"a name\"");
  sbl_decimal number;
  const size_t digits = *at == '+' || *at == '-' ? 0 : sbl_decimal_parse(&number, at, strlen(at));
  const size_t letters = word_length(at + digits);
  if (!*at)
    *token = (sbl_token){SBL_TOKEN_END, {at, 0}};
  else if (letters > 0)
    *token = (sbl_token){SBL_TOKEN_WORD, {at, digits + letters}};
  else if (*at == ':' && in_word(at[1]))
    *token = (sbl_token){SBL_TOKEN_PARAMETER, {at, 1 + word_length(at + 1)}};
  else if (digits > 0)
    *token = (sbl_token){SBL_TOKEN_NUMBER, {at, digits}};
  else
    *token = (sbl_token){SBL_TOKEN_SYMBOL, {at, symbol_length(at)}};
  return SABLE_OK;
}

bool sbl_token_is(const sbl_token *token, const char *spelling) {
  return sbl_text_matches(token->text, spelling);
}

bool sbl_token_is_among(const sbl_token *token, const char *list) {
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

/* Quotes inside it are still doubled. */
static sbl_text inner_text(const sbl_token *token) {
  const sbl_text text = token->text;
  if (token->kind == SBL_TOKEN_QUOTED_NAME || token->kind == SBL_TOKEN_STRING)
    return (sbl_text){text.bytes + 1, text.length - 2};
  return token->kind == SBL_TOKEN_PARAMETER ? (sbl_text){text.bytes + 1, text.length - 1} : text;
}

char *sbl_token_name(const sbl_token *token) {
  const sbl_text text = inner_text(token);
  char *name = sbl_copy_text(text.bytes, text.length);
  if (!name || token->kind == SBL_TOKEN_WORD)
    return name;
  size_t length = 0;
  for (size_t i = 0; i < text.length; i += text.bytes[i] == token->text.bytes[0] ? 2 : 1)
    name[length++] = text.bytes[i];
  name[length] = '\0';
  return name;
}

bool sbl_token_same_name(const sbl_token *left, const sbl_token *right) {
  char name[SABLE_MAX_NAME_SIZE + 1] = "";
  const sbl_text text = inner_text(left);
  if (text.length >= sizeof name)
    return false;
  memcpy(name, text.bytes, text.length);
  return sbl_text_matches(inner_text(right), name);
}
