#include "table/types/column.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"

enum { WORD_SIZE = sizeof(uint64_t), LEAST_INFERRED_TEXT_SIZE = 4 };

/* The first field of a type in a file. */
enum { STORED_UNSIGNED, STORED_SIGNED, STORED_TEXT, STORED_CATEGORY, STORED_NULLABLE = 256 };

sable_status sbl_column_init_like(sbl_column *column, sbl_text name, const sbl_column *model) {
  *column = *model;
  column->name = sbl_copy_text(name.bytes, name.length);
  column->name_hash = sbl_text_hash(name);
  sbl_column_format_type(column);
  return column->name ? SABLE_OK : SABLE_ERROR_MEMORY;
}

sable_status sbl_column_describe(const sbl_column *column, sable_column_info *info) {
  const sable_column_info ours = {.struct_size = sizeof ours,
                                  .name = column->name,
                                  .type = column->type_text,
                                  .bits = column->type.bits,
                                  .scale = column->type.scale,
                                  .is_signed = column->type.is_signed,
                                  .is_nullable = column->is_nullable,
                                  .kind = (sable_column_kind)column->kind,
                                  .text_size = column->text_size};
  return sbl_struct_write(info, &ours, sizeof ours);
}

static bool parse_text_size(sbl_column *column, const char *digits) {
  const unsigned long size = strtoul(digits, NULL, 10);
  column->kind = SBL_COLUMN_TEXT;
  column->text_size = (uint32_t)size;
  return !*digits ||
         (!digits[strspn(digits, "0123456789")] && size >= 1 && size <= SABLE_MAX_TEXT_SIZE);
}

bool sbl_column_parse_type(sbl_column *column, const char *text) {
  char plain[SBL_TYPE_TEXT_SIZE] = {0};
  const size_t length = strlen(text);
  if (length == 0 || length >= sizeof plain)
    return false;
  *column = (sbl_column){.is_nullable = text[length - 1] == '?'};
  memcpy(plain, text, length - column->is_nullable);
  if (sbl_text_matches((sbl_text){plain, strlen("text")}, "text"))
    return parse_text_size(column, plain + strlen("text"));
  if (!sbl_text_matches(sbl_text_of(plain), "category"))
    return sbl_number_type_parse(&column->type, plain);
  column->kind = SBL_COLUMN_CATEGORY;
  return true;
}

void sbl_column_format_type(sbl_column *column) {
  char *text = column->type_text;
  if (column->kind == SBL_COLUMN_NUMBER)
    sbl_number_type_format(text, column->type);
  else /* a precision of 0 prints nothing for 0 */
    (void)snprintf(text, SBL_TYPE_TEXT_SIZE, "%s%.0u",
                   column->kind == SBL_COLUMN_TEXT ? "text" : "category",
                   column->kind == SBL_COLUMN_TEXT ? column->text_size : 0);
  const size_t length = strlen(text);
  (void)snprintf(text + length, SBL_TYPE_TEXT_SIZE - length, "%s", column->is_nullable ? "?" : "");
}

bool sbl_column_same_values(const sbl_column *a, const sbl_column *b) {
  return a->kind == b->kind && a->text_size == b->text_size && a->type.bits == b->type.bits &&
         a->type.scale == b->type.scale && a->type.is_signed == b->type.is_signed;
}

void sbl_put_column_type(sbl_encoder *encoder, const sbl_column *column) {
  uint32_t fields[] = {column->type.is_signed ? STORED_SIGNED : STORED_UNSIGNED, column->type.bits,
                       column->type.scale};
  if (column->kind != SBL_COLUMN_NUMBER) {
    fields[0] = column->kind == SBL_COLUMN_TEXT ? STORED_TEXT : STORED_CATEGORY;
    fields[1] = column->kind == SBL_COLUMN_TEXT ? column->text_size : 0;
    fields[2] = 0;
  }
  fields[0] |= column->is_nullable ? STORED_NULLABLE : 0;
  sbl_put_bytes(encoder, fields, sizeof fields);
}

sbl_column sbl_take_column_type(sbl_decoder *decoder, uint32_t max_bits, uint32_t max_scale) {
  const uint32_t first = sbl_take_u32(decoder);
  const uint32_t size = sbl_take_u32(decoder);
  const uint32_t scale = sbl_take_u32(decoder);
  const uint32_t stored = first & ~(uint32_t)STORED_NULLABLE;
  const sbl_number_type type = {size, scale, stored == STORED_SIGNED};
  sbl_column column = {.is_nullable = first != stored};
  if (stored <= STORED_SIGNED && sbl_number_type_valid(type, max_bits, max_scale)) {
    column.type = type;
  } else if (stored == STORED_TEXT && size >= 1 && size <= SABLE_MAX_TEXT_SIZE && scale == 0) {
    column.kind = SBL_COLUMN_TEXT;
    column.text_size = size;
  } else if (stored == STORED_CATEGORY && size == 0 && scale == 0) {
    column.kind = SBL_COLUMN_CATEGORY;
  } else {
    decoder->overrun = true;
    column.type.bits = 1;
  }
  return column;
}

static size_t word_size(uint32_t text_size, size_t word) {
  return sbl_size_min(WORD_SIZE, text_size - word * WORD_SIZE);
}

sbl_number_type sbl_text_word_type(uint32_t text_size, size_t word) {
  return (sbl_number_type){.bits = (uint32_t)(8 * word_size(text_size, word))};
}

void sbl_text_to_words(uint64_t *words, size_t stride, uint32_t text_size, sbl_text text) {
  for (size_t i = 0; i < text_size; i++) {
    uint64_t *word = &words[i / WORD_SIZE * stride];
    *word = (i % WORD_SIZE ? *word << 8 : 0) | (i < text.length ? (uint8_t)text.bytes[i] : 0);
  }
}

size_t sbl_text_from_words(char *text, uint32_t text_size, const uint64_t *words, size_t stride) {
  for (size_t i = 0; i < text_size; i++) {
    const size_t later_bytes = word_size(text_size, i / WORD_SIZE) - 1 - i % WORD_SIZE;
    text[i] = (char)(words[i / WORD_SIZE * stride] >> 8 * later_bytes);
  }
  text[text_size] = '\0';
  return strlen(text);
}

uint32_t sbl_text_size_for(size_t length) {
  size_t size = LEAST_INFERRED_TEXT_SIZE;
  while (size < length)
    size *= 2;
  return (uint32_t)sbl_size_min(size, SABLE_MAX_TEXT_SIZE);
}

sbl_number_type sbl_part_type(const sbl_column *column, size_t part) {
  if (part == sbl_value_part_count(column))
    return (sbl_number_type){.bits = 1};
  if (column->kind == SBL_COLUMN_TEXT)
    return sbl_text_word_type(column->text_size, part);
  return column->kind == SBL_COLUMN_CATEGORY ? (sbl_number_type){.bits = 8} : column->type;
}
