/* What a block cipher's kernel is told. This file is C, CUDA and OpenCL C alike, and the struct is
 * passed by value, so that round keys are read as constants. */
#ifndef SBL_DEVICE_CIPHER_ARGUMENTS_H
#define SBL_DEVICE_CIPHER_ARGUMENTS_H

#ifndef __OPENCL_VERSION__
#include <stdint.h>
#endif

/* A kernel takes `count` items. Each mode says what an item is, and which fields it reads. */
enum sbl_kernel_mode {
  /* A block. */
  SBL_KERNEL_ECB,
  /* A block; `iv` stands before the first. The output must not overlap the input. */
  SBL_KERNEL_CBC_DECRYPT,
  /* A counter, from `iv` on. The data is bytes `skip` to `size` of the keystream. */
  SBL_KERNEL_CTR,
  /* A whole message, with its IV in `extra`. Message i is bytes offsets[i] to offsets[i + 1], or,
   * without offsets, the i-th `size` bytes. None has more than `step_count` blocks. */
  SBL_KERNEL_CBC_MESSAGES,
  /* A stretch of a sector of `size` bytes, the first of which has the number `iv`. Writes the
   * tweak of each segment to `extra`, as [sector][segment]. Takes the tweak's key, to encrypt. */
  SBL_KERNEL_XTS_TWEAKS,
  /* A whole block of a sector, with those tweaks. */
  SBL_KERNEL_XTS,
  /* Then, if `size` is no multiple of 16, a sector: its stolen tail. */
  SBL_KERNEL_XTS_TAILS,
  SBL_KERNEL_MODE_COUNT
};

#define SBL_KERNEL_HAS_MODE(mode, decrypt, has_ctr, has_xts)                                       \
  ((mode) == SBL_KERNEL_CBC_DECRYPT  ? (decrypt)                                                   \
   : (mode) == SBL_KERNEL_CTR        ? (has_ctr) && !(decrypt)                                     \
   : (mode) == SBL_KERNEL_XTS_TWEAKS ? (has_xts) && !(decrypt)                                     \
                                     : (mode) < SBL_KERNEL_XTS_TWEAKS || (has_xts))

enum {
  SBL_SEGMENT_BLOCKS = 32,
  SBL_STRETCH_SEGMENTS = 128,
  SBL_ROUND_KEY_WORDS = 104,
  SBL_MAX_KERNEL_ITEMS = 1 << 30
};

typedef struct sbl_cipher_arguments {
  uint64_t size;
  uint32_t count;
  uint32_t mode;
  uint32_t step_count;  /* 1, but for messages */
  uint32_t aligned;     /* whether every block of the input and the output is */
  uint32_t skip;        /* below 16 */
  uint32_t wraps_at_32; /* GCM's counter does; CTR's carries through 128 bits */
  uint32_t has_offsets;
  uint32_t round_count;
  uint32_t iv[4]; /* its bytes, as little-endian words */
  uint32_t round_keys[SBL_ROUND_KEY_WORDS];
} sbl_cipher_arguments;

enum { SBL_GHASH_LEVELS = 8, SBL_GHASH_THREADS = 1 << SBL_GHASH_LEVELS };

/* Powers of the key H are blocks read as big-endian numbers, lowest word first. */
typedef struct sbl_ghash_arguments {
  uint64_t count;      /* of blocks */
  uint32_t step_count; /* the most that any thread takes */
  uint32_t aligned;
  uint32_t step[4];                      /* H to the number of threads in all groups */
  uint32_t squares[SBL_GHASH_LEVELS][4]; /* H, H^2, H^4, ... */
} sbl_ghash_arguments;

#endif
