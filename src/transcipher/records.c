#include "transcipher/records.h"

#include <inttypes.h>
#include <string.h>

#include "base/size.h"
#include "table/files/table.h"

static const char unnamed[] = "the message";

static sable_status check_column(const sbl_column *column, const char *name) {
  if (column->is_nullable)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "a record has no NULL; leave the ? out of %s=%s",
                    SBL_SHOW(name), column->type_text);
  if (column->kind == SBL_COLUMN_CATEGORY)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "a record has no categories; make '%s' a code, such as u8, or text of a fixed "
                    "size, such as text8",
                    SBL_SHOW(name));
  if (column->kind == SBL_COLUMN_TEXT && column->text_size == 0)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "text in a record needs its bytes, as in %s=text8",
                    SBL_SHOW(name));
  if (column->type.bits % 8 != 0)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "a record's numbers are whole bytes, and %s=%s is not; give the width that "
                    "the source wrote, such as 8, 16, 32 or 64 bits",
                    SBL_SHOW(name), column->type_text);
  return SABLE_OK;
}

sable_status sable_record_add_column(sable_schema *schema, const char *name, const char *type) {
  SBL_REQUIRE(schema);
  SBL_REQUIRE(name);
  SBL_REQUIRE(type);
  sbl_column column;
  if (!sbl_column_parse_type(&column, type))
    return SBL_FAIL(
        SABLE_ERROR_ARGUMENT,
        "'%s' is not a type for a record: write u or i, 8, 16, 24, ... or %d bits, and any "
        "decimals (up to %d) after a point, as in u8 or i32.2; or text1 to text%d",
        SBL_SHOW(type), SBL_MAX_COLUMN_BITS, SABLE_MAX_SCALE, SABLE_MAX_TEXT_SIZE);
  sbl_column_format_type(&column);
  SBL_TRY(check_column(&column, name));
  return sbl_schema_append_like(schema, sbl_text_of(name), &column);
}

sable_status sable_record_size(size_t *size, const sable_schema *schema) {
  SBL_REQUIRE(size);
  *size = 0;
  SBL_REQUIRE(schema);
  size_t total = 0;
  for (size_t i = 0; i < schema->column_count; i++) {
    SBL_TRY(check_column(&schema->columns[i], schema->columns[i].name));
    total += schema->columns[i].text_size + schema->columns[i].type.bits / 8;
  }
  if (total == 0 || total > SABLE_MAX_RECORD_SIZE)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "a record has 1 to %d bytes, not %zu",
                    SABLE_MAX_RECORD_SIZE, total);
  *size = total;
  return SABLE_OK;
}

/* True ciphertext begins like one of these once in 2^64 messages. */
static sable_status check_start(const void *start, size_t size, const char *name) {
  static const struct {
    const char *start;
    const char *problem;
  } formats[] = {
      {"Salted__", "begins with \"Salted__\", so openssl made its key from a password; encrypt "
                   "with the key and the IV themselves: openssl enc -aes-128-ctr -K HEX -iv HEX"},
      {"U2FsdGVkX1", "is base64 that begins with \"Salted__\"; encrypt without -a or a password: "
                     "openssl enc -aes-128-ctr -K HEX -iv HEX"},
      {"\x89SABLE\r\n", "is one of Sable's own files; give the records that AES-CTR has encrypted"},
  };
  for (size_t i = 0; i < SBL_COUNT_OF(formats); i++) {
    const size_t length = strlen(formats[i].start);
    if (size >= length && memcmp(start, formats[i].start, length) == 0)
      return SBL_FAIL(SABLE_ERROR_DATA, "%s %s", name, formats[i].problem);
  }
  return SABLE_OK;
}

static sable_status check_size(size_t record_size, uint64_t size, const char *name) {
  if (size % record_size == 0)
    return SABLE_OK;
  return SBL_FAIL(SABLE_ERROR_DATA,
                  "%s is no whole number of records: its %" PRIu64 " bytes leave %" PRIu64
                  " over from records of %zu; check the record's types and any padding, and that "
                  "it is AES-CTR with no header and not cut short",
                  name, size, size % record_size, record_size);
}

sable_status sable_records_check(const sable_schema *schema, const void *start, size_t start_size,
                                 uint64_t size, const char *name) {
  size_t record_size = 0;
  SBL_TRY(sable_record_size(&record_size, schema));
  SBL_REQUIRE(name);
  if (start_size > 0)
    SBL_REQUIRE(start);
  SBL_TRY(check_start(start, start_size, name));
  return check_size(record_size, size, name);
}

/* Numbers are little-endian, and the words of text are big-endian. */
static void place_bytes(sbl_message *message, const sable_schema *schema) {
  sbl_record_byte *next = message->bytes;
  for (size_t i = 0; i < schema->column_count; i++) {
    const sbl_column *column = &schema->columns[i];
    for (size_t part = 0; part < sbl_part_count(column); part++) {
      const sbl_number_type type = sbl_part_type(column, part);
      const size_t last = type.bits / 8 - 1;
      for (size_t byte = 0; byte <= last; byte++)
        *next++ = (sbl_record_byte){
            .part = (uint16_t)message->part_count,
            .significance = (uint8_t)(column->kind == SBL_COLUMN_TEXT ? last - byte : byte),
            .inverted = type.is_signed && byte == last ? 0x80 : 0};
      message->part_sizes[message->part_count++] = (uint8_t)(last + 1);
    }
  }
}

sable_status sbl_message_init(sbl_message *message, const sable_schema **schema,
                              const sable_records *records, uint64_t size) {
  sable_records ours;
  size_t record_size = 0;
  SBL_TRY(sbl_struct_read(&ours, sizeof ours, records));
  if (!ours.schema)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the records or their schema are NULL");
  SBL_TRY(sable_record_size(&record_size, ours.schema));
  if (ours.first_record > SBL_MAX_ROWS / record_size)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "record %" PRIu64 " lies more than 2^62 bytes into %s",
                    ours.first_record, unnamed);
  *message =
      (sbl_message){.offset = ours.first_record * record_size,
                    .progress = {ours.progress, ours.progress_context, 0, size / record_size},
                    .record_size = record_size};
  memcpy(message->iv, ours.iv, sizeof ours.iv);
  place_bytes(message, ours.schema);
  *schema = ours.schema;
  return SABLE_OK;
}

sable_status sbl_message_check_start(const sbl_message *message, const void *start, size_t size) {
  const bool began_at_zero = message->offset == message->progress.done * message->record_size;
  return began_at_zero ? check_start(start, size, unnamed) : SABLE_OK;
}

sable_status sbl_message_check_size(const sbl_message *message, uint64_t size) {
  return check_size(message->record_size, size, unnamed);
}

sable_status sbl_message_init_whole(sbl_message *message, const sable_schema **schema,
                                    const sable_records *records, const void *bytes, size_t size) {
  if (size > 0 && !bytes)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the bytes are NULL");
  SBL_TRY(sbl_message_init(message, schema, records, size));
  SBL_TRY(sbl_message_check_start(message, bytes, size));
  return sbl_message_check_size(message, size);
}
