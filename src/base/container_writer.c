#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/container_layout.h"
#include "base/destination.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/status.h"

struct sbl_writer {
  char *path; /* as it was given */
  sbl_destination destination;
  char *temporary_path; /* NULL while there is no such file */
  int descriptor;
  sable_file_kind kind;
  bool force;
  uint32_t section_count;
  uint8_t identity[SBL_CHECKSUM_SIZE];
};

static sable_status cannot_write(const sbl_writer *writer) {
  return sbl_cannot_write(writer->path);
}

static sable_status find_destination(sbl_writer *writer) {
  return sbl_destination_find(&writer->destination, writer->path, writer->kind, writer->force);
}

static sable_status create_temporary(sbl_writer *writer) {
  uint64_t suffix = 0;
  SBL_TRY(sbl_random_public(&suffix, sizeof suffix));
  const size_t size = strlen(writer->destination.folder) + sizeof ".sable-0123456789abcdef.tmp";
  char *path = sbl_alloc(size, 1);
  if (!path)
    return SABLE_ERROR_MEMORY;
  (void)snprintf(path, size, "%s.sable-%016" PRIx64 ".tmp", writer->destination.folder, suffix);
  const bool owner_only = writer->kind == SABLE_FILE_SECRET_KEY || writer->destination.exists;
  writer->descriptor =
      open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, owner_only ? 0600 : 0666);
  if (writer->descriptor < 0) {
    const sable_status status = cannot_write(writer);
    sbl_free(path);
    return status;
  }
  writer->temporary_path = path;
  return SABLE_OK;
}

/* The group's bits go only to the same group. Some file systems keep neither. */
static void inherit_permissions(const sbl_writer *writer) {
  if (!writer->destination.exists || writer->kind == SABLE_FILE_SECRET_KEY)
    return;
  const struct stat *old = &writer->destination.existing;
  const bool same_group = fchown(writer->descriptor, (uid_t)-1, old->st_gid) == 0;
  (void)fchmod(writer->descriptor, old->st_mode & (same_group ? 0777 : 0707));
}

/* Unbuffered, so that no copy of a secret stays behind. */
static sable_status write_all(const sbl_writer *writer, const void *bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t written = write(writer->descriptor, (const char *)bytes + done, size - done);
    if (written < 0 && errno != EINTR)
      return cannot_write(writer);
    done += written > 0 ? (size_t)written : 0;
  }
  return SABLE_OK;
}

static sable_status start_file(sbl_writer *writer, const sbl_owner *owner) {
  SBL_TRY(find_destination(writer));
  sbl_file_header header = {.format_version = SBL_FORMAT_VERSION,
                            .kind = writer->kind,
                            .scheme = owner->scheme,
                            .params_size = owner->params_size,
                            .fingerprint = owner->fingerprint};
  memcpy(header.magic, SBL_MAGIC, sizeof header.magic);
  SBL_TRY(sbl_random_public(header.nonce, sizeof header.nonce));
  SBL_TRY(sbl_header_checksum(writer->identity, &header, owner->params));
  SBL_TRY(create_temporary(writer));
  SBL_TRY(write_all(writer, &header, sizeof header));
  SBL_TRY(write_all(writer, owner->params, owner->params_size));
  return write_all(writer, writer->identity, sizeof writer->identity);
}

sable_status sbl_writer_open(sbl_writer **writer, const char *path, sable_file_kind kind,
                             const sbl_owner *owner, bool force) {
  *writer = NULL;
  sbl_writer *made = sbl_alloc(1, sizeof *made);
  if (!made)
    return SABLE_ERROR_MEMORY;
  *made = (sbl_writer){
      .path = sbl_copy_text(path, strlen(path)), .descriptor = -1, .kind = kind, .force = force};
  const sable_status status = made->path ? start_file(made, owner) : SABLE_ERROR_MEMORY;
  if (status == SABLE_OK)
    *writer = made;
  else
    sbl_writer_free(made);
  return status;
}

sable_status sbl_writer_add(sbl_writer *writer, uint32_t tag, const void *bytes, size_t size) {
  sbl_section_header header = {.tag = tag, .index = writer->section_count++, .size = size};
  SBL_TRY(sbl_section_checksum(header.checksum, writer->identity, &header, bytes));
  SBL_TRY(write_all(writer, &header, sizeof header));
  return write_all(writer, bytes, size);
}

sable_status sbl_writer_commit(sbl_writer *writer) {
  SBL_TRY(sbl_writer_add(writer, SBL_END_TAG, NULL, 0));
  if (fsync(writer->descriptor) != 0)
    return cannot_write(writer);
  /* Writing can take hours, and a key may have arrived meanwhile. */
  SBL_TRY(find_destination(writer));
  inherit_permissions(writer);
  if (rename(writer->temporary_path, writer->destination.path) != 0)
    return cannot_write(writer);
  sbl_free(writer->temporary_path);
  writer->temporary_path = NULL;
  return SABLE_OK;
}

void sbl_writer_free(sbl_writer *writer) {
  if (!writer)
    return;
  if (writer->descriptor >= 0)
    (void)close(writer->descriptor);
  if (writer->temporary_path)
    (void)unlink(writer->temporary_path);
  sbl_free(writer->temporary_path);
  sbl_free(writer->path);
  sbl_free(writer);
}

sable_status sbl_file_save(const char *path, sable_file_kind kind, const sbl_owner *owner,
                           bool force, sbl_section_writer *write_sections, const void *object) {
  sbl_writer *writer = NULL;
  SBL_TRY(sbl_writer_open(&writer, path, kind, owner, force));
  sable_status status = write_sections(writer, object);
  if (status == SABLE_OK)
    status = sbl_writer_commit(writer);
  sbl_writer_free(writer);
  return status;
}
