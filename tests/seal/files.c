#include "files.h"

#include <stdlib.h>
#include <zlib.h>
#include <zstd.h>

#include "base/memory.h"
#include "support/check.h"

uint8_t file_major = 4, file_minor = 3;

void file_free(file bytes) {
  sbl_free(bytes.bytes);
}

void file_append(file *to, file bytes) {
  sbl_put_bytes(to, bytes.bytes, bytes.size);
  file_free(bytes);
}

static file frame(const uint8_t *body, size_t size, sable_seal_compression compression) {
  uLongf packed_size = size + size / 8 + 256;
  uint8_t *packed = malloc(packed_size);
  if (compression == SABLE_SEAL_ZLIB)
    assert_int_equal(compress2(packed, &packed_size, body, size, 1), Z_OK);
  if (compression == SABLE_SEAL_ZSTD)
    assert_false(ZSTD_isError(packed_size = ZSTD_compress(packed, packed_size, body, size, 3)));
  if (compression != SABLE_SEAL_UNCOMPRESSED) {
    body = packed;
    size = packed_size;
  }
  const uint8_t start[8] = {0x5e, 0xa1, HEADER_SIZE, file_major, file_minor, (uint8_t)compression};
  file object = {0};
  sbl_put_bytes(&object, start, sizeof start);
  sbl_put_u64(&object, HEADER_SIZE + size);
  sbl_put_bytes(&object, body, size);
  free(packed);
  return object;
}

file file_frame(file body, sable_seal_compression compression) {
  const file object = frame(body.bytes, body.size, compression);
  file_free(body);
  return object;
}

file file_compress(const file *object, sable_seal_compression compression) {
  return frame(object->bytes + HEADER_SIZE, object->size - HEADER_SIZE, compression);
}

static void put_modulus(file *body, uint64_t modulus) {
  file_append(body, frame((const uint8_t *)&modulus, sizeof modulus, SABLE_SEAL_UNCOMPRESSED));
}

static void put_array(file *body, const void *words, uint64_t count) {
  file array = {0};
  sbl_put_u64(&array, count);
  sbl_put_bytes(&array, words, count * sizeof(uint64_t));
  file_append(body, file_frame(array, SABLE_SEAL_UNCOMPRESSED));
}

file file_of_params(uint8_t scheme, uint64_t size, const uint64_t *primes, uint64_t prime_count,
                    uint64_t plain_modulus) {
  file body = {0};
  sbl_put_bytes(&body, &scheme, 1);
  sbl_put_u64(&body, size);
  sbl_put_u64(&body, prime_count);
  for (size_t i = 0; i < prime_count; i++)
    put_modulus(&body, primes[i]);
  put_modulus(&body, plain_modulus);
  return file_frame(body, SABLE_SEAL_UNCOMPRESSED);
}

file file_of_plaintext(const sbl_seal_id *id, const uint64_t *words, uint64_t count, double scale) {
  static const sbl_seal_id zeros;
  file body = {0};
  sbl_put_bytes(&body, id ? id : &zeros, sizeof *id);
  sbl_put_u64(&body, count);
  sbl_put_bytes(&body, &scale, sizeof scale);
  put_array(&body, words, count);
  return file_frame(body, SABLE_SEAL_UNCOMPRESSED);
}

file file_of_ciphertext(const sbl_seal_params *params, sbl_seal_shape shape, bool is_transformed,
                        const void *words, const sbl_seal_seed *seed) {
  file body = {0};
  sbl_put_bytes(&body, &params->ids[shape.level], sizeof(sbl_seal_id));
  sbl_put_bytes(&body, &is_transformed, 1);
  sbl_put_u64(&body, shape.part_count);
  sbl_put_u64(&body, params->size);
  sbl_put_u64(&body, shape.level + 1);
  sbl_put_bytes(&body, &shape.scale, sizeof shape.scale);
  if (file_major > 3)
    sbl_put_u64(&body, 1);
  put_array(&body, words, (seed ? 1 : shape.part_count) * sbl_seal_word_count(params, shape.level));
  if (seed)
    file_append(&body, frame((const uint8_t *)seed, sizeof *seed, SABLE_SEAL_UNCOMPRESSED));
  return file_frame(body, SABLE_SEAL_UNCOMPRESSED);
}
