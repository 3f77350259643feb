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

void reference_keyswitch(fraction *out, const fraction *in, const fraction *key,
                         const sable_keyswitch_shape *shape) {
  const size_t dimension = shape->output.dimension;
  const fraction *entry = key;
  memset(out, 0, dimension * sizeof *out);
  out[dimension] = reference_round(in[shape->input.dimension], shape->output.word_bits);
  for (size_t bit = 0; bit < shape->input.dimension; bit++) {
    int64_t digits[MAX_LEVEL_COUNT] = {0};
    reference_decompose(digits, in[bit], shape->decomposition);
    for (uint32_t level = 0; level < shape->decomposition.level_count; level++) {
      for (size_t i = 0; i <= dimension; i++)
        out[i] -= (uint64_t)digits[level] * entry[i];
      entry += dimension + 1;
    }
  }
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
