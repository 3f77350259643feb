/* What can be said of any file without its key. */
#include "sable/file.h"

#include <string.h>

#include "base/container.h"
#include "base/memory.h"
#include "base/status.h"

const char *sable_file_kind_name(sable_file_kind kind) {
  switch (kind) {
  case SABLE_FILE_SECRET_KEY:
    return "secret key";
  case SABLE_FILE_PUBLIC_KEY:
    return "public key";
  case SABLE_FILE_SERVER_KEY:
    return "server key";
  case SABLE_FILE_CIPHERTEXTS:
    return "ciphertext array";
  case SABLE_FILE_INTEGERS:
    return "file of encrypted integers";
  case SABLE_FILE_VECTORS:
    return "file of encrypted vectors";
  case SABLE_FILE_WRAPPED_KEY:
    return "wrapped key";
  case SABLE_FILE_TABLE:
    return "table";
  case SABLE_FILE_RESULT:
    return "query result";
  case SABLE_FILE_PARTIAL_RESULT:
    return "partial result";
  }
  return "file of an unknown kind";
}

const char *sable_scheme_name(sable_scheme scheme) {
  switch (scheme) {
  case SABLE_SCHEME_TFHE:
    return "tfhe";
  case SABLE_SCHEME_BFV:
    return "bfv";
  case SABLE_SCHEME_CKKS:
    return "ckks";
  }
  return "unknown";
}

/* Enough of a fingerprint to tell keys apart; it begins as `sable info` prints it. */
static uint32_t abbreviation(const sable_fingerprint *fingerprint) {
  uint32_t start = 0;
  memcpy(&start, fingerprint->bytes, sizeof start);
  return __builtin_bswap32(start);
}

sable_status sbl_owner_check(const sbl_owner *data, const sbl_owner *key, const char *what) {
  if (memcmp(&data->fingerprint, &key->fingerprint, sizeof key->fingerprint) != 0)
    return SBL_FAIL(
        SABLE_ERROR_KEY,
        "%s belongs to another key (%08x, not %08x); use the keys that it was made with", what,
        abbreviation(&data->fingerprint), abbreviation(&key->fingerprint));
  if (data->scheme != key->scheme || data->params_size != key->params_size ||
      memcmp(data->params, key->params, key->params_size) != 0)
    return SBL_FAIL(SABLE_ERROR_KEY, "%s has the key's fingerprint but other parameters", what);
  return SABLE_OK;
}

sable_status sable_file_describe(sable_file_info *info, const char *path) {
  SBL_REQUIRE(info);
  SBL_REQUIRE(path);
  sbl_reader *reader = NULL;
  SBL_TRY(sbl_reader_open(&reader, path));
  const sable_file_info found = {.format_version = reader->format_version,
                                 .kind = reader->kind,
                                 .scheme = reader->owner.scheme,
                                 .fingerprint = reader->owner.fingerprint,
                                 .file_size = reader->file_size};
  sbl_reader_free(reader);
  return sbl_struct_write(info, &found, sizeof found);
}

static sable_status verify_section(const sbl_reader *reader, size_t index) {
  const sbl_section *section = &reader->sections[index];
  void *bytes = sbl_secret_alloc(section->size, 1); /* the file may be a secret key */
  if (!bytes)
    return SABLE_ERROR_MEMORY;
  const sable_status status = sbl_reader_read(reader, bytes, section->size, index, section->tag);
  sbl_secret_free(bytes);
  return status;
}

sable_status sable_file_verify(const char *path) {
  SBL_REQUIRE(path);
  sbl_reader *reader = NULL;
  SBL_TRY(sbl_reader_open(&reader, path));
  sable_status status = SABLE_OK;
  for (size_t i = 0; status == SABLE_OK && i < reader->section_count + reader->optional_count; i++)
    status = verify_section(reader, i);
  sbl_reader_free(reader);
  return status;
}
