#include "cipher/staging.h"

#include <string.h>

#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"
#include "device/device.h"

enum {
  LANE_COUNT = 4,
  /* Nothing overlaps the first piece's arrival or the last one's return, so a call is cut into
   * this many, as long as each is worth the fixed cost of queueing it. */
  WANTED_PIECES = 8,
  SMALL_PIECE = 512 << 10,
  SMALLEST_BUFFER = 64 << 10,
  SHARED_COPY = 256 << 10, /* from here on, threads share a copy */
  PAGE = 4096
};

typedef struct staging_lane {
  sable_stream *stream;
  sable_buffer in;
  sable_buffer out;
  sable_buffer pinned; /* holds a piece on its way there, and then on its way back */
  bool busy;
  sable_buffer owed; /* ordinary memory that awaits the contents of `pinned` */
} staging_lane;

/* The first lane runs on the stream that owns them all. If a call has several pieces, each
 * direction's copies queue on a stream of their own, which keeps the link busiest. */
struct sbl_staging {
  staging_lane lanes[LANE_COUNT];
  sable_stream *arrivals;
  sable_stream *departures;
  sable_event *handover;
};

typedef struct call_route {
  sable_buffer out;
  sable_buffer in;
  bool bounces_out; /* whether it is ordinary memory, which goes through `pinned` */
  bool bounces_in;
  size_t piece_size;
  size_t buffer_size;
  int thread_count;
} call_route;

/* ---- The lanes ---- */

static void free_pinned(staging_lane *lane) {
  if (lane->pinned.address)
    sbl_wipe(lane->pinned.address, lane->pinned.size);
  sable_pinned_free(lane->stream->device, lane->pinned.address);
  lane->pinned = (sable_buffer){0};
}

static void free_staging(sable_stream *stream) {
  for (size_t i = 0; i < LANE_COUNT && stream->staging->lanes[i].stream; i++) {
    staging_lane *lane = &stream->staging->lanes[i];
    free_pinned(lane);
    sbl_scratch_free(lane->stream, &lane->in);
    sbl_scratch_free(lane->stream, &lane->out);
    if (i > 0)
      sable_stream_free(lane->stream);
  }
  (void)sable_stream_wait(stream);
  sable_stream_free(stream->staging->arrivals);
  sable_stream_free(stream->staging->departures);
  sable_event_free(stream->staging->handover);
  sbl_free(stream->staging);
  stream->staging = NULL;
}

static sable_status create_staging(sable_stream *stream) {
  stream->staging = sbl_alloc(1, sizeof *stream->staging);
  if (!stream->staging)
    return SABLE_ERROR_MEMORY;
  stream->staging->lanes[0].stream = stream;
  stream->free_staging = free_staging;
  return SABLE_OK;
}

static sable_status reserve(sable_stream *stream, sable_buffer *buffer, size_t size) {
  if (buffer->size >= size)
    return SABLE_OK;
  sbl_scratch_free(stream, buffer);
  return sable_buffer_alloc(stream, buffer, size);
}

static sable_status equip(sable_stream *owner, staging_lane *lane, const call_route *route) {
  if (!lane->stream)
    SBL_TRY(sable_stream_create(owner->device, &lane->stream));
  lane->stream->budget = owner->budget;
  if (!route->in.device)
    SBL_TRY(reserve(lane->stream, &lane->in, route->buffer_size));
  if (route->out.address && !route->out.device)
    SBL_TRY(reserve(lane->stream, &lane->out, route->buffer_size));
  if ((route->bounces_in || route->bounces_out) && lane->pinned.size < route->buffer_size) {
    free_pinned(lane);
    SBL_TRY(sable_pinned_alloc(owner->device, &lane->pinned.address, route->buffer_size));
    lane->pinned.size = route->buffer_size;
  }
  return SABLE_OK;
}

static sable_status equip_link(struct sbl_staging *staging, sable_device *device) {
  if (!staging->arrivals)
    SBL_TRY(sable_stream_create(device, &staging->arrivals));
  if (!staging->departures)
    SBL_TRY(sable_stream_create(device, &staging->departures));
  return staging->handover ? SABLE_OK : sbl_event_create_untimed(device, &staging->handover);
}

/* ---- A piece's way ---- */

/* What is queued on `to` from now on comes after what is queued on `from`. */
static sable_status hand_over(const struct sbl_staging *staging, sable_stream *to,
                              sable_stream *from) {
  if (to == from)
    return SABLE_OK;
  SBL_TRY(sable_event_record(from, staging->handover));
  return sable_stream_wait_event(to, staging->handover);
}

/* One core copies at a fraction of the link's speed. */
static void copy_with_threads(void *to, const void *from, size_t size, int thread_count) {
  if (size < SHARED_COPY) {
    memcpy(to, from, size);
    return;
  }
  const size_t share = sbl_round_up(sbl_divide_up(size, (size_t)thread_count), PAGE);
#pragma omp parallel for num_threads(thread_count) schedule(static)
  for (size_t start = 0; start < size; start += share)
    memcpy((char *)to + start, (const char *)from + start, sbl_size_min(share, size - start));
}

static sable_status drain(staging_lane *lane, const call_route *route) {
  if (!lane->busy)
    return SABLE_OK;
  const sable_buffer owed = lane->owed;
  lane->busy = false;
  lane->owed = (sable_buffer){0};
  SBL_TRY(sable_stream_wait(lane->stream));
  if (owed.size)
    copy_with_threads(owed.address, lane->pinned.address, owed.size, route->thread_count);
  return SABLE_OK;
}

static sable_status send(const struct sbl_staging *staging, staging_lane *lane,
                         const call_route *route, const sbl_staged_work *work, size_t offset,
                         size_t size) {
  const sable_buffer in = sbl_data_part(route->in, offset, size);
  const sable_buffer out = sbl_data_part(route->out, offset, size);
  const bool returns = out.address && !out.device;
  const sbl_piece piece = {lane->stream, returns ? lane->out.address : out.address,
                           in.device ? in.address : lane->in.address, size, in};
  const bool alone = route->piece_size >= route->in.size;
  sable_stream *arrivals = alone ? lane->stream : staging->arrivals;
  sable_stream *departures = alone ? lane->stream : staging->departures;
  if (!alone) /* until its buffers are free; the other lanes keep the link busy meanwhile */
    SBL_TRY(sable_stream_wait(lane->stream));
  lane->busy = true;
  if (route->bounces_in)
    copy_with_threads(lane->pinned.address, in.address, size, route->thread_count);
  if (!in.device) {
    SBL_TRY(sable_buffer_write(arrivals, lane->in,
                               route->bounces_in ? lane->pinned.address : in.address, size));
    SBL_TRY(hand_over(staging, lane->stream, arrivals));
  }
  SBL_TRY(work->launch(work->context, &piece));
  if (returns) {
    SBL_TRY(hand_over(staging, departures, lane->stream));
    SBL_TRY(sable_buffer_read(departures, route->bounces_out ? lane->pinned.address : out.address,
                              size, lane->out));
    SBL_TRY(hand_over(staging, lane->stream, departures));
  }
  if (route->bounces_out)
    lane->owed = out;
  return SABLE_OK;
}

static sable_status send_all(sable_stream *stream, const call_route *route,
                             const sbl_staged_work *work, size_t *piece_count) {
  if (route->piece_size < route->in.size) {
    SBL_TRY(equip_link(stream->staging, stream->device));
    SBL_TRY(sable_stream_wait(stream)); /* the other lanes need what is queued, such as a key */
  }
  for (size_t done = 0; done < route->in.size; ++*piece_count) {
    const size_t most = sbl_size_min(route->piece_size, route->in.size - done);
    const size_t size = work->cut ? work->cut(work->context, most) : most;
    staging_lane *lane = &stream->staging->lanes[*piece_count % LANE_COUNT];
    if (route->bounces_in || route->bounces_out)
      SBL_TRY(drain(lane, route));
    SBL_TRY(equip(stream, lane, route));
    SBL_TRY(send(stream->staging, lane, route, work, done, size));
    done += size;
  }
  return SABLE_OK;
}

/* ---- A whole call ---- */

static bool is_host_memory(sable_buffer data) {
  return data.address && !data.device;
}

static bool is_ordinary(sable_device *device, sable_buffer data) {
  return is_host_memory(data) && !(device->runtime->is_pinned &&
                                   device->runtime->is_pinned(device, data.address, data.size));
}

size_t sbl_piece_size(const sbl_staged_work *work, sable_buffer out, sable_buffer in) {
  if (!is_host_memory(out) && !is_host_memory(in))
    return in.size;
  const size_t wanted = sbl_size_max(sbl_divide_up(in.size, WANTED_PIECES), SMALL_PIECE);
  const size_t most = sbl_size_max(work->staging_size / work->unit, 1) * work->unit;
  return sbl_size_min(sbl_size_min(sbl_round_up(wanted, work->unit), most), in.size);
}

/* Buffers grow by doubling, since pinning memory takes milliseconds. */
static size_t buffer_size_for(const sbl_staged_work *work, size_t piece_size) {
  size_t size = SMALLEST_BUFFER;
  while (size < piece_size)
    size = sbl_size_multiply(size, 2);
  return sbl_size_min(size, sbl_size_max(work->staging_size, piece_size));
}

sable_status sbl_stage(sable_stream *stream, const sbl_staged_work *work, sable_buffer out,
                       sable_buffer in) {
  if (!is_host_memory(out) && !is_host_memory(in))
    return work->launch(work->context, &(sbl_piece){stream, out.address, in.address, in.size, in});
  if (!stream->staging)
    SBL_TRY(create_staging(stream));
  const size_t piece_size = sbl_piece_size(work, out, in);
  const call_route route = {.out = out,
                            .in = in,
                            .bounces_out = is_ordinary(stream->device, out),
                            .bounces_in = is_ordinary(stream->device, in),
                            .piece_size = piece_size,
                            .buffer_size = buffer_size_for(work, piece_size),
                            .thread_count = stream->thread_count};
  size_t piece_count = 0;
  sable_status status = send_all(stream, &route, work, &piece_count);
  for (size_t i = 0; i < LANE_COUNT; i++) { /* after a failure too: they use the caller's memory */
    const sable_status drained =
        drain(&stream->staging->lanes[(piece_count + i) % LANE_COUNT], &route);
    status = status == SABLE_OK ? drained : status;
  }
  return status;
}
