/* Selectors, the CMUX and vertical packing. Vertical packing is a chain of batched CMUXes: each bit
 * of the tree halves the ciphertexts of every table, and each bit of the rotation turns the one
 * that is left. The chain goes back and forth between two buffers. */
#include "base/size.h"
#include "base/status.h"
#include "torus/operands.h"
#include "torus/torus.h"

enum { SELECTOR_ALIGNMENT = 64 };

static const char shape_name[] = "GGSW shape";

static sbl_operand selector_operand(sable_buffer buffer, sable_ggsw_shape shape, size_t count) {
  return (sbl_operand){"selectors", buffer, sbl_selectors_size(shape, count), SELECTOR_ALIGNMENT,
                       false};
}

size_t sable_torus_selector_size(sable_ggsw_shape shape) {
  return sbl_ggsw_shape_check(shape, shape_name) == SABLE_OK ? sbl_selectors_size(shape, 1) : 0;
}

sable_status sable_ggsw_convert(sable_stream *stream, sable_buffer selectors, sable_buffer in,
                                sable_ggsw_shape shape, size_t count) {
  SBL_REQUIRE(stream);
  SBL_TRY(sbl_ggsw_shape_check(shape, shape_name));
  if (count == 0)
    return SABLE_OK;
  const sbl_operand input = {"in", in, sbl_ggsw_size(shape, count), shape.glwe.word_bits / 8,
                             false};
  SBL_TRY(sbl_operands_check(stream, selector_operand(selectors, shape, count), &input, 1));
  return stream->device->torus->ggsw_convert(stream, selectors.address, in.address, shape, count);
}

sable_status sable_torus_cmux(sable_stream *stream, sable_buffer out, sable_buffer if_zero,
                              sable_buffer if_one, sable_buffer selectors, size_t group_size,
                              sable_ggsw_shape shape, size_t count) {
  SBL_REQUIRE(stream);
  SBL_TRY(sbl_ggsw_shape_check(shape, shape_name));
  if (count == 0)
    return SABLE_OK;
  if (group_size == 0)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "group_size is 0; give 1 for a selector of its own to each item");
  const sbl_operand inputs[] = {
      sbl_glwe_operand("if_zero", if_zero, shape.glwe, count),
      sbl_glwe_operand("if_one", if_one, shape.glwe, count),
      selector_operand(selectors, shape, sbl_divide_up(count, group_size))};
  SBL_TRY(sbl_operands_check(stream, sbl_glwe_operand("out", out, shape.glwe, count), inputs,
                             SBL_COUNT_OF(inputs)));
  const sbl_cmux_job job = {.out = out.address,
                            .if_zero = if_zero.address,
                            .if_one = if_one.address,
                            .selectors = selectors.address,
                            .count = count,
                            .operand_period = count,
                            .operand_stride = 1,
                            .group_size = sbl_size_min(group_size, count),
                            .selector_stride = 1,
                            .shape = shape};
  return stream->device->torus->cmux(stream, &job);
}

/* ---- Vertical packing ---- */

typedef enum halves { TREE, ROTATION, BOTH } halves;

/* The steps of a call, of all those that take the tree's bits and then the rotation's. */
typedef struct chain {
  sable_selection_shape shape;
  uint32_t first_step;
  uint32_t end_step;
  bool from_tables; /* and otherwise from each input's own GLWE ciphertexts */
  bool extracts;
  sable_buffer scratch[2];
} chain;

static uint32_t bit_count(const sable_selection_shape *shape) {
  return shape->rotation_bits + shape->tree_bits;
}

/* The GLWE ciphertexts that one input has after a step. */
static size_t width_after(const sable_selection_shape *shape, uint32_t step) {
  return (size_t)shape->table_count << (step < shape->tree_bits ? shape->tree_bits - 1 - step : 0);
}

static bool writes_scratch(const chain *of, uint32_t step) {
  return step + !of->extracts < of->end_step;
}

/* Of one input in one of the two buffers. The first step that writes it is the widest. */
static size_t scratch_size(const chain *of, uint32_t buffer) {
  const uint32_t step = of->first_step + buffer;
  return writes_scratch(of, step)
             ? sbl_glwe_size(of->shape.ggsw.glwe, width_after(&of->shape, step))
             : 0;
}

static size_t output_size(const chain *of, size_t count) {
  const sable_glwe_shape glwe = of->shape.ggsw.glwe;
  const size_t glwe_count = sbl_size_multiply(count, of->shape.table_count);
  if (!of->extracts)
    return sbl_glwe_size(glwe, glwe_count);
  return sbl_lwe_size(sbl_sample_shape(glwe),
                      sbl_size_multiply(glwe_count, of->shape.sample_count));
}

static sable_status run_step(sable_stream *stream, void *out, const char *in, const char *selectors,
                             const chain *of, uint32_t step, size_t count) {
  const sable_selection_shape *shape = &of->shape;
  const sable_glwe_shape glwe = shape->ggsw.glwe;
  const bool halving = step < shape->tree_bits;
  const uint32_t bit = halving ? shape->rotation_bits + step : step - shape->tree_bits;
  const bool clear = of->from_tables && step == 0;
  const size_t operand_size = clear ? sbl_polynomial_bytes(glwe) : sbl_glwe_size(glwe, 1);
  const size_t width = width_after(shape, step);
  const sbl_cmux_job job = {.out = out,
                            .if_zero = in,
                            .if_one = halving ? in + operand_size : in,
                            .selectors = selectors + sbl_selectors_size(shape->ggsw, bit),
                            .count = count * width,
                            .operand_period = clear ? width : count * width,
                            .operand_stride = halving ? 2 : 1,
                            .group_size = width,
                            .selector_stride = bit_count(shape),
                            .shape = shape->ggsw,
                            .turn = halving ? 0 : 1U << bit,
                            .clear = clear};
  return stream->device->torus->cmux(stream, &job);
}

static sable_status run_chunk(sable_stream *stream, void *out, const void *in,
                              const char *selectors, const chain *of, size_t count) {
  for (uint32_t step = of->first_step; step < of->end_step; step++) {
    void *to = writes_scratch(of, step) ? of->scratch[(step - of->first_step) % 2].address : out;
    SBL_TRY(run_step(stream, to, in, selectors, of, step, count));
    in = to;
  }
  if (!of->extracts)
    return SABLE_OK;
  const sable_selection_shape *shape = &of->shape;
  const sbl_extract_job job = {.out = out,
                               .in = in,
                               .count = count * shape->table_count,
                               .shape = shape->ggsw.glwe,
                               .samples = {0, shape->sample_count, 1U << shape->rotation_bits}};
  return stream->device->torus->extract(stream, &job);
}

/* The caller frees the chain's scratch. */
static sable_status run_chunks(sable_stream *stream, char *out, const char *in,
                               const char *selectors, chain *of, size_t count) {
  const sable_selection_shape *shape = &of->shape;
  const size_t capacity =
      sbl_chunk_capacity(stream, scratch_size(of, 0) + scratch_size(of, 1), count);
  for (uint32_t i = 0; i < SBL_COUNT_OF(of->scratch); i++)
    SBL_TRY(sable_buffer_alloc(stream, &of->scratch[i], capacity * scratch_size(of, i)));
  const size_t in_size = of->from_tables ? 0 : sbl_glwe_size(shape->ggsw.glwe, shape->table_count);
  for (size_t first = 0; first < count; first += capacity)
    SBL_TRY(run_chunk(stream, out + output_size(of, first), in + first * in_size,
                      selectors + sbl_selectors_size(shape->ggsw, first * bit_count(shape)), of,
                      sbl_size_min(capacity, count - first)));
  return SABLE_OK;
}

static sable_status plan_chain(chain *made, const sable_selection_shape *given, halves wanted) {
  *made = (chain){.from_tables = wanted != ROTATION, .extracts = wanted != TREE};
  SBL_TRY(sbl_struct_read(&made->shape, sizeof made->shape, given));
  const sable_selection_shape *shape = &made->shape;
  SBL_TRY(sbl_selection_shape_check(shape));
  if (wanted == TREE && shape->tree_bits == 0)
    return SBL_FAIL(
        SABLE_ERROR_ARGUMENT,
        "tree_bits is 0, so there is no tree; sable_torus_vertical_packing takes this shape");
  made->first_step = made->from_tables ? 0 : shape->tree_bits;
  made->end_step = made->extracts ? bit_count(shape) : shape->tree_bits;
  return SABLE_OK;
}

static sable_status check_buffers(const sable_stream *stream, sable_buffer out,
                                  sable_buffer selectors, sable_buffer in, const chain *of,
                                  size_t count) {
  const sable_selection_shape *shape = &of->shape;
  const sable_glwe_shape glwe = shape->ggsw.glwe;
  const size_t table_words = (size_t)glwe.polynomial_size << shape->tree_bits;
  const sbl_operand output = {"out", out, output_size(of, count), glwe.word_bits / 8, false};
  const sbl_operand inputs[] = {
      selector_operand(selectors, shape->ggsw, sbl_size_multiply(count, bit_count(shape))),
      of->from_tables
          ? sbl_word_operand("tables", in, glwe.word_bits, table_words * shape->table_count)
          : sbl_glwe_operand("in", in, glwe, sbl_size_multiply(count, shape->table_count))};
  return sbl_operands_check(stream, output, inputs, SBL_COUNT_OF(inputs));
}

static sable_status run_chain(sable_stream *stream, sable_buffer out, sable_buffer selectors,
                              sable_buffer in, const sable_selection_shape *shape, halves wanted,
                              size_t count) {
  chain planned;
  SBL_TRY(plan_chain(&planned, shape, wanted));
  if (count == 0)
    return SABLE_OK;
  SBL_TRY(check_buffers(stream, out, selectors, in, &planned, count));
  const sable_status status =
      run_chunks(stream, out.address, in.address, selectors.address, &planned, count);
  for (size_t i = 0; i < SBL_COUNT_OF(planned.scratch); i++)
    sable_buffer_free(stream, &planned.scratch[i]);
  return status;
}

sable_status sable_torus_vertical_packing(sable_stream *stream, sable_buffer out,
                                          sable_buffer selectors, sable_buffer tables,
                                          const sable_selection_shape *shape, size_t count) {
  SBL_REQUIRE(stream);
  SBL_REQUIRE(shape);
  return run_chain(stream, out, selectors, tables, shape, BOTH, count);
}

sable_status sable_torus_cmux_tree(sable_stream *stream, sable_buffer out, sable_buffer selectors,
                                   sable_buffer tables, const sable_selection_shape *shape,
                                   size_t count) {
  SBL_REQUIRE(stream);
  SBL_REQUIRE(shape);
  return run_chain(stream, out, selectors, tables, shape, TREE, count);
}

sable_status sable_torus_rotate_and_extract(sable_stream *stream, sable_buffer out,
                                            sable_buffer selectors, sable_buffer in,
                                            const sable_selection_shape *shape, size_t count) {
  SBL_REQUIRE(stream);
  SBL_REQUIRE(shape);
  return run_chain(stream, out, selectors, in, shape, ROTATION, count);
}
