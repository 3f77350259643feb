/* Makes allocations fail. The library's objects are linked into the program with their allocators
 * wrapped, so the released library has no hook. */
#ifndef TESTS_FAULTS_INJECTOR_H
#define TESTS_FAULTS_INJECTOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "sable/device.h"

/* ---- injector.c: which allocation fails ---- */

/* Two allocations are alike if their innermost `frame_count` callers are. Of those that are alike
 * within one call of the library, the first `repeat_count` fail, each once. */
typedef struct thoroughness {
  int frame_count;
  unsigned repeat_count;
} thoroughness;

typedef struct tally {
  size_t failed;      /* allocations that were made to fail */
  size_t passed_over; /* repeats that never failed */
} tally;

/* Forgets what has failed. */
void injector_reset(thoroughness level);
tally injector_tally(void);

/* Between these two, the first allocation that has never failed does. Returns whether one did. */
void injector_arm(void);
bool injector_disarm(void);

void injector_print_last_stack(void);

/* Gets the addresses of every stack that fails, for coverage.sh. */
extern FILE *injector_log;

/* What an allocator asks first. It sets errno. */
bool injector_refuses(void);

/* The same for what is asked so often that only its first caller can tell it apart. */
bool injector_refuses_at(const void *caller);

/* How deep this thread is in a device's allocator, whose own allocations are alike for all users
 * and may stay in its pool. */
extern _Thread_local int injector_pool_depth;

/* ---- allocators.c: the wrappers, and what they have handed out ---- */

/* Call this before any other use of libcrypto. */
void allocators_wrap_libcrypto(void);
void allocators_wrap_device(sable_device *device);

/* Blocks of memory, streams and events. */
size_t allocators_live_count(void);

#endif
