/* A block cipher's workload, its data, and the check of its output. */
#ifndef CLI_BENCH_CIPHER_H
#define CLI_BENCH_CIPHER_H

#include "../cli.h"

typedef enum bench_memory { BENCH_ON_DEVICE, BENCH_PINNED, BENCH_ORDINARY } bench_memory;

typedef struct bench_cipher {
  const char *name;
  size_t size;      /* a row's default is 1 GiB */
  size_t part_size; /* of an XTS sector, or of a message in a CBC batch; or 0 */
  sable_aes_variant variant;
  bench_memory memory;
  bool decrypt;
  bool opencl; /* the row runs on bench_opencl_device */
} bench_cipher;

/* Ordinary memory that the rows share, since filling it takes longer than a row does. */
typedef struct bench_cipher_data {
  uint8_t *random;
  uint8_t *output;
  size_t size;
} bench_cipher_data;

void bench_cipher_data_free(bench_cipher_data *data);

/* All that went into a call, and what came out, in host memory. XTS begins at sector 0, and the
 * IVs of a batch are the first blocks of the input. */
typedef struct bench_cipher_record {
  const bench_cipher *workload;
  const sable_cipher_info *info;
  uint8_t key[SABLE_CIPHER_MAX_KEY_SIZE];
  uint8_t iv[SABLE_CIPHER_MAX_BLOCK_SIZE];
  uint8_t tag[SABLE_CIPHER_TAG_SIZE];
  const uint8_t *in;
  const uint8_t *out;
} bench_cipher_record;

struct bench_result;

/* Sets `checked`, and says in the workload how (cipher_check.c). */
int bench_cipher_check(struct bench_result *result, const bench_cipher_record *record);

#endif
