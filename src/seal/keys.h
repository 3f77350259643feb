/* SEAL's keys, which rest in host memory and are copied to each device that uses them. */
#ifndef SBL_SEAL_KEYS_H
#define SBL_SEAL_KEYS_H

#include <pthread.h>

#include "seal/context.h"
#include "seal/format/objects.h"

/* The one public or relinearization key, or all Galois keys. */
typedef struct sbl_seal_keys {
  sable_seal_context *context;
  sbl_seal_key_list list;
  size_t key_size;      /* in bytes */
  uint32_t *routes;     /* for Galois keys; see sbl_seal_plan_routes */
  pthread_mutex_t lock; /* for the copies */
  struct sbl_seal_key_copies *copies;
} sbl_seal_keys;

/* A handle, NULL too, as its keys. */
#define SBL_SEAL_KEYS(handle) ((const sbl_seal_keys *)(handle))

/* Refuses NULL, and other parameters. */
sable_status sbl_seal_keys_check(const sbl_seal_keys *keys, const sable_seal_context *context);

/* One key on the stream's device. Only its first use there waits. */
sable_status sbl_seal_key_on_device(sable_stream *stream, sable_buffer *words,
                                    const sbl_seal_keys *keys, size_t index);
sable_status sbl_seal_switch_key(sable_stream *stream, sable_switch_key *key,
                                 const sbl_seal_keys *keys, size_t index);

/* Finds the fewest Galois keys that make up each automorphism. */
sable_status sbl_seal_plan_routes(sbl_seal_keys *keys);

#endif
