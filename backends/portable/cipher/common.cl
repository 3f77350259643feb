// What round functions share: byte order, and tables with a copy for each lane.
//
// A warp's lookups fall into 32 different banks if each lane has a copy of its own. Large tables
// are [pair of tables][byte][table of the pair][lane], so that one byte permutation forms an
// address. Small ones are [table][byte][copy], with as many copies as fit: 32 of one table, or
// 8 of each of four.

enum { SMALL_TABLE_WORDS = 8192, TABLE_WORDS = LARGE_TABLES ? 32768 : SMALL_TABLE_WORDS };

FUNCTION uint32_t swap_bytes(uint32_t word) {
  return permute_bytes(word, 0, 0x0123);
}

// From `table_count` tables of 256 words: four, or a single one, which is always small. A thread
// reads an entry once and writes all its copies, starting at its own lane's to spread the banks.
FUNCTION void fill_tables(LOCAL uint32_t *memory, GLOBAL const uint32_t *tables,
                          uint32_t table_count) {
  const bool large = LARGE_TABLES && table_count > 1;
  const uint32_t copies = large ? 32 : 32 / table_count;
  for (uint32_t i = local_index(); i < 256 * table_count; i += local_size()) {
    const uint32_t entry = tables[i];
    const uint32_t start = large ? i / 512 * 16384 + i % 256 * 64 + i / 256 % 2 * 32 : i * copies;
    for (uint32_t copy = 0; copy < copies; copy++)
      memory[start + (copy ^ i * copies / 32 % copies)] = entry;
  }
}

// The entry of a table for byte `byte` of a word.
FUNCTION uint32_t look_up(LOCAL const uint32_t *memory, uint32_t table_count, uint32_t table,
                          uint32_t word, uint32_t byte) {
  const bool large = LARGE_TABLES && table_count > 1;
  const uint32_t copies = large ? 32 : 32 / table_count;
  const uint32_t copy_offset = local_index() % copies * 4;
  const uint32_t offset = large ? byte_above(word, byte, copy_offset)
                                : permute_bytes(word, 0, 0x4440 | byte) * copies * 4 + copy_offset;
  const uint32_t start = large ? table / 2 * 16384 + table % 2 * 32 : table * 256 * copies;
  return *(LOCAL const uint32_t *)((LOCAL const uint8_t *)(memory + start) + offset);
}
