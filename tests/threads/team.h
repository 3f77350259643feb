/* Eight threads with a stream each, which all begin a task at the same moment. */
#ifndef TESTS_THREADS_TEAM_H
#define TESTS_THREADS_TEAM_H

#include "base/status.h"
#include "support/check.h"

enum { TEAM_SIZE = 8 };

/* cmocka's checks are for the main thread, so a task reports by its status. */
typedef sable_status team_task(sable_stream *stream, uint32_t member);

#define TASK_EXPECT(condition)                                                                     \
  SBL_TRY((condition) ? SABLE_OK                                                                   \
                      : SBL_FAIL(SABLE_ERROR_DATA, "line %d: %s is false", __LINE__, #condition))

/* Waits for test_stream, and runs the task on new streams of its device. Locks that threads pass
 * one after another hide races from ThreadSanitizer, so give each first use a task of its own. */
void team_run(team_task *task);

bool team_has_gpu(void);

#endif
