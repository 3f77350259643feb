// The rows of the raised digits, and their product with a key (products.cuh). The key is read once,
// and is fetched while the digits are being transformed.
#include "cuda/ring/digits.cuh"
#include "cuda/ring/host_tables.cuh"
#include "cuda/ring/kernels.cuh"
#include "cuda/ring/products.cuh"

namespace sbl::cuda::ring {
namespace {

template <class Word> struct KeyProduct {
  Polynomials<Word> raised;
  Polynomials<Word> key;
  Reader<Word> input;
  Polynomials<Word> addend;
  Polynomials<Word> carried;
  const Special<Word> *specials; // by prime
  DigitMap digits;
};

template <class Word> struct Shared {
  Strip<Word> digits[strip_warps];
  Packet<Word> keys[strip_warps][2][strip_packets];
  Packet<Word> addends[2][strip_packets]; // times P and over the radix; or else the old sums
};

// What joins the product. Tests at run time would keep a warp from batching its loads.
enum class Extra { nothing, addend, old_sums };

template <class Word, Extra With> class Block {
public:
  __device__ Block(const ProductWork<Word> &work, const KeyProduct<Word> &product)
      : work_(work), product_(product), shared_(dynamic_shared<Shared<Word>>()),
        modulus_(work.ring.moduli[work.prime()]) {}

  __device__ void run() {
    const uint32_t own_digit = product_.digits.own[work_.limb()];
    Packet<Word> sums[2][thread_packets] = {};
    Packet<Word> carried[thread_packets] = {};
    for (uint32_t first = 0; first < product_.digits.count; first += strip_warps) {
      const uint32_t digit = first + warp_role();
      if (first > 0)
        __syncthreads();
      if (digit < product_.digits.count)
        fetch_key(digit);
      wait_for_previous_kernel();
      if (first == 0 && accumulates)
        fetch_old_sums(carried);
      if (digit < product_.digits.count && digit == own_digit)
        read_input();
      else if (digit < product_.digits.count)
        transform_digit(digit);
      finish_fetches();
      add_products(sums, product_.digits.count - first);
    }
    let_next_kernel_start();
    if (accumulates)
      add_old_sums(sums, carried);
    else if (own_digit != DigitMap::none)
      add_addends(sums);
    work_.store(sums, shared_.digits, modulus_);
  }

private:
  static constexpr bool accumulates = With == Extra::old_sums;

  template <class Step> __device__ static void for_each_packet_of_lane(Step step) {
#pragma unroll 4
    for (uint32_t first = 0; first < strip_packets; first += warp_size)
      step(first + threadIdx.x % warp_size);
  }

  __device__ Packet<Word> *strip_of(const Polynomials<Word> &polynomials, size_t item,
                                    uint32_t part) const {
    return packets_of(polynomials.limb(item, part, work_.prime())) + work_.strip() * strip_packets;
  }

  __device__ void fetch_key(uint32_t digit) {
#pragma unroll
    for (int part = 0; part < 2; part++) {
      const Packet<Word> *key = strip_of(product_.key, product_.digits.in_key[digit], part);
      for_each_packet_of_lane(
          [&](uint32_t p) { fetch_packet_once(&shared_.keys[warp_role()][part][p], key + p); });
    }
  }

  // Nothing reads the raised words again, so the cache need not write them back.
  __device__ void transform_digit(uint32_t digit) {
    shared_.digits[warp_role()].forward_from(
        product_.raised.limb(work_.item(), digit, work_.prime()), work_.strip(), modulus_,
        work_.ring.twiddles(work_.prime(), forward));
    constexpr int line_packets = strip_packets / warp_size;
    static_assert(line_packets * sizeof(Packet<Word>) == 128);
    const Packet<Word> *line =
        strip_of(product_.raised, work_.item(), digit) + threadIdx.x % warp_size * line_packets;
    asm volatile("discard.global.L2 [%0], 128;" ::"l"(line) : "memory");
  }

  __device__ void fetch_old_sums(Packet<Word> (&carried)[thread_packets]) {
#pragma unroll
    for (int p = 0; p < thread_packets; p++) {
      carried[p] = load_once(strip_of(product_.carried, work_.item(), 0) + own_packet(p));
#pragma unroll
      for (int part = 0; part < 2; part++)
        fetch_packet(&shared_.addends[part][own_packet(p)],
                     strip_of(work_.out, work_.item(), part) + own_packet(p));
    }
  }

  // By the warp whose digit has this prime, and so needs no transform. read(p, parts) gives packet
  // p of the two parts that are added and of the one that is switched.
  template <class Read> __device__ void place_input(Factor<Word> special, Read read) {
    for_each_packet_of_lane([&](uint32_t p) {
      Packet<Word> parts[3] = {};
      read(p, parts);
#pragma unroll
      for (int part = 0; part < 2; part++)
        shared_.addends[part][p] =
            packet_of<Word>([&](int i) { return modulus_.lazy_times(parts[part][i], special); });
      shared_.digits[warp_role()][p] = parts[2];
    });
  }

  __device__ void read_input() {
    const Reader<Word> &input = product_.input;
    const Special<Word> special = product_.specials[work_.prime()];
    const auto left = [&](uint32_t part) { return strip_of(input.left, work_.item(), part); };
    const auto right = [&](uint32_t part) { return strip_of(input.right, work_.item(), part); };
    if (accumulates) {
      shared_.digits[warp_role()].fill(0, [&](uint32_t p) { return load_once(left(0) + p); });
    } else if (input.reading == Reading::product) {
      place_input(special.plain, [&](uint32_t p, Packet<Word>(&parts)[3]) {
        const Packet<Word> first[] = {load_once(left(0) + p), load_once(left(1) + p)};
        const Packet<Word> second[] = {load_once(right(0) + p), load_once(right(1) + p)};
#pragma unroll
        for (int part = 0; part < 2; part++)
          if (With == Extra::addend)
            parts[part] = load_once(strip_of(product_.addend, work_.item(), part) + p);
#pragma unroll
        for (int part = 0; part < 3; part++)
          parts[part] = packet_of<Word>([&](int i) {
            const Word over_radix =
                modulus_.lazy_over_radix(tensor_part(first, second, part, i) + parts[part][i]);
            return part < 2 ? over_radix : modulus_.lazy_times(over_radix, modulus_.radix);
          });
      });
    } else if (input.reading == Reading::permuted) {
      place_input(special.over_radix, [&](uint32_t p, Packet<Word>(&parts)[3]) {
#pragma unroll
        for (int part = 0; part < 2; part++)
          parts[2 * part] = input.permuted(input.left.limb(work_.item(), part, work_.prime()),
                                           work_.strip() * strip_packets + p);
      });
    } else {
      place_input(special.over_radix, [&](uint32_t p, Packet<Word>(&parts)[3]) {
#pragma unroll
        for (int part = 0; part < 3; part++)
          parts[part] = load_once(left(part) + p);
      });
    }
  }

  // Sums stay below twice the prime.
  __device__ void add_products(Packet<Word> (&sums)[2][thread_packets], uint32_t digits_left) {
#pragma unroll
    for (int p = 0; p < thread_packets; p++) {
      Wide<Word> wide[2][Packet<Word>::size] = {};
#pragma unroll
      for (uint32_t d = 0; d < strip_warps; d++) {
        if (d > 0 && d >= digits_left)
          break;
        const Packet<Word> digit = shared_.digits[d][own_packet(p)];
#pragma unroll
        for (int part = 0; part < 2; part++) {
          const Packet<Word> key = shared_.keys[d][part][own_packet(p)];
#pragma unroll
          for (int i = 0; i < Packet<Word>::size; i++)
            wide[part][i] += Wide<Word>{digit[i]} * key[i];
        }
      }
#pragma unroll
      for (int part = 0; part < 2; part++)
        sums[part][p] = packet_of<Word>([&](int i) {
          const Word reduced = wrap_at(modulus_.lazy_over_radix(wide[part][i]), modulus_.twice);
          return wrap_at(sums[part][p][i] + reduced, modulus_.twice);
        });
    }
  }

  __device__ void add_addends(Packet<Word> (&sums)[2][thread_packets]) {
#pragma unroll
    for (int i = 0; i < 2 * thread_packets; i++) {
      Packet<Word> &sum = sums[i / thread_packets][i % thread_packets];
      const Packet<Word> addend =
          shared_.addends[i / thread_packets][own_packet(i % thread_packets)];
      sum = packet_of<Word>([&](int word) { return sum[word] + addend[word]; });
    }
  }

  __device__ void add_old_sums(Packet<Word> (&sums)[2][thread_packets],
                               const Packet<Word> (&carried)[thread_packets]) {
#pragma unroll
    for (int i = 0; i < 2 * thread_packets; i++) {
      const int part = i / thread_packets;
      const int p = i % thread_packets;
      const Packet<Word> old = shared_.addends[part][own_packet(p)];
      sums[part][p] = packet_of<Word>([&](int word) {
        const Word both = old[word] + (part == 0 ? carried[p][word] : 0);
        return sums[part][p][word] + modulus_.lazy_over_radix(both);
      });
    }
  }

  const ProductWork<Word> &work_;
  const KeyProduct<Word> &product_;
  Shared<Word> &shared_;
  const Modulus<Word> modulus_;
};

template <class Word, Extra With>
__global__ void __launch_bounds__(strip_threads, 4)
    key_product_kernel(const __grid_constant__ ProductWork<Word> work,
                       const __grid_constant__ KeyProduct<Word> product) {
  Block<Word, With>(work, product).run();
}

template <class Word>
sable_status launch_product(sable_stream *stream, const KeyProductStep &step) {
  const sbl_ring_plan &ring = *step.work.ring;
  const sbl_switch_plan &plan = *step.plan;
  const ProductWork<Word> work(with_shape(step.work, plan.extended, 2), step.sums,
                               step.begins_rescale ? plan.lower->source : sable_basis{});
  KeyProduct<Word> product = {
      {step.raised, ring},  {step.key, ring},
      {step.input, ring},   {step.addend, ring},
      {step.carried, ring}, static_cast<const Special<Word> *>(plan.tables.address),
      DigitMap(&plan)};
  const auto kernel = step.carried.words.address  ? key_product_kernel<Word, Extra::old_sums>
                      : step.addend.words.address ? key_product_kernel<Word, Extra::addend>
                                                  : key_product_kernel<Word, Extra::nothing>;
  return launch(stream, kernel, work.grid(stream, step.work.count, sizeof(Shared<Word>)), work,
                product);
}

} // namespace

sable_status prepare_switch(sable_stream *stream, sbl_switch_plan *plan,
                            const sbl_ring_plan *ring) {
  return with_word(*ring, [&]<class Word>(Word) {
    const size_t size = ring->prime_count * sizeof(Special<Word>);
    return upload_tables(stream, &plan->tables, size, [&](char *bytes) {
      const PrimeList list(plan->basis);
      for (uint32_t limb = 0; limb < list.count; limb++) {
        const uint64_t prime = ring->primes[list.primes[limb]];
        const uint64_t special = plan->special_residues[limb];
        const uint64_t over_radix = sbl_invert_mod(Modulus<Word>::radix_modulo(prime), prime);
        reinterpret_cast<Special<Word> *>(bytes)[list.primes[limb]] = {
            Factor<Word>::of(special, prime),
            Factor<Word>::of(sbl_multiply_mod(special, over_radix, prime), prime)};
      }
    });
  });
}

sable_status multiply_by_key(sable_stream *stream, const KeyProductStep &step) {
  return with_word(*step.work.ring,
                   [&]<class Word>(Word) { return launch_product<Word>(stream, step); });
}

} // namespace sbl::cuda::ring
