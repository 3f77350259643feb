/* The integer steps before and after a blind rotation. */
#include "base/size.h"
#include "base/status.h"
#include "torus/operands.h"
#include "torus/torus.h"

sable_status sable_torus_modulus_switch(sable_stream *stream, sable_buffer out, sable_buffer in,
                                        uint32_t modulus_log, bool centred, sable_lwe_shape shape,
                                        size_t count) {
  SBL_REQUIRE(stream);
  SBL_TRY(sbl_lwe_shape_check(shape, "LWE shape"));
  SBL_TRY(sbl_range_check(modulus_log, shape.word_bits - 1, "modulus switch", "modulus_log"));
  if (count == 0)
    return SABLE_OK;
  const sbl_operand input = sbl_in_place(sbl_lwe_operand("in", in, shape, count));
  SBL_TRY(sbl_operands_check(stream, sbl_lwe_operand("out", out, shape, count), &input, 1));
  const sbl_modulus_switch_job job = {.out = out.address,
                                      .in = in.address,
                                      .count = count,
                                      .shape = shape,
                                      .modulus_log = modulus_log,
                                      .centred = centred};
  return stream->device->torus->modulus_switch(stream, &job);
}

sable_status sable_torus_sample_extract(sable_stream *stream, sable_buffer out, sable_buffer in,
                                        sable_samples samples, sable_glwe_shape shape,
                                        size_t count) {
  SBL_REQUIRE(stream);
  SBL_TRY(sbl_glwe_shape_check(shape, "GLWE shape"));
  SBL_TRY(sbl_samples_check(samples, shape.polynomial_size));
  if (count == 0)
    return SABLE_OK;
  const sbl_operand output =
      sbl_lwe_operand("out", out, sbl_sample_shape(shape), sbl_size_multiply(count, samples.count));
  const sbl_operand input = sbl_glwe_operand("in", in, shape, count);
  SBL_TRY(sbl_operands_check(stream, output, &input, 1));
  const sbl_extract_job job = {
      .out = out.address, .in = in.address, .count = count, .shape = shape, .samples = samples};
  return stream->device->torus->extract(stream, &job);
}
