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

/* /proc/self has no open files once the first thread has ended. */
#define OPEN_FILES "/proc/thread-self/fd/"

struct sable_output {
  char *path; /* as it was given */
  sbl_destination destination;
  char temporary_path[PATH_MAX]; /* these two are empty while there is no such file */
  char earlier_path[PATH_MAX];   /* a second name for the file that is being replaced */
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

static sable_status pick_hidden_name(char path[PATH_MAX], const sable_output *output) {
  uint64_t suffix = 0;
  SBL_TRY(sbl_random_public(&suffix, sizeof suffix));
  if (snprintf(path, PATH_MAX, "%s.sable-%016" PRIx64 ".tmp", output->destination.folder, suffix) <
      PATH_MAX)
    return SABLE_OK;
  path[0] = '\0';
  errno = ENAMETOOLONG;
  return cannot_write(output);
}

/* A file without a name vanishes with its process. NFS and FAT have none such. */
static sable_status create_temporary(sable_output *output) {
  const bool owner_only = output->kind == SABLE_FILE_SECRET_KEY || output->destination.exists;
  const mode_t mode = owner_only ? 0600 : 0666;
  if (access(OPEN_FILES, X_OK) == 0)
    output->descriptor = open(output->destination.folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, mode);
  if (output->descriptor >= 0)
    return SABLE_OK;
  SBL_TRY(pick_hidden_name(output->temporary_path, output));
  output->descriptor = open(output->temporary_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (output->descriptor >= 0)
    return SABLE_OK;
  output->temporary_path[0] = '\0';
  return cannot_write(output);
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

/* Writing can take hours, and a key may have arrived meanwhile. */
static sable_status check_destination_again(sable_output *output) {
  SBL_TRY(find_destination(output));
  inherit_permissions(output);
  return SABLE_OK;
}

/* Whatever a write has put off fails in fsync, so closing the file has nothing left to report. */
static sable_status finish_writing(sable_output *output) {
  SBL_TRY(check_open(output));
  output->closed = true;
  if (fsync(output->descriptor) != 0)
    return cannot_write(output);
  return check_destination_again(output);
}

/* Where there are no hard links, the earlier file cannot be brought back. */
static sable_status keep_earlier(sable_output *output) {
  if (!output->destination.exists)
    return SABLE_OK;
  SBL_TRY(pick_hidden_name(output->earlier_path, output));
  if (link(output->destination.path, output->earlier_path) == 0)
    return SABLE_OK;
  output->earlier_path[0] = '\0';
  const bool has_no_links = errno == EPERM || errno == EOPNOTSUPP || errno == ENOSYS;
  return has_no_links ? SABLE_OK : cannot_write(output);
}

static bool give_name(const sable_output *output, const char *path) {
  char open_file[sizeof OPEN_FILES + 10];
  (void)snprintf(open_file, sizeof open_file, OPEN_FILES "%u", (unsigned)output->descriptor);
  return linkat(AT_FDCWD, open_file, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

/* Unlike a rename, this fails if another writer has taken the name meanwhile. */
static bool take_free_name(sable_output *output) {
  if (!output->temporary_path[0])
    return give_name(output, output->destination.path);
  if (link(output->temporary_path, output->destination.path) != 0)
    return false;
  (void)unlink(output->temporary_path);
  output->temporary_path[0] = '\0';
  return true;
}

/* Only a rename replaces a file in one step, and it needs a name to start from. */
static sable_status put_in_place(sable_output *output) {
  if (!output->destination.exists) {
    if (take_free_name(output))
      return SABLE_OK;
    if (errno != EEXIST && !output->temporary_path[0])
      return cannot_write(output);
    SBL_TRY(check_destination_again(output));
  }
  if (!output->temporary_path[0]) {
    SBL_TRY(pick_hidden_name(output->temporary_path, output));
    if (!give_name(output, output->temporary_path)) {
      output->temporary_path[0] = '\0';
      return cannot_write(output);
    }
  }
  if (rename(output->temporary_path, output->destination.path) != 0)
    return cannot_write(output);
  output->temporary_path[0] = '\0';
  return SABLE_OK;
}

/* If this fails too, the earlier file stays under its hidden name. */
static void take_back(sable_output *output) {
  if (output->earlier_path[0])
    (void)rename(output->earlier_path, output->destination.path);
  else if (!output->destination.exists)
    (void)unlink(output->destination.path);
  output->earlier_path[0] = '\0';
}

/* The new file is in place by now, so a failure here cannot be one of the commit. */
static void sync_folder(const sable_output *output) {
  const int folder = open(output->destination.folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder >= 0) {
    (void)fsync(folder);
    (void)close(folder);
  } else { /* a folder may let files in and not be readable */
    (void)syncfs(output->descriptor);
  }
}

sable_status sbl_outputs_commit(sable_output *const *outputs, size_t count) {
  for (size_t i = 0; i < count; i++)
    SBL_TRY(finish_writing(outputs[i]));
  for (size_t i = 0; i + 1 < count; i++)
    SBL_TRY(keep_earlier(outputs[i]));
  for (size_t i = 0; i < count; i++) {
    const sable_status status = put_in_place(outputs[i]);
    if (status != SABLE_OK) {
      while (i-- > 0)
        take_back(outputs[i]);
      return status;
    }
  }
  for (size_t i = 0; i < count; i++)
    sync_folder(outputs[i]);
  return SABLE_OK;
}

sable_status sable_output_commit(sable_output *output) {
  SBL_REQUIRE(output);
  return sbl_outputs_commit(&output, 1);
}

void sable_output_free(sable_output *output) {
  if (!output)
    return;
  if (output->temporary_path[0])
    (void)unlink(output->temporary_path);
  if (output->earlier_path[0])
    (void)unlink(output->earlier_path);
  if (output->descriptor >= 0)
    (void)close(output->descriptor);
  sbl_free(output->path);
  sbl_free(output);
}
