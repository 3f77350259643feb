/* SEAL's plaintexts, ciphertexts and keys, between their bytes and words in host memory. */
#ifndef SBL_SEAL_FORMAT_OBJECTS_H
#define SBL_SEAL_FORMAT_OBJECTS_H

#include "seal/format/params.h"

/* Words lie as [part][limb][coefficient]. A plaintext has one part. That of BFV has one limb,
 * modulo t, and counts as of the top level. */
typedef struct sbl_seal_shape {
  uint32_t level;
  uint32_t part_count;
  double scale;
} sbl_seal_shape;

static inline bool sbl_seal_is_modulo_t(const sbl_seal_params *params, sbl_seal_shape shape) {
  return sbl_seal_is_bfv(params) && shape.part_count == 1;
}

/* In bytes. */
static inline size_t sbl_seal_words_size(const sbl_seal_params *params, sbl_seal_shape shape) {
  const uint32_t level = sbl_seal_is_modulo_t(params, shape) ? 0 : shape.level;
  return shape.part_count * sbl_seal_word_count(params, level) * sizeof(uint64_t);
}

/* ---- Reading. Seeds are expanded, and every word is below its modulus. A result starts as zeros,
 * and its caller frees what it holds with sbl_free, also after a failure. ---- */

typedef struct sbl_seal_words {
  sbl_seal_shape shape;
  uint64_t *words;
} sbl_seal_words;

typedef sable_status sbl_seal_reader(sbl_seal_words *result, const sbl_seal_params *params,
                                     sbl_seal_input input);

sbl_seal_reader sbl_seal_read_plaintext;
sbl_seal_reader sbl_seal_read_ciphertext;
sbl_seal_reader sbl_seal_read_public_key;

/* A ciphertext at the keys' level for each prime of the top level, as in sable_switch_key. */
typedef struct sbl_seal_key_words {
  uint32_t element; /* of a Galois key */
  uint64_t *words;
} sbl_seal_key_words;

typedef struct sbl_seal_key_list {
  sbl_seal_key_words *keys;
  size_t count;
  size_t capacity;
} sbl_seal_key_list;

/* `kind` is that of relinearization or of Galois keys. */
sable_status sbl_seal_read_keys(sbl_seal_key_list *result, const sbl_seal_params *params,
                                sbl_seal_input input, sable_seal_kind kind, size_t max_count);

/* Uniform words for a polynomial of a level, as SEAL draws them from a seed. */
sable_status sbl_seal_expand(uint64_t *words, const sbl_seal_params *params, uint32_t level,
                             const sbl_seal_seed *seed);

/* ---- Writing ---- */

/* Enough for any compression. */
size_t sbl_seal_save_size(const sbl_seal_params *params, sbl_seal_shape shape);

/* Puts the words of `data` at an address that need not be aligned. */
typedef sable_status sbl_seal_filler(uint8_t *words, const void *data);

typedef struct sbl_seal_output {
  uint8_t *bytes;
  size_t capacity;
  size_t *size;
  sable_seal_compression compression;
} sbl_seal_output;

sable_status sbl_seal_write(sbl_seal_output output, const sbl_seal_params *params,
                            sbl_seal_shape shape, sbl_seal_filler *fill, const void *data);

#endif
