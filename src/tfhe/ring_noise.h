/* The noise model of public-key encryption, arrival and compression. docs/parameters.md
 * derives it. Variances are in fractions of the torus, squared. */
#ifndef SBL_TFHE_RING_NOISE_H
#define SBL_TFHE_RING_NOISE_H

#include "tfhe/key_part.h"
#include "tfhe/ring_form.h"

/* All the noise of a public key and of its encryptions is T-uniform with this bound. */
enum { SBL_PUBLIC_NOISE_LOG = 17 };

/* Whether a failure rate is 2^-128 or better or, in a set whose lookups miss that, no worse. */
bool sbl_failure_is_allowed(const sbl_tfhe_set *set, double log2_failure);

/* Of a block that a public key has encrypted. */
double sbl_public_variance(uint32_t polynomial_size);

/* Of such a block after the keyswitch of this design, and the chance that its bootstrap fails. */
double sbl_arrival_variance(const sbl_part_design *design);
double sbl_arrival_log2_failure(const sbl_tfhe_set *set, const sbl_part_design *design);

/* That the packing keyswitch of this design adds, and then the rounding of its words. */
double sbl_packing_variance(const sbl_part_design *design, sbl_ring_layout layout);

/* The chance that a block which had this noise before it was compressed decrypts wrongly. */
double sbl_compression_log2_failure(const sbl_tfhe_set *set, const sbl_part_design *design,
                                    sbl_ring_layout layout, double noise);

#endif
