/* What partial results and results share: pieces, and their files. Such a file has one section
 * that describes it. Then each piece has a section for its range, and one for each output. */
#ifndef SBL_TABLE_FILES_PIECES_H
#define SBL_TABLE_FILES_PIECES_H

#include "table/executor.h"

#define SBL_QUERY_TAG SBL_TAG('Q', 'U', 'R', 'Y')

enum { SBL_MAX_DESCRIPTION_SIZE = 1 << 24, SBL_MAX_OUTPUT_SIZE = 1 << 28 };

static inline uint64_t sbl_piece_end(const sbl_piece *piece) {
  return piece->first_row + piece->row_count;
}

/* The bytes that a piece takes in a file, beside those of its outputs. */
size_t sbl_piece_frame_size(size_t output_count);

/* Gives a piece empty outputs. */
sable_status sbl_piece_alloc(sbl_piece *piece, size_t output_count);
void sbl_piece_clear(sbl_piece *piece, size_t output_count);

typedef sable_status sbl_piece_visitor(void *context, const sbl_piece *piece);

typedef struct sbl_piece_writer {
  sbl_writer *file;
  size_t output_count;
} sbl_piece_writer;

/* Appends to the sbl_piece_writer that is the context. */
sbl_piece_visitor sbl_piece_write;

/* Reads a file's pieces one at a time, and checks that their ranges are in order. */
sable_status sbl_pieces_read(const sbl_reader *reader, size_t output_count,
                             sbl_piece_visitor *visit, void *context);

/* Pieces in memory. Starts as all zeros but for `output_count`. */
typedef struct sbl_pieces {
  size_t output_count; /* of each */
  sbl_piece *items;
  size_t count;
  size_t capacity;
} sbl_pieces;

/* Appends a copy to the sbl_pieces that is the context. */
sbl_piece_visitor sbl_pieces_add;

sable_status sbl_pieces_visit(const sbl_pieces *pieces, sbl_piece_visitor *visit, void *context);
void sbl_pieces_truncate(sbl_pieces *pieces, size_t count);
void sbl_pieces_clear(sbl_pieces *pieces);

#endif
