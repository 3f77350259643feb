#include "table/files/fields.h"

#include <string.h>

#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"
#include "sable/table.h"

enum { VALUE_WORDS = SABLE_MAX_VALUE_BITS / 64 };

void sbl_put_text(sbl_encoder *encoder, const char *text) {
  const size_t length = strlen(text);
  sbl_put_u32(encoder, (uint32_t)length);
  sbl_put_bytes(encoder, text, length);
}

sbl_text sbl_take_text(sbl_decoder *decoder) {
  const size_t length = sbl_take_u32(decoder);
  const char *bytes = (const char *)sbl_take_bytes(decoder, length);
  if (bytes && !memchr(bytes, '\0', length))
    return (sbl_text){bytes, length};
  decoder->overrun = true;
  return (sbl_text){"", 0};
}

void sbl_put_value(sbl_encoder *encoder, sbl_big value) {
  sbl_put_bytes(encoder, value.words, VALUE_WORDS * sizeof *value.words);
}

sbl_big sbl_take_value(sbl_decoder *decoder) {
  sbl_big value;
  for (size_t i = 0; i < SBL_BIG_WORDS; i++)
    value.words[i] = i < VALUE_WORDS ? sbl_take_u64(decoder) : -(value.words[i - 1] >> 63);
  return value;
}

size_t sbl_take_index(sbl_decoder *decoder, size_t limit) {
  const size_t index = sbl_take_u32(decoder);
  decoder->overrun |= index >= limit;
  return decoder->overrun ? 0 : index;
}

size_t sbl_take_count(sbl_decoder *decoder, size_t most) {
  return sbl_take_index(decoder, sbl_size_min(most + 1, decoder->remaining / sizeof(uint32_t)));
}

sable_status sbl_write_encoded(sbl_writer *writer, uint32_t tag, sbl_encoder *encoder) {
  const sable_status status = encoder->out_of_memory
                                  ? SABLE_ERROR_MEMORY
                                  : sbl_writer_add(writer, tag, encoder->bytes, encoder->size);
  sbl_free(encoder->bytes);
  *encoder = (sbl_encoder){0};
  return status;
}

sable_status sbl_read_encoded(const sbl_reader *reader, size_t index, uint32_t tag, size_t limit,
                              sable_status (*decode)(void *object, sbl_decoder *decoder),
                              void *object) {
  uint8_t *bytes = NULL;
  size_t size = 0;
  SBL_TRY(sbl_reader_load(reader, &bytes, &size, index, tag, limit));
  sbl_decoder decoder = {bytes, size, false};
  const sable_status status = decode(object, &decoder);
  sbl_free(bytes);
  if (status != SABLE_ERROR_MEMORY && (status != SABLE_OK || !sbl_decoder_finished(&decoder)))
    return SBL_DAMAGED(reader, "its description of its content makes no sense");
  return status;
}
