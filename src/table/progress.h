#ifndef SBL_TABLE_PROGRESS_H
#define SBL_TABLE_PROGRESS_H

#include "base/status.h"
#include "sable/table.h"

typedef struct sbl_progress {
  sable_row_progress *callback; /* may be NULL */
  void *context;
  uint64_t done;
  uint64_t total;
} sbl_progress;

static inline sable_status sbl_progress_report(const sbl_progress *progress) {
  if (progress->callback && !progress->callback(progress->context, progress->done, progress->total))
    return SBL_FAIL(SABLE_ERROR_CANCELLED, "stopped before the end; nothing was written");
  return SABLE_OK;
}

#endif
