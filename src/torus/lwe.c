/* Levelled operations on LWE ciphertexts, and their expansion from a seed. */
#include "base/size.h"
#include "base/status.h"
#include "device/device.h"
#include "torus/operands.h"
#include "torus/torus.h"

/* Runs the job, whose inputs are `ciphertexts` and, unless it is NULL, `second`. */
static sable_status run_affine(sable_stream *stream, sable_buffer out, sbl_operand ciphertexts,
                               const sbl_operand *second, sbl_affine_job job) {
  SBL_TRY(sbl_lwe_shape_check(job.shape, "LWE shape"));
  if (job.count == 0)
    return SABLE_OK;
  const sbl_operand inputs[] = {sbl_in_place(ciphertexts), second ? *second : ciphertexts};
  SBL_TRY(sbl_operands_check(stream, sbl_lwe_operand("out", out, job.shape, job.count), inputs,
                             second ? 2 : 1));
  job.out = out.address;
  job.left = ciphertexts.buffer.address;
  return stream->device->torus->affine(stream, &job);
}

static sable_status add_multiple(sable_stream *stream, sable_buffer out, sable_buffer left,
                                 sable_buffer right, int64_t right_weight, sable_lwe_shape shape,
                                 size_t count) {
  const sbl_operand second = sbl_in_place(sbl_lwe_operand("right", right, shape, count));
  const sbl_affine_job job = {.right = right.address,
                              .left_weight = 1,
                              .right_weight = right_weight,
                              .shape = shape,
                              .count = count};
  return run_affine(stream, out, sbl_lwe_operand("left", left, shape, count), &second, job);
}

sable_status sable_lwe_negate(sable_stream *stream, sable_buffer out, sable_buffer in,
                              sable_lwe_shape shape, size_t count) {
  SBL_REQUIRE(stream);
  const sbl_affine_job job = {.left_weight = -1, .shape = shape, .count = count};
  return run_affine(stream, out, sbl_lwe_operand("in", in, shape, count), NULL, job);
}

sable_status sable_lwe_add(sable_stream *stream, sable_buffer out, sable_buffer left,
                           sable_buffer right, sable_lwe_shape shape, size_t count) {
  SBL_REQUIRE(stream);
  return add_multiple(stream, out, left, right, 1, shape, count);
}

sable_status sable_lwe_subtract(sable_stream *stream, sable_buffer out, sable_buffer left,
                                sable_buffer right, sable_lwe_shape shape, size_t count) {
  SBL_REQUIRE(stream);
  return add_multiple(stream, out, left, right, -1, shape, count);
}

sable_status sable_lwe_add_plain(sable_stream *stream, sable_buffer out, sable_buffer in,
                                 sable_buffer plaintexts, sable_lwe_shape shape, size_t count) {
  SBL_REQUIRE(stream);
  const sbl_operand second = sbl_word_operand("plaintexts", plaintexts, shape.word_bits, count);
  const sbl_affine_job job = {
      .plaintexts = plaintexts.address, .left_weight = 1, .shape = shape, .count = count};
  return run_affine(stream, out, sbl_lwe_operand("in", in, shape, count), &second, job);
}

sable_status sable_lwe_multiply_clear(sable_stream *stream, sable_buffer out, sable_buffer in,
                                      sable_buffer factors, sable_lwe_shape shape, size_t count) {
  SBL_REQUIRE(stream);
  const sbl_operand second = sbl_word_operand("factors", factors, shape.word_bits, count);
  const sbl_affine_job job = {
      .factors = factors.address, .left_weight = 1, .shape = shape, .count = count};
  return run_affine(stream, out, sbl_lwe_operand("in", in, shape, count), &second, job);
}

sable_status sable_lwe_expand(sable_stream *stream, sable_buffer out, sable_buffer bodies,
                              const sable_seed *seed, uint64_t first, sable_lwe_shape shape,
                              size_t count) {
  SBL_REQUIRE(stream);
  SBL_REQUIRE(seed);
  SBL_TRY(sbl_lwe_shape_check(shape, "LWE shape"));
  if (count == 0)
    return SABLE_OK;
  const sbl_operand input = sbl_word_operand("bodies", bodies, shape.word_bits, count);
  SBL_TRY(sbl_operands_check(stream, sbl_lwe_operand("out", out, shape, count), &input, 1));
  if (count - 1 > UINT64_MAX - first)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "%zu masks from number %llu would pass the seed's last mask, 2^64 - 1", count,
                    (unsigned long long)first);
  const sbl_expand_job job = {.out = out.address,
                              .bodies = bodies.address,
                              .seed = *seed,
                              .first = first,
                              .count = count,
                              .word_bits = shape.word_bits,
                              .mask_words = shape.dimension,
                              .body_words = 1};
  return stream->device->torus->expand(stream, &job);
}

sable_status sbl_lwe_combine(sable_stream *stream, const sbl_combination *combinations,
                             size_t combination_count, const sbl_term *terms, size_t term_count,
                             sable_lwe_shape shape, size_t lane_count) {
  if (combination_count == 0 || lane_count == 0)
    return SABLE_OK;
  sable_buffer combination_list = {0};
  sable_buffer term_list = {0};
  sable_status status =
      sbl_buffer_upload(stream, &combination_list, combinations,
                        sbl_size_multiply(combination_count, sizeof *combinations));
  if (status == SABLE_OK && term_count > 0)
    status =
        sbl_buffer_upload(stream, &term_list, terms, sbl_size_multiply(term_count, sizeof *terms));
  if (status == SABLE_OK) {
    const sbl_combine_job job = {.combinations = combination_list.address,
                                 .terms = term_list.address,
                                 .combination_count = combination_count,
                                 .lane_count = lane_count,
                                 .shape = shape};
    status = stream->device->torus->combine(stream, &job);
  }
  sable_buffer_free(stream, &term_list);
  sable_buffer_free(stream, &combination_list);
  return status;
}
