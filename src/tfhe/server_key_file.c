/* A server key's file. Each part is a section with its seed, and then its bodies in slices, which
 * threads read and verify side by side, straight into the key. */
#include "base/size.h"
#include "base/status.h"
#include "tfhe/server_key.h"
#include "tfhe/workers.h"

#define SEED_TAG SBL_TAG('S', 'E', 'E', 'D')

enum { SLICE_SIZE = 2 << 20 };

static const uint32_t part_tags[SBL_TFHE_PART_COUNT] = {
    [SBL_TFHE_KEYSWITCH_PART] = SBL_TAG('K', 'S', 'W', 'K'),
    [SBL_TFHE_BOOTSTRAP_PART] = SBL_TAG('B', 'O', 'O', 'T')};

static size_t slice_count(size_t part_size) {
  return sbl_divide_up(part_size, SLICE_SIZE);
}

static size_t slice_size(size_t part_size, size_t slice) {
  return sbl_size_min(SLICE_SIZE, part_size - slice * SLICE_SIZE);
}

sable_status sbl_tfhe_server_key_write(sbl_writer *writer, const sbl_key *common) {
  const sbl_tfhe_server_key *key = (const sbl_tfhe_server_key *)common;
  for (size_t i = 0; i < SBL_TFHE_PART_COUNT; i++) {
    const sbl_seeded_part *part = &key->parts[i];
    SBL_TRY(sbl_writer_add(writer, SEED_TAG, &part->seed, sizeof part->seed));
    for (size_t slice = 0; slice < slice_count(part->size); slice++)
      SBL_TRY(sbl_writer_add(writer, part_tags[i], part->bodies + slice * SLICE_SIZE,
                             slice_size(part->size, slice)));
  }
  return SABLE_OK;
}

/* Whether the file really holds as much as its parameters would have us allocate. */
static bool sections_fit(const sbl_reader *reader, const sbl_tfhe_set *set) {
  size_t section = 0;
  for (sbl_tfhe_part part = 0; part < SBL_TFHE_PART_COUNT; part++) {
    const size_t size = sbl_tfhe_part_size(set, part);
    section++;
    for (size_t slice = 0; slice < slice_count(size); slice++, section++)
      if (section >= reader->section_count ||
          reader->sections[section].size != slice_size(size, slice))
        return false;
  }
  return section == reader->section_count;
}

typedef struct part_reading {
  const sbl_reader *reader;
  const sbl_seeded_part *part;
  size_t first_section;
  uint32_t tag;
} part_reading;

static sable_status read_slices(const sbl_worker *worker, const void *context, size_t first,
                                size_t count) {
  (void)worker;
  const part_reading *job = context;
  for (size_t slice = first; slice < first + count; slice++)
    SBL_TRY(sbl_reader_read(job->reader, job->part->bodies + slice * SLICE_SIZE,
                            slice_size(job->part->size, slice), job->first_section + slice,
                            job->tag));
  return SABLE_OK;
}

static sable_status read_parts(sbl_tfhe_server_key *key, const void *reader) {
  size_t section = 0;
  for (size_t i = 0; i < SBL_TFHE_PART_COUNT; i++) {
    sbl_seeded_part *part = &key->parts[i];
    SBL_TRY(sbl_reader_read(reader, &part->seed, sizeof part->seed, section++, SEED_TAG));
    const part_reading job = {reader, part, section, part_tags[i]};
    SBL_TRY(sbl_workers_run(&(sbl_work){.run = read_slices,
                                        .context = &job,
                                        .item_count = slice_count(part->size),
                                        .batch_size = 1}));
    section += slice_count(part->size);
  }
  return SABLE_OK;
}

sable_status sbl_tfhe_server_key_read(sable_server_key **key, const sbl_reader *reader) {
  sbl_tfhe_set set;
  SBL_TRY(sbl_tfhe_set_of_owner(&set, &reader->owner, reader->path));
  if (!sections_fit(reader, &set))
    return SBL_DAMAGED(reader, "the key's size does not fit its parameters");
  return sbl_tfhe_server_key_create(key, &reader->owner, &set, read_parts, reader);
}
