#include "ring/steps.h"

#include "base/size.h"
#include "base/status.h"

enum { CACHE_PER_THREAD = 1 << 20, LIMBS_PER_THREAD = 4 };

sable_status sbl_step_forward(sable_stream *stream, sable_polynomials limbs, sbl_ring_work work) {
  return stream->device->ring->ntt(stream, &(sbl_ntt_job){work, limbs, limbs, false});
}

sable_status sbl_step_inverse(sable_stream *stream, sable_polynomials out, sable_polynomials in,
                              sbl_ring_work work) {
  return stream->device->ring->ntt(stream, &(sbl_ntt_job){work, out, in, true});
}

/* A combination of no terms reads nothing. */
sable_status sbl_step_clear(sable_stream *stream, sable_polynomials out, sbl_ring_work work) {
  return stream->device->ring->combine(stream, &(sbl_combination_job){.work = work, .out = out});
}

sable_status sbl_step_add(sable_stream *stream, sable_polynomials sum, sable_polynomials in,
                          sbl_ring_work work) {
  const sbl_pointwise_job job = {
      .work = work, .operation = SBL_POINTWISE_ADD, .out = sum, .left = sum, .right = in};
  return stream->device->ring->pointwise(stream, &job);
}

sable_status sbl_step_automorphism(sable_stream *stream, sable_polynomials out,
                                   sable_polynomials in, uint32_t element, sbl_ring_work work) {
  return stream->device->ring->automorphism(stream,
                                            &(sbl_automorphism_job){work, out, in, element});
}

sable_status sbl_step_tensor(sable_stream *stream, sable_polynomials out, sable_polynomials left,
                             sable_polynomials right, sbl_ring_work work) {
  const sbl_pointwise_job job = {
      .work = work, .operation = SBL_POINTWISE_TENSOR, .out = out, .left = left, .right = right};
  return stream->device->ring->pointwise(stream, &job);
}

sable_status sbl_step_convert(sable_stream *stream, sable_polynomials out, sable_polynomials in,
                              const sbl_conversion *conversion, sbl_ring_work work) {
  const sbl_convert_job job = {.work = work, .out = out, .in = in, .conversion = conversion};
  return stream->device->ring->convert(stream, &job);
}

/* Their term is linear, so the kept limbs never leave NTT form. */
static sable_status add_kept(sable_stream *stream, const sbl_convert_job *job) {
  const sbl_conversion *conversion = job->conversion;
  uint8_t targets[SABLE_RING_MAX_PRIMES];
  const uint32_t target_count = sbl_basis_list(targets, conversion->target);
  uint64_t factors[SABLE_RING_MAX_PRIMES];
  for (uint32_t j = 0, kept_count = 0; j < target_count; j++)
    if (sbl_basis_has(conversion->kept, targets[j]))
      factors[kept_count++] = conversion->kept_factors[j];
  const sbl_pointwise_job sum = {.work =
                                     sbl_work_on(job->work, conversion->kept, job->work.part_count),
                                 .operation = SBL_POINTWISE_MULTIPLY_SCALAR,
                                 .out = job->out,
                                 .left = job->kept,
                                 .addend = job->out,
                                 .scalars = factors};
  return stream->device->ring->pointwise(stream, &sum);
}

sable_status sbl_step_convert_transformed(sable_stream *stream, const sbl_convert_job *job,
                                          sable_polynomials spare) {
  const sbl_conversion *conversion = job->conversion;
  const uint32_t part_count = job->work.part_count;
  SBL_TRY(sbl_step_inverse(stream, spare, job->in,
                           sbl_work_on(job->work, conversion->source, part_count)));
  SBL_TRY(sbl_step_convert(stream, job->out, spare, conversion, job->work));
  SBL_TRY(
      sbl_step_forward(stream, job->out, sbl_work_on(job->work, conversion->target, part_count)));
  const bool has_kept = job->kept.words.address && !sbl_basis_is_empty(conversion->kept);
  return has_kept ? add_kept(stream, job) : SABLE_OK;
}

sable_status sbl_step_lower(sable_stream *stream, sable_polynomials out, sable_polynomials in,
                            const sbl_conversion *rescale, sbl_ring_work work) {
  const sbl_convert_job job = {work, out, in, in, rescale};
  const sbl_ring_kernels *kernels = stream->device->ring;
  return kernels->convert_transformed ? kernels->convert_transformed(stream, &job)
                                      : sbl_step_convert_transformed(stream, &job, in);
}

/* A digit is transformed as soon as it is raised, while it is still in the cache. */
sable_status sbl_step_raise_digits(sable_stream *stream, const sbl_raise_job *job,
                                   const sable_ring *ring) {
  if (stream->device->ring->raise_digits)
    return stream->device->ring->raise_digits(stream, job);
  const sbl_ring_work work = sbl_work_on(job->work, job->plan->basis, 1);
  SBL_TRY(sbl_step_inverse(stream, job->spare, job->switched, work));
  for (uint32_t i = 0; i < job->plan->digit_count; i++) {
    const sbl_conversion *raise = job->plan->digits[i].raise;
    const sable_polynomials raised = sable_polynomials_from(ring, job->raised, 0, i);
    SBL_TRY(sbl_step_convert(stream, raised, job->spare, raise, work));
    SBL_TRY(sbl_step_forward(stream, raised, sbl_work_on(work, raise->target, 1)));
  }
  return SABLE_OK;
}

/* On a CPU: as many items as stay in the threads' caches, or as keep all threads busy. */
static size_t useful_items(const sable_stream *stream, size_t item_size, size_t step_limb_count) {
  if (stream->device->is_gpu)
    return SIZE_MAX;
  const size_t threads = (size_t)stream->thread_count;
  return sbl_size_max(threads * CACHE_PER_THREAD / item_size,
                      sbl_divide_up((threads - 1) * LIMBS_PER_THREAD, step_limb_count));
}

sable_status sbl_chunks_alloc(sable_stream *stream, sbl_chunks *chunks, const sable_ring *ring,
                              size_t limb_count, size_t step_limb_count, size_t count) {
  const size_t item_size = sbl_size_multiply(limb_count, ring->limb_size);
  const size_t most =
      sbl_size_min(stream->budget / item_size, useful_items(stream, item_size, step_limb_count));
  const size_t chunk_count = sbl_divide_up(count, sbl_size_max(most, 1));
  *chunks = (sbl_chunks){.ring = ring, .capacity = sbl_divide_up(count, chunk_count)};
  return sable_buffer_alloc(stream, &chunks->memory, chunks->capacity * item_size);
}

sable_polynomials sbl_chunks_take(sbl_chunks *chunks, sable_basis basis, uint32_t part_count) {
  const size_t size =
      chunks->capacity * part_count * sbl_basis_count(basis) * chunks->ring->limb_size;
  const sable_buffer words = sable_buffer_slice(chunks->memory, chunks->used, size);
  chunks->used += size;
  return sbl_polynomials_in(words, basis, part_count);
}
