#include "table/totals.h"

#include "base/memory.h"
#include "base/status.h"

#define TOTAL_TAG SBL_TAG('T', 'O', 'T', 'L')

enum { MAX_TOTAL_SIZE = 1 << 28 };

sable_status sbl_totals_create(sbl_sealed **totals, size_t count) {
  *totals = sbl_alloc(count, sizeof **totals);
  return *totals ? SABLE_OK : SABLE_ERROR_MEMORY;
}

sable_status sbl_totals_copy(sbl_sealed **totals, const sbl_sealed *from, size_t count) {
  SBL_TRY(sbl_totals_create(totals, count));
  for (size_t i = 0; i < count; i++)
    SBL_TRY(sbl_sealed_copy(&(*totals)[i], from[i].bytes, from[i].size));
  return SABLE_OK;
}

sable_status sbl_totals_read(sbl_sealed **totals, size_t count, const sbl_reader *reader,
                             size_t first_section) {
  SBL_TRY(sbl_totals_create(totals, count));
  for (size_t i = 0; i < count; i++)
    SBL_TRY(sbl_reader_load(reader, &(*totals)[i].bytes, &(*totals)[i].size, first_section + i,
                            TOTAL_TAG, MAX_TOTAL_SIZE));
  return SABLE_OK;
}

sable_status sbl_totals_write(sbl_writer *writer, const sbl_sealed *totals, size_t count) {
  for (size_t i = 0; i < count; i++)
    SBL_TRY(sbl_writer_add(writer, TOTAL_TAG, totals[i].bytes, totals[i].size));
  return SABLE_OK;
}

void sbl_totals_free(sbl_sealed *totals, size_t count) {
  for (size_t i = 0; totals && i < count; i++)
    sbl_free(totals[i].bytes);
  sbl_free(totals);
}

sable_status sbl_totals_file_load(const char *path, sable_file_kind kind,
                                  sable_status (*read_sections)(void *object,
                                                                const sbl_reader *reader),
                                  void *object) {
  sbl_reader *reader = NULL;
  SBL_TRY(sbl_reader_open_kind(&reader, path, kind));
  const sable_status status = read_sections(object, reader);
  sbl_reader_free(reader);
  return status;
}
