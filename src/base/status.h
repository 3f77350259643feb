/* Setting and passing on failures. Names that are internal to the library begin with sbl_. */
#ifndef SBL_BASE_STATUS_H
#define SBL_BASE_STATUS_H

#include <stddef.h>

#include "sable/status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Sets this thread's message. An argument may be sable_last_error(), to put context before it. */
void sbl_set_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Sets the message and gives the status. A macro, so that analysers see that it is a failure. */
#define SBL_FAIL(status, ...) (sbl_set_error(__VA_ARGS__), (sable_status)(status))

/* Returns from the calling function if the call fails. */
#define SBL_TRY(call)                                                                              \
  do {                                                                                             \
    const sable_status sbl_tried = (call);                                                         \
    if (sbl_tried != SABLE_OK)                                                                     \
      return sbl_tried;                                                                            \
  } while (0)

/* Returns from a public function if one of its required pointers is NULL. */
#define SBL_REQUIRE(pointer)                                                                       \
  do {                                                                                             \
    if (!(pointer))                                                                                \
      return SBL_FAIL(SABLE_ERROR_ARGUMENT, "%s: %s is NULL", __func__, #pointer);                 \
  } while (0)

/* Copies in a caller's struct that begins with `size_t struct_size`. Fields that the caller's
 * version lacks become zero; so does everything if `theirs` is NULL. */
sable_status sbl_struct_read(void *ours, size_t our_size, const void *theirs);

/* Copies out as much of such a struct as the caller's version holds. */
sable_status sbl_struct_write(void *theirs, const void *ours, size_t our_size);

#ifdef __cplusplus
}
#endif
#endif
