#include "base/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/container_layout.h"
#include "base/status.h"

enum { MAX_LINKS = 40 }; /* as in Linux */

#define REFUSE(path, why) SBL_FAIL(SABLE_ERROR_SYSTEM, "cannot write %s: %s", path, why)

sable_status sbl_cannot_write(const char *path) {
  return REFUSE(path, strerror(errno));
}

static sable_status move_to(sbl_destination *destination, const char *name, const char *given) {
  const char *start = *name == '/' ? "" : destination->folder;
  if (snprintf(destination->path, PATH_MAX, "%s%s", start, name) >= PATH_MAX)
    return REFUSE(given, strerror(ENAMETOOLONG));
  const size_t length = (size_t)(strrchr(destination->path, '/') + 1 - destination->path);
  memcpy(destination->folder, destination->path, length);
  destination->folder[length] = '\0';
  return SABLE_OK;
}

/* One link at a time, because a link in /proc, such as /dev/stdout leads to, stands for an open
 * file: whoever has it open would never see a new file of its name. */
static sable_status follow_links(sbl_destination *destination, const char *path) {
  strcpy(destination->folder, "./");
  SBL_TRY(move_to(destination, path, path));
  for (int links = 0; links <= MAX_LINKS; links++) {
    struct statfs system;
    if (statfs(destination->folder, &system) != 0)
      return sbl_cannot_write(path);
    if (system.f_type == PROC_SUPER_MAGIC)
      return REFUSE(path, "it leads through /proc; name an ordinary file");
    char target[PATH_MAX] = {0};
    if (readlink(destination->path, target, sizeof target - 1) < 0)
      return errno == EINVAL || errno == ENOENT ? SABLE_OK : sbl_cannot_write(path);
    if (!destination->exists)
      return REFUSE(path, "it is a link that leads nowhere; remove it, or name another file");
    SBL_TRY(move_to(destination, target, path));
  }
  return REFUSE(path, strerror(ELOOP));
}

static bool is_key(uint32_t kind) {
  return kind == SABLE_FILE_SECRET_KEY || kind == SABLE_FILE_PUBLIC_KEY ||
         kind == SABLE_FILE_SERVER_KEY;
}

/* A key that is damaged further on still counts: it may be the only copy. */
static sable_status read_kind(uint32_t *kind, const char *path) {
  sbl_file_header header = {0};
  const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    return sbl_cannot_write(path);
  const sable_status status =
      read(descriptor, &header, sizeof header) < 0 ? sbl_cannot_write(path) : SABLE_OK;
  (void)close(descriptor);
  if (memcmp(header.magic, SBL_MAGIC, sizeof header.magic) == 0)
    *kind = header.kind;
  return status;
}

/* Other keys can be made again from the secret one, so only a secret key replaces that. */
static sable_status check_loses_no_key(const char *path, sable_file_kind kind) {
  uint32_t found = SABLE_FILE_FOREIGN;
  if (kind != SABLE_FILE_SECRET_KEY)
    SBL_TRY(read_kind(&found, path));
  if (found == SABLE_FILE_SECRET_KEY || (is_key(found) && !is_key(kind)))
    return SBL_FAIL(SABLE_ERROR_SYSTEM,
                    "%s is a key (a %s) and will not be overwritten; choose another name", path,
                    sable_file_kind_name((sable_file_kind)found));
  return SABLE_OK;
}

static sable_status check_may_replace(const char *path, mode_t mode, sable_file_kind kind,
                                      bool force) {
  if (!S_ISREG(mode))
    return REFUSE(path, S_ISDIR(mode) ? "it is a folder, not an ordinary file; name a file"
                                      : "it is not an ordinary file; name a file");
  if (!force && is_key(kind))
    return SBL_FAIL(SABLE_ERROR_SYSTEM,
                    "%s already exists, and a key replaces a file only when forced (--force)",
                    path);
  SBL_TRY(check_loses_no_key(path, kind));
  /* The bits count too, since root has access to everything. */
  if ((mode & 0222) == 0 || faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) != 0)
    return REFUSE(path, "it is read-only; make it writable, or name another file");
  return SABLE_OK;
}

sable_status sbl_destination_find(sbl_destination *destination, const char *path,
                                  sable_file_kind kind, bool force) {
  if (!*path)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the name of the file to write is empty");
  /* The system follows the links first, so that its rules on other users' links hold. */
  destination->exists = stat(path, &destination->existing) == 0;
  if (!destination->exists && errno != ENOENT)
    return sbl_cannot_write(path);
  SBL_TRY(follow_links(destination, path));
  if (destination->exists)
    SBL_TRY(check_may_replace(path, destination->existing.st_mode, kind, force));
  if (faccessat(AT_FDCWD, destination->folder, W_OK | X_OK, AT_EACCESS) != 0)
    return sbl_cannot_write(path);
  return SABLE_OK;
}

sable_status sable_file_check_output(const char *path, sable_file_kind kind, bool force) {
  SBL_REQUIRE(path);
  sbl_destination destination;
  return sbl_destination_find(&destination, path, kind, force);
}

sable_status sbl_destination_check_apart(const char *path, const char *input_path) {
  struct stat output;
  struct stat input;
  if (stat(path, &output) == 0 && stat(input_path, &input) == 0 && output.st_dev == input.st_dev &&
      output.st_ino == input.st_ino)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "%s is an input too, and would be lost; give another path", path);
  return SABLE_OK;
}
