#include "injector.h"

#include <errno.h>
#include <execinfo.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FRAMES = 64, POOL_FRAMES = 4, SLOT_COUNT = 1 << 16 };

typedef struct stack_record {
  uint64_t hash; /* 0 in a free slot */
  unsigned failed_count;
  unsigned attempt; /* the last that came here, */
  unsigned visits;  /* and how often it did */
} stack_record;

FILE *injector_log;
_Thread_local int injector_pool_depth;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static stack_record records[SLOT_COUNT];
static thoroughness wanted;
static tally counts;
static unsigned attempt;
static size_t passed_over; /* in this attempt */
static bool armed;
static void *frames[MOST_FRAMES];
static int frame_count;

void injector_reset(thoroughness level) {
  memset(records, 0, sizeof records);
  wanted = level;
  counts = (tally){0};
}

tally injector_tally(void) {
  return counts;
}

void injector_arm(void) {
  attempt++;
  passed_over = 0;
  armed = true;
}

bool injector_disarm(void) {
  const bool fired = !armed;
  armed = false;
  counts.failed += fired;
  counts.passed_over += fired ? 0 : passed_over;
  return fired;
}

static stack_record *record_of_stack(const void *caller) {
  const int most = injector_pool_depth > 0 ? POOL_FRAMES : wanted.frame_count + 2;
  frames[0] = (void *)caller;
  frame_count = caller ? 1 : backtrace(frames, most < MOST_FRAMES ? most : MOST_FRAMES);
  uint64_t hash = 1;
  for (int i = 0; i < frame_count; i++)
    hash = ((hash ^ hash >> 29) + (uintptr_t)frames[i]) * 0x9e3779b97f4a7c15 | 1;
  size_t slot = hash >> 48;
  while (records[slot].hash && records[slot].hash != hash)
    slot = (slot + 1) % SLOT_COUNT;
  records[slot].hash = hash;
  return &records[slot];
}

static bool is_next(const void *caller) {
  stack_record *record = record_of_stack(caller);
  record->visits = record->attempt == attempt ? record->visits + 1 : 1;
  record->attempt = attempt;
  if (record->visits <= record->failed_count)
    return false;
  if (record->failed_count == wanted.repeat_count) {
    passed_over += !caller;
    return false;
  }
  record->failed_count++;
  frame_count = backtrace(frames, MOST_FRAMES);
  for (int i = 0; injector_log && i < frame_count; i++)
    (void)fprintf(injector_log, "%zx\n", (size_t)frames[i]);
  return true;
}

bool injector_refuses_at(const void *caller) {
  (void)pthread_mutex_lock(&lock);
  const bool refused = armed && is_next(caller);
  armed = armed && !refused;
  (void)pthread_mutex_unlock(&lock);
  if (refused)
    errno = ENOMEM;
  return refused;
}

bool injector_refuses(void) {
  return injector_refuses_at(NULL);
}

void injector_print_last_stack(void) {
  (void)fprintf(stderr, "  the allocation: addr2line -fps -e %s", program_invocation_name);
  for (int i = 1; i < frame_count; i++)
    (void)fprintf(stderr, " %zx", (size_t)frames[i] - 1);
  (void)fputc('\n', stderr);
}
