#include "streams.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include <openssl/crypto.h>

enum { MAX_STREAMS_OF_DEVICE = 16 };

struct pooled_stream {
  sable_stream *stream;
  pthread_mutex_t turn;
  size_t user_count;
  pooled_stream *next;
};

/* Only this process takes the locks, so a child never waits for a thread that it does not have. */
static _Atomic pid_t driver_owner;
static atomic_bool exiting;
static pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;
static pooled_stream *pool;

static bool owns_driver(void) {
  return driver_owner == getpid();
}

bool streams_claim_driver(void) {
  pid_t nobody = 0;
  if (!driver_owner)
    (void)atomic_compare_exchange_strong(&driver_owner, &nobody, getpid());
  return owns_driver() && !exiting;
}

void streams_free_idle(void) {
  if (!owns_driver() || exiting)
    return;
  (void)pthread_mutex_lock(&pool_lock);
  for (pooled_stream **link = &pool; *link;) {
    pooled_stream *entry = *link;
    if (entry->user_count) {
      link = &entry->next;
      continue;
    }
    *link = entry->next;
    sable_stream_free(entry->stream);
    (void)pthread_mutex_destroy(&entry->turn);
    OPENSSL_free(entry);
  }
  (void)pthread_mutex_unlock(&pool_lock);
}

static void leave_driver(void) {
  streams_free_idle();
  exiting = true;
}

/* Exit handlers run last to first: this one, then the driver's, and only then OpenSSL's, which
 * would be too late to free a stream. */
static void register_exit_handler(void) {
  (void)atexit(leave_driver);
}

static sable_status add_stream(pooled_stream **added, sable_device *device) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pooled_stream *entry = OPENSSL_zalloc(sizeof *entry);
  const sable_status status =
      entry ? sable_stream_create(device, &entry->stream) : SABLE_ERROR_MEMORY;
  if (status != SABLE_OK) {
    OPENSSL_free(entry);
    return status;
  }
  /* The program's threads are its own affair, and OpenMP's would hang a child of fork(). */
  sable_stream_set_threads(entry->stream, 1);
  (void)pthread_mutex_init(&entry->turn, NULL);
  (void)pthread_once(&once, register_exit_handler);
  entry->next = pool;
  *added = pool = entry;
  return SABLE_OK;
}

sable_status streams_join(pooled_stream **joined, sable_device *device) {
  pooled_stream *best = NULL;
  size_t count = 0;
  sable_status status = SABLE_OK;
  (void)pthread_mutex_lock(&pool_lock);
  for (pooled_stream *entry = pool; entry; entry = entry->next) {
    if (sable_stream_device(entry->stream) != device)
      continue;
    count++;
    if (!best || entry->user_count < best->user_count)
      best = entry;
  }
  if (!best || (best->user_count && count < MAX_STREAMS_OF_DEVICE))
    status = add_stream(&best, device);
  if (status == SABLE_OK) {
    best->user_count++;
    *joined = best;
  }
  (void)pthread_mutex_unlock(&pool_lock);
  return status;
}

sable_stream *streams_lock(pooled_stream *joined) {
  if (!joined || !owns_driver())
    return NULL;
  (void)pthread_mutex_lock(&joined->turn);
  return joined->stream;
}

void streams_unlock(pooled_stream *joined) {
  if (joined && owns_driver())
    (void)pthread_mutex_unlock(&joined->turn);
}

void streams_leave(pooled_stream *joined) {
  if (!joined || !owns_driver())
    return;
  (void)pthread_mutex_lock(&pool_lock);
  joined->user_count--;
  (void)pthread_mutex_unlock(&pool_lock);
}
