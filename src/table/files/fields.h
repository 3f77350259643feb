/* The fields that the files of tables and results share, on top of base/bytes.h. A field that
 * makes no sense marks the decoder as overrun. */
#ifndef SBL_TABLE_FILES_FIELDS_H
#define SBL_TABLE_FILES_FIELDS_H

#include "base/bytes.h"
#include "base/container.h"
#include "table/types/big.h"
#include "table/types/text.h"

void sbl_put_text(sbl_encoder *encoder, const char *text);

/* An integer of SABLE_MAX_VALUE_BITS. */
void sbl_put_value(sbl_encoder *encoder, sbl_big value);
sbl_big sbl_take_value(sbl_decoder *decoder);

/* A u32 that must be below `limit`; 0 if it is not. */
size_t sbl_take_index(sbl_decoder *decoder, size_t limit);

/* The u32 count of items that follow, each of four bytes or more, so it is safe to allocate. */
size_t sbl_take_count(sbl_decoder *decoder, size_t most);

/* The text lies in the decoder's bytes. */
sbl_text sbl_take_text(sbl_decoder *decoder);

/* Writes what has been encoded as a section, and frees it. */
sable_status sbl_write_encoded(sbl_writer *writer, uint32_t tag, sbl_encoder *encoder);

/* Loads a section of up to `limit` bytes and has `decode` take all of them into `object`. */
sable_status sbl_read_encoded(const sbl_reader *reader, size_t index, uint32_t tag, size_t limit,
                              sable_status (*decode)(void *object, sbl_decoder *decoder),
                              void *object);

#endif
