// Integers, to and from the words of an NTT. A thread has one slot. The host's side is in order,
// and the scattered accesses are those to the limbs, which stay in L2.
#include "cuda/encoders/limbs.cuh"
#include "cuda/ring/kernels.cuh"

namespace sbl::cuda::encoders {
namespace {

using Integer = unsigned __int128;

struct Integers {
  Slots slots;
  void *values;
  bool is_signed;
  bool is_wide;
  bool is_halved;

  explicit Integers(const sbl_integers_job &job)
      : slots(job.common), values(job.common.values), is_signed(job.is_signed),
        is_wide(job.value_words == 2), is_halved(job.is_halved) {}

  template <class Unsigned> __device__ Integer extend(uint32_t slot) const {
    const Unsigned value = static_cast<const Unsigned *>(values)[slots.index(slot)];
    return is_signed ? static_cast<Integer>(static_cast<Signed<Unsigned>>(value)) : value;
  }
  __device__ Integer load(uint32_t slot) const {
    if (is_wide)
      return static_cast<const Integer *>(values)[slots.index(slot)];
    return is_halved ? extend<uint32_t>(slot) : extend<uint64_t>(slot);
  }
  __device__ void store(uint32_t slot, Integer value) const {
    if (is_wide)
      static_cast<Integer *>(values)[slots.index(slot)] = value;
    else
      static_cast<uint64_t *>(values)[slots.index(slot)] = static_cast<uint64_t>(value);
  }
  __device__ bool is_negative(Integer value) const { return is_signed && value >> 127; }
};

// Horner's rule over the words, from the sign's extension, which is -1 or 0.
template <class Word>
__device__ Word residue_of(Integer value, bool is_negative, const Modulus<Word> &modulus) {
  Word residue = is_negative ? modulus.prime - 1 : 0;
#pragma unroll
  for (int shift = 128 - ring::bits_of<Word>; shift >= 0; shift -= int{ring::bits_of<Word>})
    residue = modulus.add(modulus.times(residue, modulus.radix),
                          modulus.reduce(static_cast<Word>(value >> shift)));
  return residue;
}

template <class Word>
__global__ void scatter_integers(const __grid_constant__ Limbs<Word> limbs,
                                 const Integers integers) {
  follow_previous_kernel();
  const auto slot = static_cast<uint32_t>(global_thread_index());
  const Integer value = integers.slots.has(slot) ? integers.load(slot) : 0;
  const uint32_t word = integers.slots.word_of(slot, limbs.polynomials.log_size);
  for (uint32_t limb = 0; limb < limbs.primes.count; limb++)
    limbs[limb][word] = residue_of(value, integers.is_negative(value), limbs.modulus(limb));
}

template <class Word>
__global__ void gather_integers(const Integers integers,
                                const __grid_constant__ Limbs<Word> limbs) {
  follow_previous_kernel();
  const auto slot = static_cast<uint32_t>(global_thread_index());
  if (!integers.slots.has(slot))
    return;
  const MixedRadix<Word> digits(limbs, integers.slots.word_of(slot, limbs.polynomials.log_size));
  Integer sum = 0;
  Integer modulus = 1;
  for (uint32_t limb = 0; limb < limbs.primes.count; limb++) {
    sum += static_cast<Integer>(digits[limb]) * modulus;
    modulus *= limbs.modulus(limb).prime;
  }
  integers.store(slot, !integers.is_signed && sum >> 127 ? sum + modulus : sum);
}

} // namespace

sable_status encode_integers(sable_stream *stream, const sbl_integers_job *job) {
  if (suits_clusters(stream, *job))
    return encode_in_clusters(stream, *job);
  const sbl_ring_work &work = job->common.work;
  SBL_TRY(ring::with_word(*work.ring, [&]<class Word>(Word) {
    return launch(stream, scatter_integers<Word>,
                  grid_over_items(stream, work, size_t{1} << work.ring->log_size),
                  Limbs<Word>(job->common), Integers(*job));
  }));
  const sbl_ntt_job inverse = {work, job->common.polynomials, job->common.polynomials, true};
  return ring::ntt(stream, &inverse);
}

sable_status decode_integers(sable_stream *stream, const sbl_integers_job *job) {
  const sbl_ring_work &work = job->common.work;
  return ring::with_word(*work.ring, [&]<class Word>(Word) {
    return launch(stream, gather_integers<Word>,
                  MixedRadix<Word>::grid(stream, work, job->common.counts.per_item), Integers(*job),
                  Limbs<Word>(job->common));
  });
}

} // namespace sbl::cuda::encoders
