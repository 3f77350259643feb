#include "table/types/schema.h"

#include "base/memory.h"
#include "base/status.h"
#include "table/files/fields.h"

sable_status sable_schema_create(sable_schema **schema) {
  SBL_REQUIRE(schema);
  *schema = sbl_alloc(1, sizeof **schema);
  return *schema ? SABLE_OK : SABLE_ERROR_MEMORY;
}

void sable_schema_free(sable_schema *schema) {
  if (!schema)
    return;
  for (size_t i = 0; i < schema->column_count; i++)
    sbl_free(schema->columns[i].name);
  sbl_free(schema->columns);
  sbl_free(schema);
}

size_t sbl_schema_find(const sable_schema *schema, sbl_text name) {
  const uint32_t hash = sbl_text_hash(name);
  for (size_t i = 0; i < schema->column_count; i++)
    if (schema->columns[i].name_hash == hash && sbl_text_matches(name, schema->columns[i].name))
      return i;
  return SBL_NONE;
}

static sable_status check_new_name(const sable_schema *schema, sbl_text name) {
  if (schema->column_count == SABLE_MAX_COLUMNS)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "a table has at most %d columns", SABLE_MAX_COLUMNS);
  if (name.length == 0)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "a column needs a name");
  if (name.length > SABLE_MAX_NAME_SIZE)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the name '%s' is longer than %d bytes; shorten it",
                    sbl_excerpt_of(name).text, SABLE_MAX_NAME_SIZE);
  if (!sbl_text_printable(name))
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the name '%s' is not printable text; save it as UTF-8",
                    sbl_excerpt_of(name).text);
  if (sbl_schema_find(schema, name) != SBL_NONE)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the column '%s' is named twice",
                    sbl_excerpt_of(name).text);
  return SABLE_OK;
}

sable_status sbl_schema_append_like(sable_schema *schema, sbl_text name, const sbl_column *model) {
  SBL_TRY(check_new_name(schema, name));
  sbl_column *columns =
      sbl_grow(schema->columns, &schema->capacity, schema->column_count + 1, sizeof *columns);
  if (!columns)
    return SABLE_ERROR_MEMORY;
  schema->columns = columns;
  SBL_TRY(sbl_column_init_like(&columns[schema->column_count], name, model));
  schema->column_count++;
  return SABLE_OK;
}

sable_status sable_schema_add(sable_schema *schema, const char *name, const char *type) {
  SBL_REQUIRE(schema);
  SBL_REQUIRE(name);
  SBL_REQUIRE(type);
  sbl_column parsed;
  if (!sbl_column_parse_type(&parsed, type))
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "'%s' is not a type: write u or i, 1 to %d bits, and any decimals (up to %d) "
                    "after a point, as in u8 or i32.2; or text, text1 to text%d, or category",
                    SBL_SHOW(type), SBL_MAX_COLUMN_BITS, SABLE_MAX_SCALE, SABLE_MAX_TEXT_SIZE);
  return sbl_schema_append_like(schema, sbl_text_of(name), &parsed);
}

sable_status sbl_schema_copy(sable_schema **copy, const sable_schema *schema) {
  sable_status status = sable_schema_create(copy);
  for (size_t i = 0; status == SABLE_OK && i < schema->column_count; i++)
    status =
        sbl_schema_append_like(*copy, sbl_text_of(schema->columns[i].name), &schema->columns[i]);
  if (status != SABLE_OK) {
    sable_schema_free(*copy);
    *copy = NULL;
  }
  return status;
}

size_t sbl_schema_part_count(const sable_schema *schema) {
  size_t count = 0;
  for (size_t i = 0; i < schema->column_count; i++)
    count += sbl_part_count(&schema->columns[i]);
  return count;
}

size_t sbl_schema_category_count(const sable_schema *schema) {
  size_t count = 0;
  for (size_t i = 0; i < schema->column_count; i++)
    count += schema->columns[i].kind == SBL_COLUMN_CATEGORY;
  return count;
}

static sable_status check_storable(const sbl_column *column, sable_scheme scheme) {
  static const char *const CONTENTS[] = {[SBL_COLUMN_NUMBER] = "empty cells (NULL)",
                                         [SBL_COLUMN_TEXT] = "text",
                                         [SBL_COLUMN_CATEGORY] = "a category"};
  if (scheme != SABLE_SCHEME_TFHE && (column->kind != SBL_COLUMN_NUMBER || column->is_nullable))
    return SBL_FAIL(SABLE_ERROR_UNSUPPORTED,
                    "column '%s' is %s, but %s holds only numbers, and not %s; leave it out with "
                    "--columns, or make keys with 'sable keygen --scheme tfhe'",
                    SBL_SHOW(column->name), column->type_text, sable_scheme_name(scheme),
                    CONTENTS[column->kind]);
  if (column->kind == SBL_COLUMN_TEXT && column->text_size == 0)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "column '%s' needs a size in bytes here, as in text16",
                    SBL_SHOW(column->name));
  return SABLE_OK;
}

sable_status sbl_schema_check_storable(const sable_schema *schema, sable_scheme scheme) {
  if (schema->column_count == 0)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "a table needs at least one column");
  for (size_t i = 0; i < schema->column_count; i++)
    SBL_TRY(check_storable(&schema->columns[i], scheme));
  return SABLE_OK;
}

size_t sable_schema_column_count(const sable_schema *schema) {
  return schema ? schema->column_count : 0;
}

sable_status sable_schema_describe_column(sable_column_info *info, const sable_schema *schema,
                                          size_t index) {
  SBL_REQUIRE(schema);
  SBL_REQUIRE(info);
  if (index >= schema->column_count)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "a schema of %zu columns has no column %zu",
                    schema->column_count, index);
  return sbl_column_describe(&schema->columns[index], info);
}

void sbl_schema_encode(sbl_encoder *encoder, const sable_schema *schema) {
  sbl_put_u32(encoder, (uint32_t)schema->column_count);
  for (size_t i = 0; i < schema->column_count; i++) {
    sbl_put_text(encoder, schema->columns[i].name);
    sbl_put_column_type(encoder, &schema->columns[i]);
  }
}

sable_status sbl_schema_decode(sable_schema *empty, sbl_decoder *decoder) {
  const uint32_t column_count = sbl_take_u32(decoder);
  for (uint32_t i = 0; i < column_count; i++) {
    const sbl_text name = sbl_take_text(decoder);
    const sbl_column type = sbl_take_column_type(decoder, SBL_MAX_COLUMN_BITS, SABLE_MAX_SCALE);
    SBL_TRY(sbl_schema_append_like(empty, name, &type));
  }
  return SABLE_OK;
}
