#include "ring/encoding.h"

#include <math.h>
#include <omp.h>
#include <string.h>

#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"
#include "device/mailbox.h"
#include "ring/plan_store.h"

/* Values are measured and copied in blocks that stay in the first cache. One core writes pinned
 * memory at less than half the link's speed, so a few share the work. */
enum { BLOCK_SIZE = 16 << 10, BLOCKS_PER_SENDER = 2, MAX_SENDERS = 4 };

static sable_status make_tables(sable_stream *stream, sbl_stored_plan *plan, const sable_ring *ring,
                                const sbl_plan_key *key) {
  (void)key;
  const sbl_ring_plan *ring_plan = NULL;
  SBL_TRY(sbl_ring_plan_for(stream, &ring_plan, ring));
  plan->tables = &plan->encoder_tables;
  return stream->device->encoders->prepare(stream, plan->tables, ring_plan);
}

sable_status sbl_encoding_batch_check(sable_stream *stream, const sable_ring_batch *batch) {
  sbl_ring_work work;
  SBL_TRY(sbl_ring_work_for(stream, &work, batch));
  if (batch->part_count != 1)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "a plaintext has one part, not %u", batch->part_count);
  return SABLE_OK;
}

static sable_status check_counts(const sbl_encoding *call, const void *values) {
  if (call->counts.per_item > call->slot_count)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "%zu values do not fit in %zu slots",
                    call->counts.per_item, call->slot_count);
  if (call->counts.total > sbl_size_multiply(call->counts.per_item, call->batch->count))
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "%zu values do not fit in %zu plaintexts of %zu each",
                    call->counts.total, call->batch->count, call->counts.per_item);
  if (!values && call->counts.total > 0)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the array of values is NULL");
  return SABLE_OK;
}

/* ---- Chunks ---- */

typedef struct chunk {
  sbl_encoder_work common;
  size_t first_value;
} chunk;

static sable_status begin(sable_stream *stream, chunk *part, const sbl_encoding *call) {
  static const sbl_plan_key key = {.make = make_tables};
  const sbl_stored_plan *stored = NULL;
  SBL_TRY(sbl_plan_find(stream, &stored, call->batch->ring, &key));
  *part = (chunk){.common.tables = stored->encoder_tables.address};
  return sbl_ring_work_for(stream, &part->common.work, call->batch);
}

/* A chunk's values fit a letter. Its scratch is N doubles an item, and a decoder's limbs. */
static size_t chunk_capacity(const sable_stream *stream, const sbl_encoding *call) {
  const sable_ring *ring = call->batch->ring;
  const size_t reals_size = ring->size * sizeof(double);
  const size_t scratch_size = reals_size + sbl_basis_count(call->batch->basis) * ring->limb_size;
  const size_t values_size = sbl_size_max(call->slot_count * call->value_size, reals_size);
  const size_t fitting = sbl_size_max(stream->budget / scratch_size, 1);
  return sbl_size_min(sbl_size_min(fitting, SBL_LARGEST_LETTER / values_size), call->batch->count);
}

static void move_to(chunk *part, const sbl_encoding *call, size_t first, size_t capacity) {
  const sbl_value_counts counts = call->counts;
  const size_t count = sbl_size_min(capacity, call->batch->count - first);
  part->common.work.count = count;
  part->common.polynomials = sable_polynomials_from(call->batch->ring, call->polynomials, first, 0);
  part->first_value = sbl_size_min(first * counts.per_item, counts.total);
  part->common.counts = (sbl_value_counts){
      counts.per_item, sbl_size_min(count * counts.per_item, counts.total - part->first_value)};
}

static bool is_cpu(const sable_stream *stream) {
  return stream->device->kind == SABLE_DEVICE_CPU;
}

/* ---- Encoding ---- */

static int sender_count(size_t size) {
  const size_t wanted = sbl_size_max(size / BLOCK_SIZE / BLOCKS_PER_SENDER, 1);
  return (int)sbl_size_min(sbl_size_min(wanted, MAX_SENDERS), (size_t)omp_get_max_threads());
}

static sable_status send_values(sable_stream *stream, chunk *part, const sbl_encoding *call,
                                const char *values) {
  const size_t count = part->common.counts.total;
  const size_t size = count * call->value_size;
  const size_t block_count = BLOCK_SIZE / call->value_size;
  if (count == 0)
    return SABLE_OK;
  values += part->first_value * call->value_size;
  void *letter = NULL;
  if (!is_cpu(stream))
    SBL_TRY(sbl_mailbox_take(stream, &letter, size));
  double measure = 0;
#pragma omp parallel for num_threads(letter ? sender_count(size) : 1) reduction(max : measure)
  for (size_t done = 0; done < count; done += block_count)
    measure = fmax(measure,
                   call->send(call, letter, values, done, sbl_size_min(block_count, count - done)));
  part->common.values = letter ? letter : (void *)values;
  return call->accept(call, &part->common, values, part->first_value, measure);
}

sable_status sbl_run_encoder(sable_stream *stream, const sbl_encoding *call, const void *values) {
  SBL_TRY(check_counts(call, values));
  if (call->batch->count == 0)
    return SABLE_OK;
  const sbl_ring_operand out = {"the plaintext", &call->polynomials, *call->batch, false};
  SBL_TRY(sbl_ring_operands_check(stream, &out, NULL, 0));
  chunk part;
  SBL_TRY(begin(stream, &part, call));
  const size_t capacity = chunk_capacity(stream, call);
  for (size_t first = 0; first < call->batch->count; first += capacity) {
    move_to(&part, call, first, capacity);
    SBL_TRY(send_values(stream, &part, call, values));
    SBL_TRY(call->launch(stream, call, &part.common));
    const sable_polynomials made = part.common.polynomials;
    if (call->form == SABLE_NTT_FORM)
      SBL_TRY(
          stream->device->ring->ntt(stream, &(sbl_ntt_job){part.common.work, made, made, false}));
  }
  return SABLE_OK;
}

/* ---- Decoding ---- */

static sable_status decode_chunk(sable_stream *stream, chunk *part, const sbl_encoding *call,
                                 char *values, sable_polynomials scratch) {
  const size_t size = part->common.counts.total * call->value_size;
  values += part->first_value * call->value_size;
  SBL_TRY(stream->device->ring->ntt(stream, &(sbl_ntt_job){part->common.work, scratch,
                                                           part->common.polynomials,
                                                           call->form == SABLE_NTT_FORM}));
  part->common.polynomials = scratch;
  part->common.values = values;
  if (is_cpu(stream))
    return call->launch(stream, call, &part->common);
  SBL_TRY(sbl_mailbox_take(stream, &part->common.values, size));
  SBL_TRY(call->launch(stream, call, &part->common));
  SBL_TRY(sable_stream_wait(stream));
  memcpy(values, part->common.values, size);
  return SABLE_OK;
}

sable_status sbl_run_decoder(sable_stream *stream, const sbl_encoding *call, void *values) {
  SBL_TRY(check_counts(call, values));
  if (call->counts.total == 0)
    return sable_stream_wait(stream);
  const sbl_ring_operand in = {"the plaintext", &call->polynomials, *call->batch, false};
  SBL_TRY(sbl_ring_operand_check(stream, &in));
  chunk part;
  SBL_TRY(begin(stream, &part, call));
  const size_t capacity = chunk_capacity(stream, call);
  sable_polynomials scratch;
  const sable_ring_batch held = {call->batch->ring, call->batch->basis, 1, capacity};
  SBL_TRY(sable_polynomials_alloc(stream, &scratch, &held));
  const size_t wanted = sbl_divide_up(call->counts.total, call->counts.per_item);
  sable_status status = SABLE_OK;
  for (size_t first = 0; first < wanted && status == SABLE_OK; first += capacity) {
    move_to(&part, call, first, sbl_size_min(capacity, wanted - first));
    status = decode_chunk(stream, &part, call, values, scratch);
  }
  if (is_cpu(stream))
    sbl_wipe(scratch.words.address, scratch.words.size);
  sable_buffer_free(stream, &scratch.words);
  return status;
}
