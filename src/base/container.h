/* The one container of all files: a header, then sections that can be read in any order, each
 * with a tag, a length and a checksum. docs/file-format.md gives the bytes. */
#ifndef SBL_BASE_CONTAINER_H
#define SBL_BASE_CONTAINER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "sable/file.h"

enum { SBL_MAX_PARAMS_SIZE = 4608 };

/* Whose data an object is: the same for a secret key and everything that is made from it. */
typedef struct sbl_owner {
  sable_scheme scheme;
  sable_fingerprint fingerprint;
  uint32_t params_size;
  uint8_t params[SBL_MAX_PARAMS_SIZE]; /* as the scheme encodes them */
} sbl_owner;

/* SABLE_ERROR_KEY unless the owners are the same. `what` names the data, such as by its path. */
sable_status sbl_owner_check(const sbl_owner *data, const sbl_owner *key, const char *what);

/* Four letters that say what a section holds. */
#define SBL_TAG(a, b, c, d)                                                                        \
  ((uint32_t)(a) | (uint32_t)(b) << 8 | (uint32_t)(c) << 16 | (uint32_t)(d) << 24)

/* ---- Writing. Nothing appears at the path until the writer commits. ---- */

typedef struct sbl_writer sbl_writer;

/* sable_file_check_output says what may be replaced. */
sable_status sbl_writer_open(sbl_writer **writer, const char *path, sable_file_kind kind,
                             const sbl_owner *owner, bool force);
sable_status sbl_writer_add(sbl_writer *writer, uint32_t tag, const void *bytes, size_t size);
sable_status sbl_writer_commit(sbl_writer *writer);

/* Commits all or none, of up to SBL_MOST_JOINT_WRITERS. */
enum { SBL_MOST_JOINT_WRITERS = 3 };
sable_status sbl_writers_commit(sbl_writer *const *writers, size_t count);

/* Removes what was written unless it was committed. NULL is allowed. */
void sbl_writer_free(sbl_writer *writer);

/* Opens a writer, has `write_sections` add an object to it, and commits. */
typedef sable_status sbl_section_writer(sbl_writer *writer, const void *object);
sable_status sbl_file_save(const char *path, sable_file_kind kind, const sbl_owner *owner,
                           bool force, sbl_section_writer *write_sections, const void *object);

/* The same bytes in memory: how many they are, and into room for exactly that many. */
sable_status sbl_file_measure(size_t *size, const sbl_owner *owner,
                              sbl_section_writer *write_sections, const void *object);
sable_status sbl_file_encode(void *bytes, size_t size, sable_file_kind kind, const sbl_owner *owner,
                             sbl_section_writer *write_sections, const void *object);

/* ---- Reading. An open reader never changes, so threads may share it. ---- */

typedef struct sbl_section {
  uint32_t tag;
  uint64_t offset; /* of its bytes in the file */
  uint64_t size;   /* known to lie within the file */
} sbl_section;

typedef struct sbl_reader {
  char *path;
  int descriptor;        /* -1 once it has been released */
  char *real_path;       /* by which a released file is opened again */
  const uint8_t *memory; /* the bytes, if they are not in a file */
  uint64_t file_size;
  uint32_t format_version;
  sable_file_kind kind;
  sbl_owner owner;
  uint8_t identity[32]; /* the header's checksum: the same only for copies of one file */
  sbl_section *sections;
  size_t section_count;
  size_t optional_count; /* that follow those: a later version's, which are only verified */
} sbl_reader;

/* Checks the header, and that the sections fill the file up to its end mark. */
sable_status sbl_reader_open(sbl_reader **reader, const char *path);

/* The same, and refuses another kind of file by name. */
sable_status sbl_reader_open_kind(sbl_reader **reader, const char *path, sable_file_kind kind);

/* The same for bytes in memory, which must outlive the reader. `name` stands for the path. */
sable_status sbl_reader_open_memory(sbl_reader **reader, const char *name, const void *bytes,
                                    size_t size, sable_file_kind kind);

/* Closes the file, so that any number of readers can exist. From now on each read opens it, and
 * fails if it has been replaced. Call it before the reader is shared. */
sable_status sbl_reader_release(sbl_reader *reader);

/* Reads and verifies section `index`, which must exist and have this tag and size. */
sable_status sbl_reader_read(const sbl_reader *reader, void *bytes, size_t size, size_t index,
                             uint32_t tag);

/* The same for a section of any size up to `limit`. The caller frees `*bytes` with sbl_free. */
sable_status sbl_reader_load(const sbl_reader *reader, uint8_t **bytes, size_t *size, size_t index,
                             uint32_t tag, size_t limit);

/* Reports that the file's content makes no sense, as `what` explains. */
#define SBL_DAMAGED(reader, what)                                                                  \
  SBL_FAIL(SABLE_ERROR_FORMAT, "%s is damaged: %s", (reader)->path, what)

void sbl_reader_free(sbl_reader *reader); /* NULL is allowed */

#endif
