/* The frames of SEAL's objects. Nothing in this folder knows a device or a ring's tables, so it can
 * be fuzzed on its own.
 *
 * A body is decompressed field by field, into memory whose size the parameters decide. So no
 * length in a file causes an allocation, and the rest of a bomb is never unpacked. */
#ifndef SBL_SEAL_FORMAT_SOURCE_H
#define SBL_SEAL_FORMAT_SOURCE_H

#include "base/status.h"
#include "seal/external/external.h"

enum { SBL_SEAL_MAGIC = 0xA15E };

/* It opens every object, nested ones too. */
typedef struct sbl_seal_header {
  uint16_t magic;
  uint8_t header_size;
  uint8_t major;
  uint8_t minor;
  uint8_t compression;
  uint16_t reserved;
  uint64_t size; /* with the header */
} sbl_seal_header;

_Static_assert(sizeof(sbl_seal_header) == 16, "stored as it lies in memory");

/* The arguments of a public call that loads. */
typedef struct sbl_seal_input {
  const void *bytes;
  size_t size;
  size_t *used;
} sbl_seal_input;

typedef struct sbl_seal_source {
  sbl_seal_header header;
  sable_seal_kind kind;
  sbl_seal_inflater *inflater;
  uint8_t start[96]; /* of the body, read ahead to tell the kind */
  size_t start_size;
  uint64_t position; /* in the body */
} sbl_seal_source;

#define SBL_SEAL_DAMAGED(...) SBL_FAIL(SABLE_ERROR_FORMAT, "SEAL's object is damaged: " __VA_ARGS__)

/* Reads a body to its end. */
typedef sable_status sbl_seal_parser(sbl_seal_source *source, void *result);

/* Checks the frame of the object at the start of the input, and has its body parsed. */
sable_status sbl_seal_parse(sbl_seal_input input, sbl_seal_parser *parser, void *result);

/* Refuses an object that seems to be of another kind. `wanted` is for people. */
sable_status sbl_seal_expect(const sbl_seal_source *source, sable_seal_kind kind,
                             const char *wanted);

sable_status sbl_seal_take(sbl_seal_source *source, void *out, size_t size);

#define SBL_SEAL_TAKE(source, field) SBL_TRY(sbl_seal_take(source, &(field), sizeof(field)))

/* Around a nested object: `end` is where its header says that it ends. */
sable_status sbl_seal_enter(sbl_seal_source *source, uint64_t *end);
sable_status sbl_seal_leave(const sbl_seal_source *source, uint64_t end);

#endif
