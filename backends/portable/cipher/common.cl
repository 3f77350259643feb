// What round functions share: byte order, and tables with a copy for each lane.
//
// A warp's lookups fall into 32 different banks if each lane has a copy of its own. Large tables
// are [pair of tables][byte][table of the pair][lane], so that one byte permutation forms an
// address. Small ones are [table][byte][copy], with as many copies as fit: 32 of one table, or
// 8 of each of four.

enum { TABLE_WORDS = LARGE_TABLES ? 32768 : 8192 };

FUNCTION uint32_t swap_bytes(uint32_t word) {
  return permute_bytes(word, 0, 0x0123);
}

// From `table_count` tables of 256 words. There are four, or, if they are small, may be one.
FUNCTION void fill_tables(LOCAL uint32_t *memory, GLOBAL const uint32_t *tables,
                          uint32_t table_count) {
  for (uint32_t i = local_index(); i < TABLE_WORDS; i += local_size())
    memory[i] = LARGE_TABLES ? tables[(i / 16384 * 2 + i / 32 % 2) * 256 + i / 64 % 256]
                             : tables[i / (32 / table_count)];
}

// The entry of a table for byte `byte` of a word.
FUNCTION uint32_t look_up(LOCAL const uint32_t *memory, uint32_t table_count, uint32_t table,
                          uint32_t word, uint32_t byte) {
  const uint32_t copies = LARGE_TABLES ? 32 : 32 / table_count;
  const uint32_t copy_offset = local_index() % copies * 4;
  const uint32_t offset = LARGE_TABLES
                              ? permute_bytes(word, copy_offset, 0x5504 | byte << 4)
                              : permute_bytes(word, 0, 0x4440 | byte) * copies * 4 + copy_offset;
  const uint32_t start = LARGE_TABLES ? table / 2 * 16384 + table % 2 * 32 : table * 256 * copies;
  return *(LOCAL const uint32_t *)((LOCAL const uint8_t *)(memory + start) + offset);
}
