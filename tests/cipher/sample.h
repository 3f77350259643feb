/* A message with its known ciphertext, and the ways to put it through Sable. */
#ifndef TESTS_CIPHER_SAMPLE_H
#define TESTS_CIPHER_SAMPLE_H

#include "cipher/memory.h"

enum { AES_VARIANT_COUNT = SABLE_AES_BITSLICED + 1 };

typedef struct cipher_sample {
  const sable_cipher_info *info;
  sable_cipher_options options;
  uint8_t key[SABLE_CIPHER_MAX_KEY_SIZE];
  size_t key_size;
  uint8_t iv[64];
  size_t iv_size;
  uint8_t aad[512];
  size_t aad_size;
  uint8_t tag[SABLE_CIPHER_TAG_SIZE];
  size_t tag_size;
  uint8_t *plaintext; /* these two are from malloc */
  size_t plaintext_size;
  uint8_t *ciphertext;
  size_t ciphertext_size;
} cipher_sample;

/* Random, unpadded, with the usual sizes of key and IV. Change it at will, then consult_oracles. */
cipher_sample random_sample(const char *name, size_t size);
void free_sample(cipher_sample *sample);

/* Fills in the ciphertext and the tag, from whichever of libcrypto and libgcrypt have the cipher
 * with that size of key. They must agree. */
void consult_oracles(cipher_sample *sample);

sable_cipher *create_cipher(const cipher_sample *sample);

/* How many variants make a difference to this cipher on the test's device. */
unsigned variant_count(const sable_cipher_info *info);

typedef enum memory_layout {
  APART,
  IN_PLACE, /* in pieces, the output then lags by what is held back */
  SHIFTED,  /* the output starts a little after the input */
  LAYOUT_COUNT
} memory_layout;

typedef struct trial_plan {
  memory_kind in_kind;
  memory_kind out_kind; /* if they are apart */
  size_t in_misalignment;
  size_t out_misalignment;
  memory_layout layout;
  size_t piece_count;        /* of random sizes; 0 for the calls that take a whole message */
  sable_stream *host_stream; /* if there is one, it takes every other piece */
} trial_plan;

/* Both directions. Prints what is needed to find a fault, and goes on. */
bool sample_passes(const cipher_sample *sample, trial_plan plan);

#endif
