/* Masks are multiplied by the key through the FFT, and yet exactly. A mask is cut into signed
 * limbs of 32 bits. A limb times a binary key of at most 2^18 bits has coefficients near 2^39,
 * which doubles carry through the FFT with an error near 2^-11, so rounding restores them. */
#include "tfhe/glwe_product.h"

#include "base/status.h"
#include "device/torus_kernels.h"
#include "tfhe/sample.h"
#include "tfhe/words.h"

enum { LIMB_BITS = 32 };

static sable_status transform(sable_stream *stream, double *polynomials, uint32_t polynomial_size,
                              size_t count, bool inverse) {
  sbl_fft_job job = {.count = count, .polynomial_size = polynomial_size, .inverse = inverse};
  job.in = job.out = polynomials;
  return stream->device->torus->fft(stream, &job);
}

sable_status sbl_key_transform(sable_stream *stream, double *spectra, const uint8_t *bits,
                               sable_glwe_shape shape) {
  for (size_t i = 0; i < (size_t)shape.glwe_dimension * shape.polynomial_size; i++)
    spectra[i] = bits[i];
  return transform(stream, spectra, shape.polynomial_size, shape.glwe_dimension, false);
}

static void cut_into_limbs(double *limbs, const void *mask, size_t word_count, uint32_t word_bits) {
  for (size_t i = 0; i < word_count; i++)
    limbs[i] = (int32_t)sbl_word_load(mask, i, word_bits);
  if (word_bits == LIMB_BITS)
    return;
  /* A negative low limb borrows from the high one. */
  const uint64_t borrow = (uint64_t)1 << (LIMB_BITS - 1);
  for (size_t i = 0; i < word_count; i++)
    limbs[word_count + i] = (int32_t)((((const uint64_t *)mask)[i] + borrow) >> LIMB_BITS);
}

/* The sum over the key's polynomials of one limb of the mask times the key, as spectra. */
static void multiply_spectra(double *restrict product, const double *restrict mask,
                             const double *restrict key, sable_glwe_shape shape) {
  const size_t size = shape.polynomial_size;
  memset(product, 0, size * sizeof *product);
  for (size_t row = 0; row < shape.glwe_dimension; row++, mask += size, key += size)
    for (size_t i = 0; i < size; i += 2) {
      product[i] += mask[i] * key[i] - mask[i + 1] * key[i + 1];
      product[i + 1] += mask[i] * key[i + 1] + mask[i + 1] * key[i];
    }
}

size_t sbl_key_product_scratch_size(sable_glwe_shape shape, size_t count) {
  return count * (shape.word_bits / LIMB_BITS) * (shape.glwe_dimension + 1) *
         shape.polynomial_size * sizeof(double);
}

sable_status sbl_key_product_add(sable_stream *stream, uint64_t *sums, const sbl_key_product *job) {
  const sable_glwe_shape shape = job->shape;
  const uint32_t size = shape.polynomial_size;
  const size_t mask_words = (size_t)shape.glwe_dimension * size;
  const size_t limb_count = shape.word_bits / LIMB_BITS;
  const size_t product_count = job->count * limb_count;
  double *products = job->scratch;                 /* [mask][limb][N] */
  double *limbs = products + product_count * size; /* [mask][limb][k][N] */
  for (size_t i = 0; i < job->count; i++)
    cut_into_limbs(limbs + i * limb_count * mask_words,
                   (const char *)job->masks + i * job->mask_stride * (shape.word_bits / 8),
                   mask_words, shape.word_bits);
  SBL_TRY(transform(stream, limbs, size, product_count * shape.glwe_dimension, false));
  for (size_t i = 0; i < product_count; i++)
    multiply_spectra(products + i * size, limbs + i * mask_words, job->key_spectra, shape);
  SBL_TRY(transform(stream, products, size, product_count, true));
  for (size_t product = 0; product < product_count; product++) {
    uint64_t *sum = sums + product / limb_count * size;
    const size_t shift = product % limb_count * LIMB_BITS;
    for (size_t i = 0; i < size; i++)
      sum[i] += sbl_round_to_word(products[product * size + i]) << shift;
  }
  return SABLE_OK;
}
