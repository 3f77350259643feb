#include "base/size.h"
#include "base/status.h"
#include "torus/operands.h"
#include "torus/torus.h"

static sable_status transform(sable_stream *stream, sable_buffer out, sable_buffer in,
                              uint32_t polynomial_size, size_t count, bool inverse) {
  SBL_TRY(sbl_polynomial_size_check(polynomial_size));
  if (count == 0)
    return SABLE_OK;
  const size_t double_count = sbl_size_multiply(polynomial_size, count);
  const sbl_operand input = sbl_in_place(sbl_word_operand("in", in, 64, double_count));
  SBL_TRY(sbl_operands_check(stream, sbl_word_operand("out", out, 64, double_count), &input, 1));
  const sbl_fft_job job = {.out = out.address,
                           .in = in.address,
                           .count = count,
                           .polynomial_size = polynomial_size,
                           .inverse = inverse};
  return stream->device->torus->fft(stream, &job);
}

sable_status sable_fft_forward(sable_stream *stream, sable_buffer out, sable_buffer in,
                               uint32_t polynomial_size, size_t count) {
  SBL_REQUIRE(stream);
  return transform(stream, out, in, polynomial_size, count, false);
}

sable_status sable_fft_inverse(sable_stream *stream, sable_buffer out, sable_buffer in,
                               uint32_t polynomial_size, size_t count) {
  SBL_REQUIRE(stream);
  return transform(stream, out, in, polynomial_size, count, true);
}
