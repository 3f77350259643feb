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

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Levelled operations. `out` may be the same buffer as an input ciphertext. ---- */

typedef struct sable_lwe_shape {
  uint32_t word_bits; /* 32 or 64 */
  uint32_t dimension; /* from 1 to 2^20 */
} sable_lwe_shape;

sable_status sable_lwe_negate(sable_stream *stream, sable_buffer out, sable_buffer in,
                              sable_lwe_shape shape, size_t count);
sable_status sable_lwe_add(sable_stream *stream, sable_buffer out, sable_buffer left,
                           sable_buffer right, sable_lwe_shape shape, size_t count);
sable_status sable_lwe_subtract(sable_stream *stream, sable_buffer out, sable_buffer left,
                                sable_buffer right, sable_lwe_shape shape, size_t count);

/* `plaintexts` and `factors` hold one word for each ciphertext. */
sable_status sable_lwe_add_plaintext(sable_stream *stream, sable_buffer out, sable_buffer in,
                                     sable_buffer plaintexts, sable_lwe_shape shape, size_t count);
sable_status sable_lwe_multiply_clear(sable_stream *stream, sable_buffer out, sable_buffer in,
                                      sable_buffer factors, sable_lwe_shape shape, size_t count);

/* ---- Seeded ciphertexts ---- */

/* Public bytes that stand for masks. Mask number i is the AES-128-CTR keystream under this key,
 * from the big-endian counter i * 2^64, read as little-endian words. */
typedef struct sable_seed {
  uint8_t bytes[16];
} sable_seed;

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
 * base_log * level_count is less than the bits of the key's words. In a bootstrap, base_log is
 * at most 30. */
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
sable_status sable_keyswitch(sable_stream *stream, sable_buffer out, sable_buffer in,
                             const sable_keyswitch_key *key, size_t count);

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

/* Zeros, or a NULL pointer to options, give the defaults. */
typedef struct sable_bootstrap_options {
  size_t struct_size;  /* set it to sizeof(sable_bootstrap_options) */
  uint32_t input_bits; /* of the input's words; by default the key's */
  /* Adds half the sum of the mask's rounding errors to the body before the modulus switch, which
   * halves that step's variance. For the classic bootstrap only. */
  bool centred;
} sable_bootstrap_options;

/* Switches each input, of dimension n, to modulus 2N, turns its table by X^-phase and extracts the
 * constant coefficient as an LWE ciphertext of dimension kN.
 *
 * `tables` holds `table_count` clear polynomials. Input i takes the table `table_indices`[i], a
 * uint32_t, read modulo `table_count`; if that buffer is empty, it takes table i modulo
 * `table_count`. Products go through the FFT, so devices agree on phases and not on words. */
sable_status sable_bootstrap(sable_stream *stream, sable_buffer out, sable_buffer in,
                             const sable_bootstrap_key *key, sable_buffer tables,
                             size_t table_count, sable_buffer table_indices,
                             const sable_bootstrap_options *options, size_t count);

#ifdef __cplusplus
}
#endif
#endif
