#include "reference.h"

#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>

#include "harness.h"

fraction reference_round(fraction word, uint32_t bits) {
  return (word + unit(bits) / 2) / unit(bits) * unit(bits);
}

void reference_decompose(int64_t *digits, fraction word, sable_decomposition decomposition) {
  const uint32_t bits = decomposition.base_log * decomposition.level_count;
  if (bits == 0)
    return;
  const fraction rounded = reference_round(word, bits);
  const bool negative = rounded > unit(1) || (rounded == unit(1) && word < rounded);
  int64_t rest = negative ? -(int64_t)(-rounded / unit(bits)) : (int64_t)(rounded / unit(bits));

  const uint64_t base = (uint64_t)1 << decomposition.base_log;
  for (uint32_t level = 0; level < decomposition.level_count; level++) {
    const uint64_t digit = (uint64_t)rest % base;
    rest >>= decomposition.base_log;
    const bool next_is_high = (uint64_t)rest % base >= base / 2;
    const bool carries = digit > base / 2 || (digit == base / 2 && next_is_high);
    digits[level] = (int64_t)(carries ? digit - base : digit);
    rest += carries;
  }
}

void reference_mask(fraction *mask, size_t word_count, uint32_t word_bits, const sable_seed *seed,
                    uint64_t number) {
  uint8_t counter[16] = {0};
  for (unsigned i = 0; i < 8; i++)
    counter[i] = (uint8_t)(number >> (56 - 8 * i));
  int size = (int)(word_count * word_bits / 8);
  uint8_t *stream = zeroed((size_t)size, 1);
  EVP_CIPHER_CTX *cipher = EVP_CIPHER_CTX_new();
  assert_true(EVP_EncryptInit_ex(cipher, EVP_aes_128_ctr(), NULL, seed->bytes, counter));
  assert_true(EVP_EncryptUpdate(cipher, stream, &size, stream, size));
  EVP_CIPHER_CTX_free(cipher);
  fractions_from_words(mask, stream, word_count, word_bits);
  free(stream);
}

void reference_subtract_rows(fraction *out, const fraction *in, size_t word_count,
                             const fraction *rows, size_t row_words,
                             sable_decomposition decomposition) {
  for (size_t word = 0; word < word_count; word++) {
    int64_t digits[MAX_LEVEL_COUNT] = {0};
    reference_decompose(digits, in[word], decomposition);
    for (uint32_t level = 0; level < decomposition.level_count; level++, rows += row_words)
      for (size_t i = 0; i < row_words; i++)
        out[i] -= (uint64_t)digits[level] * rows[i];
  }
}

void reference_keyswitch(fraction *out, const fraction *in, const fraction *key,
                         const sable_keyswitch_shape *shape) {
  const size_t dimension = shape->output.dimension;
  memset(out, 0, dimension * sizeof *out);
  out[dimension] = reference_round(in[shape->input.dimension], shape->output.word_bits);
  reference_subtract_rows(out, in, shape->input.dimension, key, dimension + 1,
                          shape->decomposition);
}

fraction reference_switched_body(const fraction *lwe, sable_lwe_shape shape, uint32_t bits,
                                 bool centred) {
  if (!centred)
    return reference_round(lwe[shape.dimension], bits);
  __extension__ __int128 error_sum = 0;
  for (size_t i = 0; i < shape.dimension; i++)
    error_sum += (int64_t)(reference_round(lwe[i], bits) - lwe[i]);
  const fraction correction = (fraction)(error_sum >> 1) & -unit(shape.word_bits);
  return reference_round(lwe[shape.dimension] + correction - unit(bits) / 2, bits);
}

fraction reference_phase(const fraction *lwe, const uint64_t *secret, size_t dimension) {
  fraction phase = lwe[dimension];
  for (size_t i = 0; i < dimension; i++)
    phase -= lwe[i] * secret[i];
  return phase;
}

void reference_add_turned(fraction *sum, const fraction *polynomial, uint64_t factor, size_t power,
                          size_t size) {
  const size_t shift = power % size;
  const uint64_t signed_factor = power / size % 2 ? -factor : factor;
  for (size_t i = shift; i < size; i++)
    sum[i] += signed_factor * polynomial[i - shift];
  for (size_t i = 0; i < shift; i++)
    sum[i] -= signed_factor * polynomial[size - shift + i];
}

void reference_add_product(fraction *sum, const fraction *left, const uint64_t *right,
                           size_t size) {
  for (size_t i = 0; i < size; i++)
    if (right[i] != 0)
      reference_add_turned(sum, left, right[i], i, size);
}
