#include "table/files/pieces.h"

#include "base/container_layout.h"
#include "base/memory.h"
#include "table/files/fields.h"

#define RANGE_TAG SBL_TAG('R', 'N', 'G', 'E')
#define OUTPUT_TAG SBL_TAG('O', 'U', 'T', 'P')

enum { RANGE_SIZE = 20 };

size_t sbl_piece_frame_size(size_t output_count) {
  return RANGE_SIZE + (1 + output_count) * sizeof(sbl_section_header);
}

sable_status sbl_piece_alloc(sbl_piece *piece, size_t output_count) {
  piece->outputs = sbl_alloc(output_count, sizeof *piece->outputs);
  return piece->outputs ? SABLE_OK : SABLE_ERROR_MEMORY;
}

void sbl_piece_clear(sbl_piece *piece, size_t output_count) {
  for (size_t i = 0; piece->outputs && i < output_count; i++)
    sbl_free(piece->outputs[i].bytes);
  sbl_free(piece->outputs);
  piece->outputs = NULL;
}

sable_status sbl_piece_write(void *context, const sbl_piece *piece) {
  const sbl_piece_writer *writer = context;
  sbl_encoder encoder = {0};
  sbl_put_u64(&encoder, piece->first_row);
  sbl_put_u64(&encoder, piece->row_count);
  sbl_put_u32(&encoder, piece->first_slot);
  SBL_TRY(sbl_write_encoded(writer->file, RANGE_TAG, &encoder));
  for (size_t i = 0; i < writer->output_count; i++)
    SBL_TRY(
        sbl_writer_add(writer->file, OUTPUT_TAG, piece->outputs[i].bytes, piece->outputs[i].size));
  return SABLE_OK;
}

/* Replaces the range of the piece before. */
static sable_status decode_range(void *object, sbl_decoder *decoder) {
  sbl_piece *piece = object;
  const uint64_t covered = sbl_piece_end(piece);
  piece->first_row = sbl_take_u64(decoder);
  piece->row_count = sbl_take_u64(decoder);
  piece->first_slot = sbl_take_u32(decoder);
  const bool possible = piece->first_row >= covered && piece->first_row <= SBL_MAX_ROWS &&
                        piece->row_count > 0 && piece->row_count <= SBL_MAX_ROWS &&
                        piece->first_slot < SBL_MAX_GROUP_ROWS;
  return possible ? SABLE_OK : SABLE_ERROR_FORMAT;
}

static sable_status read_piece(sbl_piece *piece, size_t output_count, const sbl_reader *reader,
                               size_t section) {
  SBL_TRY(sbl_read_encoded(reader, section, RANGE_TAG, RANGE_SIZE, decode_range, piece));
  SBL_TRY(sbl_piece_alloc(piece, output_count));
  for (size_t i = 0; i < output_count; i++)
    SBL_TRY(sbl_reader_load(reader, &piece->outputs[i].bytes, &piece->outputs[i].size,
                            section + 1 + i, OUTPUT_TAG, SBL_MAX_OUTPUT_SIZE));
  return SABLE_OK;
}

sable_status sbl_pieces_read(const sbl_reader *reader, size_t output_count,
                             sbl_piece_visitor *visit, void *context) {
  if ((reader->section_count - 1) % (output_count + 1) != 0)
    return SBL_DAMAGED(reader, "it has the wrong number of sections");
  sbl_piece piece = {0};
  sable_status status = SABLE_OK;
  for (size_t at = 1; status == SABLE_OK && at < reader->section_count; at += output_count + 1) {
    status = read_piece(&piece, output_count, reader, at);
    if (status == SABLE_OK)
      status = visit(context, &piece);
    sbl_piece_clear(&piece, output_count);
  }
  return status;
}

sable_status sbl_pieces_add(void *context, const sbl_piece *piece) {
  sbl_pieces *pieces = context;
  sbl_piece *items = sbl_grow(pieces->items, &pieces->capacity, pieces->count + 1, sizeof *items);
  if (!items)
    return SABLE_ERROR_MEMORY;
  pieces->items = items;
  sbl_piece *copy = &items[pieces->count++];
  *copy = *piece;
  SBL_TRY(sbl_piece_alloc(copy, pieces->output_count));
  for (size_t i = 0; i < pieces->output_count; i++)
    SBL_TRY(sbl_sealed_copy(&copy->outputs[i], piece->outputs[i].bytes, piece->outputs[i].size));
  return SABLE_OK;
}

sable_status sbl_pieces_visit(const sbl_pieces *pieces, sbl_piece_visitor *visit, void *context) {
  for (size_t i = 0; i < pieces->count; i++)
    SBL_TRY(visit(context, &pieces->items[i]));
  return SABLE_OK;
}

void sbl_pieces_truncate(sbl_pieces *pieces, size_t count) {
  while (pieces->count > count)
    sbl_piece_clear(&pieces->items[--pieces->count], pieces->output_count);
}

void sbl_pieces_clear(sbl_pieces *pieces) {
  sbl_pieces_truncate(pieces, 0);
  sbl_free(pieces->items);
  *pieces = (sbl_pieces){0};
}
