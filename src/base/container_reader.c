#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <openssl/crypto.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/container_layout.h"
#include "base/memory.h"
#include "base/reveal.h"
#include "base/size.h"
#include "base/status.h"

static sable_status cannot_read(const sbl_reader *reader) {
  return SBL_FAIL(SABLE_ERROR_SYSTEM, "cannot read %s: %s", reader->path, strerror(errno));
}

static sable_status truncated(const sbl_reader *reader) {
  return SBL_FAIL(SABLE_ERROR_FORMAT, "%s is truncated; copy it again, whole", reader->path);
}

static sable_status copy_at(const sbl_reader *reader, void *bytes, size_t size, uint64_t offset) {
  if (offset > reader->file_size || size > reader->file_size - offset)
    return truncated(reader);
  if (size > 0)
    memcpy(bytes, reader->memory + offset, size);
  return SABLE_OK;
}

static sable_status read_at(const sbl_reader *reader, void *bytes, size_t size, uint64_t offset) {
  if (reader->memory)
    return copy_at(reader, bytes, size, offset);
  for (size_t done = 0; done < size;) {
    const ssize_t got =
        pread(reader->descriptor, (char *)bytes + done, size - done, (off_t)(offset + done));
    if (got == 0)
      return truncated(reader);
    if (got < 0 && errno != EINTR)
      return cannot_read(reader);
    done += got > 0 ? (size_t)got : 0;
  }
  return SABLE_OK;
}

static sable_status open_file(sbl_reader *reader, const char *path) {
  struct stat file;
  /* Without O_NONBLOCK, opening a pipe would wait for a writer. */
  reader->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (reader->descriptor < 0 || fstat(reader->descriptor, &file) != 0)
    return cannot_read(reader);
  if (!S_ISREG(file.st_mode))
    return SBL_FAIL(SABLE_ERROR_SYSTEM, "cannot read %s: it is %s; name a file", reader->path,
                    S_ISDIR(file.st_mode) ? "a folder" : "not a regular file");
  reader->file_size = (uint64_t)file.st_size;
  return SABLE_OK;
}

static sable_status read_fixed_header(const sbl_reader *reader, sbl_file_header *header) {
  if (reader->file_size == 0)
    return SBL_FAIL(SABLE_ERROR_FORMAT, "%s is empty, and so not a Sable file", reader->path);
  const size_t magic_size = sbl_size_min(reader->file_size, sizeof header->magic);
  SBL_TRY(read_at(reader, header->magic, magic_size, 0));
  if (memcmp(header->magic, SBL_MAGIC, magic_size) != 0)
    return SBL_FAIL(SABLE_ERROR_FORMAT, "%s is not a Sable file", reader->path);
  SBL_TRY(read_at(reader, header, sizeof *header, 0));
  if (header->format_version > SBL_FORMAT_VERSION)
    return SBL_FAIL(SABLE_ERROR_FORMAT,
                    "%s has format version %u, and this Sable reads up to %d; upgrade it",
                    reader->path, header->format_version, SBL_FORMAT_VERSION);
  if (header->format_version == 0 || header->params_size > SBL_MAX_PARAMS_SIZE)
    return SBL_DAMAGED(reader, "its header is impossible");
  return SABLE_OK;
}

static sable_status read_header(sbl_reader *reader, uint64_t *end) {
  sbl_file_header header = {0};
  uint8_t expected[SBL_CHECKSUM_SIZE];
  SBL_TRY(read_fixed_header(reader, &header));
  SBL_TRY(read_at(reader, reader->owner.params, header.params_size, sizeof header));
  SBL_TRY(read_at(reader, reader->identity, SBL_CHECKSUM_SIZE, sizeof header + header.params_size));
  SBL_TRY(sbl_header_checksum(expected, &header, reader->owner.params));
  if (memcmp(expected, reader->identity, sizeof expected) != 0)
    return SBL_DAMAGED(reader, "its header does not match its checksum");
  reader->format_version = header.format_version;
  reader->kind = (sable_file_kind)header.kind;
  reader->owner.scheme = (sable_scheme)header.scheme;
  reader->owner.fingerprint = header.fingerprint;
  reader->owner.params_size = header.params_size;
  *end = sizeof header + header.params_size + SBL_CHECKSUM_SIZE;
  return SABLE_OK;
}

static sable_status verify_section(const sbl_reader *reader, const sbl_section_header *header,
                                   const void *bytes) {
  uint8_t expected[SBL_CHECKSUM_SIZE];
  SBL_TRY(sbl_section_checksum(expected, reader->identity, header, bytes));
  if (sbl_reveal(CRYPTO_memcmp(expected, header->checksum, sizeof expected) != 0))
    return SBL_DAMAGED(reader, "a section does not match its checksum");
  return SABLE_OK;
}

static sable_status too_many_sections(const sbl_reader *reader) {
  return SBL_FAIL(SABLE_ERROR_FORMAT, "%s has more than %d sections, which no file may have",
                  reader->path, SABLE_MAX_FILE_SECTIONS);
}

/* The index of the end mark is the number of sections, so none of them need be read for this. */
static sable_status check_limits(const sbl_reader *reader) {
  sbl_section_header last = {0};
  if (reader->file_size > SABLE_MAX_FILE_SIZE)
    return SBL_FAIL(SABLE_ERROR_FORMAT, "%s is larger than 1 TiB, which no file may be",
                    reader->path);
  SBL_TRY(read_at(reader, &last, sizeof last, reader->file_size - sizeof last));
  if (last.tag == SBL_END_TAG && last.index > SABLE_MAX_FILE_SECTIONS)
    return too_many_sections(reader);
  return SABLE_OK;
}

static sable_status list_sections(sbl_reader *reader, uint64_t offset) {
  size_t capacity = 0;
  for (;;) {
    sbl_section_header header = {0};
    SBL_TRY(read_at(reader, &header, sizeof header, offset));
    offset += sizeof header;
    if (header.index != reader->section_count)
      return SBL_DAMAGED(reader, "its sections are out of order");
    if (offset > reader->file_size || header.size > reader->file_size - offset)
      return truncated(reader);
    if (header.tag == SBL_END_TAG)
      return offset == reader->file_size ? verify_section(reader, &header, NULL)
                                         : SBL_DAMAGED(reader, "there are bytes after its end");
    if (reader->section_count == SABLE_MAX_FILE_SECTIONS)
      return too_many_sections(reader);
    sbl_section *sections =
        sbl_grow(reader->sections, &capacity, reader->section_count + 1, sizeof *sections);
    if (!sections)
      return SABLE_ERROR_MEMORY;
    sections[reader->section_count++] = (sbl_section){header.tag, offset, header.size};
    reader->sections = sections;
    offset += header.size;
  }
}

static bool is_optional(uint32_t tag) {
  return (uint8_t)tag >= 'a' && (uint8_t)tag <= 'z';
}

static void set_optional_sections_aside(sbl_reader *reader) {
  while (reader->section_count > 0 &&
         is_optional(reader->sections[reader->section_count - 1].tag)) {
    reader->section_count--;
    reader->optional_count++;
  }
}

static sable_status read_structure(sbl_reader *reader) {
  uint64_t header_end = 0;
  if (!reader->memory)
    SBL_TRY(open_file(reader, reader->path));
  SBL_TRY(read_header(reader, &header_end));
  SBL_TRY(check_limits(reader));
  SBL_TRY(list_sections(reader, header_end));
  set_optional_sections_aside(reader);
  return SABLE_OK;
}

static sable_status open_reader(sbl_reader **reader, const char *path, const void *memory,
                                size_t memory_size) {
  *reader = NULL;
  sbl_reader *made = sbl_alloc(1, sizeof *made);
  if (!made)
    return SABLE_ERROR_MEMORY;
  made->descriptor = -1;
  made->memory = memory;
  made->file_size = memory_size;
  made->path = sbl_copy_text(path, strlen(path));
  const sable_status status = made->path ? read_structure(made) : SABLE_ERROR_MEMORY;
  if (status == SABLE_OK)
    *reader = made;
  else
    sbl_reader_free(made);
  return status;
}

sable_status sbl_reader_open(sbl_reader **reader, const char *path) {
  return open_reader(reader, path, NULL, 0);
}

static sable_status keep_if_kind(sbl_reader **reader, const char *path, sable_file_kind kind) {
  const sable_file_kind found = (*reader)->kind;
  if (found == kind)
    return SABLE_OK;
  sbl_reader_free(*reader);
  *reader = NULL;
  return SBL_FAIL(SABLE_ERROR_FORMAT, "%s is a %s, but a %s is needed here", path,
                  sable_file_kind_name(found), sable_file_kind_name(kind));
}

sable_status sbl_reader_open_kind(sbl_reader **reader, const char *path, sable_file_kind kind) {
  SBL_TRY(sbl_reader_open(reader, path));
  return keep_if_kind(reader, path, kind);
}

sable_status sbl_reader_open_memory(sbl_reader **reader, const char *name, const void *bytes,
                                    size_t size, sable_file_kind kind) {
  SBL_TRY(open_reader(reader, name, bytes, size));
  return keep_if_kind(reader, name, kind);
}

static sable_status find_section(const sbl_reader *reader, const sbl_section **section,
                                 size_t index, uint32_t tag) {
  if (index >= reader->section_count + reader->optional_count || reader->sections[index].tag != tag)
    return SBL_DAMAGED(reader, "a section is missing");
  *section = &reader->sections[index];
  return SABLE_OK;
}

static sable_status read_section(const sbl_reader *reader, void *bytes, size_t size, size_t index,
                                 uint32_t tag) {
  const sbl_section *section = NULL;
  sbl_section_header header = {0};
  SBL_TRY(find_section(reader, &section, index, tag));
  SBL_TRY(read_at(reader, &header, sizeof header, section->offset - sizeof header));
  if (header.size != size)
    return SBL_DAMAGED(reader, "a section has the wrong size");
  SBL_TRY(read_at(reader, bytes, size, section->offset));
  return verify_section(reader, &header, bytes);
}

sable_status sbl_reader_release(sbl_reader *reader) {
  char path[PATH_MAX];
  if (!realpath(reader->path, path))
    return cannot_read(reader);
  reader->real_path = sbl_copy_text(path, strlen(path));
  if (!reader->real_path)
    return SABLE_ERROR_MEMORY;
  (void)close(reader->descriptor);
  reader->descriptor = -1;
  return SABLE_OK;
}

static sable_status reopen(sbl_reader *copy, const sbl_reader *reader) {
  uint64_t header_end = 0;
  SBL_TRY(open_file(copy, reader->real_path));
  SBL_TRY(read_header(copy, &header_end));
  if (memcmp(copy->identity, reader->identity, sizeof reader->identity) != 0)
    return SBL_FAIL(SABLE_ERROR_SYSTEM, "%s was replaced while it was in use; start again",
                    reader->path);
  return SABLE_OK;
}

sable_status sbl_reader_read(const sbl_reader *reader, void *bytes, size_t size, size_t index,
                             uint32_t tag) {
  if (reader->descriptor >= 0 || reader->memory)
    return read_section(reader, bytes, size, index, tag);
  sbl_reader copy = *reader; /* other threads may be reading too */
  sable_status status = reopen(&copy, reader);
  if (status == SABLE_OK)
    status = read_section(&copy, bytes, size, index, tag);
  if (copy.descriptor >= 0)
    (void)close(copy.descriptor);
  return status;
}

sable_status sbl_reader_load(const sbl_reader *reader, uint8_t **bytes, size_t *size, size_t index,
                             uint32_t tag, size_t limit) {
  const sbl_section *section = NULL;
  *bytes = NULL;
  *size = 0;
  SBL_TRY(find_section(reader, &section, index, tag));
  if (section->size > limit)
    return SBL_DAMAGED(reader, "a section is larger than it can be");
  uint8_t *loaded = sbl_alloc_aligned(section->size);
  if (!loaded)
    return SABLE_ERROR_MEMORY;
  const sable_status status = sbl_reader_read(reader, loaded, section->size, index, tag);
  if (status != SABLE_OK) {
    sbl_free(loaded);
    return status;
  }
  *bytes = loaded;
  *size = section->size;
  return SABLE_OK;
}

void sbl_reader_free(sbl_reader *reader) {
  if (!reader)
    return;
  if (reader->descriptor >= 0)
    (void)close(reader->descriptor);
  sbl_free(reader->sections);
  sbl_free(reader->real_path);
  sbl_free(reader->path);
  sbl_free(reader);
}
