/* The inside of a TFHE server key: seeded parts on the host, and their copies on devices. */
#ifndef SBL_TFHE_SERVER_KEY_H
#define SBL_TFHE_SERVER_KEY_H

#include "tfhe/keys.h"

typedef enum sbl_tfhe_part {
  SBL_TFHE_KEYSWITCH_PART,
  SBL_TFHE_BOOTSTRAP_PART,
  SBL_TFHE_PART_COUNT
} sbl_tfhe_part;

/* The bodies of a list of ciphertexts, of which number i has the seed's mask number i. */
typedef struct sbl_seeded_part {
  sable_seed seed;
  uint8_t *bodies;
  size_t size;
} sbl_seeded_part;

typedef struct sbl_tfhe_server_key {
  sable_server_key handle;
  sbl_tfhe_set set;
  sbl_seeded_part parts[SBL_TFHE_PART_COUNT];
  struct sbl_device_cache *cache; /* all that ever changes */
} sbl_tfhe_server_key;

/* The bytes of a part's bodies. */
size_t sbl_tfhe_part_size(const sbl_tfhe_set *set, sbl_tfhe_part part);

typedef sable_status sbl_tfhe_part_filler(sbl_tfhe_server_key *key, const void *source);

/* Allocates a key and has its seeds and bodies filled in. */
sable_status sbl_tfhe_server_key_create(sable_server_key **handle, const sbl_owner *owner,
                                        const sbl_tfhe_set *set, sbl_tfhe_part_filler *fill,
                                        const void *source);

sable_status sbl_tfhe_server_key_write(sbl_writer *writer, const sbl_key *common);

#endif
