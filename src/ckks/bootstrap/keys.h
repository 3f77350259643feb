/* The parts of a server key that a bootstrap uses. */
#ifndef SBL_CKKS_BOOTSTRAP_KEYS_H
#define SBL_CKKS_BOOTSTRAP_KEYS_H

#include "ckks/bootstrap/stage.h"
#include "rlwe/keys.h"

typedef struct sbl_bootstrap_requests {
  sbl_rlwe_request items[SBL_BOOTSTRAP_STAGE_COUNT * SBL_BOOTSTRAP_MOST_DIAGONALS + 32];
  size_t count;
} sbl_bootstrap_requests;

/* Stored keys have only these, so a later version may need no others. */
sable_status sbl_bootstrap_list_requests(sbl_bootstrap_requests *list,
                                         const sable_rlwe_context *context, uint32_t slot_count);

/* Puts them on the stream's device. A key that lacks one is SABLE_ERROR_UNSUPPORTED. */
sable_status sbl_bootstrap_prepare_key(sable_stream *stream, const sbl_rlwe_server_key *key,
                                       uint32_t slot_count);

#endif
