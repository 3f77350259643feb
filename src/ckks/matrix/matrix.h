/* Products with a matrix, for callers that choose levels and scales themselves. */
#ifndef SBL_CKKS_MATRIX_MATRIX_H
#define SBL_CKKS_MATRIX_MATRIX_H

#include "rlwe/array.h"
#include "rlwe/keys.h"
#include "sable/matrix.h"

/* As sable_ckks_matrix_encode, for any level above 0, even one that is reserved for bootstraps. */
sable_status sbl_matrix_encode(sable_stream *stream, sable_ckks_matrix **matrix,
                               const sable_rlwe_context *context,
                               const sable_ckks_matrix_shape *shape, const double *values,
                               uint32_t level, const sable_ckks_matrix_encoding *encoding);

/* A step on words, as in rlwe/words.h, which reads no state. `in` has two parts and the limbs of
 * the matrix's level. The shape may be at any lower level: the product is rescaled once, to it. */
sable_status sbl_matrix_multiply_words(sable_stream *stream, sbl_rlwe_array **out,
                                       const sbl_rlwe_shape *shape, const sbl_rlwe_server_key *key,
                                       const sable_ckks_matrix *matrix, const sbl_rlwe_array *in);

#endif
