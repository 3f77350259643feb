/* The inside of a TFHE server key: its parts on the host, and their copies on devices.
 *
 * Parts come in features, and a key has all the parts of a feature or none. A new part takes a
 * name below, and a row and a feature in key_features.c. */
#ifndef SBL_TFHE_SERVER_KEY_H
#define SBL_TFHE_SERVER_KEY_H

#include "tfhe/key_part.h"
#include "tfhe/keys.h"
#include "tfhe/secret_key.h"

/* Those of one feature stand together. Files hold their tags, not these numbers. */
typedef enum sbl_tfhe_part {
  SBL_TFHE_KEYSWITCH_PART,
  SBL_TFHE_BOOTSTRAP_PART,
  SBL_TFHE_ARRIVAL_PART,
  SBL_TFHE_COMPRESSION_PART,
  SBL_TFHE_WIDE_ROTATION_PART,
  SBL_TFHE_WIDE_PACKING_PART,
  SBL_TFHE_DENSE_PART,
  SBL_TFHE_PART_COUNT
} sbl_tfhe_part;

/* The features that sable_tfhe_key_options asks for, as bits. */
enum { SBL_TFHE_WIDE_LOOKUPS = 1, SBL_TFHE_TRANSCIPHER = 2 };

/* The functions take arrays of all SBL_TFHE_PART_COUNT parts, and touch only the feature's. */
typedef struct sbl_tfhe_feature {
  const char *purpose; /* completes "the server key has no keys for" */
  uint32_t request;    /* its bit, or 0 if every key has it where it can */
  const char *mend;    /* how to make a key that has it */

  /* Chooses the designs of a new key. False if the set cannot have the feature. */
  bool (*design)(sbl_part_design *designs, const sbl_tfhe_set *set);

  /* Whether designs fit the set and each other, and fail no more often than the set may. They are
   * valid, secure, and of their rows' sorts, but may come from another version or be forged. */
  bool (*fits)(const sbl_part_design *designs, const sbl_tfhe_set *set);

  /* Fills parts that are seeded, designed and allocated. */
  sable_status (*generate)(sbl_key_part *parts, const sbl_tfhe_secret_key *secret);
} sbl_tfhe_feature;

typedef struct sbl_tfhe_part_row {
  uint32_t tag;
  sbl_part_sort sort;
  const char *name;
  const sbl_tfhe_feature *feature;
} sbl_tfhe_part_row;

const sbl_tfhe_part_row *sbl_tfhe_part_row_of(sbl_tfhe_part part);

typedef struct sbl_tfhe_server_key {
  sable_server_key handle;
  sbl_tfhe_set set;
  sbl_key_part parts[SBL_TFHE_PART_COUNT];
  struct sbl_device_cache *cache; /* all that ever changes */
} sbl_tfhe_server_key;

/* ---- Using a key ---- */

/* A part's design, which lasts as long as the key. Refuses NULL and another kind of key; a key
 * without the part is SABLE_ERROR_UNSUPPORTED, with a message that says how to make one. */
sable_status sbl_tfhe_part_design(const sbl_part_design **design, const sable_server_key *key,
                                  sbl_tfhe_part part);

/* Whether a TFHE server key has a part. Sets no message. */
bool sbl_tfhe_has_part(const sable_server_key *key, sbl_tfhe_part part);

/* A part on the stream's device, where the first call puts it. Refuses as sbl_tfhe_part_design. */
sable_status sbl_tfhe_part_on_device(sable_stream *stream, sbl_device_part *copy,
                                     const sable_server_key *key, sbl_tfhe_part part);

/* ---- Making a key ---- */

/* Which parts a key is to have. Zeros stand for none. */
typedef struct sbl_tfhe_key_plan {
  sbl_part_design designs[SBL_TFHE_PART_COUNT];
  bool seeded[SBL_TFHE_PART_COUNT];
} sbl_tfhe_key_plan;

/* The two parts of a lookup, which every key has, and no others. */
sbl_tfhe_key_plan sbl_tfhe_least_plan(const sbl_tfhe_set *set, bool seeded);

/* Refuses, with a message, parts that are missing, weak, or at odds with the set. */
sable_status sbl_tfhe_plan_check(const sbl_tfhe_key_plan *plan, const sbl_tfhe_set *set);

typedef sable_status sbl_tfhe_part_filler(sbl_tfhe_server_key *key, const void *source);

/* Allocates a key and has the seeds and words of its parts filled in. */
sable_status sbl_tfhe_server_key_create(sable_server_key **handle, const sbl_owner *owner,
                                        const sbl_tfhe_set *set, const sbl_tfhe_key_plan *plan,
                                        sbl_tfhe_part_filler *fill, const void *source);

sable_status sbl_tfhe_server_key_write(sbl_writer *writer, const sbl_key *common);

#endif
