/* The table of TFHE kernels that each back end fills. sable/torus.h defines layouts and results.
 * Addresses are in the device's memory and aligned to their words, jobs are on the host, shapes
 * have been checked and counts are not 0. Scratch stays within the stream's budget. */
#ifndef SBL_DEVICE_TORUS_KERNELS_H
#define SBL_DEVICE_TORUS_KERNELS_H

#include "device/backend.h"
#include "sable/torus.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Item i of `out` is mask number `first` + i and then its body. A GLWE body has N words. */
typedef struct sbl_expand_job {
  void *out;
  const void *bodies;
  sable_seed seed;
  uint64_t first;
  size_t count;
  uint32_t word_bits;
  uint32_t mask_words;
  uint32_t body_words;
} sbl_expand_job;

/* out[i] = left_weight * factors[i] * left[i] + right_weight * right[i], plus plaintexts[i] on the
 * body. `right`, `factors` and `plaintexts` may be NULL. `out` may be `left` or `right`. */
typedef struct sbl_affine_job {
  void *out;
  const void *left;
  const void *right;
  const void *factors;
  const void *plaintexts;
  int64_t left_weight;
  int64_t right_weight;
  sable_lwe_shape shape;
  size_t count;
} sbl_affine_job;

typedef struct sbl_term {
  const void *in;
  int64_t weight;
} sbl_term;

/* out[lane] = the sum of weight * in[lane] over its terms (maybe none), plus the plaintext (a
 * word, in the low bits) on the body. */
typedef struct sbl_combination {
  void *out;
  uint64_t plaintext;
  uint32_t first_term;
  uint32_t term_count;
} sbl_combination;

/* Many linear combinations at once, each over runs of `lane_count` ciphertexts: a whole level of
 * a circuit, or a gather or scatter. Both lists are in device memory. No output overlaps any
 * input of the job. */
typedef struct sbl_combine_job {
  const sbl_combination *combinations;
  const sbl_term *terms;
  size_t combination_count;
  size_t lane_count;
  sable_lwe_shape shape;
} sbl_combine_job;

/* On the CPU this is also used on secrets: it has no branch or address that depends on the data,
 * and leaves none of it in scratch. */
typedef struct sbl_fft_job {
  double *out;
  const double *in;
  size_t count;
  uint32_t polynomial_size;
  bool inverse;
} sbl_fft_job;

struct sable_keyswitch_key {
  sable_keyswitch_shape shape;
  sable_buffer words; /* in the back end's layout */
};

struct sable_bootstrap_key {
  sable_bootstrap_shape shape;
  sable_buffer words; /* in the back end's layout, with any tables that its kernels need */
};

/* A keyswitch key is converted in pieces that start at multiples of this many input bits. */
enum { SBL_KEYSWITCH_PIECE = 64 };

/* A step of a blind rotation takes one group of mask words, and this many GGSWs. */
static inline uint32_t sbl_bootstrap_entry_count(const sable_bootstrap_shape *shape) {
  return shape->group_size == 1 ? 1 : 1U << shape->group_size;
}

static inline uint32_t sbl_bootstrap_step_count(const sable_bootstrap_shape *shape) {
  return shape->input_dimension / shape->group_size;
}

/* The modulus switch rounds a word half up to log2(2N) bits. The accumulator starts as the table
 * times X^-body. A classic step adds key ⊡ (accumulator * X^a - accumulator). A multi-bit step
 * replaces it by (the sum over j of entry j * X^a_j) ⊡ accumulator, where a_j is the modulus
 * switch of the sum of the mask words that j selects.
 *
 * When `centred`, the body first gains half the sum, rounded down, of the mask's signed rounding
 * errors (rounded word minus word).
 *
 * Output i * sample_count + s is coefficient s * sample_stride of accumulator i, as an LWE
 * ciphertext. With a sample count of 0, output i is the whole accumulator, as a GLWE ciphertext. */
typedef struct sbl_bootstrap_job {
  void *out;
  const void *in;
  const sable_bootstrap_key *key;
  const void *tables;
  const uint32_t *table_indices; /* may be NULL */
  size_t table_count;
  size_t count;
  uint32_t input_bits;
  uint32_t sample_count;
  uint32_t sample_stride;
  bool centred;
} sbl_bootstrap_job;

typedef struct sbl_torus_kernels {
  sable_status (*expand)(sable_stream *stream, const sbl_expand_job *job);
  sable_status (*affine)(sable_stream *stream, const sbl_affine_job *job);
  sable_status (*combine)(sable_stream *stream, const sbl_combine_job *job);
  sable_status (*fft)(sable_stream *stream, const sbl_fft_job *job);

  /* A key is made by allocating `key_size` bytes and converting the raw key into them, piece by
   * piece and in order from 0. `raw` holds the whole ciphertexts of this piece alone. */
  size_t (*keyswitch_key_size)(const sable_device *device, const sable_keyswitch_shape *shape);
  sable_status (*keyswitch_key_convert)(sable_stream *stream, const sable_keyswitch_key *key,
                                        const void *raw, size_t first_bit, size_t bit_count);
  sable_status (*keyswitch)(sable_stream *stream, void *out, const void *in,
                            const sable_keyswitch_key *key, size_t count);

  size_t (*bootstrap_key_size)(const sable_device *device, const sable_bootstrap_shape *shape);
  sable_status (*bootstrap_key_convert)(sable_stream *stream, const sable_bootstrap_key *key,
                                        const void *raw, size_t first_step, size_t step_count);
  sable_status (*bootstrap)(sable_stream *stream, const sbl_bootstrap_job *job);

  /* How many bootstraps run side by side. Batches are most efficient in multiples of it. */
  size_t (*bootstrap_width)(const sable_stream *stream, const sable_bootstrap_shape *shape);
} sbl_torus_kernels;

#ifdef __cplusplus
}
#endif
#endif
