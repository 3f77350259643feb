#include "base/bytes.h"

#include <string.h>

#include "base/memory.h"
#include "base/size.h"

void sbl_put_bytes(sbl_encoder *encoder, const void *bytes, size_t size) {
  if (encoder->out_of_memory || size == 0)
    return;
  uint8_t *grown =
      sbl_grow(encoder->bytes, &encoder->capacity, sbl_size_add(encoder->size, size), 1);
  if (!grown) {
    encoder->out_of_memory = true;
    return;
  }
  memcpy(grown + encoder->size, bytes, size);
  encoder->bytes = grown;
  encoder->size += size;
}

void sbl_put_u32(sbl_encoder *encoder, uint32_t value) {
  sbl_put_bytes(encoder, &value, sizeof value);
}

void sbl_put_u64(sbl_encoder *encoder, uint64_t value) {
  sbl_put_bytes(encoder, &value, sizeof value);
}

const uint8_t *sbl_take_bytes(sbl_decoder *decoder, size_t size) {
  if (decoder->overrun || size > decoder->remaining) {
    decoder->overrun = true;
    return NULL;
  }
  const uint8_t *taken = decoder->bytes;
  if (size) {
    decoder->bytes += size;
    decoder->remaining -= size;
  }
  return taken;
}

static uint64_t take_integer(sbl_decoder *decoder, size_t size) {
  uint64_t value = 0;
  const uint8_t *bytes = sbl_take_bytes(decoder, size);
  if (bytes)
    memcpy(&value, bytes, size);
  return value;
}

uint32_t sbl_take_u32(sbl_decoder *decoder) {
  return (uint32_t)take_integer(decoder, sizeof(uint32_t));
}

uint64_t sbl_take_u64(sbl_decoder *decoder) {
  return take_integer(decoder, sizeof(uint64_t));
}
