#include <string.h>

#include "base/memory.h"
#include "seal/format/objects.h"

enum { HEADER_SIZE = sizeof(sbl_seal_header) };

/* The fields of a body before its words. */
typedef struct preamble {
  uint8_t bytes[104];
  size_t size;
} preamble;

static void put(preamble *fields, const void *bytes, size_t size) {
  memcpy(fields->bytes + fields->size, bytes, size);
  fields->size += size;
}

static void put_word(preamble *fields, uint64_t word) {
  put(fields, &word, sizeof word);
}

/* SEAL 4.3 refuses any other 4.x, so a client gets the version that it wrote. */
static sbl_seal_header header_for(const sbl_seal_params *params, size_t body_size,
                                  sable_seal_compression compression) {
  return (sbl_seal_header){.magic = SBL_SEAL_MAGIC,
                           .header_size = HEADER_SIZE,
                           .major = params->major,
                           .minor = params->minor,
                           .compression = (uint8_t)compression,
                           .size = HEADER_SIZE + body_size};
}

static preamble preamble_of(const sbl_seal_params *params, sbl_seal_shape shape) {
  static const sbl_seal_id no_id;
  const size_t words_size = sbl_seal_words_size(params, shape);
  preamble fields = {0};
  put(&fields, sbl_seal_is_modulo_t(params, shape) ? &no_id : &params->ids[shape.level],
      sizeof no_id);
  if (shape.part_count == 1) {
    put_word(&fields, words_size / sizeof(uint64_t));
    put(&fields, &shape.scale, sizeof shape.scale);
  } else {
    const uint8_t is_transformed = !sbl_seal_is_bfv(params);
    put(&fields, &is_transformed, 1);
    put_word(&fields, shape.part_count);
    put_word(&fields, params->size);
    put_word(&fields, shape.level + 1);
    put(&fields, &shape.scale, sizeof shape.scale);
    if (params->major > 3)
      put_word(&fields, 1); /* BGV's correction */
  }
  const sbl_seal_header array =
      header_for(params, sizeof(uint64_t) + words_size, SABLE_SEAL_UNCOMPRESSED);
  put(&fields, &array, sizeof array);
  put_word(&fields, words_size / sizeof(uint64_t));
  return fields;
}

/* zlib and zstd add less than 1/256 and 100 bytes to what they cannot compress. */
size_t sbl_seal_save_size(const sbl_seal_params *params, sbl_seal_shape shape) {
  const size_t words_size = sbl_seal_words_size(params, shape);
  return words_size + words_size / 256 + 512;
}

sable_status sbl_seal_write(sbl_seal_output output, const sbl_seal_params *params,
                            sbl_seal_shape shape, sbl_seal_filler *fill, const void *data) {
  if ((unsigned)output.compression > SABLE_SEAL_ZSTD)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "%d is no kind of compression", (int)output.compression);
  const preamble fields = preamble_of(params, shape);
  const size_t body_size = fields.size + sbl_seal_words_size(params, shape);
  size_t written = 0;
  if (output.compression == SABLE_SEAL_UNCOMPRESSED && output.capacity >= HEADER_SIZE + body_size) {
    memcpy(output.bytes + HEADER_SIZE, fields.bytes, fields.size);
    SBL_TRY(fill(output.bytes + HEADER_SIZE + fields.size, data));
    written = body_size;
  } else if (output.compression != SABLE_SEAL_UNCOMPRESSED && output.capacity > HEADER_SIZE) {
    uint8_t *body = sbl_alloc_aligned(body_size);
    if (!body)
      return SABLE_ERROR_MEMORY;
    memcpy(body, fields.bytes, fields.size);
    sable_status status = fill(body + fields.size, data);
    if (status == SABLE_OK)
      status = sbl_seal_deflate(output.bytes + HEADER_SIZE, output.capacity - HEADER_SIZE, &written,
                                body, body_size, output.compression);
    sbl_free(body);
    SBL_TRY(status);
  }
  if (written == 0)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "%zu bytes are too few to save this in; %zu are enough",
                    output.capacity, sbl_seal_save_size(params, shape));
  const sbl_seal_header header = header_for(params, written, output.compression);
  memcpy(output.bytes, &header, sizeof header);
  *output.size = header.size;
  return SABLE_OK;
}
