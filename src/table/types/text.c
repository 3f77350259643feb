#include "table/types/text.h"

#include <openssl/asn1.h>
#include <stdio.h>
#include <string.h>

#include "base/size.h"

enum { MAX_CHARACTER_SIZE = 4 };

static const char ELLIPSIS[] = "...";

sbl_text sbl_text_of(const char *terminated) {
  return (sbl_text){terminated, strlen(terminated)};
}

static int lower_case(char c) {
  return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool sbl_text_matches(sbl_text text, const char *name) {
  for (size_t i = 0; i < text.length; i++)
    if (!name[i] || lower_case(text.bytes[i]) != lower_case(name[i]))
      return false;
  return !name[text.length];
}

/* FNV-1a. */
uint32_t sbl_text_hash(sbl_text text) {
  uint32_t hash = 0x811c9dc5;
  for (size_t i = 0; i < text.length; i++)
    hash = (hash ^ (uint8_t)lower_case(text.bytes[i])) * 0x01000193;
  return hash;
}

/* The size of the character at an offset, or 0 if it is not UTF-8. */
static size_t read_character(unsigned long *code, sbl_text text, size_t offset) {
  const int size = UTF8_getc((const unsigned char *)text.bytes + offset,
                             (int)sbl_size_min(text.length - offset, MAX_CHARACTER_SIZE), code);
  return size > 0 ? (size_t)size : 0;
}

bool sbl_text_is_utf8(sbl_text text) {
  unsigned long code = 0;
  for (size_t offset = 0, size = 0; offset < text.length; offset += size) {
    size = read_character(&code, text, offset);
    if (size == 0 || code == 0)
      return false;
  }
  return true;
}

/* The size of the printable character at an offset, or 0 if something else is there. */
static size_t printable_size(sbl_text text, size_t offset) {
  unsigned long code = 0;
  const size_t size = read_character(&code, text, offset);
  const bool is_control = code < ' ' || (code >= 0x7f && code < 0xa0);
  return is_control ? 0 : size;
}

bool sbl_text_printable(sbl_text text) {
  for (size_t offset = 0, size = 0; offset < text.length; offset += size) {
    size = printable_size(text, offset);
    if (size == 0)
      return false;
  }
  return true;
}

sbl_excerpt sbl_excerpt_of(sbl_text text) {
  sbl_excerpt excerpt = {0};
  const size_t limit = sizeof excerpt.text - sizeof ELLIPSIS - MAX_CHARACTER_SIZE;
  size_t offset = 0;
  while (offset < sbl_size_min(text.length, limit)) {
    const size_t size = printable_size(text, offset);
    if (size == 0)
      excerpt.text[offset++] = '?';
    memcpy(excerpt.text + offset, text.bytes + offset, size);
    offset += size;
  }
  if (offset < text.length)
    memcpy(excerpt.text + offset, ELLIPSIS, sizeof ELLIPSIS);
  return excerpt;
}

void sbl_name_list_add(sbl_name_list *list, const char *name) {
  if (list->full)
    return;
  const sbl_excerpt shown = sbl_excerpt_of(sbl_text_of(name));
  const size_t used = strlen(list->text);
  const size_t room = sizeof list->text - used;
  list->full = strlen(shown.text) + sizeof ", , ..." > room;
  (void)snprintf(list->text + used, room, "%s%s", used ? ", " : "",
                 list->full ? ELLIPSIS : shown.text);
}
