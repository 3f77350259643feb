/* Whether a call goes to the CPU or to the device. */
#ifndef PROVIDER_ROUTE_H
#define PROVIDER_ROUTE_H

#include "context.h"

/* Picks the side for a call of this size; for the device, the context then has a stream there.
 * Fails if a device that was named cannot be used. */
bool route_call(cipher_context *context, work_side *side, size_t size);

#endif
