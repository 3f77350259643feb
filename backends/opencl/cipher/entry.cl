// The kernel of a round function's program. The arguments are only read, and only by functions
// that are inlined, so that the compiler can leave the round keys among the constants.

KERNEL void run_cipher(GLOBAL uint8_t *out, uint64_t out_offset, GLOBAL const uint8_t *in,
                       uint64_t in_offset, GLOBAL uint8_t *extra, uint64_t extra_offset,
                       GLOBAL const uint8_t *offsets, uint64_t offsets_offset,
                       GLOBAL const uint8_t *tables, uint64_t tables_offset,
                       const sbl_cipher_arguments arguments) {
  LOCAL uint32_t memory[LOCAL_WORDS] __attribute__((aligned(16)));
  const Task task = {out + out_offset,     in + in_offset,
                     extra + extra_offset, (GLOBAL const uint64_t *)(offsets + offsets_offset),
                     &arguments,           arguments.mode};
  run_task(task, memory, (GLOBAL const uint32_t *)(tables + tables_offset));
}
