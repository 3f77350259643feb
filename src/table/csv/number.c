#include "table/csv/number.h"

#include <string.h>

#include "base/memory.h"
#include "base/size.h"

enum { GROUP_DIGITS = 3, MAX_MARKED_LENGTH = 128 };

static bool take(sbl_text *text, const char *start) {
  const size_t length = strlen(start);
  if (text->length < length || memcmp(text->bytes, start, length) != 0)
    return false;
  *text = (sbl_text){text->bytes + length, text->length - length};
  return true;
}

static bool take_from_end(sbl_text *text, const char *end) {
  const size_t length = strlen(end);
  if (text->length < length || memcmp(text->bytes + text->length - length, end, length) != 0)
    return false;
  text->length -= length;
  return true;
}

/* A number on its way to the spelling of sbl_decimal_parse, which is never longer. */
typedef struct respelling {
  sbl_text rest;
  size_t length;
  char plain[MAX_MARKED_LENGTH];
} respelling;

static size_t copy_digits(respelling *number) {
  size_t count = 0;
  const sbl_text rest = number->rest;
  while (count < rest.length && rest.bytes[count] >= '0' && rest.bytes[count] <= '9')
    number->plain[number->length++] = rest.bytes[count++];
  number->rest = (sbl_text){rest.bytes + count, rest.length - count};
  return count;
}

/* Thousands have one mark throughout, and no leading zero. */
static bool copy_whole_part(respelling *number, char decimal_mark) {
  const char other[] = {sbl_other_mark(decimal_mark), '\0'};
  const char *const marks[] = {other, " ", "'", "\u00a0", "\u202f", "\u2019"};
  const size_t leading = copy_digits(number);
  if (leading == 0 || leading > GROUP_DIGITS || number->plain[number->length - leading] == '0')
    return true;
  for (size_t i = 0; i < SBL_COUNT_OF(marks); i++) {
    if (!take(&number->rest, marks[i]))
      continue;
    while (copy_digits(number) == GROUP_DIGITS)
      if (!take(&number->rest, marks[i]))
        return true;
    return false;
  }
  return true;
}

static bool respell(respelling *number, char mark) {
  if (take(&number->rest, "-") || take(&number->rest, "\u2212") || take(&number->rest, "\u2013"))
    number->plain[number->length++] = '-';
  else if (take(&number->rest, "+"))
    number->plain[number->length++] = '+';
  if (!copy_whole_part(number, mark) ||
      memchr(number->rest.bytes, sbl_other_mark(mark), number->rest.length))
    return false;
  if (take(&number->rest, (const char[]){mark, '\0'}))
    number->plain[number->length++] = '.';
  memcpy(number->plain + number->length, number->rest.bytes, number->rest.length);
  number->length += number->rest.length;
  return true;
}

static bool parse_plain(sbl_decimal *number, const char *text, size_t length) {
  return length > 0 && sbl_decimal_parse(number, text, length) == length;
}

bool sbl_csv_number_parse(sbl_decimal *number, sbl_text text, char mark) {
  if (parse_plain(number, text.bytes, text.length) &&
      (mark == '.' || !memchr(text.bytes, '.', text.length)))
    return true;
  if (text.length > MAX_MARKED_LENGTH)
    return false;
  respelling marked = {.rest = text};
  const bool is_number = respell(&marked, mark) && parse_plain(number, marked.plain, marked.length);
  sbl_wipe(&marked, sizeof marked);
  return is_number;
}

static bool looks_missing(sbl_text text) {
  static const char *const words[] = {"na",  "n/a",  "n.a.", "#n/a",    "<na>",   "nan",   "null",
                                      "\\n", "none", "nil",  "missing", "-",      "--",    ".",
                                      "..",  "?",    "inf",  "-inf",    "\u2013", "\u2014"};
  for (size_t i = 0; i < SBL_COUNT_OF(words); i++)
    if (sbl_text_matches(text, words[i]))
      return true;
  return take(&text, "#") && (take_from_end(&text, "!") || take_from_end(&text, "?"));
}

static sbl_text without_format(sbl_text text) {
  static const char *const signs[] = {
      " ",   "\u00a0", "\u202f", "-",       "\u2212",  "\u2013", "(",      ")",      "%",
      "'",   "US$",    "CA$",    "AU$",     "NZ$",     "HK$",    "R$",     "A$",     "C$",
      "$",   "\u20ac", "\u00a3", "\u00a5",  "\u20b9",  "\u20bd", "\u20a9", "\u20ba", "\u20aa",
      "kr.", "kr",     "Fr.",    "z\u0142", "K\u010d", "USD",    "EUR",    "GBP",    "CHF",
      "JPY", "CNY",    "CAD",    "AUD",     "NZD",     "HKD",    "SGD",    "SEK",    "NOK",
      "DKK", "PLN",    "CZK",    "HUF",     "INR",     "BRL",    "MXN",    "ZAR",    "RUB",
      "KRW", "TRY",    "ILS"};
  for (size_t before = 0; before != text.length;) {
    before = text.length;
    for (size_t i = 0; i < SBL_COUNT_OF(signs); i++)
      (void)(take(&text, signs[i]) || take_from_end(&text, signs[i]));
  }
  return text;
}

bool sbl_csv_has_decimal_comma(sbl_text text) {
  if (text.length > MAX_MARKED_LENGTH || !memchr(text.bytes, ',', text.length))
    return false;
  sbl_decimal number;
  const sbl_text bare = without_format(text);
  return sbl_csv_number_parse(&number, bare, ',') && !sbl_csv_number_parse(&number, bare, '.');
}

sbl_likeness sbl_likeness_of(sbl_text text, char mark) {
  sbl_decimal number;
  if (looks_missing(text))
    return SBL_LIKE_MISSING;
  if (sbl_csv_number_parse(&number, text, sbl_other_mark(mark)))
    return SBL_LIKE_OTHER_MARK;
  const sbl_text bare = without_format(text);
  if (bare.length < text.length &&
      (sbl_csv_number_parse(&number, bare, '.') || sbl_csv_number_parse(&number, bare, ',')))
    return SBL_LIKE_FORMATTED;
  return SBL_LIKE_TEXT;
}
