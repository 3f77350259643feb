/* Masks are multiplied by the key through the FFT, and yet exactly. A mask is cut into signed
 * limbs of 32 bits. A limb times a binary key of at most 2^18 bits has coefficients near 2^39,
 * which doubles carry through the FFT with an error near 2^-11, so rounding restores them. */
#include "tfhe/glwe_secret.h"

#include "base/memory.h"
#include "base/random.h"
#include "base/size.h"
#include "base/status.h"
#include "device/torus_kernels.h"
#include "tfhe/sample.h"
#include "tfhe/words.h"
#include "tfhe/workers.h"

enum { LIMB_BITS = 32, BATCH_MASK_WORDS = 16 << 10 };

typedef struct encryption {
  const sbl_glwe_secret *secret;
  const double *key_spectra;
  const sable_seed *seed;
  void *bodies;
  sbl_polynomial_source *add_plaintext;
  const void *context;
  size_t mask_words;
  size_t limb_count;
} encryption;

/* The parts of a worker's scratch, in order. */
typedef struct batch {
  size_t count;
  uint64_t *bodies;  /* [ciphertext][N] */
  double *products;  /* [ciphertext][limb][N] */
  double *limbs;     /* [ciphertext][limb][k][N] */
  void *ciphertexts; /* of which only the masks are read */
} batch;

static size_t scratch_size(const encryption *job, size_t count) {
  const size_t glwe_words = job->mask_words + job->secret->polynomial_size;
  return count * sizeof(uint64_t) *
         (job->secret->polynomial_size + (job->limb_count + 1) * glwe_words);
}

static batch lay_out(void *scratch, const encryption *job, size_t count) {
  const size_t size = job->secret->polynomial_size;
  batch parts = {.count = count, .bodies = scratch};
  parts.products = (double *)(parts.bodies + count * size);
  parts.limbs = parts.products + count * job->limb_count * size;
  parts.ciphertexts = parts.limbs + count * job->limb_count * job->mask_words;
  return parts;
}

static sable_status transform(sable_stream *stream, double *polynomials, uint32_t polynomial_size,
                              size_t count, bool inverse) {
  sbl_fft_job job = {.count = count, .polynomial_size = polynomial_size, .inverse = inverse};
  job.in = job.out = polynomials;
  return stream->device->torus->fft(stream, &job);
}

static sable_status expand_masks(sable_stream *stream, const batch *parts, const encryption *job,
                                 size_t first) {
  const sbl_expand_job expansion = {.out = parts->ciphertexts,
                                    .bodies = parts->bodies,
                                    .seed = *job->seed,
                                    .first = first,
                                    .count = parts->count,
                                    .word_bits = job->secret->word_bits,
                                    .mask_words = (uint32_t)job->mask_words,
                                    .body_words = job->secret->polynomial_size};
  return stream->device->torus->expand(stream, &expansion);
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
                             const double *restrict key, const sbl_glwe_secret *secret) {
  const size_t size = secret->polynomial_size;
  memset(product, 0, size * sizeof *product);
  for (size_t row = 0; row < secret->dimension; row++, mask += size, key += size)
    for (size_t i = 0; i < size; i += 2) {
      product[i] += mask[i] * key[i] - mask[i + 1] * key[i + 1];
      product[i + 1] += mask[i] * key[i + 1] + mask[i + 1] * key[i];
    }
}

static sable_status multiply_by_key(sable_stream *stream, const batch *parts,
                                    const encryption *job) {
  const sbl_glwe_secret *secret = job->secret;
  const uint32_t size = secret->polynomial_size;
  const size_t ciphertext_size = (job->mask_words + size) * (secret->word_bits / 8);
  const size_t product_count = parts->count * job->limb_count;
  for (size_t i = 0; i < parts->count; i++)
    cut_into_limbs(parts->limbs + i * job->limb_count * job->mask_words,
                   (const char *)parts->ciphertexts + i * ciphertext_size, job->mask_words,
                   secret->word_bits);
  SBL_TRY(transform(stream, parts->limbs, size, product_count * secret->dimension, false));
  for (size_t i = 0; i < product_count; i++)
    multiply_spectra(parts->products + i * size, parts->limbs + i * job->mask_words,
                     job->key_spectra, secret);
  return transform(stream, parts->products, size, product_count, true);
}

static void finish_body(const batch *parts, const encryption *job, size_t first, size_t item) {
  const size_t size = job->secret->polynomial_size;
  const uint32_t word_bits = job->secret->word_bits;
  uint64_t *body = parts->bodies + item * size;
  job->add_plaintext(body, job->context, first + item);
  for (size_t limb = 0; limb < job->limb_count; limb++) {
    const double *product = parts->products + (item * job->limb_count + limb) * size;
    for (size_t i = 0; i < size; i++)
      body[i] += sbl_round_to_word(product[i]) << (limb * LIMB_BITS);
  }
  for (size_t i = 0; i < size; i++)
    sbl_word_store(job->bodies, (first + item) * size + i, word_bits, body[i]);
}

static sable_status encrypt_batch(const sbl_worker *worker, const void *context, size_t first,
                                  size_t count) {
  const encryption *job = context;
  const sbl_glwe_secret *secret = job->secret;
  const batch parts = lay_out(worker->scratch, job, count);
  SBL_TRY(expand_masks(worker->stream, &parts, job, first));
  SBL_TRY(multiply_by_key(worker->stream, &parts, job));
  SBL_TRY(sbl_sample_noise(parts.bodies, count * secret->polynomial_size, secret->noise,
                           secret->word_bits));
  for (size_t item = 0; item < count; item++)
    finish_body(&parts, job, first, item);
  return SABLE_OK;
}

static sable_status transform_key(double *spectra, const sbl_glwe_secret *secret) {
  sable_stream *stream = NULL;
  SBL_TRY(sable_stream_open(&stream, "cpu"));
  sable_stream_set_threads(stream, 1);
  for (size_t i = 0; i < (size_t)secret->dimension * secret->polynomial_size; i++)
    spectra[i] = secret->bits[i];
  const sable_status status =
      transform(stream, spectra, secret->polynomial_size, secret->dimension, false);
  sable_stream_free(stream);
  return status;
}

sable_status sbl_glwe_encrypt_seeded(sable_seed *seed, void *bodies, const sbl_glwe_secret *secret,
                                     sbl_polynomial_source *add_plaintext, const void *context,
                                     size_t count) {
  SBL_TRY(sbl_random_public(seed, sizeof *seed));
  const size_t mask_words = (size_t)secret->dimension * secret->polynomial_size;
  double *key_spectra = sbl_secret_alloc(mask_words, sizeof *key_spectra);
  if (!key_spectra)
    return SABLE_ERROR_MEMORY;
  const encryption job = {.secret = secret,
                          .key_spectra = key_spectra,
                          .seed = seed,
                          .bodies = bodies,
                          .add_plaintext = add_plaintext,
                          .context = context,
                          .mask_words = mask_words,
                          .limb_count = secret->word_bits / LIMB_BITS};
  const size_t batch_size = sbl_divide_up(BATCH_MASK_WORDS, mask_words);
  sable_status status = transform_key(key_spectra, secret);
  if (status == SABLE_OK)
    status = sbl_workers_run(&(sbl_work){.run = encrypt_batch,
                                         .context = &job,
                                         .item_count = count,
                                         .batch_size = batch_size,
                                         .scratch_size = scratch_size(&job, batch_size)});
  sbl_secret_free(key_spectra);
  return status;
}
