/* The bytes of the container, shared by its reader and its writer. */
#ifndef SBL_BASE_CONTAINER_LAYOUT_H
#define SBL_BASE_CONTAINER_LAYOUT_H

#include "base/container.h"

enum { SBL_FORMAT_VERSION = 1, SBL_CHECKSUM_SIZE = 32 };

/* As in PNG, the high bit and the line end show a transfer that took the file for text. */
#define SBL_MAGIC "\x89SABLE\r\n"
#define SBL_END_TAG SBL_TAG('E', 'N', 'D', ' ')

/* Followed by the parameters, and by the checksum of both. */
typedef struct sbl_file_header {
  uint8_t magic[8];
  uint32_t format_version;
  uint32_t kind;
  uint32_t scheme;
  uint32_t params_size;
  sable_fingerprint fingerprint;
  uint8_t nonce[16]; /* makes the checksums of each file its own */
} sbl_file_header;

/* Followed by the section's bytes. */
typedef struct sbl_section_header {
  uint32_t tag;
  uint32_t index;
  uint64_t size;
  uint8_t checksum[SBL_CHECKSUM_SIZE];
} sbl_section_header;

_Static_assert(sizeof(sbl_file_header) == 56 && sizeof(sbl_section_header) == 48,
               "the headers are stored as they lie in memory");

sable_status sbl_header_checksum(uint8_t checksum[SBL_CHECKSUM_SIZE], const sbl_file_header *header,
                                 const uint8_t *params);

/* Covers the file's identity and the section's tag, index, size and bytes. */
sable_status sbl_section_checksum(uint8_t checksum[SBL_CHECKSUM_SIZE],
                                  const uint8_t identity[SBL_CHECKSUM_SIZE],
                                  const sbl_section_header *header, const void *bytes);

#endif
