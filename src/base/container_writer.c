#include <string.h>

#include "base/container_layout.h"
#include "base/memory.h"
#include "base/output.h"
#include "base/random.h"
#include "base/status.h"

struct sbl_writer {
  sable_output *output;
  uint32_t section_count;
  uint8_t identity[SBL_CHECKSUM_SIZE];
};

static sable_status write_header(sbl_writer *writer, sable_file_kind kind, const sbl_owner *owner) {
  sbl_file_header header = {.format_version = SBL_FORMAT_VERSION,
                            .kind = kind,
                            .scheme = owner->scheme,
                            .params_size = owner->params_size,
                            .fingerprint = owner->fingerprint};
  memcpy(header.magic, SBL_MAGIC, sizeof header.magic);
  SBL_TRY(sbl_random_public(header.nonce, sizeof header.nonce));
  SBL_TRY(sbl_header_checksum(writer->identity, &header, owner->params));
  SBL_TRY(sable_output_write(writer->output, &header, sizeof header));
  SBL_TRY(sable_output_write(writer->output, owner->params, owner->params_size));
  return sable_output_write(writer->output, writer->identity, sizeof writer->identity);
}

sable_status sbl_writer_open(sbl_writer **writer, const char *path, sable_file_kind kind,
                             const sbl_owner *owner, bool force) {
  *writer = NULL;
  sbl_writer *made = sbl_alloc(1, sizeof *made);
  if (!made)
    return SABLE_ERROR_MEMORY;
  sable_status status = sbl_output_open(&made->output, path, kind, force);
  if (status == SABLE_OK)
    status = write_header(made, kind, owner);
  if (status == SABLE_OK)
    *writer = made;
  else
    sbl_writer_free(made);
  return status;
}

sable_status sbl_writer_add(sbl_writer *writer, uint32_t tag, const void *bytes, size_t size) {
  sbl_section_header header = {.tag = tag, .index = writer->section_count++, .size = size};
  SBL_TRY(sbl_section_checksum(header.checksum, writer->identity, &header, bytes));
  SBL_TRY(sable_output_write(writer->output, &header, sizeof header));
  return sable_output_write(writer->output, bytes, size);
}

sable_status sbl_writer_commit(sbl_writer *writer) {
  SBL_TRY(sbl_writer_add(writer, SBL_END_TAG, NULL, 0));
  return sable_output_commit(writer->output);
}

void sbl_writer_free(sbl_writer *writer) {
  if (writer)
    sable_output_free(writer->output);
  sbl_free(writer);
}

sable_status sbl_file_save(const char *path, sable_file_kind kind, const sbl_owner *owner,
                           bool force, sbl_section_writer *write_sections, const void *object) {
  sbl_writer *writer = NULL;
  SBL_TRY(sbl_writer_open(&writer, path, kind, owner, force));
  sable_status status = write_sections(writer, object);
  if (status == SABLE_OK)
    status = sbl_writer_commit(writer);
  sbl_writer_free(writer);
  return status;
}
