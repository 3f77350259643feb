/* The raw steps of TFHE, in batches, on words in device memory. For experts: nothing here knows a
 * secret key, checks security or tracks noise. sable/tfhe.h does.
 *
 * A word is an unsigned integer of 32 or 64 bits that stands for a fraction of the torus.
 * An LWE ciphertext is `dimension` mask words and then the body, <mask, s> + message + noise.
 * A GLWE ciphertext is k mask polynomials and then the body polynomial, modulo X^N + 1.
 * A batch is its items end to end. These layouts and those of the keys are TFHE-rs's.
 *
 * Calls are queued on the stream. Buffers must be on the stream's device, aligned to their words
 * and at least as large as the batch, all of which is checked. An output must not overlap an
 * input unless the call says so. A count of 0 does nothing. */
#ifndef SABLE_TORUS_H
#define SABLE_TORUS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "sable/device.h"
#include "sable/seed.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sable_lwe_shape {
  uint32_t word_bits; /* 32 or 64 */
  uint32_t dimension; /* from 1 to 2^20 */
} sable_lwe_shape;

typedef struct sable_glwe_shape {
  uint32_t word_bits;       /* 32 or 64 */
  uint32_t glwe_dimension;  /* k, from 1 to 4 */
  uint32_t polynomial_size; /* N, a power of two from 256 to 65536 */
} sable_glwe_shape;

/* ---- Levelled operations. `out` may be the same buffer as an input ciphertext. ---- */

sable_status sable_lwe_negate(sable_stream *stream, sable_buffer out, sable_buffer in,
                              sable_lwe_shape shape, size_t count);
sable_status sable_lwe_add(sable_stream *stream, sable_buffer out, sable_buffer left,
                           sable_buffer right, sable_lwe_shape shape, size_t count);
sable_status sable_lwe_subtract(sable_stream *stream, sable_buffer out, sable_buffer left,
                                sable_buffer right, sable_lwe_shape shape, size_t count);

/* `plaintexts` and `factors` hold one word for each ciphertext. */
sable_status sable_lwe_add_plain(sable_stream *stream, sable_buffer out, sable_buffer in,
                                 sable_buffer plaintexts, sable_lwe_shape shape, size_t count);
sable_status sable_lwe_multiply_clear(sable_stream *stream, sable_buffer out, sable_buffer in,
                                      sable_buffer factors, sable_lwe_shape shape, size_t count);

/* ---- Seeded ciphertexts ---- */

/* Mask number i is the AES-128-CTR keystream under the seed, from the big-endian counter i * 2^64,
 * read as little-endian words. */

/* Rebuilds whole ciphertexts from their bodies (a word each) and masks `first`, `first` + 1, ... */
sable_status sable_lwe_expand(sable_stream *stream, sable_buffer out, sable_buffer bodies,
                              const sable_seed *seed, uint64_t first, sable_lwe_shape shape,
                              size_t count);

/* ---- The negacyclic FFT, for N a power of two from 256 to 65536 ----
 *
 * A polynomial is N doubles. Its spectrum is N/2 complex numbers, real part first: number j is
 * the polynomial's value at exp(i pi (4j + 1) / N). Products modulo X^N + 1 are therefore
 * pointwise products of spectra. `out` may be the same buffer as `in`. */

sable_status sable_fft_forward(sable_stream *stream, sable_buffer out, sable_buffer in,
                               uint32_t polynomial_size, size_t count);
sable_status sable_fft_inverse(sable_stream *stream, sable_buffer out, sable_buffer in,
                               uint32_t polynomial_size, size_t count);

/* out[i] = left[i] * right[i modulo `right_count`], for polynomials of N words. The product is
 * exact modulo X^N + 1 and 2^word_bits, so all devices give the same words.
 *
 * With a `right_bits` of 0 the operands may be anything. Any other value is a promise that the
 * coefficients of `right`, read as signed, are below 2^right_bits in magnitude, which saves work.
 * The promise is not checked: the products of a polynomial that breaks it may be wrong. */
sable_status sable_torus_multiply(sable_stream *stream, sable_buffer out, sable_buffer left,
                                  sable_buffer right, size_t right_count, uint32_t right_bits,
                                  uint32_t word_bits, uint32_t polynomial_size, size_t count);

/* ---- Keys ----
 *
 * A key lives on the device of the stream that made it, in that device's own layout. It is ready
 * when its creation returns, never changes, and may be used by many streams of that device at
 * once. Freeing it waits for the device; NULL is allowed.
 *
 * It is made from host memory. With a NULL `seed`, `words` holds whole ciphertexts. With a seed it
 * holds their bodies only, and ciphertext number i has mask number i. `size` is in bytes, and
 * must be exact. A key that is too large for the device is SABLE_ERROR_MEMORY. */

/* A word is rounded half up to its top base_log * level_count bits, which are read as signed
 * (exactly one half is negative only if rounding up reached it) and cut into digits from the low
 * end. With B = 2^base_log, a digit above B/2 carries, and one equal to B/2 carries if the next
 * digit's top bit is set. Level l, from 1, has weight B^-l of the torus. Keys store level
 * `level_count`, the least significant, first.
 *
 * base_log * level_count is less than the bits of the key's words. In a GGSW ciphertext, and so in
 * a bootstrap, base_log is at most 30. */
typedef struct sable_decomposition {
  uint32_t base_log;
  uint32_t level_count;
} sable_decomposition;

/* ---- Keyswitch ---- */

/* The key is [input key bit][level] LWE ciphertexts of shape `output`, each encrypting its bit
 * times its level's weight. A 64-bit input may have a 32-bit output: its body is rounded half up.
 * An output's words are never wider than the input's. */
typedef struct sable_keyswitch_shape {
  size_t struct_size; /* set it to sizeof(sable_keyswitch_shape) */
  sable_lwe_shape input;
  sable_lwe_shape output;
  sable_decomposition decomposition;
} sable_keyswitch_shape;

typedef struct sable_keyswitch_key sable_keyswitch_key;

sable_status sable_keyswitch_key_create(sable_stream *stream, sable_keyswitch_key **key,
                                        const sable_keyswitch_shape *shape, const sable_seed *seed,
                                        const void *words, size_t size);
void sable_keyswitch_key_free(sable_keyswitch_key *key);

/* out = (0, body) - the sum of digit * key entry. Exact, so all devices give the same words. */
sable_status sable_torus_keyswitch(sable_stream *stream, sable_buffer out, sable_buffer in,
                                   const sable_keyswitch_key *key, size_t count);

/* ---- Packing keyswitches, from LWE to GLWE. They are exact too. ---- */

/* With a `function_count` of 0 the key is for sable_torus_pack: [input key bit][level] GLWE
 * ciphertexts, each encrypting the constant polynomial of its bit times its level's weight.
 *
 * Otherwise it is a private functional key: [function][input word][level] GLWE ciphertexts. The
 * body is the last input word, and counts as a mask word whose key bit is -1. Function f multiplies
 * by a polynomial P_f that the key hides: its entries encrypt P_f times the key bit times the
 * level's weight. In a circuit bootstrap, P_r is -S_r for r < k, and P_k is 1. */
typedef struct sable_packing_shape {
  size_t struct_size; /* set it to sizeof(sable_packing_shape) */
  sable_lwe_shape input;
  sable_glwe_shape output; /* its words are never wider than the input's */
  sable_decomposition decomposition;
  uint32_t function_count; /* at most 256 */
  /* For a key that stores level 1 first, against the rule. TFHE-rs's functional keys do. */
  bool top_level_first;
} sable_packing_shape;

typedef struct sable_packing_key sable_packing_key;

sable_status sable_packing_key_create(sable_stream *stream, sable_packing_key **key,
                                      const sable_packing_shape *shape, const sable_seed *seed,
                                      const void *words, size_t size);
void sable_packing_key_free(sable_packing_key *key);

/* Packs `count` inputs, `group_size` (1 to N) to an output: input i becomes coefficient i modulo
 * `group_size` of output i / `group_size`. The last output may hold fewer. Other coefficients
 * encrypt 0. */
sable_status sable_torus_pack(sable_stream *stream, sable_buffer out, sable_buffer in,
                              const sable_packing_key *key, uint32_t group_size, size_t count);

/* Output i encrypts the phase of input i times P_f, where f is i modulo `function_count`. It is
 * minus the sum of digit * key entry. */
sable_status sable_torus_functional_keyswitch(sable_stream *stream, sable_buffer out,
                                              sable_buffer in, const sable_packing_key *key,
                                              size_t count);

/* The same with every function: output i * `function_count` + f is function f of input i. */
sable_status sable_torus_functional_keyswitch_all(sable_stream *stream, sable_buffer out,
                                                  sable_buffer in, const sable_packing_key *key,
                                                  size_t count);

/* ---- Bootstrap ---- */

/* The key is a list of GGSW ciphertexts, each [level][row] GLWE ciphertexts. With g the bit times
 * the level's weight, row r < k encrypts -g * S_r and row k encrypts g.
 *
 * A group size of 1 is the classic bootstrap, with one GGSW for each bit of the input key. A group
 * size of 2 to 4 is the multi-bit one, with 2^group_size GGSWs for each group of bits: entry j
 * encrypts whether the group spells j, its first bit highest. */
typedef struct sable_bootstrap_shape {
  size_t struct_size;       /* set it to sizeof(sable_bootstrap_shape) */
  uint32_t input_dimension; /* n, a multiple of the group size, at most 2^20 */
  uint32_t word_bits;       /* of the key, the tables and the output */
  uint32_t glwe_dimension;  /* k, from 1 to 4 */
  uint32_t polynomial_size; /* N, a power of two from 256 to 65536 */
  uint32_t group_size;
  sable_decomposition decomposition;
} sable_bootstrap_shape;

typedef struct sable_bootstrap_key sable_bootstrap_key;

sable_status sable_bootstrap_key_create(sable_stream *stream, sable_bootstrap_key **key,
                                        const sable_bootstrap_shape *shape, const sable_seed *seed,
                                        const void *words, size_t size);
void sable_bootstrap_key_free(sable_bootstrap_key *key);

/* Methods differ in speed alone, and take the same key. */
typedef enum sable_bootstrap_method {
  SABLE_BOOTSTRAP_AUTO = 0,        /* by the size of the batch */
  SABLE_BOOTSTRAP_LOW_LATENCY = 1, /* spreads each ciphertext over as much of the device as helps */
  SABLE_BOOTSTRAP_THROUGHPUT = 2   /* shares each read of the key among many ciphertexts */
} sable_bootstrap_method;

/* Zeros, or a NULL pointer to options, give the defaults. */
typedef struct sable_bootstrap_options {
  size_t struct_size;  /* set it to sizeof(sable_bootstrap_options) */
  uint32_t input_bits; /* of the input's words; by default the key's */
  bool centred;        /* as in sable_torus_modulus_switch; for the classic bootstrap only */
  sable_bootstrap_method method;
  /* Several tables from one rotation: output i * sample_count + s is coefficient s * sample_stride
   * of accumulator i, which must be below N. Both are 1 by default. */
  uint32_t sample_count;
  uint32_t sample_stride;
  /* Switches to modulus 2N / 2^interleave_log, so that rotations are multiples of 2^interleave_log
   * and that many tables can lie in neighbouring coefficients (Chillotti, Ligier, Orfila and Tap,
   * ePrint 2021/729). Each bit doubles the switch's noise. It is at most log2(N). */
  uint32_t interleave_log;
} sable_bootstrap_options;

/* Switches each input, of dimension n, to modulus 2N, turns its table by X^-phase and extracts the
 * constant coefficient, or those of the options, as LWE ciphertexts of dimension kN.
 *
 * `tables` holds `table_count` clear polynomials. Input i takes the table `table_indices`[i], a
 * uint32_t, read modulo `table_count`; if that buffer is empty, it takes table i modulo
 * `table_count`. Products go through the FFT, so devices and methods agree on phases and not on
 * words. */
sable_status sable_torus_bootstrap(sable_stream *stream, sable_buffer out, sable_buffer in,
                                   const sable_bootstrap_key *key, sable_buffer tables,
                                   size_t table_count, sable_buffer table_indices,
                                   const sable_bootstrap_options *options, size_t count);

/* ---- The bootstrap's steps on their own ---- */

/* Rounds every word half up to its top `modulus_log` bits (1 to word_bits - 1), and leaves it in
 * those bits. `out` may be the same buffer as `in`.
 *
 * When `centred`, the body first gains half the sum, rounded down, of the mask's rounding errors
 * (rounded word minus word), which halves their variance. It also loses half a step of the new
 * modulus, which puts a value in the exact middle of its box of a table. */
sable_status sable_torus_modulus_switch(sable_stream *stream, sable_buffer out, sable_buffer in,
                                        uint32_t modulus_log, bool centred, sable_lwe_shape shape,
                                        size_t count);

/* sable_torus_bootstrap without the extraction: output i is a GLWE ciphertext, and the options'
 * samples are not used. It switches the modulus itself. A classic key may also take the results of
 * sable_torus_modulus_switch, which a plain switch leaves as they are. */
sable_status sable_torus_blind_rotate(sable_stream *stream, sable_buffer out, sable_buffer in,
                                      const sable_bootstrap_key *key, sable_buffer tables,
                                      size_t table_count, sable_buffer table_indices,
                                      const sable_bootstrap_options *options, size_t count);

/* Coefficients `first`, `first` + `stride`, ...: at least one, and all below N. */
typedef struct sable_samples {
  uint32_t first;
  uint32_t count;
  uint32_t stride;
} sable_samples;

/* Output i * samples.count + s is sample s of GLWE ciphertext i, as an LWE ciphertext of dimension
 * kN under the same key bits. Exact. */
sable_status sable_torus_sample_extract(sable_stream *stream, sable_buffer out, sable_buffer in,
                                        sable_samples samples, sable_glwe_shape shape,
                                        size_t count);

/* ---- GGSW ciphertexts as selectors ----
 *
 * A raw GGSW ciphertext is laid out as in a bootstrap key. A selector is one that encrypts a bit,
 * converted to the Fourier layout of one device. It takes 8 bytes for each raw word, on every
 * device, and buffers of selectors are aligned to 64 bytes. As in a bootstrap, devices agree on
 * phases and not on words. */

typedef struct sable_ggsw_shape {
  sable_glwe_shape glwe;
  sable_decomposition decomposition;
} sable_ggsw_shape;

/* The bytes of one selector, or 0 if the shape is invalid. */
size_t sable_torus_selector_size(sable_ggsw_shape shape);

sable_status sable_ggsw_convert(sable_stream *stream, sable_buffer selectors, sable_buffer in,
                                sable_ggsw_shape shape, size_t count);

/* For GLWE ciphertexts: output i encrypts what `if_zero`[i] or `if_one`[i] does, by the bit of
 * selector i / `group_size`. */
sable_status sable_torus_cmux(sable_stream *stream, sable_buffer out, sable_buffer if_zero,
                              sable_buffer if_one, sable_buffer selectors, size_t group_size,
                              sable_ggsw_shape shape, size_t count);

/* Vertical packing (Chillotti, Gama, Georgieva and Izabachene, ePrint 2018/421) reads clear tables,
 * which the whole batch shares, at encrypted indices.
 *
 * An input is `rotation_bits` + `tree_bits` selectors: the bits of its index, least significant
 * first. A table is 2^tree_bits polynomials, of which the index's high bits pick one. Its low bits
 * x pick the coefficients x + s * 2^rotation_bits, for each s below `sample_count`. */
typedef struct sable_selection_shape {
  size_t struct_size; /* set it to sizeof(sable_selection_shape) */
  sable_ggsw_shape ggsw;
  uint32_t rotation_bits; /* at most log2(N) */
  uint32_t tree_bits;     /* at most 16; the two are not both 0 */
  uint32_t table_count;   /* from 1 to 65536 */
  uint32_t sample_count;  /* from 1 to N / 2^rotation_bits */
} sable_selection_shape;

/* `out` is [input][table][sample] LWE ciphertexts of dimension kN. */
sable_status sable_torus_vertical_packing(sable_stream *stream, sable_buffer out,
                                          sable_buffer selectors, sable_buffer tables,
                                          const sable_selection_shape *shape, size_t count);

/* Its first half, which needs a tree bit: `out` is [input][table] GLWE ciphertexts of the
 * polynomials that the high bits pick. */
sable_status sable_torus_cmux_tree(sable_stream *stream, sable_buffer out, sable_buffer selectors,
                                   sable_buffer tables, const sable_selection_shape *shape,
                                   size_t count);

/* Its second half: turns `in`, [input][table] GLWE ciphertexts, by the low bits of the same
 * selectors, and extracts the samples. */
sable_status sable_torus_rotate_and_extract(sable_stream *stream, sable_buffer out,
                                            sable_buffer selectors, sable_buffer in,
                                            const sable_selection_shape *shape, size_t count);

#ifdef __cplusplus
}
#endif
#endif
