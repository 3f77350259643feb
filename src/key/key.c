/* The calls of sable/key.h. This is the one place that knows every scheme's loader. */
#include "sable/key.h"

#include "base/key.h"
#include "base/size.h"
#include "base/status.h"
#include "rlwe/keys.h"
#include "tfhe/keys.h"

typedef struct scheme_loader {
  sable_scheme scheme;
  sable_status (*read_secret)(sable_secret_key **key, const sbl_reader *reader);
  sable_status (*read_public)(sable_public_key **key, const sbl_reader *reader);
  sable_status (*read_server)(sable_server_key **key, const sbl_reader *reader);
  sable_status (*describe)(sable_key_info *info, const sbl_owner *owner, const char *what);
} scheme_loader;

static const scheme_loader loaders[] = {
    {SABLE_SCHEME_TFHE, sbl_tfhe_secret_key_read, sbl_tfhe_public_key_read,
     sbl_tfhe_server_key_read, sbl_tfhe_owner_describe},
    {SABLE_SCHEME_BFV, sbl_rlwe_secret_key_read, sbl_rlwe_public_key_read, sbl_rlwe_server_key_read,
     sbl_rlwe_owner_describe},
    {SABLE_SCHEME_CKKS, sbl_rlwe_secret_key_read, sbl_rlwe_public_key_read,
     sbl_rlwe_server_key_read, sbl_rlwe_owner_describe},
};

static sable_status find_loader(const scheme_loader **loader, const sbl_owner *owner,
                                const char *what) {
  for (size_t i = 0; i < SBL_COUNT_OF(loaders); i++)
    if (loaders[i].scheme == owner->scheme) {
      *loader = &loaders[i];
      return SABLE_OK;
    }
  return SBL_FAIL(SABLE_ERROR_FORMAT,
                  "%s is for scheme number %u, which Sable %s does not know; upgrade it", what,
                  (unsigned)owner->scheme, sable_version());
}

/* `key` points to a handle of this kind. */
static sable_status read_key(void *key, sable_file_kind kind, const sbl_reader *reader) {
  const scheme_loader *loader = NULL;
  SBL_TRY(find_loader(&loader, &reader->owner, reader->path));
  if (kind == SABLE_FILE_SECRET_KEY)
    return loader->read_secret(key, reader);
  return kind == SABLE_FILE_PUBLIC_KEY ? loader->read_public(key, reader)
                                       : loader->read_server(key, reader);
}

static sable_status load(void *key, sable_file_kind kind, const char *path) {
  sbl_reader *reader = NULL;
  SBL_TRY(sbl_reader_open_kind(&reader, path, kind));
  const sable_status status = read_key(key, kind, reader);
  sbl_reader_free(reader);
  return status;
}

static sable_status write_key(sbl_writer *writer, const void *object) {
  const sbl_key *key = object;
  return key->operations->write(writer, key);
}

static sable_status save(const sbl_key *key, sable_file_kind kind, const char *path, bool force) {
  SBL_TRY(sbl_key_check_kind(key, kind));
  return sbl_file_save(path, kind, &key->owner, force, write_key, key);
}

static sable_status describe(sable_key_info *info, const sbl_owner *owner, const char *what) {
  const scheme_loader *loader = NULL;
  SBL_TRY(find_loader(&loader, owner, what));
  sable_key_info ours = {.scheme = owner->scheme, .fingerprint = owner->fingerprint};
  SBL_TRY(loader->describe(&ours, owner, what));
  return sbl_struct_write(info, &ours, sizeof ours);
}

sable_status sable_file_describe_key(sable_key_info *info, const char *path) {
  SBL_REQUIRE(info);
  SBL_REQUIRE(path);
  sbl_reader *reader = NULL;
  SBL_TRY(sbl_reader_open(&reader, path));
  const sable_status status = describe(info, &reader->owner, path);
  sbl_reader_free(reader);
  return status;
}

sable_status sable_secret_key_load(sable_secret_key **key, const char *path) {
  SBL_REQUIRE(key);
  *key = NULL;
  SBL_REQUIRE(path);
  return load((void *)key, SABLE_FILE_SECRET_KEY, path);
}

sable_status sable_secret_key_save(const sable_secret_key *key, const char *path, bool force) {
  SBL_REQUIRE(path);
  return save((const sbl_key *)key, SABLE_FILE_SECRET_KEY, path, force);
}

sable_status sable_secret_key_describe(sable_key_info *info, const sable_secret_key *key) {
  SBL_REQUIRE(info);
  SBL_TRY(sbl_key_check_kind((const sbl_key *)key, SABLE_FILE_SECRET_KEY));
  return describe(info, &key->common.owner, "the secret key");
}

void sable_secret_key_free(sable_secret_key *key) {
  if (key)
    key->common.operations->free(&key->common);
}

sable_status sable_public_key_load(sable_public_key **key, const char *path) {
  SBL_REQUIRE(key);
  *key = NULL;
  SBL_REQUIRE(path);
  return load((void *)key, SABLE_FILE_PUBLIC_KEY, path);
}

sable_status sable_public_key_save(const sable_public_key *key, const char *path, bool force) {
  SBL_REQUIRE(path);
  return save((const sbl_key *)key, SABLE_FILE_PUBLIC_KEY, path, force);
}

sable_status sable_public_key_describe(sable_key_info *info, const sable_public_key *key) {
  SBL_REQUIRE(info);
  SBL_TRY(sbl_key_check_kind((const sbl_key *)key, SABLE_FILE_PUBLIC_KEY));
  return describe(info, &key->common.owner, "the public key");
}

void sable_public_key_free(sable_public_key *key) {
  if (key)
    key->common.operations->free(&key->common);
}

sable_status sable_server_key_load(sable_server_key **key, const char *path) {
  SBL_REQUIRE(key);
  *key = NULL;
  SBL_REQUIRE(path);
  return load((void *)key, SABLE_FILE_SERVER_KEY, path);
}

sable_status sable_server_key_save(const sable_server_key *key, const char *path, bool force) {
  SBL_REQUIRE(path);
  return save((const sbl_key *)key, SABLE_FILE_SERVER_KEY, path, force);
}

sable_status sable_server_key_describe(sable_key_info *info, const sable_server_key *key) {
  SBL_REQUIRE(info);
  SBL_TRY(sbl_key_check_kind((const sbl_key *)key, SABLE_FILE_SERVER_KEY));
  return describe(info, &key->common.owner, "the server key");
}

sable_status sable_server_key_describe_part(sable_key_part_info *info, const sable_server_key *key,
                                            size_t index) {
  SBL_REQUIRE(info);
  SBL_TRY(sbl_key_check_kind((const sbl_key *)key, SABLE_FILE_SERVER_KEY));
  sable_key_part_info ours = {0};
  SBL_TRY(key->common.operations->describe_part(&ours, &key->common, index));
  return sbl_struct_write(info, &ours, sizeof ours);
}

sable_status sable_server_key_prepare(sable_stream *stream, const sable_server_key *key) {
  SBL_REQUIRE(stream);
  SBL_TRY(sbl_key_check_kind((const sbl_key *)key, SABLE_FILE_SERVER_KEY));
  return key->common.operations->prepare(stream, &key->common);
}

void sable_server_key_free(sable_server_key *key) {
  if (key)
    key->common.operations->free(&key->common);
}
