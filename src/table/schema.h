#ifndef SBL_TABLE_SCHEMA_H
#define SBL_TABLE_SCHEMA_H

#include "base/bytes.h"
#include "sable/table.h"
#include "table/number.h"
#include "table/text.h"

/* An index that points at nothing. */
#define SBL_NONE SIZE_MAX

/* A column of a table or of a result. */
typedef struct sbl_column {
  char *name;
  sbl_number_type type;
  char type_text[SBL_TYPE_TEXT_SIZE];
} sbl_column;

/* Copies the name, which the owner frees with sbl_free. */
sable_status sbl_column_init(sbl_column *column, sbl_text name, sbl_number_type type);
sable_status sbl_column_describe(const sbl_column *column, sable_column_info *info);

struct sable_schema {
  sbl_column *columns;
  size_t column_count;
  size_t capacity;
};

sable_status sbl_schema_append(sable_schema *schema, sbl_text name, sbl_number_type type);
sable_status sbl_schema_copy(sable_schema **copy, const sable_schema *schema);

/* The index of the column, or SBL_NONE. */
size_t sbl_schema_find(const sable_schema *schema, sbl_text name);

void sbl_schema_encode(sbl_encoder *encoder, const sable_schema *schema);
sable_status sbl_schema_decode(sable_schema *empty, sbl_decoder *decoder);

#endif
