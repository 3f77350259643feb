#include "table/decrypt/answer_csv.h"

#include <csv.h>
#include <string.h>

#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"
#include "table/types/text.h"

static sable_status make_room(sbl_secret_bytes *buffer, size_t size) {
  if (size < buffer->capacity - buffer->size)
    return SABLE_OK;
  const size_t capacity = sbl_size_multiply(2, buffer->size + size + 1);
  char *larger = sbl_secret_alloc(capacity, 1);
  if (!larger)
    return SABLE_ERROR_MEMORY;
  if (buffer->bytes)
    memcpy(larger, buffer->bytes, buffer->size);
  sbl_secret_free(buffer->bytes);
  *buffer = (sbl_secret_bytes){larger, buffer->size, capacity};
  return SABLE_OK;
}

sable_status sbl_secret_append(sbl_secret_bytes *buffer, const void *bytes, size_t size) {
  SBL_TRY(make_room(buffer, size));
  memcpy(buffer->bytes + buffer->size, bytes, size);
  buffer->size += size;
  buffer->bytes[buffer->size] = '\0';
  return SABLE_OK;
}

static bool starts_like_formula(const char *text) {
  if (*text == '\t' || *text == '\r')
    return true;
  while (sbl_is_space(*text))
    text++;
  return *text && strchr("=+-@", *text);
}

static bool needs_quotes(const char *text, size_t length) {
  return length == 0 || strpbrk(text, "\",;\t\r\n") || sbl_is_space(text[0]) ||
         sbl_is_space(text[length - 1]);
}

sable_status sbl_csv_append_text(sbl_secret_bytes *csv, const char *text) {
  const size_t length = strlen(text);
  const size_t guard = starts_like_formula(text) ? 1 : 0;
  SBL_TRY(sbl_secret_append(csv, "'", guard));
  if (!needs_quotes(text, length))
    return sbl_secret_append(csv, text, length);
  const size_t room = 2 * length + 2; /* every character may be a quote */
  SBL_TRY(make_room(csv, room));
  char *field = csv->bytes + csv->size;
  csv->size += csv_write(field, room, text, length);
  csv->bytes[csv->size] = '\0';
  if (guard) {
    field[-1] = '"';
    field[0] = '\'';
  }
  return SABLE_OK;
}
