/* Checks on the buffers of one call, and the size of its scratch. */
#ifndef SBL_TORUS_OPERANDS_H
#define SBL_TORUS_OPERANDS_H

#include "sable/torus.h"

/* The first `size` bytes of a buffer, as a call uses them. */
typedef struct sbl_operand {
  const char *name;
  sable_buffer buffer;
  size_t size;
  size_t alignment;
  bool may_be_output; /* exactly, but never in part */
} sbl_operand;

sbl_operand sbl_lwe_operand(const char *name, sable_buffer buffer, sable_lwe_shape shape,
                            size_t count);
sbl_operand sbl_glwe_operand(const char *name, sable_buffer buffer, sable_glwe_shape shape,
                             size_t count);
sbl_operand sbl_word_operand(const char *name, sable_buffer buffer, uint32_t word_bits,
                             size_t word_count);

/* The same operand, for a call that can work in place. */
sbl_operand sbl_in_place(sbl_operand operand);

/* Checks each operand's device, alignment and size, and that no input overlaps the output. */
sable_status sbl_operands_check(const sable_stream *stream, sbl_operand out,
                                const sbl_operand *inputs, size_t input_count);

/* How many of `count` items a call takes at once if each needs this much scratch. It leaves half
 * of the budget to the kernels, and is at least 1. */
size_t sbl_chunk_capacity(const sable_stream *stream, size_t item_size, size_t count);

#endif
