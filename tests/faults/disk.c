#undef _FORTIFY_SOURCE /* which would define open */
#include "disk.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved

static bool goes_wrong(char call) {
  static long count;
  const char *plan = getenv(DISK_PLAN);
  if (!plan)
    return false;
  (void)syscall(SYS_write, DISK_LOG, &call, 1);
  if (count++ != strtol(plan + 2, NULL, 10))
    return false;
  if (plan[0] == FAULT_KILL)
    (void)raise(SIGKILL);
  errno = ENOSPC;
  return plan[0] == FAULT_FULL;
}

static bool is_planned(size_t place, char letter) {
  const char *plan = getenv(DISK_PLAN);
  return plan && plan[place] == letter;
}

static void let_rival_take(const char *path) {
  if (is_planned(0, FAULT_RIVAL) && !strstr(path, ".sable-"))
    (void)syscall(SYS_close, syscall(SYS_openat, AT_FDCWD, path, O_WRONLY | O_CREAT, 0600));
}

static bool is_output(int descriptor) {
  return descriptor > STDERR_FILENO && (fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_WRONLY;
}

int open(const char *path, int flags, ...) {
  const bool unnamed = (flags & O_TMPFILE) == O_TMPFILE;
  if (flags & O_DIRECTORY && is_planned(1, DISK_BARE)) {
    errno = EACCES;
    return -1;
  }
  if (!unnamed && !(flags & O_CREAT))
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags);
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = va_arg(rest, mode_t);
  va_end(rest);
  if (unnamed && is_planned(1, DISK_NAMED)) {
    errno = EOPNOTSUPP;
    return -1;
  }
  return goes_wrong(CALL_OPEN) ? -1 : (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}

ssize_t write(int descriptor, const void *bytes, size_t size) {
  if (is_output(descriptor) && goes_wrong(CALL_WRITE))
    return -1;
  return syscall(SYS_write, descriptor, bytes, size);
}

/* It does not wait for the disk. */
int fsync(int descriptor) {
  return goes_wrong(is_output(descriptor) ? CALL_SYNC : CALL_SYNC_FOLDER) ? -1 : 0;
}

int syncfs(int descriptor) {
  (void)descriptor;
  return goes_wrong(CALL_SYNC_FOLDER) ? -1 : 0;
}

int close(int descriptor) {
  const bool fails = is_output(descriptor) && goes_wrong(CALL_CLOSE);
  return syscall(SYS_close, descriptor) != 0 || fails ? -1 : 0;
}

int linkat(int from_folder, const char *from, int to_folder, const char *to, int flags) {
  let_rival_take(to);
  if (is_planned(1, DISK_BARE)) {
    errno = ENOSYS;
    return -1;
  }
  if (goes_wrong(CALL_LINK))
    return -1;
  return (int)syscall(SYS_linkat, from_folder, from, to_folder, to, flags);
}

int link(const char *from, const char *to) {
  return linkat(AT_FDCWD, from, AT_FDCWD, to, 0);
}

int rename(const char *from, const char *to) {
  let_rival_take(to);
  return goes_wrong(CALL_RENAME) ? -1 : renameat(AT_FDCWD, from, AT_FDCWD, to);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
