#include "team.h"

#include <pthread.h>
#include <stdio.h>

typedef struct member {
  pthread_t thread;
  pthread_barrier_t *start;
  team_task *task;
  uint32_t index;
  sable_status status;
  char message[512];
} member;

static void *run_member(void *argument) {
  member *self = argument;
  sable_stream *stream = NULL;
  sable_device *device = sable_stream_device(test_stream);
  self->status = sable_stream_open(&stream, sable_device_name(device));
  /* The device is idle, but compute-sanitizer credits a wait only to the streams that exist. */
  if (self->status == SABLE_OK)
    self->status = sable_device_wait(device);
  (void)pthread_barrier_wait(self->start);
  if (self->status == SABLE_OK)
    self->status = self->task(stream, self->index);
  (void)snprintf(self->message, sizeof self->message, "%s", sable_last_error());
  sable_stream_free(stream);
  return NULL;
}

void team_run(team_task *task) {
  pthread_barrier_t start;
  member members[TEAM_SIZE];
  assert_ok(sable_stream_wait(test_stream));
  assert_int_equal(pthread_barrier_init(&start, NULL, TEAM_SIZE), 0);
  for (uint32_t i = 0; i < TEAM_SIZE; i++) {
    members[i] = (member){.start = &start, .task = task, .index = i};
    assert_int_equal(pthread_create(&members[i].thread, NULL, run_member, &members[i]), 0);
  }
  for (uint32_t i = 0; i < TEAM_SIZE; i++)
    assert_int_equal(pthread_join(members[i].thread, NULL), 0);
  assert_int_equal(pthread_barrier_destroy(&start), 0);
  for (uint32_t i = 0; i < TEAM_SIZE; i++)
    if (members[i].status != SABLE_OK)
      fail_msg("thread %u: %s", i, members[i].message);
}

bool team_has_gpu(void) {
  return sable_device_is_gpu(sable_stream_device(test_stream));
}
