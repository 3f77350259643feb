// The kernel of ghash.cl. The build's options define WITH_TABLE.

KERNEL void run_ghash(GLOBAL uint8_t *sums, uint64_t sums_offset, GLOBAL const uint8_t *in,
                      uint64_t in_offset, const sbl_ghash_arguments arguments) {
  LOCAL Element memory[WITH_TABLE ? TABLE_ELEMENTS : SBL_GHASH_THREADS];
  hash_blocks(sums + sums_offset, in + in_offset, memory, WITH_TABLE, &arguments);
}
