/* A key, expanded on the host for one round function and one direction. */
#ifndef SBL_CIPHER_SCHEDULE_H
#define SBL_CIPHER_SCHEDULE_H

#include "device/cipher_kernels.h"

enum { SBL_TABLE_WORDS = 4 * 256 };

/* All of it is secret: keep it in memory from sbl_secret_alloc. It holds no pointer. */
typedef struct sbl_schedule {
  sbl_cipher_program program;
  bool decrypt;
  uint32_t block_size;
  uint32_t round_count;
  uint32_t round_keys[SBL_ROUND_KEY_WORDS];
  uint32_t table_words; /* that the kernel reads from `tables`, once they are on its device */
  uint32_t tables[SBL_TABLE_WORDS];
} sbl_schedule;

/* Each fills a zeroed schedule, from a key whose size has been checked. */
typedef sable_status sbl_key_expansion(sbl_schedule *schedule, const uint8_t *key, size_t key_size,
                                       bool decrypt);

sbl_key_expansion sbl_expand_aes_tables;
sbl_key_expansion sbl_expand_aes_four_threads;
sbl_key_expansion sbl_expand_aes_bitsliced;
sbl_key_expansion sbl_expand_camellia;
sbl_key_expansion sbl_expand_blowfish;
sbl_key_expansion sbl_expand_cast5;
sbl_key_expansion sbl_expand_des; /* 8 bytes, or 24 for triple DES */
sbl_key_expansion sbl_expand_idea;

#endif
