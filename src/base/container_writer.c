#include <string.h>

#include "base/container_layout.h"
#include "base/memory.h"
#include "base/output.h"
#include "base/random.h"
#include "base/size.h"
#include "base/status.h"

/* With neither an output nor memory, it only counts. */
struct sbl_writer {
  sable_output *output;
  uint8_t *memory;
  size_t size; /* so far */
  uint32_t section_count;
  uint8_t identity[SBL_CHECKSUM_SIZE];
};

static sable_status put(sbl_writer *writer, const void *bytes, size_t size) {
  if (writer->output)
    SBL_TRY(sable_output_write(writer->output, bytes, size));
  if (writer->memory && size > 0)
    memcpy(writer->memory + writer->size, bytes, size);
  writer->size += size;
  return SABLE_OK;
}

static sable_status write_header(sbl_writer *writer, sable_file_kind kind, const sbl_owner *owner) {
  sbl_file_header header = {.format_version = SBL_FORMAT_VERSION,
                            .kind = kind,
                            .scheme = owner->scheme,
                            .params_size = owner->params_size,
                            .fingerprint = owner->fingerprint};
  memcpy(header.magic, SBL_MAGIC, sizeof header.magic);
  SBL_TRY(sbl_random_public(header.nonce, sizeof header.nonce));
  SBL_TRY(sbl_header_checksum(writer->identity, &header, owner->params));
  SBL_TRY(put(writer, &header, sizeof header));
  SBL_TRY(put(writer, owner->params, owner->params_size));
  return put(writer, writer->identity, sizeof writer->identity);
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
  const size_t frame_size = sizeof(sbl_section_header);
  if (sbl_size_add(writer->size + frame_size, size) > SABLE_MAX_FILE_SIZE ||
      writer->section_count > SABLE_MAX_FILE_SECTIONS)
    return SBL_FAIL(SABLE_ERROR_UNSUPPORTED,
                    "a file has at most 1 TiB, in %d sections; split the data among several",
                    SABLE_MAX_FILE_SECTIONS);
  sbl_section_header header = {.tag = tag, .index = writer->section_count++, .size = size};
  if (writer->output || writer->memory)
    SBL_TRY(sbl_section_checksum(header.checksum, writer->identity, &header, bytes));
  SBL_TRY(put(writer, &header, sizeof header));
  return put(writer, bytes, size);
}

sable_status sbl_writers_commit(sbl_writer *const *writers, size_t count) {
  sable_output *outputs[SBL_MOST_JOINT_WRITERS] = {0};
  for (size_t i = 0; i < count; i++) {
    SBL_TRY(sbl_writer_add(writers[i], SBL_END_TAG, NULL, 0));
    outputs[i] = writers[i]->output;
  }
  return sbl_outputs_commit(outputs, count);
}

sable_status sbl_writer_commit(sbl_writer *writer) {
  return sbl_writers_commit(&writer, 1);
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

static sable_status write_whole(sbl_writer *writer, sable_file_kind kind, const sbl_owner *owner,
                                sbl_section_writer *write_sections, const void *object) {
  SBL_TRY(write_header(writer, kind, owner));
  SBL_TRY(write_sections(writer, object));
  return sbl_writer_add(writer, SBL_END_TAG, NULL, 0);
}

sable_status sbl_file_measure(size_t *size, const sbl_owner *owner,
                              sbl_section_writer *write_sections, const void *object) {
  sbl_writer counter = {0};
  SBL_TRY(write_whole(&counter, SABLE_FILE_FOREIGN, owner, write_sections, object));
  *size = counter.size;
  return SABLE_OK;
}

sable_status sbl_file_encode(void *bytes, size_t size, sable_file_kind kind, const sbl_owner *owner,
                             sbl_section_writer *write_sections, const void *object) {
  size_t needed = 0;
  SBL_TRY(sbl_file_measure(&needed, owner, write_sections, object));
  if (size != needed)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the %s takes %zu bytes, not %zu",
                    sable_file_kind_name(kind), needed, size);
  return write_whole(&(sbl_writer){.memory = bytes}, kind, owner, write_sections, object);
}
