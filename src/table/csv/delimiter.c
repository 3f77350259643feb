#include "table/csv/delimiter.h"

#include <string.h>

#include "table/types/text.h"

enum { MAX_TITLE_LINES = 10 };

/* In the order of their bits in a set. */
static const char DELIMITERS[] = ",;\t|";
enum { BAR = 1 << 3 };

bool sbl_can_delimit(char c) {
  return (unsigned char)c <= '~' && !strchr("\"\r\n.+-0123456789", c);
}

size_t sbl_delimiter_line_length(const char *text) {
  const size_t length = strlen("sep=");
  const bool is_one = strncmp(text, "sep=", length) == 0 && strcspn(text, "\r\n") == length + 1 &&
                      sbl_can_delimit(text[length]);
  return is_one ? length + 1 : 0;
}

/* The set of delimiters in the next line that is not blank, which it passes. */
static unsigned scan_line(const char **text, bool decimal_comma) {
  unsigned found = 0;
  bool quoted = false;
  const char *c = *text + strspn(*text, " \t\r\n");
  for (; *c && (quoted || !strchr("\r\n", *c)); c++) {
    quoted ^= *c == '"';
    const char *delimiter = quoted ? NULL : strchr(DELIMITERS, *c);
    if (delimiter && !(decimal_comma && *c == ',' && sbl_is_digit(c[1])))
      found |= 1U << (delimiter - DELIMITERS);
  }
  *text = c;
  return found == BAR ? found : found & ~(unsigned)BAR;
}

static char only_member(unsigned set) {
  return (char)(set & (set - 1) ? '\0' : DELIMITERS[__builtin_ctz(set)]);
}

/* A first line without any may be a title. Taking the delimiter from below it makes the rows
 * ragged, where they would otherwise pass as one column of text. */
char sbl_delimiter_detect(const char *text, bool decimal_comma) {
  unsigned found = scan_line(&text, false);
  if (found)
    return only_member(found);
  for (int line = 0; !found && line < MAX_TITLE_LINES; line++)
    found = scan_line(&text, decimal_comma);
  if (found)
    return DELIMITERS[__builtin_ctz(found)];
  return decimal_comma ? ';' : ',';
}
