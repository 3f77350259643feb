/* A move multiplies some of an array's limbs by an integer, and rescales them to the new basis. The
 * more limbs it starts from, the larger that integer, and the nearer it can bring the scale to the
 * one that is wanted. What is left of the difference goes into the tracked error. */
#include "ckks/levels.h"

#include <math.h>

#include "base/status.h"
#include "ring/encode.h"
#include "rlwe/words.h"

/* Scales that differ by less than this share have only been rounded differently. */
static const double SAME_SCALE = 0x1p-50;

typedef struct ckks_form {
  uint32_t level;
  double scale;
} ckks_form;

typedef struct ckks_move {
  sable_basis source;
  double factor;     /* an integer */
  long double scale; /* that it really gives */
} ckks_move;

static ckks_form form_of(const sbl_rlwe_shape *shape) {
  return (ckks_form){shape->level, sbl_ckks_state_of(&shape->state).scale};
}

static bool same_scale(long double left, double right) {
  return fabsl(left / right - 1) <= SAME_SCALE;
}

sable_status sbl_ckks_descend(sbl_rlwe_shape *shape, sbl_ckks_state *state) {
  const sable_rlwe_context *context = shape->context;
  if (shape->level == 0 && sbl_ckks_settings(context)->reserved_levels > 0)
    return SBL_FAIL(SABLE_ERROR_NOISE, "no level is left for this product; bootstrap earlier, or "
                                       "multiply through a sable_ckks_evaluator");
  if (shape->level == 0)
    return SBL_FAIL(SABLE_ERROR_NOISE,
                    "no level is left for this product: it needs depth %u, and the keys have depth "
                    "%u; make keys with a greater depth",
                    context->top_level + 1, context->top_level);
  const long double scale = state->scale / sbl_ckks_level_ratio(&context->params, shape->level);
  const double usual = sbl_ckks_settings(context)->scales[shape->level - 1];
  sbl_ckks_round_scale(state, scale, same_scale(scale, usual) ? usual : (double)scale);
  sbl_rlwe_set_level(shape, shape->level - 1);
  return SABLE_OK;
}

sable_status sbl_ckks_finish_rescale(sable_stream *stream, sbl_rlwe_array **array,
                                     const sbl_rlwe_shape *shape, sable_status status) {
  if (status != SABLE_OK || sbl_basis_equal((*array)->shape.basis, shape->basis))
    return status;
  sbl_rlwe_array *above = *array;
  status = sbl_rlwe_rescale(stream, array, shape, above, 1);
  sbl_rlwe_array_release(above);
  return status;
}

sable_status sbl_ckks_multiply_words(sable_stream *stream, sbl_rlwe_array **out,
                                     const sbl_rlwe_shape *shape, const sbl_rlwe_array *in,
                                     sable_basis source, double value, double factor) {
  *out = NULL;
  uint64_t residues[SABLE_RING_MAX_PRIMES];
  SBL_TRY(sbl_real_residues(residues, value, factor, shape->context->ring, source));
  sbl_rlwe_shape above = *shape;
  above.basis = source;
  return sbl_ckks_finish_rescale(stream, out, shape,
                                 sbl_rlwe_multiply_residues(stream, out, &above, in, residues));
}

/* Starts from as few limbs as reach the scale, or else from all. */
static ckks_move plan_move(const sbl_rlwe_shape *shape, ckks_form to) {
  const sable_basis target = shape->context->level_bases[to.level];
  uint8_t spare[SABLE_RING_MAX_PRIMES];
  uint32_t spare_count = sbl_basis_list(spare, sbl_basis_without(shape->basis, target));
  ckks_move move = {.source = sbl_basis_shared(shape->basis, target)};
  for (;;) {
    const long double divided =
        form_of(shape).scale / sbl_ckks_ratio(&shape->context->params, move.source, target);
    move.factor = fmax(1, round((double)(to.scale / divided)));
    move.scale = divided * move.factor;
    if (spare_count == 0 || (same_scale(move.scale, to.scale) && !sbl_basis_is_empty(move.source)))
      return move;
    move.source = sbl_basis_union(move.source, sable_basis_range(spare[--spare_count], 1));
  }
}

/* Whether a move is exact, or about as precise as a constant is at that level. */
static bool reaches(const sable_rlwe_context *context, const ckks_move *move, ckks_form to) {
  long double usual = sbl_ckks_settings(context)->scales[to.level];
  if (to.level < context->top_level)
    usual = fminl(usual, sbl_ckks_level_ratio(&context->params, to.level + 1));
  return same_scale(move->scale, to.scale) || (move->factor >= usual / 8 && isfinite(move->factor));
}

static sable_status move_to(sable_stream *stream, sbl_rlwe_array **out, const sbl_rlwe_array *in,
                            const ckks_move *move, ckks_form to) {
  sbl_rlwe_shape shape = in->shape;
  sbl_ckks_state state = sbl_ckks_state_of(&shape.state);
  sbl_rlwe_set_level(&shape, to.level);
  sbl_ckks_round_scale(&state, move->scale, to.scale);
  if (!sbl_basis_equal(move->source, shape.basis))
    sbl_ckks_add_rescale_noise(&state, shape.context->params.polynomial_size, shape.part_count);
  SBL_TRY(sbl_ckks_settle(&shape, state));
  return sbl_ckks_multiply_words(stream, out, &shape, in, move->source, move->factor, 1);
}

static bool both_reach(const sbl_rlwe_shape *left, const sbl_rlwe_shape *right, ckks_form to) {
  const ckks_move left_move = plan_move(left, to);
  const ckks_move right_move = plan_move(right, to);
  return reaches(left->context, &left_move, to) && reaches(left->context, &right_move, to);
}

/* The same for either order of the operands, and still the same once one of them has moved. */
static sable_status find_common_form(ckks_form *common, const sbl_rlwe_shape *left,
                                     const sbl_rlwe_shape *right) {
  const ckks_form lower = form_of(left->level < right->level ? left : right);
  *common = lower;
  if (left->level != right->level && both_reach(left, right, *common))
    return SABLE_OK;
  const double larger = fmax(form_of(left).scale, form_of(right).scale);
  for (uint32_t level = lower.level + 1; level-- > 0;) {
    const double usual = sbl_ckks_settings(left->context)->scales[level];
    /* At their own level, an operand that can stay as it is should. */
    const double scales[] = {level == lower.level ? larger : usual,
                             level == lower.level ? usual : larger};
    for (size_t i = 0; i < 2; i++) {
      *common = (ckks_form){level, scales[i]};
      if (both_reach(left, right, *common))
        return SABLE_OK;
    }
  }
  return SBL_FAIL(SABLE_ERROR_NOISE,
                  "too few levels are left to align the scales 2^%.6f and 2^%.6f; encode at the "
                  "levels' own scales, or make keys of depth %u",
                  log2(form_of(left).scale), log2(form_of(right).scale),
                  left->context->top_level + 1);
}

static bool same_form(ckks_form left, ckks_form right) {
  return left.level == right.level && left.scale == right.scale;
}

sable_status sbl_ckks_align(sable_stream *stream, sbl_rlwe_array **out, const sbl_rlwe_array *in,
                            const sbl_rlwe_shape *other) {
  *out = NULL;
  ckks_form common = form_of(other);
  if (!same_form(form_of(&in->shape), common))
    SBL_TRY(find_common_form(&common, &in->shape, other));
  if (same_form(form_of(&in->shape), common)) {
    *out = sbl_rlwe_array_retain(in);
    return SABLE_OK;
  }
  const ckks_move move = plan_move(&in->shape, common);
  return move_to(stream, out, in, &move, common);
}

sable_status sbl_ckks_drop(sable_stream *stream, sbl_rlwe_array **out, const sbl_rlwe_array *in,
                           uint32_t level) {
  *out = NULL;
  ckks_form to = {level, sbl_ckks_settings(in->shape.context)->scales[level]};
  const ckks_move move = plan_move(&in->shape, to);
  /* A scale far above the level's own cannot be brought to it, and keeps what it comes to. */
  if (!reaches(in->shape.context, &move, to))
    to.scale = (double)move.scale;
  return move_to(stream, out, in, &move, to);
}

sable_status sbl_ckks_rescale(sable_stream *stream, sbl_rlwe_array **out,
                              const sbl_rlwe_array *in) {
  *out = NULL;
  sbl_rlwe_shape shape = in->shape;
  sbl_ckks_state state = sbl_ckks_state_of(&shape.state);
  SBL_TRY(sbl_ckks_descend(&shape, &state));
  sbl_ckks_add_rescale_noise(&state, shape.context->params.polynomial_size, shape.part_count);
  SBL_TRY(sbl_ckks_settle(&shape, state));
  return sbl_rlwe_rescale(stream, out, &shape, in, 1);
}
