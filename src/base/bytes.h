/* Little-endian fields to and from bytes. A failure sticks, so a record is checked once, at its
 * end. Arrays of words are copied as they lie in memory. */
#ifndef SBL_BASE_BYTES_H
#define SBL_BASE_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "Sable needs a little-endian host");

/* Starts as all zeros; the owner frees `bytes` with sbl_free. Not for secrets. */
typedef struct sbl_encoder {
  uint8_t *bytes;
  size_t size;
  size_t capacity;
  bool out_of_memory;
} sbl_encoder;

void sbl_put_bytes(sbl_encoder *encoder, const void *bytes, size_t size);
void sbl_put_u32(sbl_encoder *encoder, uint32_t value);
void sbl_put_u64(sbl_encoder *encoder, uint64_t value);

typedef struct sbl_decoder {
  const uint8_t *bytes;
  size_t remaining;
  bool overrun;
} sbl_decoder;

/* The next `size` bytes, in place. Past the end these give NULL or 0. */
const uint8_t *sbl_take_bytes(sbl_decoder *decoder, size_t size);
uint32_t sbl_take_u32(sbl_decoder *decoder);
uint64_t sbl_take_u64(sbl_decoder *decoder);

/* Whether exactly the bytes that were there have been taken. */
static inline bool sbl_decoder_finished(const sbl_decoder *decoder) {
  return !decoder->overrun && decoder->remaining == 0;
}

#endif
