/* The table of block cipher kernels that each GPU back end fills, from the one source in
 * backends/portable/cipher. Addresses are in the device's memory, and counts are not 0. */
#ifndef SBL_DEVICE_CIPHER_KERNELS_H
#define SBL_DEVICE_CIPHER_KERNELS_H

#include "device/backend.h"
#include "device/cipher_arguments.h"

#ifdef __cplusplus
extern "C" {
#endif

/* X(name, THREAD_ITEMS, ITEM_THREADS) for each round function, which is in name.cl. */
#define SBL_CIPHER_PROGRAMS(X)                                                                     \
  X(aes_tables, 1, 1)                                                                              \
  X(aes_four_threads, 1, 4)                                                                        \
  X(aes_bitsliced, 8, 1)                                                                           \
  X(camellia, 1, 1)                                                                                \
  X(blowfish, 2, 1)                                                                                \
  X(cast5, 2, 1)                                                                                   \
  X(des, 2, 1)                                                                                     \
  X(idea, 2, 1)

#define SBL_PROGRAM_CONSTANT(name, thread_items, item_threads) SBL_PROGRAM_##name,
typedef enum sbl_cipher_program {
  SBL_CIPHER_PROGRAMS(SBL_PROGRAM_CONSTANT) SBL_PROGRAM_COUNT
} sbl_cipher_program;

/* `out` is `in` or does not overlap it, and neither needs any alignment. */
typedef struct sbl_cipher_job {
  sbl_cipher_program program;
  bool decrypt;
  void *out;
  const void *in;
  void *extra;             /* aligned to 16; NULL if the mode has none */
  const uint64_t *offsets; /* may be NULL */
  const uint32_t *tables;  /* of the key's schedule; may be NULL */
  sbl_cipher_arguments arguments;
} sbl_cipher_job;

/* For ghash.cl, in groups of exactly SBL_GHASH_THREADS. */
typedef struct sbl_ghash_job {
  void *sums; /* aligned to 16: a block for each group */
  const void *in;
  uint32_t group_count;
  bool with_table;
  sbl_ghash_arguments arguments;
} sbl_ghash_job;

typedef struct sbl_cipher_kernels {
  sable_status (*run)(sable_stream *stream, const sbl_cipher_job *job);
  sable_status (*ghash)(sable_stream *stream, const sbl_ghash_job *job);
} sbl_cipher_kernels;

#ifdef __cplusplus
}
#endif
#endif
