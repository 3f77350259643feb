/* Users' text: matching names, and quoting it in messages of one line. */
#ifndef SBL_TABLE_TYPES_TEXT_H
#define SBL_TABLE_TYPES_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Bytes that belong to someone else, and need not be terminated. */
typedef struct sbl_text {
  const char *bytes;
  size_t length;
} sbl_text;

sbl_text sbl_text_of(const char *terminated);

static inline bool sbl_is_control(char c) {
  return (unsigned char)c < ' ' || c == '\x7f';
}
static inline bool sbl_is_space(char c) {
  return c == ' ' || (c >= '\t' && c <= '\r');
}
static inline bool sbl_continues_character(char c) {
  return ((unsigned char)c & 0xc0) == 0x80;
}

static inline bool sbl_is_digit(char c) {
  return c >= '0' && c <= '9';
}

/* Equality but for the case of ASCII letters, in any locale. */
bool sbl_text_matches(sbl_text text, const char *name);

/* The same for texts that match. Comparing it first keeps a search among long names quick. */
uint32_t sbl_text_hash(sbl_text text);

/* Whether the text is UTF-8 without control characters. */
bool sbl_text_printable(sbl_text text);

/* Whether it is UTF-8 without a zero byte, as a cell must be. */
bool sbl_text_is_utf8(sbl_text text);

/* The start of a text, fit to print. A message takes it as sbl_excerpt_of(text).text. */
typedef struct sbl_excerpt {
  char text[64];
} sbl_excerpt;

sbl_excerpt sbl_excerpt_of(sbl_text text);

#define SBL_SHOW(terminated) (sbl_excerpt_of(sbl_text_of(terminated)).text)

/* The first of a list of names, for a message. Starts as all zeros. */
typedef struct sbl_name_list {
  char text[200];
  bool full;
} sbl_name_list;

void sbl_name_list_add(sbl_name_list *list, const char *name);

#endif
