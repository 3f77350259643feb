/* Records as arrays of integers. */
#include "base/memory.h"
#include "integer/handle.h"
#include "table/types/schema.h"
#include "transcipher/transcipher.h"

static sable_status check_columns(const sable_schema *schema, size_t out_count) {
  if (out_count != schema->column_count)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "there is room for %zu arrays, but %zu columns",
                    out_count, schema->column_count);
  for (size_t i = 0; i < out_count; i++)
    if (schema->columns[i].kind != SBL_COLUMN_NUMBER)
      return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                      "'%s' is text, which only a table holds; describe its bytes as numbers",
                      SBL_SHOW(schema->columns[i].name));
  return SABLE_OK;
}

/* A number is one part, so `parts` has room for a buffer for each column. */
static sable_status fill_arrays(sable_transcipher *transcipher, sable_integers **outs,
                                sable_buffer *parts, size_t out_count, const sable_records *records,
                                const void *bytes, size_t size) {
  sbl_message message;
  const sable_schema *schema = NULL;
  SBL_TRY(sbl_message_init_whole(&message, &schema, records, bytes, size));
  SBL_TRY(check_columns(schema, out_count));
  SBL_TRY(sbl_progress_report(&message.progress));
  const size_t row_count = size / message.record_size;
  for (size_t i = 0; i < out_count; i++) {
    const sbl_number_type type = schema->columns[i].type;
    SBL_TRY(sbl_integers_create_result(&transcipher->engine, &outs[i],
                                       (sbl_type){type.bits, type.is_signed}, row_count));
    parts[i] = outs[i]->blocks->words;
  }
  return sbl_transcipher_rows(transcipher, parts, &message, bytes, row_count);
}

sable_status sable_transcipher_integers(sable_transcipher *transcipher, sable_integers **outs,
                                        size_t out_count, const sable_records *records,
                                        const void *bytes, size_t size) {
  SBL_REQUIRE(outs);
  for (size_t i = 0; i < out_count; i++)
    outs[i] = NULL;
  SBL_REQUIRE(transcipher);
  sable_buffer *parts = sbl_alloc(out_count, sizeof *parts);
  const sable_status status =
      parts ? fill_arrays(transcipher, outs, parts, out_count, records, bytes, size)
            : SABLE_ERROR_MEMORY;
  for (size_t i = 0; i < out_count; i++)
    (void)sbl_integers_finish(&outs[i], status);
  sbl_free(parts);
  return status;
}
