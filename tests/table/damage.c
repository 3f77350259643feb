#include "table/damage.h"

#include "base/memory.h"
#include "support/check.h"

const char *copy_damaged(const sbl_reader *reader, damage change) {
  const char *path = test_path("damaged.sable");
  sbl_writer *writer = NULL;
  assert_ok(sbl_writer_open(&writer, path, reader->kind, &reader->owner, false));
  for (size_t i = 0; i < reader->section_count; i++) {
    uint8_t *bytes = NULL;
    size_t size = 0;
    const uint32_t tag = reader->sections[i].tag;
    assert_ok(sbl_reader_load(reader, &bytes, &size, i, tag, SIZE_MAX));
    if (i == change.changed)
      bytes[change.offset] ^= change.flipped_bits;
    if (i - change.first_dropped >= change.dropped_count)
      assert_ok(sbl_writer_add(writer, tag, bytes, size));
    sbl_free(bytes);
  }
  assert_ok(sbl_writer_commit(writer));
  sbl_writer_free(writer);
  return path;
}
