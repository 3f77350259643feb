#include "base/container_layout.h"

#include <openssl/evp.h>

#include "base/libcrypto_failure.h"
#include "base/size.h"
#include "base/status.h"

typedef struct piece {
  const void *bytes;
  size_t size;
} piece;

static sable_status sha256(uint8_t digest[SBL_CHECKSUM_SIZE], const piece *pieces, size_t count) {
  EVP_MD_CTX *context = EVP_MD_CTX_new();
  bool ok = context && EVP_DigestInit_ex(context, EVP_sha256(), NULL);
  for (size_t i = 0; ok && i < count; i++)
    ok = EVP_DigestUpdate(context, pieces[i].bytes, pieces[i].size);
  ok = ok && EVP_DigestFinal_ex(context, digest, NULL);
  EVP_MD_CTX_free(context);
  return ok ? SABLE_OK : sbl_libcrypto_failure("compute SHA-256");
}

sable_status sbl_header_checksum(uint8_t checksum[SBL_CHECKSUM_SIZE], const sbl_file_header *header,
                                 const uint8_t *params) {
  const piece pieces[] = {{header, sizeof *header}, {params, header->params_size}};
  return sha256(checksum, pieces, SBL_COUNT_OF(pieces));
}

sable_status sbl_section_checksum(uint8_t checksum[SBL_CHECKSUM_SIZE],
                                  const uint8_t identity[SBL_CHECKSUM_SIZE],
                                  const sbl_section_header *header, const void *bytes) {
  const piece pieces[] = {{identity, SBL_CHECKSUM_SIZE},
                          {header, offsetof(sbl_section_header, checksum)},
                          {bytes, header->size}};
  return sha256(checksum, pieces, SBL_COUNT_OF(pieces));
}
