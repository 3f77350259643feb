#include "rlwe/storage.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/size.h"
#include "rlwe/operations.h"
#include "rlwe/stored.h"

#define VECTORS_TAG SBL_TAG('V', 'E', 'C', 'S')
#define LABEL_TAG SBL_TAG('L', 'A', 'B', 'L')

/* Followed by the stored ciphertexts, lane after lane. */
typedef struct array_header {
  uint64_t count;
  uint32_t lane_count;
  uint32_t part_count;
  uint32_t level;
  uint32_t seeded;
  sable_seed seed;
  sbl_rlwe_state state;
} array_header;

_Static_assert(sizeof(array_header) == 104, "stored as it lies in memory");

static sbl_rlwe_layout layout_of(const sable_rlwe_context *context, const array_header *header) {
  const sable_ring_batch batch = {context->ring, context->level_bases[header->level],
                                  header->part_count,
                                  sbl_size_multiply(header->count, context->lane_count)};
  return (sbl_rlwe_layout){context, batch, header->seeded, header->seed};
}

static size_t total_size(const sbl_rlwe_layout *layout) {
  return sbl_size_add(sizeof(array_header),
                      sbl_size_multiply(layout->batch.count, sbl_rlwe_stored_size(layout)));
}

size_t sbl_vectors_stored_size(const sable_rlwe_context *context, size_t count, uint32_t level,
                               uint32_t part_count, bool seeded) {
  const sbl_rlwe_layout layout = layout_of(
      context,
      &(array_header){.count = count, .part_count = part_count, .level = level, .seeded = seeded});
  return total_size(&layout);
}

sable_status sbl_vectors_to_bytes(sable_stream *stream, uint8_t **bytes, size_t *size,
                                  const sable_vectors *in) {
  *bytes = NULL;
  SBL_TRY(sbl_vectors_check(stream, in));
  const sbl_rlwe_array *array = &in->array;
  const sbl_rlwe_shape *shape = &array->shape;
  const array_header header = {shape->count,  shape->lane_count, shape->part_count, shape->level,
                               array->seeded, array->seed,       shape->state};
  const sbl_rlwe_layout layout = layout_of(shape->context, &header);
  *size = total_size(&layout);
  uint8_t *made = sbl_alloc_aligned(*size);
  if (!made)
    return SABLE_ERROR_MEMORY;
  memcpy(made, &header, sizeof header);
  const sable_status status =
      sbl_rlwe_stored_read(stream, made + sizeof header, &layout, sbl_rlwe_lane(array, 0));
  if (status == SABLE_OK)
    *bytes = made;
  else
    sbl_free(made);
  return status;
}

static bool state_is_valid(const sbl_rlwe_shape *shape) {
  for (int i = 0; i < SBL_RLWE_STATE_FIELDS; i++)
    if (isnan(shape->state.fields[i]))
      return false;
  return shape->context->scheme->state_is_valid(shape);
}

/* Completes a shape that has its context. Gives what is wrong with the bytes, or NULL. */
static const char *parse(sbl_rlwe_shape *shape, sbl_rlwe_layout *layout, const uint8_t *bytes,
                         size_t size) {
  const sable_rlwe_context *context = shape->context;
  array_header header;
  if (size < sizeof header)
    return "its vectors are cut short";
  memcpy(&header, bytes, sizeof header);
  const uint32_t most_parts = header.seeded ? 2 : 3;
  if (header.lane_count != context->lane_count || header.level > context->top_level ||
      header.seeded > 1 || header.part_count < 2 || header.part_count > most_parts)
    return "its vectors have a shape that their parameters do not allow";
  *layout = layout_of(context, &header);
  if (size != total_size(layout))
    return "the size of its vectors does not fit their number";
  shape->count = header.count;
  shape->lane_count = header.lane_count;
  shape->part_count = header.part_count;
  shape->state = header.state;
  sbl_rlwe_set_level(shape, header.level);
  if (!state_is_valid(shape))
    return "its vectors have an impossible scale or noise";
  if (!sbl_rlwe_stored_is_reduced(layout, bytes + sizeof header, layout->batch.count))
    return "a word of its vectors is not below its prime";
  return NULL;
}

static sable_status expand(sable_stream *stream, sbl_rlwe_array **out, sbl_rlwe_shape *shape,
                           const uint8_t *bytes, size_t size, const char *what) {
  sbl_rlwe_layout layout;
  const char *fault = parse(shape, &layout, bytes, size);
  if (fault)
    return SBL_FAIL(SABLE_ERROR_FORMAT, "%s is damaged: %s", what, fault);
  SBL_TRY(sbl_rlwe_array_create(stream, out, shape));
  (*out)->seeded = layout.seeded;
  (*out)->seed = layout.seed;
  return sbl_rlwe_array_finish(out, sbl_rlwe_stored_expand(stream, sbl_rlwe_lane(*out, 0), &layout,
                                                           bytes + sizeof(array_header)));
}

sable_status sbl_vectors_from_bytes(sable_stream *stream, sable_vectors **out,
                                    const sbl_owner *owner, const uint8_t *bytes, size_t size,
                                    const char *what) {
  *out = NULL;
  sbl_rlwe_shape shape = {.fingerprint = owner->fingerprint};
  SBL_TRY(sbl_rlwe_context_of_owner(&shape.context, owner, what));
  sbl_rlwe_array *made = NULL;
  const sable_status status = expand(stream, &made, &shape, bytes, size, what);
  sbl_rlwe_context_release(shape.context);
  return sbl_vectors_publish(stream, out, &made, status);
}

/* ---- Files: the vectors, and then any label ---- */

typedef struct content {
  uint8_t *bytes;
  size_t size;
  const sable_vectors_label *label;
} content;

static sable_status write_sections(sbl_writer *writer, const void *object) {
  const content *file = object;
  SBL_TRY(sbl_writer_add(writer, VECTORS_TAG, file->bytes, file->size));
  if (file->label->size == 0)
    return SABLE_OK;
  return sbl_writer_add(writer, LABEL_TAG, file->label->bytes, file->label->size);
}

sable_status sable_vectors_save_labelled(sable_stream *stream, const sable_vectors *in,
                                         const sable_vectors_label *label, const char *path) {
  SBL_REQUIRE(label);
  SBL_REQUIRE(path);
  if (label->size > sizeof label->bytes)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "a label has at most %zu bytes, not %zu",
                    sizeof label->bytes, label->size);
  content file = {.label = label};
  SBL_TRY(sbl_vectors_to_bytes(stream, &file.bytes, &file.size, in));
  sbl_owner owner = in->array.shape.context->owner;
  owner.fingerprint = in->array.shape.fingerprint;
  const sable_status status =
      sbl_file_save(path, SABLE_FILE_VECTORS, &owner, false, write_sections, &file);
  sbl_free(file.bytes);
  return status;
}

sable_status sable_vectors_save(sable_stream *stream, const sable_vectors *in, const char *path) {
  return sable_vectors_save_labelled(stream, in, &(sable_vectors_label){0}, path);
}

static sable_status read_label(sable_vectors_label *label, const sbl_reader *reader) {
  const uint64_t size = reader->sections[1].size;
  if (size > sizeof label->bytes)
    return SBL_DAMAGED(reader, "its label is too long");
  SBL_TRY(sbl_reader_read(reader, label->bytes, size, 1, LABEL_TAG));
  label->size = size;
  return SABLE_OK;
}

static sable_status read_file(sable_stream *stream, sable_vectors **out, sable_vectors_label *label,
                              const sbl_reader *reader) {
  if (reader->section_count == 2 && reader->sections[1].tag == LABEL_TAG)
    SBL_TRY(read_label(label, reader));
  else if (reader->section_count != 1)
    return SBL_DAMAGED(reader, "it does not hold one array of vectors");
  content section = {0};
  SBL_TRY(sbl_reader_load(reader, &section.bytes, &section.size, 0, VECTORS_TAG, SIZE_MAX));
  const sable_status status = sbl_vectors_from_bytes(stream, out, &reader->owner, section.bytes,
                                                     section.size, reader->path);
  sbl_free(section.bytes);
  return status;
}

sable_status sable_vectors_load_labelled(sable_stream *stream, sable_vectors **out,
                                         sable_vectors_label *label, const char *path) {
  SBL_REQUIRE(out);
  *out = NULL;
  SBL_REQUIRE(stream);
  SBL_REQUIRE(label);
  SBL_REQUIRE(path);
  label->size = 0;
  sbl_reader *reader = NULL;
  SBL_TRY(sbl_reader_open_kind(&reader, path, SABLE_FILE_VECTORS));
  const sable_status status = read_file(stream, out, label, reader);
  sbl_reader_free(reader);
  return status;
}

sable_status sable_vectors_load(sable_stream *stream, sable_vectors **out, const char *path) {
  return sable_vectors_load_labelled(stream, out, &(sable_vectors_label){0}, path);
}
