#ifndef SBL_TABLE_TYPES_SCHEMA_H
#define SBL_TABLE_TYPES_SCHEMA_H

#include "table/types/column.h"

/* An index that points at nothing. */
#define SBL_NONE SIZE_MAX

struct sable_schema {
  sbl_column *columns;
  size_t column_count;
  size_t capacity;
  const sable_table *table; /* that owns it and has its categories' codes; or NULL, as in a copy */
};

static inline const sable_table *sbl_schema_table(const sable_schema *schema) {
  return schema ? schema->table : NULL;
}

sable_status sbl_schema_append_like(sable_schema *schema, sbl_text name, const sbl_column *model);
sable_status sbl_schema_copy(sable_schema **copy, const sable_schema *schema);

/* Of all columns together. */
size_t sbl_schema_part_count(const sable_schema *schema);
size_t sbl_schema_category_count(const sable_schema *schema);

/* Refuses, by name, a column that a table of the scheme cannot have. */
sable_status sbl_schema_check_storable(const sable_schema *schema, sable_scheme scheme);

/* The index of the column, or SBL_NONE. */
size_t sbl_schema_find(const sable_schema *schema, sbl_text name);

void sbl_schema_encode(sbl_encoder *encoder, const sable_schema *schema);
sable_status sbl_schema_decode(sable_schema *empty, sbl_decoder *decoder);

#endif
