#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/destination.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/status.h"

struct sable_output {
  char *path; /* as it was given */
  sbl_destination destination;
  char *temporary_path; /* NULL while there is no such file */
  int descriptor;
  sable_file_kind kind;
  bool force;
  bool closed; /* committed, or spoilt by a failed write */
};

static sable_status cannot_write(const sable_output *output) {
  return sbl_cannot_write(output->path);
}

static sable_status find_destination(sable_output *output) {
  return sbl_destination_find(&output->destination, output->path, output->kind, output->force);
}

static sable_status create_temporary(sable_output *output) {
  uint64_t suffix = 0;
  SBL_TRY(sbl_random_public(&suffix, sizeof suffix));
  const size_t size = strlen(output->destination.folder) + sizeof ".sable-0123456789abcdef.tmp";
  char *path = sbl_alloc(size, 1);
  if (!path)
    return SABLE_ERROR_MEMORY;
  (void)snprintf(path, size, "%s.sable-%016" PRIx64 ".tmp", output->destination.folder, suffix);
  const bool owner_only = output->kind == SABLE_FILE_SECRET_KEY || output->destination.exists;
  output->descriptor =
      open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, owner_only ? 0600 : 0666);
  if (output->descriptor < 0) {
    const sable_status status = cannot_write(output);
    sbl_free(path);
    return status;
  }
  output->temporary_path = path;
  return SABLE_OK;
}

/* The group's bits go only to the same group. Some file systems keep neither. */
static void inherit_permissions(const sable_output *output) {
  if (!output->destination.exists || output->kind == SABLE_FILE_SECRET_KEY)
    return;
  const struct stat *old = &output->destination.existing;
  const bool same_group = fchown(output->descriptor, (uid_t)-1, old->st_gid) == 0;
  (void)fchmod(output->descriptor, old->st_mode & (same_group ? 0777 : 0707));
}

sable_status sbl_output_open(sable_output **output, const char *path, sable_file_kind kind,
                             bool force) {
  *output = NULL;
  sable_output *made = sbl_alloc(1, sizeof *made);
  if (!made)
    return SABLE_ERROR_MEMORY;
  *made = (sable_output){
      .path = sbl_copy_text(path, strlen(path)), .descriptor = -1, .kind = kind, .force = force};
  sable_status status = made->path ? find_destination(made) : SABLE_ERROR_MEMORY;
  if (status == SABLE_OK)
    status = create_temporary(made);
  if (status == SABLE_OK)
    *output = made;
  else
    sable_output_free(made);
  return status;
}

sable_status sable_output_open(sable_output **output, const char *path) {
  SBL_REQUIRE(output);
  *output = NULL;
  SBL_REQUIRE(path);
  return sbl_output_open(output, path, SABLE_FILE_FOREIGN, false);
}

static sable_status check_open(const sable_output *output) {
  if (output->closed)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "%s has been committed, or a write to it failed",
                    output->path);
  return SABLE_OK;
}

/* Unbuffered, so that no copy of a secret stays behind. */
sable_status sable_output_write(sable_output *output, const void *bytes, size_t size) {
  SBL_REQUIRE(output);
  SBL_TRY(check_open(output));
  for (size_t done = 0; done < size;) {
    SBL_REQUIRE(bytes);
    const ssize_t written = write(output->descriptor, (const char *)bytes + done, size - done);
    if (written < 0 && errno != EINTR) {
      output->closed = true;
      return cannot_write(output);
    }
    done += written > 0 ? (size_t)written : 0;
  }
  return SABLE_OK;
}

sable_status sable_output_commit(sable_output *output) {
  SBL_REQUIRE(output);
  SBL_TRY(check_open(output));
  output->closed = true;
  if (fsync(output->descriptor) != 0)
    return cannot_write(output);
  /* Writing can take hours, and a key may have arrived meanwhile. */
  SBL_TRY(find_destination(output));
  inherit_permissions(output);
  if (rename(output->temporary_path, output->destination.path) != 0)
    return cannot_write(output);
  sbl_free(output->temporary_path);
  output->temporary_path = NULL;
  return SABLE_OK;
}

void sable_output_free(sable_output *output) {
  if (!output)
    return;
  if (output->descriptor >= 0)
    (void)close(output->descriptor);
  if (output->temporary_path)
    (void)unlink(output->temporary_path);
  sbl_free(output->temporary_path);
  sbl_free(output->path);
  sbl_free(output);
}
