/* New public arrays from the elements of others, or from clear values. No bootstrap is run.
 *
 * A result never counts as fresh: it may hold one block twice, or blocks without noise. */
#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"
#include "integer/handle.h"
#include "tfhe/wide.h"
#include "torus/torus.h"

static sable_status create_alike(sable_stream *stream, sable_integers **out,
                                 const sable_integers *model, size_t count) {
  SBL_TRY(sbl_integers_create(out, model->type, count));
  return sbl_integers_finish(
      out,
      sbl_tfhe_blocks_create(stream, &(*out)->blocks, &model->blocks->owner, &model->blocks->set,
                             sbl_size_multiply(count, sbl_digit_count(model->type)), 1));
}

static void *block_at(const sable_integers *integers, size_t digit, size_t element) {
  return (char *)integers->blocks->words.address +
         (digit * integers->count + element) * integers->blocks->set.info.block_size;
}

static sable_status copy_run(sable_stream *stream, const sable_integers *to, size_t place,
                             const sable_integers *from, size_t first, size_t count) {
  if (count == 0)
    return SABLE_OK;
  return sbl_grid_copy(stream, (sbl_grid){block_at(to, 0, place), to->count, 1},
                       (sbl_grid){block_at(from, 0, first), from->count, 1},
                       sbl_digit_count(from->type), count, 1, &from->blocks->set);
}

sable_status sable_integers_slice(sable_stream *stream, sable_integers **out,
                                  const sable_integers *in, size_t first, size_t count) {
  SBL_TRY(sbl_integers_clear_place(out));
  SBL_TRY(sbl_integers_check(stream, in));
  if (first > in->count || count > in->count - first)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "an array of %zu elements has no %zu from index %zu on",
                    in->count, count, first);
  SBL_TRY(create_alike(stream, out, in, count));
  return sbl_integers_finish(out, copy_run(stream, *out, 0, in, first, count));
}

static sable_status gather(sable_stream *stream, const sable_integers *to,
                           const sable_integers *from, const size_t *indices) {
  const size_t count = to->blocks->count;
  sbl_combination *copies = sbl_alloc(count, sizeof *copies);
  sbl_term *terms = sbl_alloc(count, sizeof *terms);
  sable_status status = copies && terms ? SABLE_OK : SABLE_ERROR_MEMORY;
  for (size_t i = 0; status == SABLE_OK && i < count; i++) {
    const size_t digit = i / to->count;
    const size_t element = i % to->count;
    terms[i] = (sbl_term){block_at(from, digit, indices[element]), 1};
    copies[i] = (sbl_combination){block_at(to, digit, element), 0, (uint32_t)i, 1};
  }
  if (status == SABLE_OK)
    status = sbl_lwe_combine(stream, copies, count, terms, count, from->blocks->set.block, 1);
  sbl_free(copies);
  sbl_free(terms);
  return status;
}

sable_status sable_integers_take(sable_stream *stream, sable_integers **out,
                                 const sable_integers *in, const size_t *indices, size_t count) {
  SBL_TRY(sbl_integers_clear_place(out));
  SBL_TRY(sbl_integers_check(stream, in));
  if (count > 0)
    SBL_REQUIRE(indices);
  for (size_t i = 0; i < count; i++)
    if (indices[i] >= in->count)
      return SBL_FAIL(SABLE_ERROR_ARGUMENT, "an array of %zu elements has no index %zu", in->count,
                      indices[i]);
  SBL_TRY(create_alike(stream, out, in, count));
  return sbl_integers_finish(out, gather(stream, *out, in, indices));
}

static sable_status check_joinable(const sable_integers *first, const sable_integers *other) {
  SBL_TRY(sbl_owner_check(&other->blocks->owner, &first->blocks->owner, "an array to be joined"));
  if (other->type.bits != first->type.bits || other->type.is_signed != first->type.is_signed)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "arrays of %c%u and %c%u cannot be joined; cast them to one type",
                    sbl_type_letter(first->type), first->type.bits, sbl_type_letter(other->type),
                    other->type.bits);
  return SABLE_OK;
}

sable_status sable_integers_join(sable_stream *stream, sable_integers **out,
                                 const sable_integers *const *arrays, size_t array_count) {
  SBL_REQUIRE(out);
  sable_integers *joined = NULL; /* `out` may be among `arrays`, so it is written last */
  sable_status status = arrays && array_count > 0
                            ? SABLE_OK
                            : SBL_FAIL(SABLE_ERROR_ARGUMENT, "there is no array to join");
  size_t count = 0;
  for (size_t i = 0; status == SABLE_OK && i < array_count; i++) {
    status = sbl_integers_check(stream, arrays[i]);
    if (status == SABLE_OK) {
      status = check_joinable(arrays[0], arrays[i]);
      count = sbl_size_add(count, arrays[i]->count);
    }
  }
  if (status == SABLE_OK)
    status = create_alike(stream, &joined, arrays[0], count);
  for (size_t i = 0, place = 0; status == SABLE_OK && i < array_count; place += arrays[i++]->count)
    status = copy_run(stream, joined, place, arrays[i], 0, arrays[i]->count);
  *out = joined;
  return sbl_integers_finish(out, status);
}

/* Zero words are a block of 0 under any key. */
static sable_status write_messages(sable_stream *stream, sable_integers *integers,
                                   const uint32_t *messages) {
  sable_tfhe_blocks *zeros = integers->blocks;
  SBL_TRY(sable_buffer_zero(stream, zeros->words));
  const sable_status status = sable_tfhe_blocks_add_clear(stream, &integers->blocks, zeros,
                                                          (const int32_t *)messages, zeros->count);
  sable_tfhe_blocks_free(zeros);
  return status;
}

sable_status sable_integers_from_clear(sable_stream *stream, sable_integers **out,
                                       const sable_server_key *key, sable_signedness signedness,
                                       uint32_t bits, const void *values, size_t value_size,
                                       size_t count) {
  SBL_TRY(sbl_integers_clear_place(out));
  sbl_engine engine;
  sbl_type type = {0};
  SBL_TRY(sbl_engine_encrypted(&engine, stream, key));
  SBL_TRY(sbl_type_of(&type, signedness, bits));
  uint32_t *messages = sbl_alloc(sbl_size_multiply(count, sbl_digit_count(type)), sizeof *messages);
  if (!messages)
    return SABLE_ERROR_MEMORY;
  sable_status status = sbl_encode_values(messages, type, values, value_size, count);
  if (status == SABLE_OK)
    status = sbl_integers_create_result(&engine, out, type, count);
  if (status == SABLE_OK)
    status = write_messages(stream, *out, messages);
  sbl_free(messages);
  return sbl_integers_finish(out, status);
}
