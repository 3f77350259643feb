/* Runs a cipher's mode over data wherever it lies, on the stream's device. */
#ifndef SBL_CIPHER_TRANSFORM_H
#define SBL_CIPHER_TRANSFORM_H

#include "cipher/cipher.h"
#include "cipher/data.h"

/* Moves the state on. The data has been admitted; `out` is `in`, or as large and apart from it.
 * ECB and CBC take whole blocks, and XTS whole sectors or one short one.
 * GCM with no data for `out` only hashes its input. */
sable_status sbl_transform(sable_stream *stream, sable_cipher *cipher, sbl_mode_state *state,
                           sable_buffer out, sable_buffer in);

#endif
