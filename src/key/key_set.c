/* Saves the keys of one secret together. */
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "base/key.h"
#include "base/status.h"
#include "sable/key.h"

/* An old secret key is the last thing to be replaced. */
enum { SERVER, PUBLIC, SECRET, KEY_COUNT };
static const char *const NAMES[KEY_COUNT] = {"server.key", "public.key", "secret.key"};
static const sable_file_kind KINDS[KEY_COUNT] = {SABLE_FILE_SERVER_KEY, SABLE_FILE_PUBLIC_KEY,
                                                 SABLE_FILE_SECRET_KEY};

static sable_status write_keys(sbl_writer **writers, const sbl_key *const *keys, size_t count,
                               const char *folder, bool force) {
  for (size_t i = count; i-- > 0;) {
    char path[PATH_MAX];
    if (!*folder || snprintf(path, sizeof path, "%s/%s", folder, NAMES[i]) >= PATH_MAX)
      return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the name of the keys' folder is empty or too long");
    SBL_TRY(sbl_writer_open(&writers[i], path, KINDS[i], &keys[i]->owner, force));
  }
  for (size_t i = 0; i < count; i++)
    SBL_TRY(keys[i]->operations->write(writers[i], keys[i]));
  return sbl_writers_commit(writers, count);
}

sable_status sable_keys_save(const sable_secret_key *secret, const sable_public_key *public_key,
                             const sable_server_key *server, const char *folder, bool force) {
  SBL_REQUIRE(folder);
  const sbl_key *const keys[KEY_COUNT] = {(const sbl_key *)server, (const sbl_key *)public_key,
                                          (const sbl_key *)secret};
  const size_t count = secret ? KEY_COUNT : SECRET;
  for (size_t i = 0; i < count; i++) {
    SBL_TRY(sbl_key_check_kind(keys[i], KINDS[i]));
    if (memcmp(&keys[i]->owner.fingerprint, &keys[SERVER]->owner.fingerprint,
               sizeof(sable_fingerprint)) != 0)
      return SBL_FAIL(SABLE_ERROR_KEY, "the %s and the server key are not of one secret",
                      sable_file_kind_name(KINDS[i]));
  }
  sbl_writer *writers[KEY_COUNT] = {0};
  const sable_status status = write_keys(writers, keys, count, folder, force);
  for (size_t i = 0; i < count; i++)
    sbl_writer_free(writers[i]);
  return status;
}
