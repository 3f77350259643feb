/* One part of a server key: a keyswitch key, a bootstrap key or a packing key. */
#ifndef SBL_TFHE_KEY_PART_H
#define SBL_TFHE_KEY_PART_H

#include "tfhe/set.h"

/* Files hold these numbers. */
typedef enum sbl_part_sort {
  SBL_PART_ABSENT = 0,
  SBL_PART_KEYSWITCH = 1,
  SBL_PART_BOOTSTRAP = 2,
  SBL_PART_PACKING = 3
} sbl_part_sort;

/* All that a part says of itself. The shape's `struct_size` need not be set. */
typedef struct sbl_part_design {
  sbl_part_sort sort;
  union {
    sable_keyswitch_shape keyswitch;
    sable_bootstrap_shape bootstrap;
    sable_packing_shape packing;
  };
  sable_tfhe_noise noise; /* of its ciphertexts, in terms of their own words */
} sbl_part_design;

typedef struct sbl_key_part {
  sbl_part_design design;
  bool seeded;     /* then `words` holds the bodies only, and ciphertext i has mask number i */
  sable_seed seed; /* zeros if not seeded */
  uint8_t *words;  /* in the layout of sable/torus.h */
  size_t size;
} sbl_key_part;

/* A part on a device. Its sort says which member is meant. */
typedef union sbl_device_part {
  sable_keyswitch_key *keyswitch;
  sable_bootstrap_key *bootstrap;
  sable_packing_key *packing;
} sbl_device_part;

/* ---- Designs ---- */

enum { SBL_STORED_SHAPE_SIZE = 10 };

/* A design as files hold it. Equal designs have equal bytes. */
typedef struct sbl_stored_design {
  uint32_t sort;
  uint32_t noise_bound_log;
  double noise_deviation;
  uint32_t shape[SBL_STORED_SHAPE_SIZE];
} sbl_stored_design;

sbl_stored_design sbl_part_design_store(const sbl_part_design *design);

/* Refuses, with a message, what is not a valid design. */
sable_status sbl_part_design_load(sbl_part_design *design, const sbl_stored_design *stored);

bool sbl_part_designs_equal(const sbl_part_design *left, const sbl_part_design *right);

static inline bool sbl_lwe_shapes_equal(sable_lwe_shape left, sable_lwe_shape right) {
  return left.word_bits == right.word_bits && left.dimension == right.dimension;
}

/* The rest take valid designs that are not absent. */

/* Whether the key that its ciphertexts are under gives 128-bit security with their noise. */
bool sbl_part_design_is_secure(const sbl_part_design *design);

/* The bytes of its words. An overflow gives SIZE_MAX. */
size_t sbl_part_design_size(const sbl_part_design *design, bool seeded);

/* Such as "keyswitch 4x4, from 2048 to 920". */
void sbl_part_design_describe(char *text, size_t size, const sbl_part_design *design);

/* ---- Devices ---- */

sable_status sbl_device_part_create(sable_stream *stream, sbl_device_part *copy,
                                    const sbl_key_part *part);
void sbl_device_part_free(sbl_device_part copy, sbl_part_sort sort);

/* ---- Generation ----
 *
 * Each draws the seed and fills the words of a seeded part of its sort. Secret keys have a bit in
 * each byte: `input_bits` is the key of what the part takes, and `output_bits` of what it gives. */

sable_status sbl_keyswitch_part_generate(sbl_key_part *part, const uint8_t *input_bits,
                                         const uint8_t *output_bits);
sable_status sbl_bootstrap_part_generate(sbl_key_part *part, const uint8_t *input_bits,
                                         const uint8_t *output_bits);

/* A private functional key gets a circuit bootstrap's functions, so it has k + 1 of them. */
sable_status sbl_packing_part_generate(sbl_key_part *part, const uint8_t *input_bits,
                                       const uint8_t *output_bits);

#endif
