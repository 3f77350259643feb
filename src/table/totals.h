/* What partial results and results share: arrays of sealed totals, and their files. Such a file
 * has one section that describes it, and then one for each total. */
#ifndef SBL_TABLE_TOTALS_H
#define SBL_TABLE_TOTALS_H

#include "table/table.h"

#define SBL_QUERY_TAG SBL_TAG('Q', 'U', 'R', 'Y')

enum { SBL_MAX_DESCRIPTION_SIZE = 1 << 24 };

/* Each allocates `*totals`, which the caller frees even on failure. */
sable_status sbl_totals_create(sbl_sealed **totals, size_t count);
sable_status sbl_totals_copy(sbl_sealed **totals, const sbl_sealed *from, size_t count);
sable_status sbl_totals_read(sbl_sealed **totals, size_t count, const sbl_reader *reader,
                             size_t first_section);

sable_status sbl_totals_write(sbl_writer *writer, const sbl_sealed *totals, size_t count);
void sbl_totals_free(sbl_sealed *totals, size_t count); /* NULL is allowed */

/* Reads a whole file, whose sections the given function handles. */
sable_status sbl_totals_file_load(const char *path, sable_file_kind kind,
                                  sable_status (*read_sections)(void *object,
                                                                const sbl_reader *reader),
                                  void *object);

#endif
