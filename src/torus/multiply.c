/* Exact products of polynomials, as sums of products of limbs that the FFT gets right.
 *
 * By Percival's bound (Mathematics of Computation 72, 2003), a convolution by transforms of n
 * levels errs by less than about |x| |y| 3n (e + sqrt(5) e + b), where |x| and |y| are Euclidean
 * norms, e = 2^-53 is the unit of rounding and b is the twiddles' error. For n up to 16 and b up to
 * 1.5 e, that is less than |x| |y| 2^-45, with room to add up 8 products. So rounding finds the
 * right integers while the sum of the |x| |y| is at most 2^44. */
#include <math.h>

#include "base/size.h"
#include "base/status.h"
#include "torus/operands.h"
#include "torus/torus.h"

/* For a sum of products whose factors are at most 2^left_log and 2^right_log in magnitude. */
static bool rounds_right(uint32_t product_count, uint32_t left_log, uint32_t right_log,
                         uint32_t polynomial_size) {
  return ldexp((double)product_count * polynomial_size, (int)(left_log + right_log)) <= 0x1p44;
}

/* How many limbs the right operand takes beside left limbs of this width, or 0 if none will do. */
static uint32_t right_limbs_needed(const sbl_multiply_job *job, uint32_t right_log,
                                   uint32_t limb_bits) {
  if (rounds_right(1, limb_bits - 1, right_log, job->polynomial_size))
    return 1;
  const uint32_t count = (uint32_t)sbl_divide_up(right_log + 1, limb_bits);
  return rounds_right(count, limb_bits - 1, limb_bits - 1, job->polynomial_size) ? count : 0;
}

/* Takes the fewest transforms, for a right operand of at most 2^right_log in magnitude. The
 * narrowest limbs always do. */
static void choose_limbs(sbl_multiply_job *job, uint32_t right_log) {
  uint32_t fewest = UINT32_MAX;
  for (uint32_t bits = job->word_bits / SBL_MAX_LIMBS; bits < job->word_bits; bits++) {
    const uint32_t left_count = (uint32_t)sbl_divide_up(job->word_bits, bits);
    const uint32_t right_count = right_limbs_needed(job, right_log, bits);
    const uint32_t transform_count = 2 * left_count + right_count;
    if (right_count == 0 || transform_count >= fewest)
      continue;
    fewest = transform_count;
    job->limb_bits = bits;
    job->left_limb_count = left_count;
    job->right_limb_count = right_count;
  }
}

sable_status sable_torus_multiply(sable_stream *stream, sable_buffer out, sable_buffer left,
                                  sable_buffer right, size_t right_count, uint32_t right_bits,
                                  uint32_t word_bits, uint32_t polynomial_size, size_t count) {
  SBL_REQUIRE(stream);
  SBL_TRY(sbl_word_bits_check(word_bits, "polynomials"));
  SBL_TRY(sbl_polynomial_size_check(polynomial_size));
  if (right_bits > word_bits)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "right_bits is %u; it must be at most a word's %u bits",
                    right_bits, word_bits);
  if (count == 0)
    return SABLE_OK;
  if (right_count == 0)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "right_count is 0; give 1 for a shared polynomial, or the batch's count");
  const size_t word_count = sbl_size_multiply(count, polynomial_size);
  const sbl_operand inputs[] = {
      sbl_word_operand("left", left, word_bits, word_count),
      sbl_word_operand("right", right, word_bits, sbl_size_multiply(right_count, polynomial_size))};
  SBL_TRY(sbl_operands_check(stream, sbl_word_operand("out", out, word_bits, word_count), inputs,
                             SBL_COUNT_OF(inputs)));

  sbl_multiply_job job = {.out = out.address,
                          .left = left.address,
                          .right = right.address,
                          .count = count,
                          .right_count = sbl_size_min(right_count, count),
                          .word_bits = word_bits,
                          .polynomial_size = polynomial_size};
  choose_limbs(&job, right_bits == 0 || right_bits == word_bits ? word_bits - 1 : right_bits);
  return stream->device->torus->multiply(stream, &job);
}
