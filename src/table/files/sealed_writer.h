/* Writes a table file from cells that are already encrypted, by an owner, a source or a server. */
#ifndef SBL_TABLE_FILES_SEALED_WRITER_H
#define SBL_TABLE_FILES_SEALED_WRITER_H

#include "table/files/dictionary.h"

typedef struct sbl_sealed_writer {
  sbl_writer *file;
  uint32_t group_rows;
  size_t part_count;        /* of a group */
  size_t next_part;         /* of the group that is being written */
  size_t latest_rows;       /* of that group, or of the one before if none has begun */
  size_t dictionaries_left; /* to write */
  bool groups_ended;        /* by a short one, or by a dictionary */
  uint64_t row_count;       /* of the finished groups */
} sbl_sealed_writer;

/* `key` is the one that made the cells, of any kind. Under TFHE a server key's are whole or dense
 * blocks, as noisy as a bootstrap leaves them, and groups may have any size; under BFV and CKKS a
 * group is a vector. The caller clears the writer even on failure, and after a failure does nothing
 * else. */
sable_status sbl_sealed_writer_open(sbl_sealed_writer *writer, const sbl_key *key,
                                    const sable_schema *schema, uint32_t group_rows,
                                    const char *path);

/* Takes the next part: for each group, those of each column in turn. Only the last group may have
 * fewer than `group_rows`. */
sable_status sbl_sealed_writer_add(sbl_sealed_writer *writer, const sbl_sealed *cells,
                                   size_t row_count);

/* After the last group, takes that of each category in turn. */
sable_status sbl_sealed_writer_add_dictionary(sbl_sealed_writer *writer,
                                              const sbl_dictionary *dictionary);

sable_status sbl_sealed_writer_commit(sbl_sealed_writer *writer);

/* Removes the file unless it was committed. All zeros are allowed. */
void sbl_sealed_writer_clear(sbl_sealed_writer *writer);

#endif
