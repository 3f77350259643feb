/* A binomial tree. In the round of distance d = 1, 2, 4, ... each odd multiple of d sends all that
 * it has to the rank d below it, whose rows come just before its own. */
#include "merge.h"

#include <stdlib.h>

#include "cli.h"

typedef enum role { ROLE_IDLE, ROLE_SENDER, ROLE_RECEIVER } role;

typedef struct transfer {
  role role;
  int peer;
  void *bytes;
  size_t size;
} transfer;

static transfer plan_round(ranks_place place, int distance) {
  if (place.rank % (2 * distance) == distance)
    return (transfer){ROLE_SENDER, .peer = place.rank - distance};
  if (place.rank % (2 * distance) == 0 && place.rank + distance < place.count)
    return (transfer){ROLE_RECEIVER, .peer = place.rank + distance};
  return (transfer){.role = ROLE_IDLE};
}

static int make_room(transfer *message) {
  message->bytes = malloc(message->size);
  if (!message->bytes)
    return CLI_FAIL("out of memory for a partial result of %s; select fewer columns",
                    cli_format_size(message->size).text);
  return CLI_DONE;
}

/* The size is always sent, since the receiver waits for it. It is 0 after a failure. */
static int offer(transfer *message, const sable_partial *partial) {
  const sable_status measured = sable_partial_size(&message->size, partial);
  ranks_send(&message->size, sizeof message->size, message->peer);
  CLI_TRY(cli_check(measured));
  CLI_TRY(make_room(message));
  return cli_check(sable_partial_to_bytes(message->bytes, message->size, partial));
}

static int await(transfer *message) {
  ranks_receive(&message->size, sizeof message->size, message->peer);
  return message->size > 0 ? make_room(message) : CLI_DONE;
}

static int prepare(transfer *message, const sable_partial *partial) {
  if (message->role == ROLE_IDLE)
    return CLI_DONE;
  return message->role == ROLE_SENDER ? offer(message, partial) : await(message);
}

static int take(sable_partial *partial, transfer *message) {
  sable_partial *other = NULL;
  ranks_receive(message->bytes, message->size, message->peer);
  sable_status status = sable_partial_from_bytes(&other, message->bytes, message->size);
  free(message->bytes); /* before merging makes another copy */
  message->bytes = NULL;
  if (status == SABLE_OK)
    status = sable_partial_merge(partial, other);
  sable_partial_free(other);
  return status == SABLE_OK ? CLI_DONE
                            : CLI_FAIL("from rank %d: %s", message->peer, sable_last_error());
}

static int deliver(sable_partial **partial, transfer *message) {
  if (message->role == ROLE_RECEIVER)
    return take(*partial, message);
  if (message->role == ROLE_SENDER) {
    sable_partial_free(*partial);
    *partial = NULL;
    ranks_send(message->bytes, message->size, message->peer);
  }
  return CLI_DONE;
}

int merge_at_first_rank(sable_partial **partial, ranks_place place) {
  int status = CLI_DONE;
  for (int distance = 1; status == CLI_DONE && distance < place.count; distance *= 2) {
    transfer message = plan_round(place, distance);
    status = ranks_agree(prepare(&message, *partial));
    if (status == CLI_DONE)
      status = ranks_agree(deliver(partial, &message));
    free(message.bytes);
  }
  return status;
}
