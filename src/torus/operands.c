#include "torus/operands.h"

#include "base/size.h"
#include "base/status.h"
#include "device/device.h"
#include "torus/torus.h"

sbl_operand sbl_lwe_operand(const char *name, sable_buffer buffer, sable_lwe_shape shape,
                            size_t count) {
  return (sbl_operand){name, buffer, sbl_lwe_size(shape, count), shape.word_bits / 8, false};
}

sbl_operand sbl_glwe_operand(const char *name, sable_buffer buffer, sable_glwe_shape shape,
                             size_t count) {
  return (sbl_operand){name, buffer, sbl_glwe_size(shape, count), shape.word_bits / 8, false};
}

sbl_operand sbl_word_operand(const char *name, sable_buffer buffer, uint32_t word_bits,
                             size_t word_count) {
  const size_t word_size = word_bits / 8;
  return (sbl_operand){name, buffer, sbl_size_multiply(word_size, word_count), word_size, false};
}

sbl_operand sbl_in_place(sbl_operand operand) {
  operand.may_be_output = true;
  return operand;
}

static sable_status check_buffer(const sable_stream *stream, const sbl_operand *operand) {
  if (operand->size == SIZE_MAX)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the count is too large: no memory could hold %s",
                    operand->name);
  return sbl_buffer_check(stream, operand->buffer, operand->size, operand->alignment,
                          operand->name);
}

static sable_status check_apart(const sbl_operand *out, const sbl_operand *in) {
  if (!sbl_buffers_overlap(out->buffer, out->size, in->buffer, in->size))
    return SABLE_OK;
  if (!in->may_be_output)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "%s overlaps %s; give it a buffer of its own", out->name,
                    in->name);
  if (out->buffer.address != in->buffer.address)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "%s overlaps %s in part; they must be the same buffer or lie apart", out->name,
                    in->name);
  return SABLE_OK;
}

sable_status sbl_operands_check(const sable_stream *stream, sbl_operand out,
                                const sbl_operand *inputs, size_t input_count) {
  SBL_TRY(check_buffer(stream, &out));
  for (size_t i = 0; i < input_count; i++) {
    SBL_TRY(check_buffer(stream, &inputs[i]));
    SBL_TRY(check_apart(&out, &inputs[i]));
  }
  return SABLE_OK;
}

size_t sbl_chunk_capacity(const sable_stream *stream, size_t item_size, size_t count) {
  const size_t fitting = item_size ? stream->budget / 2 / item_size : count;
  const size_t chunk_count = sbl_divide_up(count, sbl_size_max(fitting, 1));
  return sbl_divide_up(count, chunk_count);
}
