/* Takes a raw key from the host into a device's own layout. It goes in pieces, so that the device
 * never holds the raw key beside the converted one. */
#ifndef SBL_TORUS_KEY_UPLOAD_H
#define SBL_TORUS_KEY_UPLOAD_H

#include "sable/torus.h"

/* A raw key is a list of equal units: input words for a keyswitch, and steps for a bootstrap. */
typedef struct sbl_raw_key {
  const char *name;
  const sable_seed *seed; /* NULL if `words` holds whole ciphertexts */
  uint64_t first_mask;
  const void *words;
  size_t unit_count;
  size_t unit_multiple; /* pieces start at multiples of this many units */
  size_t ciphertexts_per_unit;
  uint32_t word_bits;
  uint32_t mask_words;
  uint32_t body_words;
} sbl_raw_key;

typedef sable_status sbl_key_converter(sable_stream *stream, const void *key, const void *piece,
                                       size_t first_unit, size_t unit_count);

/* Checks the size of a raw key that is given with or without a seed. */
sable_status sbl_key_check_size(size_t size, size_t expected, bool seeded, const char *name);

/* Checks that a key of `size` bytes fits in the device's free memory. */
sable_status sbl_key_check_room(sable_device *device, size_t size, const char *name);

/* Allocates `words`, which is the buffer in `key`, converts every piece into it and waits.
 * On failure the caller frees `words`. */
sable_status sbl_key_upload(sable_stream *stream, sable_buffer *words, size_t size,
                            const sbl_raw_key *raw, sbl_key_converter *convert, const void *key);

/* Uploads the matrix of a keyswitch. Its shape is set, and gives `raw` its units and words. */
sable_status sbl_switch_key_upload(sable_stream *stream, sable_keyswitch_key *key, sbl_raw_key raw,
                                   bool top_level_first);

/* Checks that the key whose buffer is `words` can be used on this stream. */
sable_status sbl_key_check_device(const sable_stream *stream, sable_buffer words, const char *name);

#endif
