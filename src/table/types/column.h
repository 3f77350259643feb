/* A column's type, and the parts that store it: integers of at most 64 bits.
 *
 * A number is one part, and a category is one u8, its code in the column's dictionary. Text is a
 * part for each of its words. A nullable column has a last part, a u1 that is 1 where the cell is
 * present; the other parts of a NULL cell are 0. */
#ifndef SBL_TABLE_TYPES_COLUMN_H
#define SBL_TABLE_TYPES_COLUMN_H

#include "base/bytes.h"
#include "sable/table.h"
#include "table/types/number.h"
#include "table/types/text.h"

enum { SBL_MAX_TEXT_WORDS = 32, SBL_MAX_PARTS = SBL_MAX_TEXT_WORDS + 1 };

typedef enum sbl_column_kind {
  SBL_COLUMN_NUMBER = SABLE_COLUMN_NUMBER,
  SBL_COLUMN_TEXT = SABLE_COLUMN_TEXT,
  SBL_COLUMN_CATEGORY = SABLE_COLUMN_CATEGORY
} sbl_column_kind;

/* A column of a table or of a result. */
typedef struct sbl_column {
  char *name;
  uint32_t name_hash;
  sbl_column_kind kind;
  sbl_number_type type; /* of a number; zeros for the other kinds */
  uint32_t text_size;   /* of text, in bytes, or 0 until it is inferred; a category's is in its
                           dictionary */
  bool is_nullable;
  char type_text[SBL_TYPE_TEXT_SIZE];
} sbl_column;

/* Copies the name, which the owner frees with sbl_free. Reads neither the model's name nor its
 * `type_text`. */
sable_status sbl_column_init_like(sbl_column *column, sbl_text name, const sbl_column *model);
sable_status sbl_column_describe(const sbl_column *column, sable_column_info *info);

/* Reads a type such as "i32.2", "text16?" or "category" into a column without a name. */
bool sbl_column_parse_type(sbl_column *column, const char *text);

/* Whether a column still lacks its type, or its text's size. */
static inline bool sbl_column_is_open(const sbl_column *column) {
  return column->kind == SBL_COLUMN_NUMBER
             ? column->type.bits == 0
             : column->kind == SBL_COLUMN_TEXT && column->text_size == 0;
}

/* Brings `type_text` up to date. */
void sbl_column_format_type(sbl_column *column);

/* Whether the types are the same, but perhaps for being nullable. */
bool sbl_column_same_values(const sbl_column *a, const sbl_column *b);

/* A type in files, without the name. Nonsense marks the decoder as overrun. */
void sbl_put_column_type(sbl_encoder *encoder, const sbl_column *column);
sbl_column sbl_take_column_type(sbl_decoder *decoder, uint32_t max_bits, uint32_t max_scale);

/* ---- Text as words. They are big-endian and padded with zero bytes, and the most significant is
 * first, so they compare as the bytes do. The last is only as wide as the size needs: "abc" as
 * text10 is the u64 0x6162630000000000 and the u16 0. ---- */

static inline size_t sbl_text_word_count(uint32_t text_size) {
  return (text_size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
}
sbl_number_type sbl_text_word_type(uint32_t text_size, size_t word);

/* Word i is words[i * stride]. Bytes past `text_size` are left out. */
void sbl_text_to_words(uint64_t *words, size_t stride, uint32_t text_size, sbl_text text);

/* Fills `text_size` + 1 bytes with terminated text, and gives its length. */
size_t sbl_text_from_words(char *text, uint32_t text_size, const uint64_t *words, size_t stride);

/* The size to give text of this length: one of few, so that it says little. */
uint32_t sbl_text_size_for(size_t length);

/* ---- Parts ---- */

/* Also the index of the presence part, if there is one. */
static inline size_t sbl_value_part_count(const sbl_column *column) {
  return column->kind == SBL_COLUMN_TEXT ? sbl_text_word_count(column->text_size) : 1;
}
static inline size_t sbl_part_count(const sbl_column *column) {
  return sbl_value_part_count(column) + column->is_nullable;
}
sbl_number_type sbl_part_type(const sbl_column *column, size_t part);

#endif
