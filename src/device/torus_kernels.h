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

/* out[i] = left[i] * right[i % right_count], exactly. `out` overlaps neither.
 *
 * A word, read as signed, is cut into limbs of weights 1, 2^limb_bits, 2^(2 limb_bits), ... Each
 * limb but the last is from -2^(limb_bits - 1) to 2^(limb_bits - 1) - 1; the last is all that is
 * left, which may be wider when it is the only one. For each d below `left_limb_count`, the
 * products of the spectra of left limb d - j and right limb j are summed, transformed back and
 * rounded to integers, below 2^45 in magnitude, which count 2^(d limb_bits) times in the result.
 * src/torus/multiply.c chooses the limbs so that the rounding is always right. */
typedef struct sbl_multiply_job {
  void *out;
  const void *left;
  const void *right;
  size_t count;
  size_t right_count; /* at most `count` */
  uint32_t word_bits;
  uint32_t polynomial_size;
  uint32_t limb_bits;        /* below word_bits */
  uint32_t left_limb_count;  /* word_bits / limb_bits, rounded up; at most SBL_MAX_LIMBS */
  uint32_t right_limb_count; /* at most `left_limb_count` */
} sbl_multiply_job;

enum { SBL_MAX_LIMBS = 8 };

/* Every keyswitch is one product: the digits of the first `digit_words` words of an input, times a
 * matrix of [input word][level] rows. If the body is not among those words, it is added to word
 * `body_index` of the output, rounded half up if that is narrower. */
typedef struct sbl_switch_shape {
  sable_lwe_shape input;
  sable_decomposition decomposition;
  uint32_t digit_words;  /* the input's dimension, or one more */
  uint32_t word_bits;    /* of the matrix and the output */
  uint32_t output_words; /* of a row and of an output; at most 2^20 + 1 */
  uint32_t body_index;   /* `output_words`, which is no word, if the body is decomposed */
} sbl_switch_shape;

struct sable_keyswitch_key {
  sbl_switch_shape shape;
  sable_buffer words; /* in the back end's layout */
};

/* Output i = its body - the sum of digit * row. Input i starts at word i * in_stride and output i
 * at word i * out_stride. The words between outputs are not touched. */
typedef struct sbl_keyswitch_job {
  void *out;
  const void *in;
  const sable_keyswitch_key *key;
  size_t count;
  size_t out_stride;
  size_t in_stride;
} sbl_keyswitch_job;

/* For GLWE ciphertexts, with p = first + i: out[p / group_size] += in[i] * X^(p % group_size).
 * It adds to what `out` holds, so a group may arrive in several jobs. */
typedef struct sbl_rotate_sum_job {
  void *out;
  const void *in;
  size_t first;
  size_t count;
  uint32_t group_size; /* at most N */
  sable_glwe_shape shape;
} sbl_rotate_sum_job;

/* As sable_torus_modulus_switch. The sum of the errors is that of integers: it may pass 64 bits, so
 * sum their halves and their odd bits apart. `out` may be `in`. */
typedef struct sbl_modulus_switch_job {
  void *out;
  const void *in;
  size_t count;
  sable_lwe_shape shape;
  uint32_t modulus_log;
  bool centred;
} sbl_modulus_switch_job;

/* As sable_torus_sample_extract. For coefficient c, word j of each mask polynomial A becomes A[c -
 * j] if j <= c and -A[N + c - j] otherwise, and the body is B[c]. */
typedef struct sbl_extract_job {
  void *out;
  const void *in;
  size_t count;
  sable_glwe_shape shape;
  sable_samples samples;
} sbl_extract_job;

/* out[i] = Z + selector ⊡ (O * X^-turn - Z), as a GLWE ciphertext, where Z and O are number
 * (i % operand_period) * operand_stride of `if_zero` and of `if_one`, and the selector is number
 * (i / group_size) * selector_stride. `out` overlaps no input; the inputs may overlap each other.
 *
 * The product ⊡ is the bootstrap's: digits may break ties either way, and 32-bit results are
 * rounded to the nearest word. */
typedef struct sbl_cmux_job {
  void *out;
  const void *if_zero;
  const void *if_one;
  const void *selectors;
  size_t count;
  size_t operand_period;
  size_t operand_stride;
  size_t group_size;
  size_t selector_stride;
  sable_ggsw_shape shape;
  uint32_t turn; /* below N */
  bool clear;    /* operands are single polynomials: bodies, whose masks are 0 and not stored */
} sbl_cmux_job;

static inline size_t sbl_polynomial_bytes(sable_glwe_shape shape) {
  return (size_t)shape.polynomial_size * (shape.word_bits / 8);
}

/* The polynomials of a GGSW ciphertext. As a selector, each takes N doubles. */
static inline size_t sbl_ggsw_polynomial_count(sable_ggsw_shape shape) {
  const size_t column_count = shape.glwe.glwe_dimension + 1;
  return shape.decomposition.level_count * column_count * column_count;
}

struct sable_bootstrap_key {
  sable_bootstrap_shape shape;
  sable_buffer words; /* in the back end's layout, with any tables that its kernels need */
};

/* A keyswitch key is converted in pieces that start at multiples of this many input words. */
enum { SBL_KEYSWITCH_PIECE = 64 };

/* A step of a blind rotation takes one group of mask words, and this many GGSWs. */
static inline uint32_t sbl_bootstrap_entry_count(const sable_bootstrap_shape *shape) {
  return shape->group_size == 1 ? 1 : 1U << shape->group_size;
}

static inline uint32_t sbl_bootstrap_step_count(const sable_bootstrap_shape *shape) {
  return shape->input_dimension / shape->group_size;
}

static inline sable_ggsw_shape sbl_bootstrap_ggsw_shape(const sable_bootstrap_shape *shape) {
  const sable_ggsw_shape ggsw = {{shape->word_bits, shape->glwe_dimension, shape->polynomial_size},
                                 shape->decomposition};
  return ggsw;
}

/* The modulus switch rounds a word half up to log2(2N) - interleave_log bits, and multiplies that
 * by 2^interleave_log. The accumulator starts as the table times X^-body. A classic step adds
 * key ⊡ (accumulator * X^a - accumulator). A multi-bit step replaces it by (the sum over j of
 * entry j * X^a_j) ⊡ accumulator, where a_j is the modulus switch of the sum of the mask words that
 * j selects.
 *
 * When `centred`, the body first changes as in sbl_modulus_switch_job, for that many bits: it gains
 * half the mask's errors and loses half a step, so that in effect it is rounded down.
 *
 * A back end with only one kernel for the shape runs it for every method.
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
  uint32_t interleave_log;
  sable_bootstrap_method method;
  bool centred;
} sbl_bootstrap_job;

typedef struct sbl_torus_kernels {
  sable_status (*expand)(sable_stream *stream, const sbl_expand_job *job);
  sable_status (*affine)(sable_stream *stream, const sbl_affine_job *job);
  sable_status (*combine)(sable_stream *stream, const sbl_combine_job *job);
  sable_status (*fft)(sable_stream *stream, const sbl_fft_job *job);

  /* A key is made by allocating `key_size` bytes and converting the raw key into them, piece by
   * piece and in order from 0. `raw` holds the whole ciphertexts of this piece alone. */
  size_t (*keyswitch_key_size)(const sable_device *device, const sbl_switch_shape *shape);
  sable_status (*keyswitch_key_convert)(sable_stream *stream, const sable_keyswitch_key *key,
                                        const void *raw, size_t first_word, size_t word_count);
  sable_status (*keyswitch)(sable_stream *stream, const sbl_keyswitch_job *job);

  size_t (*bootstrap_key_size)(const sable_device *device, const sable_bootstrap_shape *shape);
  sable_status (*bootstrap_key_convert)(sable_stream *stream, const sable_bootstrap_key *key,
                                        const void *raw, size_t first_step, size_t step_count);
  sable_status (*bootstrap)(sable_stream *stream, const sbl_bootstrap_job *job);

  /* How many bootstraps run side by side. Batches are most efficient in multiples of it. */
  size_t (*bootstrap_width)(const sable_stream *stream, const sable_bootstrap_shape *shape);

  sable_status (*multiply)(sable_stream *stream, const sbl_multiply_job *job);
  sable_status (*rotate_sum)(sable_stream *stream, const sbl_rotate_sum_job *job);
  sable_status (*modulus_switch)(sable_stream *stream, const sbl_modulus_switch_job *job);
  sable_status (*extract)(sable_stream *stream, const sbl_extract_job *job);

  /* Makes `count` selectors, end to end, of raw GGSWs. The layout within one is the back end's. */
  sable_status (*ggsw_convert)(sable_stream *stream, void *selectors, const void *raw,
                               sable_ggsw_shape shape, size_t count);
  sable_status (*cmux)(sable_stream *stream, const sbl_cmux_job *job);
} sbl_torus_kernels;

/* The table of a back end without TFHE: every kernel fails with SABLE_ERROR_UNSUPPORTED. */
extern const sbl_torus_kernels sbl_no_torus_kernels;

#ifdef __cplusplus
}
#endif
#endif
