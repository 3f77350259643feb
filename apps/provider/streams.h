/* The process's GPU streams, each with its staging buffers. A context keeps to one stream, since
 * its key lives on the device in that stream's order. Past a few contexts, they take turns. */
#ifndef PROVIDER_STREAMS_H
#define PROVIDER_STREAMS_H

#include "sable/device.h"

typedef struct pooled_stream pooled_stream;

/* Comes before any use of a GPU driver. False in a child that was forked after such a use, where
 * the driver cannot work, and once the process is exiting. */
bool streams_claim_driver(void);

/* Takes a share in the device's least used stream. SABLE_ERROR_MEMORY may come without a message.
 */
sable_status streams_join(pooled_stream **joined, sable_device *device);

/* Waits until no other thread is using the stream. These three do nothing with NULL, or in a
 * child of the process that joined. */
sable_stream *streams_lock(pooled_stream *joined);
void streams_unlock(pooled_stream *joined);
void streams_leave(pooled_stream *joined);

/* Frees the streams that no context has joined, which wipes their staging buffers. */
void streams_free_idle(void);

#endif
