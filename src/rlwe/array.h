/* What lies behind sable_vectors and sable_plaintexts: words as [lane][vector][part][limb], so that
 * each lane is one batch of the ring. Ciphertexts are in NTT form, with the context's lanes and
 * their level's basis. Plaintexts have one part, and the lanes, basis and form that the scheme
 * likes. */
#ifndef SBL_RLWE_ARRAY_H
#define SBL_RLWE_ARRAY_H

#include "rlwe/context.h"
#include "sable/vector.h"

enum { SBL_RLWE_STATE_FIELDS = 8 };

/* What the scheme knows of all vectors of an array, such as a bound on their noise. It numbers the
 * fields and leaves the others 0. They are saved with the array, and a loaded one is never NaN. */
typedef struct sbl_rlwe_state {
  double fields[SBL_RLWE_STATE_FIELDS];
} sbl_rlwe_state;

/* An array apart from its words. A call works out its result's shape first, and may refuse it. */
typedef struct sbl_rlwe_shape {
  const sable_rlwe_context *context;
  sable_fingerprint fingerprint; /* zeros for plaintexts */
  size_t count;
  uint32_t lane_count;
  uint32_t part_count;
  uint32_t level;
  sable_basis basis;
  sbl_rlwe_state state;
} sbl_rlwe_shape;

typedef struct sbl_rlwe_array {
  sbl_rlwe_shape shape;
  sable_buffer words;
  sable_stream *stream; /* that made it */
  bool secret;          /* the words are wiped when it is freed */
  bool seeded; /* part 1 of ciphertext i, counting through the lanes, is mask i of `seed` */
  sable_seed seed;
  int references; /* atomic */
} sbl_rlwe_array;

struct sable_vectors {
  sbl_rlwe_array array;
};

struct sable_plaintexts {
  sbl_rlwe_array array;
};

/* Moves a shape to a level, with that level's basis. */
static inline void sbl_rlwe_set_level(sbl_rlwe_shape *shape, uint32_t level) {
  shape->level = level;
  shape->basis = shape->context->level_bases[level];
}

/* The shape of `left`, with the length of a result of both, and the larger number of parts. */
sbl_rlwe_shape sbl_rlwe_paired_shape(const sbl_rlwe_array *left, const sbl_rlwe_array *right);

/* ---- Lifetime. Every function that gives an array gives a reference, or NULL if it fails. ---- */

/* Its words are not cleared. */
sable_status sbl_rlwe_array_create(sable_stream *stream, sbl_rlwe_array **array,
                                   const sbl_rlwe_shape *shape);

/* For a step that turns out to change nothing. */
sbl_rlwe_array *sbl_rlwe_array_retain(const sbl_rlwe_array *array);
void sbl_rlwe_array_release(sbl_rlwe_array *array); /* NULL is allowed */

/* Passes on the status of filling an array; after a failure it is released and set to NULL. */
sable_status sbl_rlwe_array_finish(sbl_rlwe_array **array, sable_status status);

/* ---- As operands of the ring ---- */

sable_polynomials sbl_rlwe_lane(const sbl_rlwe_array *array, uint32_t lane);

/* The first lane, from this item and part on. */
sable_polynomials sbl_rlwe_from(const sbl_rlwe_array *array, size_t item, uint32_t part);

/* A lane as an input for a result of this shape: a single vector or lane repeats. */
sable_polynomials sbl_rlwe_operand(const sbl_rlwe_array *array, uint32_t lane,
                                   const sbl_rlwe_shape *shape);

/* One lane of a shape; and all of them as one batch, which begins where lane 0 does. */
sable_ring_batch sbl_rlwe_lane_batch(const sbl_rlwe_shape *shape);
sable_ring_batch sbl_rlwe_whole_batch(const sbl_rlwe_shape *shape);

/* ---- At the public calls ---- */

/* These refuse NULL, and an array on another device than the stream's. */
sable_status sbl_vectors_check(const sable_stream *stream, const sable_vectors *vectors);
sable_status sbl_plaintexts_check(const sable_stream *stream, const sable_plaintexts *plaintexts);

/* These end a call with its status, and hand over the reference `*made`, which is read only after
 * success. It is a pointer so that the call that makes the array can be the last argument. */
sable_status sbl_vectors_publish(sable_stream *stream, sable_vectors **out, sbl_rlwe_array **made,
                                 sable_status status);
sable_status sbl_plaintexts_publish(sable_stream *stream, sable_plaintexts **out,
                                    sbl_rlwe_array **made, sable_status status);

#endif
