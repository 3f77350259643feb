/* How blocks that a public key has encrypted become ordinary ones: a keyswitch from the public
 * key's secret to the small key, and a bootstrap. */
#ifndef SBL_TFHE_ARRIVAL_H
#define SBL_TFHE_ARRIVAL_H

#include "tfhe/server_key.h"

extern const sbl_tfhe_feature sbl_tfhe_arrival_feature;

/* The keyswitch, whose input dimension is the public key's. False if none is reliable enough. */
bool sbl_tfhe_arrival_design(sbl_part_design *design, const sbl_tfhe_set *set);

/* Both take a range, checked and not empty, of blocks in the public form. The first stops after the
 * keyswitch, and the second writes ordinary blocks, in chunks under the stream's budget. */
sable_status sbl_tfhe_arrival_switch(sable_stream *stream, sable_buffer out,
                                     const sable_server_key *key, const sable_tfhe_packed *packed,
                                     size_t first, size_t count);
sable_status sbl_tfhe_arrive(sable_stream *stream, sable_buffer out, const sable_server_key *key,
                             const sable_tfhe_packed *packed, size_t first, size_t count);

#endif
