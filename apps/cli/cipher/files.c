#include "files.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { POLL_MILLISECONDS = 100 };

static int cannot(const char *action, const char *name) {
  return CLI_FAIL("cannot %s %s: %s", action, name, strerror(errno));
}

static int find_size(cipher_source *source) {
  struct stat status;
  if (fstat(source->descriptor, &status) != 0)
    return cannot("read", source->name);
  const off_t place = lseek(source->descriptor, 0, SEEK_CUR);
  source->has_size = S_ISREG(status.st_mode) && place >= 0 && place <= status.st_size;
  source->size = source->has_size ? (uint64_t)(status.st_size - place) : 0;
  return CLI_DONE;
}

int cipher_source_open(cipher_source *source, const char *path) {
  const bool standard = strcmp(path, "-") == 0;
  *source =
      (cipher_source){.name = standard ? "standard input" : path,
                      .descriptor = standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC)};
  return source->descriptor < 0 ? cannot("open", path) : find_size(source);
}

void cipher_source_close(cipher_source *source) {
  if (source->descriptor > STDIN_FILENO)
    (void)close(source->descriptor);
  source->descriptor = -1;
}

int cipher_source_read(cipher_source *source, uint8_t *bytes, size_t capacity, size_t *size) {
  struct pollfd readable = {.fd = source->descriptor, .events = POLLIN};
  for (*size = 0; *size < capacity;) {
    if (source->abandoned || cli_interrupted())
      return CLI_FAILED;
    if (poll(&readable, 1, POLL_MILLISECONDS) <= 0)
      continue;
    const ssize_t count = read(source->descriptor, bytes + *size, capacity - *size);
    if (count == 0)
      break;
    if (count < 0 && errno != EINTR && errno != EAGAIN)
      return cannot("read", source->name);
    *size += count > 0 ? (size_t)count : 0;
  }
  return CLI_DONE;
}

int cipher_sink_write(const cipher_sink *sink, const uint8_t *bytes, size_t size) {
  if (sink->file)
    return cli_check(sable_output_write(sink->file, bytes, size));
  struct pollfd writable = {.fd = sink->descriptor, .events = POLLOUT};
  for (size_t done = 0; done < size;) {
    const ssize_t count = write(sink->descriptor, bytes + done, size - done);
    if (count >= 0)
      done += (size_t)count;
    else if (errno == EAGAIN)
      (void)poll(&writable, 1, -1);
    else if (errno != EINTR)
      return cannot("write", sink->name);
  }
  return CLI_DONE;
}

int cipher_spool_open(cipher_sink *sink, cipher_source *source) {
  static const char name[] = "the copy in TMPDIR that is kept until the tag is checked";
  const char *folder = getenv("TMPDIR");
  char path[PATH_MAX];
  (void)snprintf(path, sizeof path, "%s/sable-XXXXXX", folder && *folder ? folder : P_tmpdir);
  const int descriptor = mkostemp(path, O_CLOEXEC);
  if (descriptor < 0)
    return cannot("write", name);
  (void)unlink(path);
  *sink = (cipher_sink){.name = name, .descriptor = descriptor};
  *source = (cipher_source){.name = name, .descriptor = descriptor};
  return CLI_DONE;
}

int cipher_spool_rewind(cipher_source *source) {
  return lseek(source->descriptor, 0, SEEK_SET) == 0 ? find_size(source)
                                                     : cannot("read", source->name);
}
