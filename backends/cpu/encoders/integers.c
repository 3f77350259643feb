/* Integers, to and from the words of an NTT. */
#include "base/memory.h"
#include "cpu/encoders/limbs.h"
#include "cpu/work.h"

enum { CYCLES_A_SLOT = 8 };

static uint64_t *value_at(const sbl_integers_job *job, size_t item, size_t slot) {
  const size_t index = item * job->common.counts.per_item + slot;
  return (uint64_t *)job->common.values + index * job->value_words;
}

typedef struct reduction {
  tile words;
  tile residues;
} reduction;

/* Horner's rule over the values' words, from the sign's extension, which is -1 or 0. */
static void reduce_tile(reduction *state, const uint64_t *values, size_t length, uint64_t prime,
                        const sbl_integers_job *job) {
  const size_t stride = job->value_words;
  const modulus q = modulus_for_scaling(prime);
  const factor one = broadcast_factor(make_constant(1, prime));
  const factor radix = broadcast_factor(make_constant((word)(0 - prime) % prime, prime));
  const uint64_t minus_one = job->is_signed ? prime - 1 : 0;
  for (size_t i = 0; i < length; i++)
    state->residues[i] = (word)(minus_one & (0 - (values[i * stride + stride - 1] >> 63)));
  for (size_t bit = 64 * stride; bit > 0;) {
    bit -= WORD_BITS;
    for (size_t i = 0; i < length; i++)
      state->words[i] = (word)(values[i * stride + bit / 64] >> bit % 64);
    for (size_t i = 0; i < TILE; i += LANES)
      store(state->residues + i, add(scale(load(state->residues + i), radix, q),
                                     scale(load(state->words + i), one, q), q));
  }
}

static void encode_limb(const void *context, sbl_cpu_limb place) {
  const sbl_integers_job *job = context;
  const uint32_t *words = slot_words(&job->common);
  const size_t value_count = value_count_of(job->common.counts, place.item);
  word *limb = limb_of(&job->common, place.item, place.prime);
  memset(limb, 0, sizeof(word) << place.ring->log_size);
  reduction state = {{0}, {0}};
  for (size_t first = 0; first < value_count; first += TILE) {
    const size_t length = sbl_size_min(TILE, value_count - first);
    reduce_tile(&state, value_at(job, place.item, first), length, place.ring->primes[place.prime],
                job);
    for (size_t i = 0; i < length; i++)
      limb[words[first + i]] = state.residues[i];
  }
  sbl_wipe(&state, sizeof state);
}

sable_status SBL_RING_KERNEL(encode_integers)(sable_stream *stream, const sbl_integers_job *job) {
  sbl_cpu_each_limb(stream, &job->common.work, CYCLES_A_SLOT, encode_limb, job);
  const sable_polynomials words = job->common.polynomials;
  return stream->device->ring->ntt(stream, &(sbl_ntt_job){job->common.work, words, words, true});
}

static void join_digits(uint64_t *value, tile *digits, size_t lane, const uint8_t *primes,
                        uint32_t prime_count, const sbl_integers_job *job) {
  sbl_double_word sum = 0;
  sbl_double_word product = 1;
  for (uint32_t limb = 0; limb < prime_count; limb++) {
    sum += (sbl_double_word)(signed_word)digits[limb][lane] * product;
    product *= job->common.work.ring->primes[primes[limb]];
  }
  if (!job->is_signed)
    sum += product & (0 - (sum >> 127));
  value[0] = (uint64_t)sum;
  if (job->value_words == 2)
    value[1] = (uint64_t)(sum >> 64);
}

static void decode_item(const sbl_integers_job *job, tile *digits, size_t item) {
  uint8_t primes[SABLE_RING_MAX_PRIMES];
  const uint32_t prime_count = sbl_basis_list(primes, job->common.work.basis);
  const uint32_t *words = slot_words(&job->common);
  const size_t value_count = value_count_of(job->common.counts, item);
  for (size_t first = 0; first < value_count; first += TILE) {
    for (uint32_t limb = 0; limb < prime_count; limb++) {
      const word *residues = limb_of(&job->common, item, primes[limb]);
      for (size_t i = 0; i < TILE; i++)
        digits[limb][i] = residues[words[first + i]];
    }
    to_mixed_radix(digits, primes, prime_count, &job->common);
    for (size_t i = 0; i < sbl_size_min(TILE, value_count - first); i++)
      join_digits(value_at(job, item, first + i), digits, i, primes, prime_count, job);
  }
}

static void decode_items(const void *job, void *scratch, size_t first, size_t count) {
  for (size_t item = first; item < first + count; item++)
    decode_item(job, scratch, item);
}

sable_status SBL_RING_KERNEL(decode_integers)(sable_stream *stream, const sbl_integers_job *job) {
  const size_t prime_count = sbl_basis_count(job->common.work.basis);
  return sbl_cpu_share_work(stream, &(sbl_cpu_work){.run = decode_items,
                                                    .job = job,
                                                    .count = job->common.work.count,
                                                    .batch_limit = 1,
                                                    .item_cost = CYCLES_A_SLOT * prime_count *
                                                                 job->common.counts.per_item,
                                                    .fixed_scratch = prime_count * sizeof(tile),
                                                    .wipe = true});
}
