/* A table of one row, from values in words: the parameters of a query. */
#include "base/size.h"
#include "table/encrypt/writer.h"

/* Undeclared types are wide, since the server sees them and one value is all that they describe. */
enum { USUAL_BITS = 32, USUAL_TEXT_SIZE = 16 };

typedef struct value_list {
  const char *const *names;
  const char *const *texts;
  size_t count;
  const sable_schema *types; /* may be NULL */
} value_list;

#define VALUE_FAIL(name, text, format, ...)                                                        \
  SBL_FAIL(SABLE_ERROR_DATA, "the value of '%s', '%s', " format, SBL_SHOW(name), SBL_SHOW(text),   \
           __VA_ARGS__)

static bool parse_number(sbl_decimal *number, const char *text) {
  const sbl_text whole = sbl_text_of(text);
  return whole.length > 0 && sbl_decimal_parse(number, text, whole.length) == whole.length;
}

static sable_status infer_number(sbl_number_type *type, const sbl_decimal *number, const char *name,
                                 const char *text) {
  static const sbl_number_type TYPES[] = {{.bits = USUAL_BITS, .is_signed = true},
                                          {.bits = SBL_MAX_COLUMN_BITS, .is_signed = true},
                                          {.bits = SBL_MAX_COLUMN_BITS}};
  const int64_t scale = sbl_decimal_scale(number);
  for (size_t i = 0; scale <= SABLE_MAX_SCALE && i < SBL_COUNT_OF(TYPES); i++) {
    bool exact = false;
    *type = TYPES[i];
    type->scale = scale > 0 ? (uint32_t)scale : 0;
    if (sbl_number_fits(*type, sbl_decimal_floor(number, type->scale, &exact)) && exact)
      return SABLE_OK;
  }
  return VALUE_FAIL(name, text,
                    "needs more than %d bits or %d decimals; round it, or declare --type '%s=text'",
                    SBL_MAX_COLUMN_BITS, SABLE_MAX_SCALE, SBL_SHOW(name));
}

static sable_status append_column(sable_schema *schema, const char *name, const char *text,
                                  const sable_schema *types) {
  SBL_REQUIRE(name);
  const size_t declared = types ? sbl_schema_find(types, sbl_text_of(name)) : SBL_NONE;
  sbl_column column = declared == SBL_NONE ? (sbl_column){0} : types->columns[declared];
  sbl_decimal number = {0};
  if (!text && !column.is_nullable)
    return SBL_FAIL(SABLE_ERROR_DATA,
                    "'%s' has no value; give one or, for NULL, declare a type that ends in ?, as "
                    "in --type '%s=i32?'",
                    SBL_SHOW(name), SBL_SHOW(name));
  if (declared == SBL_NONE && parse_number(&number, text)) {
    SBL_TRY(infer_number(&column.type, &number, name, text));
  } else if (column.type.bits == 0 && column.text_size == 0) { /* text compares with a category */
    column.kind = SBL_COLUMN_TEXT;
    column.text_size =
        sbl_text_size_for(sbl_size_max(text ? sbl_text_of(text).length : 0, USUAL_TEXT_SIZE));
  }
  return sbl_schema_append_like(schema, sbl_text_of(name), &column);
}

static sable_status choose_types(sable_schema *schema, const value_list *values) {
  for (size_t i = 0; i < values->count; i++)
    SBL_TRY(append_column(schema, values->names[i], values->texts[i], values->types));
  for (size_t i = 0; values->types && i < values->types->column_count; i++) {
    const char *name = values->types->columns[i].name;
    if (sbl_schema_find(schema, sbl_text_of(name)) == SBL_NONE)
      return SBL_FAIL(SABLE_ERROR_ARGUMENT, "'%s' has a type, but no value", SBL_SHOW(name));
  }
  return SABLE_OK;
}

static sable_status store_number(uint64_t *word, const sbl_column *column, const char *text) {
  sbl_decimal number = {0};
  bool exact = false;
  if (!parse_number(&number, text))
    return VALUE_FAIL(column->name, text, "is not a number such as -1234.5, which %s needs",
                      column->type_text);
  const sbl_int128 value = sbl_decimal_floor(&number, column->type.scale, &exact);
  if (!sbl_number_fits(column->type, value))
    return VALUE_FAIL(column->name, text, "is outside %s; declare a wider type", column->type_text);
  if (!exact)
    return VALUE_FAIL(column->name, text, "has more decimals than %s; round it, or declare more",
                      column->type_text);
  *word = (uint64_t)value;
  return SABLE_OK;
}

static sable_status store_text(uint64_t *words, size_t stride, const sbl_column *column,
                               const char *text) {
  const sbl_text whole = sbl_text_of(text);
  if (whole.length > column->text_size)
    return VALUE_FAIL(column->name, text, "has %zu bytes, which is more than %s holds",
                      whole.length, column->type_text);
  if (!sbl_text_is_utf8(whole))
    return VALUE_FAIL(column->name, text, "%s", "is not UTF-8");
  sbl_text_to_words(words, stride, column->text_size, whole);
  return SABLE_OK;
}

/* The parts of a new writer's row are 0, which is NULL. */
static sable_status write_row(sable_table_writer *writer, const char *const *texts) {
  const size_t stride = writer->group_rows;
  uint64_t *parts = sbl_table_writer_row(writer);
  for (size_t i = 0; i < writer->schema->column_count; i++) {
    const sbl_column *column = &writer->schema->columns[i];
    if (texts[i])
      SBL_TRY(column->kind == SBL_COLUMN_TEXT ? store_text(parts, stride, column, texts[i])
                                              : store_number(parts, column, texts[i]));
    if (column->is_nullable)
      parts[sbl_value_part_count(column) * stride] = texts[i] != NULL;
    parts += sbl_part_count(column) * stride;
  }
  SBL_TRY(sbl_table_writer_end_row(writer));
  return sable_table_writer_commit(writer);
}

static sable_status encrypt_values(const char *path, const sbl_key *key, sable_file_kind kind,
                                   const value_list *values) {
  SBL_TRY(sbl_key_check_kind(key, kind));
  SBL_REQUIRE(values->names);
  SBL_REQUIRE(values->texts);
  if (key->owner.scheme != SABLE_SCHEME_TFHE)
    return SBL_FAIL(SABLE_ERROR_UNSUPPORTED,
                    "parameters need TFHE, but the key is for %s; write the value in the query, "
                    "or make keys with 'sable keygen --scheme tfhe'",
                    sable_scheme_name(key->owner.scheme));
  sable_schema *schema = NULL;
  sable_table_writer *writer = NULL;
  SBL_TRY(sable_schema_create(&schema));
  sable_status status = choose_types(schema, values);
  if (status == SABLE_OK)
    status = sbl_table_writer_open(&writer, key, kind, schema, NULL, path);
  if (status == SABLE_OK)
    status = write_row(writer, values->texts);
  sable_table_writer_free(writer);
  sable_schema_free(schema);
  return status;
}

sable_status sable_table_encrypt_values(const char *table_path, const sable_secret_key *key,
                                        const char *const *names, const char *const *values,
                                        size_t count, const sable_schema *types) {
  return encrypt_values(table_path, (const sbl_key *)key, SABLE_FILE_SECRET_KEY,
                        &(value_list){names, values, count, types});
}

sable_status sable_table_encrypt_values_public(const char *table_path, const sable_public_key *key,
                                               const char *const *names, const char *const *values,
                                               size_t count, const sable_schema *types) {
  return encrypt_values(table_path, (const sbl_key *)key, SABLE_FILE_PUBLIC_KEY,
                        &(value_list){names, values, count, types});
}
