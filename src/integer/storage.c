/* An array's file has two sections: its type, and its blocks as sable_tfhe_packed_bytes has them.
 */
#include "base/memory.h"
#include "base/status.h"
#include "integer/handle.h"
#include "tfhe/packed.h"

#define TYPE_TAG SBL_TAG('T', 'Y', 'P', 'E')
#define BLOCKS_TAG SBL_TAG('B', 'L', 'K', 'S')

typedef struct stored_type {
  uint32_t bits;
  uint32_t is_signed;
} stored_type;

typedef struct file_content {
  stored_type type;
  const sable_tfhe_packed *packed;
} file_content;

static sable_status write_sections(sbl_writer *writer, const void *object) {
  const file_content *content = object;
  SBL_TRY(sbl_writer_add(writer, TYPE_TAG, &content->type, sizeof content->type));
  return sbl_writer_add(writer, BLOCKS_TAG, content->packed->bytes, content->packed->size);
}

static sable_status write_file(const char *path, sbl_type type, const sable_tfhe_packed *packed) {
  const file_content content = {{type.bits, type.is_signed}, packed};
  return sbl_file_save(path, SABLE_FILE_INTEGERS, &packed->owner, false, write_sections, &content);
}

sable_status sable_integers_save(sable_stream *stream, const sable_integers *in, const char *path) {
  SBL_TRY(sbl_integers_check(stream, in));
  SBL_REQUIRE(path);
  if (in->seeded) {
    SBL_TRY(sable_stream_wait(stream));
    return write_file(path, in->type, in->seeded);
  }
  sable_tfhe_packed *whole = NULL;
  SBL_TRY(sable_tfhe_blocks_pack(stream, &whole, in->blocks));
  const sable_status status = write_file(path, in->type, whole);
  sable_tfhe_packed_free(whole);
  return status;
}

sable_status sable_integers_encrypt_to_file_public(const char *path, const sable_public_key *key,
                                                   sable_signedness signedness, uint32_t bits,
                                                   const void *values, size_t value_size,
                                                   size_t count) {
  SBL_REQUIRE(path);
  sbl_type type = {0};
  sable_tfhe_packed *packed = NULL;
  SBL_TRY(sbl_type_of(&type, signedness, bits));
  SBL_TRY(sbl_integers_encrypt_packed(&packed, (const sbl_key *)key, SABLE_FILE_PUBLIC_KEY, type,
                                      values, value_size, count));
  const sable_status status = write_file(path, type, packed);
  sable_tfhe_packed_free(packed);
  return status;
}

static sable_status read_type(sbl_type *type, const sbl_reader *reader) {
  if (reader->section_count != 2)
    return SBL_DAMAGED(reader, "it does not hold one array of integers");
  stored_type stored = {0};
  SBL_TRY(sbl_reader_read(reader, &stored, sizeof stored, 0, TYPE_TAG));
  *type = (sbl_type){stored.bits, stored.is_signed != 0};
  if (stored.is_signed > 1 || sbl_type_check(*type) != SABLE_OK)
    return SBL_DAMAGED(reader, "its integers have no valid type");
  return SABLE_OK;
}

static sable_status read_blocks(sable_tfhe_packed **packed, const sbl_reader *reader) {
  uint8_t *bytes = NULL;
  size_t size = 0;
  SBL_TRY(sbl_reader_load(reader, &bytes, &size, 1, BLOCKS_TAG, SIZE_MAX));
  const sable_status status = sable_tfhe_packed_from_bytes(packed, bytes, size);
  sbl_free(bytes);
  return status == SABLE_OK ? status : SBL_FAIL(status, "%s: %s", reader->path, sable_last_error());
}

static sable_status check_blocks(const sbl_reader *reader, const sable_tfhe_packed *packed,
                                 sbl_type type) {
  if (sbl_owner_check(&packed->owner, &reader->owner, reader->path) != SABLE_OK)
    return SBL_DAMAGED(reader, "its blocks and its header name different keys");
  if (packed->count % sbl_digit_count(type) != 0 || packed->noise > 1)
    return SBL_DAMAGED(reader, "its blocks are not the digits of its type");
  return sbl_circuit_set_check(&packed->set);
}

static sable_status read_file(sable_stream *stream, sable_integers **out,
                              const sable_server_key *key, const sbl_reader *reader) {
  sbl_type type = {0};
  sable_tfhe_packed *packed = NULL;
  SBL_TRY(read_type(&type, reader));
  SBL_TRY(read_blocks(&packed, reader));
  sable_status status = check_blocks(reader, packed, type);
  if (status == SABLE_OK && packed->form == SBL_TFHE_FORM_PUBLIC && !key)
    status = SBL_FAIL(
        SABLE_ERROR_UNSUPPORTED,
        "a public key has encrypted %s; load it with sable_integers_receive and the server key",
        reader->path);
  if (status == SABLE_OK)
    status = sbl_integers_create(out, type, packed->count / sbl_digit_count(type));
  if (status == SABLE_OK)
    return sbl_integers_finish(out, sbl_integers_unpack(stream, *out, key, packed));
  sable_tfhe_packed_free(packed);
  return status;
}

/* The key may be NULL. */
static sable_status load(sable_stream *stream, sable_integers **out, const sable_server_key *key,
                         const char *path) {
  sbl_reader *reader = NULL;
  SBL_TRY(sbl_reader_open_kind(&reader, path, SABLE_FILE_INTEGERS));
  const sable_status status = read_file(stream, out, key, reader);
  sbl_reader_free(reader);
  return status;
}

sable_status sable_integers_load(sable_stream *stream, sable_integers **out, const char *path) {
  SBL_REQUIRE(out);
  *out = NULL;
  SBL_REQUIRE(stream);
  SBL_REQUIRE(path);
  return load(stream, out, NULL, path);
}

sable_status sable_integers_receive(sable_stream *stream, sable_integers **out,
                                    const sable_server_key *key, const char *path) {
  SBL_REQUIRE(out);
  *out = NULL;
  SBL_REQUIRE(stream);
  SBL_REQUIRE(key);
  SBL_REQUIRE(path);
  return load(stream, out, key, path);
}
