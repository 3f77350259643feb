/* Records as a table. They wait on the host until they fill a group, whose whole blocks lie on the
 * device only until they have been packed. */
#include <string.h>

#include "base/memory.h"
#include "base/size.h"
#include "device/device.h"
#include "table/files/sealed_writer.h"
#include "tfhe/dense.h"
#include "tfhe/packed.h"
#include "transcipher/transcipher.h"

enum { MOST_GROUP_ROWS = 4096, BUDGET_SHARE = 4 /* a group takes one part in so many */ };

struct sable_record_writer {
  sable_transcipher *transcipher;
  sbl_message message;
  sbl_sealed_writer table; /* its file is NULL once it has been committed or has failed */
  sable_buffer *parts;     /* views of the group on the device */
  uint8_t *waiting;
  size_t waiting_size;
  uint64_t added_size;
  uint8_t start[SBL_MESSAGE_START_SIZE];
};

/* Of that many bytes of records, as whole blocks. */
static size_t device_size(const sable_record_writer *writer, size_t size) {
  return size * SBL_KEYSTREAM_BLOCKS_PER_BYTE * writer->transcipher->engine.block_size;
}

/* A power of two, so that the blocks of a part fill their rings. */
static uint32_t choose_group_rows(const sable_record_writer *writer) {
  const size_t room = writer->transcipher->engine.stream->budget / BUDGET_SHARE;
  uint32_t rows = MOST_GROUP_ROWS;
  while (rows > 1 && device_size(writer, rows * writer->message.record_size) > room)
    rows /= 2;
  return rows;
}

static sable_status start(sable_record_writer *writer, const char *path,
                          const sable_records *records, uint64_t size) {
  const sable_schema *schema = NULL;
  SBL_TRY(sbl_message_init(&writer->message, &schema, records, size));
  const uint32_t group_rows = choose_group_rows(writer);
  writer->parts = sbl_alloc(writer->message.part_count, sizeof *writer->parts);
  writer->waiting = sbl_alloc(group_rows, writer->message.record_size);
  if (!writer->parts || !writer->waiting)
    return SABLE_ERROR_MEMORY;
  SBL_TRY(sbl_sealed_writer_open(&writer->table, &writer->transcipher->engine.key->common, schema,
                                 group_rows, path));
  return sbl_progress_report(&writer->message.progress);
}

sable_status sable_record_writer_open(sable_transcipher *transcipher, sable_record_writer **writer,
                                      const char *path, const sable_records *records,
                                      uint64_t size) {
  SBL_REQUIRE(writer);
  *writer = NULL;
  SBL_REQUIRE(transcipher);
  SBL_REQUIRE(path);
  sable_record_writer *made = sbl_alloc(1, sizeof *made);
  if (!made)
    return SABLE_ERROR_MEMORY;
  made->transcipher = transcipher;
  const sable_status status = start(made, path, records, size);
  if (status == SABLE_OK)
    *writer = made;
  else
    sable_record_writer_free(made);
  return status;
}

void sable_record_writer_free(sable_record_writer *writer) {
  if (!writer)
    return;
  sbl_sealed_writer_clear(&writer->table);
  sbl_free(writer->waiting);
  sbl_free(writer->parts);
  sbl_free(writer);
}

static sable_status write_part(sable_record_writer *writer, sable_buffer blocks, size_t row_count) {
  const sbl_engine *engine = &writer->transcipher->engine;
  sable_tfhe_packed *packed = NULL;
  SBL_TRY(sbl_tfhe_dense_pack(engine->stream, &packed, engine->key, blocks,
                              blocks.size / engine->block_size));
  const sable_status status =
      sbl_sealed_writer_add(&writer->table, &(sbl_sealed){packed->bytes, packed->size}, row_count);
  sable_tfhe_packed_free(packed);
  return status;
}

static sable_status write_group(sable_record_writer *writer, sable_buffer group) {
  sbl_message *message = &writer->message;
  const size_t row_count = writer->waiting_size / message->record_size;
  for (size_t i = 0, offset = 0; i < message->part_count; offset += writer->parts[i++].size)
    writer->parts[i] =
        sable_buffer_slice(group, offset, device_size(writer, row_count * message->part_sizes[i]));
  SBL_TRY(sbl_transcipher_rows(writer->transcipher, writer->parts, message, writer->waiting,
                               row_count));
  for (size_t i = 0; i < message->part_count; i++)
    SBL_TRY(write_part(writer, writer->parts[i], row_count));
  return SABLE_OK;
}

static sable_status flush(sable_record_writer *writer) {
  sable_stream *stream = writer->transcipher->engine.stream;
  sable_buffer group = {0};
  SBL_TRY(sable_buffer_alloc(stream, &group, device_size(writer, writer->waiting_size)));
  const sable_status status = write_group(writer, group);
  sable_buffer_free(stream, &group);
  writer->waiting_size = 0;
  return status;
}

/* The message's start may come in several pieces. */
static sable_status check_start(sable_record_writer *writer, const uint8_t *bytes, size_t size) {
  if (writer->added_size >= sizeof writer->start)
    return SABLE_OK;
  const size_t length = sbl_size_min(size, sizeof writer->start - writer->added_size);
  memcpy(writer->start + writer->added_size, bytes, length);
  return sbl_message_check_start(&writer->message, writer->start, writer->added_size + length);
}

static sable_status take_bytes(sable_record_writer *writer, const uint8_t *bytes, size_t size) {
  if (size == 0)
    return SABLE_OK;
  if (!bytes)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the bytes are NULL");
  SBL_TRY(check_start(writer, bytes, size));
  writer->added_size += size;
  const size_t group_size = writer->table.group_rows * writer->message.record_size;
  for (size_t done = 0; done < size;) {
    const size_t length = sbl_size_min(size - done, group_size - writer->waiting_size);
    memcpy(writer->waiting + writer->waiting_size, bytes + done, length);
    writer->waiting_size += length;
    done += length;
    if (writer->waiting_size == group_size)
      SBL_TRY(flush(writer));
  }
  return SABLE_OK;
}

static sable_status check_open(const sable_record_writer *writer) {
  if (!writer || !writer->table.file)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the record writer %s",
                    writer ? "has been committed, or has failed" : "is NULL");
  return SABLE_OK;
}

sable_status sable_record_writer_add(sable_record_writer *writer, const void *bytes, size_t size) {
  SBL_TRY(check_open(writer));
  const sable_status status = take_bytes(writer, bytes, size);
  if (status != SABLE_OK)
    sbl_sealed_writer_clear(&writer->table);
  return status;
}

static sable_status end_file(sable_record_writer *writer) {
  SBL_TRY(sbl_message_check_size(&writer->message, writer->added_size));
  if (writer->waiting_size > 0)
    SBL_TRY(flush(writer));
  return sbl_sealed_writer_commit(&writer->table);
}

sable_status sable_record_writer_commit(sable_record_writer *writer) {
  SBL_TRY(check_open(writer));
  const sable_status status = end_file(writer);
  sbl_sealed_writer_clear(&writer->table);
  return status;
}

sable_status sable_transcipher_table(sable_transcipher *transcipher, const char *path,
                                     const sable_records *records, const void *bytes, size_t size) {
  sbl_message message;
  const sable_schema *schema = NULL;
  sable_record_writer *writer = NULL;
  SBL_TRY(sbl_message_init_whole(&message, &schema, records, bytes, size));
  SBL_TRY(sable_record_writer_open(transcipher, &writer, path, records, size));
  sable_status status = sable_record_writer_add(writer, bytes, size);
  if (status == SABLE_OK)
    status = sable_record_writer_commit(writer);
  sable_record_writer_free(writer);
  return status;
}
