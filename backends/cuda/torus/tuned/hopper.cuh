// Instructions of sm_90 and later. A build for an older GPU holds traps in their place, and never
// chooses the kernels that use them.
#ifndef SBL_CUDA_TORUS_TUNED_HOPPER_CUH
#define SBL_CUDA_TORUS_TUNED_HOPPER_CUH

#include "cuda/overlap.cuh"

#if __CUDA_ARCH__ >= 900
#define SBL_HOPPER_ASM(...) asm volatile(__VA_ARGS__)
#else
#define SBL_HOPPER_ASM(...) __trap()
#endif

namespace sbl::cuda::tuned {

inline bool runs_tuned_kernel(const Gpu &gpu, size_t shared_bytes) {
  return gpu.runs_hopper_code && gpu.shared_memory_limit >= shared_bytes;
}

// The four real products that make a sum of complex ones: a part of the left times one of the
// right.
struct PartProducts {
  double real_real;
  double real_imaginary;
  double imaginary_real;
  double imaginary_imaginary;

  __device__ double2 value() const {
    return {real_real - imaginary_imaginary, real_imaginary + imaginary_real};
  }
};

// A complex 8 x 16 matrix times a 16 x 4 one, on the FP64 tensor cores, by a whole warp.
// Lane 4g + t brings four entries of row g on the left, and on the right the matching four of
// column g / 2, their real parts if g is even. It gets entry (g, t).
__device__ __forceinline__ PartProducts multiply_matrices(const double2 (&left)[4],
                                                          const double (&right)[4]) {
  PartProducts sum = {};
  SBL_HOPPER_ASM("mma.sync.aligned.m16n8k16.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, "
                 "{%4,%5,%6,%7,%8,%9,%10,%11}, {%12,%13,%14,%15}, {%16,%16,%16,%16};"
                 : "=d"(sum.real_real), "=d"(sum.real_imaginary), "=d"(sum.imaginary_real),
                   "=d"(sum.imaginary_imaginary)
                 : "d"(left[0].x), "d"(left[0].y), "d"(left[1].x), "d"(left[1].y), "d"(left[2].x),
                   "d"(left[2].y), "d"(left[3].x), "d"(left[3].y), "d"(right[0]), "d"(right[1]),
                   "d"(right[2]), "d"(right[3]), "d"(0.0));
  return sum;
}

// Lane 4g + t's share of a 16 x 8 matrix: columns 2t and 2t + 1 of rows g and g + 8.
struct RealTile {
  double2 upper;
  double2 lower;
};

// A real 16 x 8 matrix times an 8 x 8 one, likewise. On the left, lane 4g + t brings rows g and
// g + 8 of column t, then of column t + 4. On the right it brings rows t and t + 4 of column g.
__device__ __forceinline__ RealTile multiply_tiles(const double (&left)[4], double2 right) {
  RealTile tile = {};
  SBL_HOPPER_ASM("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, "
                 "{%4,%5,%6,%7}, {%8,%9}, {%10,%10,%10,%10};"
                 : "=d"(tile.upper.x), "=d"(tile.upper.y), "=d"(tile.lower.x), "=d"(tile.lower.y)
                 : "d"(left[0]), "d"(left[1]), "d"(left[2]), "d"(left[3]), "d"(right.x),
                   "d"(right.y), "d"(0.0));
  return tile;
}

// Counts the bytes that reach a block's shared memory from elsewhere, one delivery at a time.
class Arrival {
public:
  // By one thread, with a barrier before any other use.
  __device__ void initialize() {
    SBL_HOPPER_ASM("mbarrier.init.shared::cta.b64 [%0], 1;"
                   "fence.mbarrier_init.release.cluster;"
                   "fence.proxy.async.shared::cta;" ::"r"(shared_address(this))
                   : "memory");
  }

  // By one thread, once for each delivery.
  __device__ void expect(uint32_t bytes) {
    SBL_HOPPER_ASM(
        "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared_address(this)),
        "r"(bytes)
        : "memory");
  }

  __device__ void wait(uint32_t delivery) const {
    SBL_HOPPER_ASM("{ .reg .pred done; again:"
                   "  mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;"
                   "  @!done bra again; }" ::"r"(shared_address(this)),
                   "r"(delivery % 2)
                   : "memory");
  }

  // By one thread: a delivery from global memory, which ordinary stores may have written.
  __device__ void fetch(void *to, const void *from, uint32_t bytes) {
    expect(bytes);
    SBL_HOPPER_ASM("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
                   " [%0], [%1], %2, [%3];" ::"r"(shared_address(to)),
                   "l"(from), "r"(bytes), "r"(shared_address(this))
                   : "memory");
  }

private:
  uint64_t state_;
};

// Puts the stores that this thread has seen before its later fetches.
__device__ inline void order_before_fetches() {
  SBL_HOPPER_ASM("fence.proxy.async.global;" ::: "memory");
}

// Where a place in this block's shared memory lies in another block of its cluster.
__device__ inline uint32_t address_in_block(const void *place, uint32_t rank) {
  uint32_t address = 0;
  SBL_HOPPER_ASM("mapa.shared::cluster.u32 %0, %1, %2;"
                 : "=r"(address)
                 : "r"(shared_address(place)), "r"(rank));
  return address;
}

__device__ inline void send(uint32_t to, uint32_t arrival, double2 value) {
  SBL_HOPPER_ASM("st.async.shared::cluster.mbarrier::complete_tx::bytes.v2.b64"
                 " [%0], {%1, %2}, [%3];" ::"r"(to),
                 "l"(__double_as_longlong(value.x)), "l"(__double_as_longlong(value.y)),
                 "r"(arrival)
                 : "memory");
}

__device__ inline void synchronize_cluster() {
  SBL_HOPPER_ASM("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

} // namespace sbl::cuda::tuned

#endif
