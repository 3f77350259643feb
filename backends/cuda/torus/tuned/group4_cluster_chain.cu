// The dependent steps of one ciphertext on a cluster of eight multiprocessors.
//
// A polynomial's 1024 points are a square: point c + 32 r is in row r of column c, and frequency
// k + 32 l in row l of column k. A transform is a 32-point DFT down the columns, a transposition
// and a second such DFT. A warp has one column of both polynomials, and a lane one row of it, so
// the key product and the digits are its own. A DFT is two small products on the tensor cores,
// which also move values between lanes. So only the two transpositions of a step leave the
// registers, and there is no block barrier.
#include "cuda/torus/tuned/group4_sums.cuh"

namespace sbl::cuda::tuned::group4 {
namespace {

constexpr int side = warp_size;
constexpr int block_columns = side / cluster_blocks;

// Lane 4g + t has row g + 8t.
__device__ int row_of(int lane) {
  return lane / 4 + lane % 4 * 8;
}

// One point or frequency of both polynomials.
struct Pair {
  double2 mask;
  double2 body;
};

// Multiplies a complex 8 x 8 matrix by another from the left. Lane 4g + t brings rows t and t + 4
// of its column g, and those columns of the factor's row g. It gets columns 2t and 2t + 1 of row g.
__device__ __forceinline__ void apply_matrix(double2 (&values)[2], const double2 (&factor)[2]) {
  const double parts[4] = {factor[0].x, factor[0].y, factor[1].x, factor[1].y};
  const RealTile real = multiply_tiles(parts, {values[0].x, values[1].x});
  const RealTile imaginary = multiply_tiles(parts, {values[0].y, values[1].y});
  values[0] = {real.upper.x - imaginary.lower.x, real.lower.x + imaginary.upper.x};
  values[1] = {real.upper.y - imaginary.lower.y, real.lower.y + imaginary.upper.y};
}

// The DFT between a warp's rows and the 32 columns on the other side of a transposition.
//
// Row g + 8t adds to column u + 4m with the factor psi^exponent(row, column), which takes in the
// twist and the twiddles. It splits into three: one of t and u, one of g and u, and one of g and m.
class ColumnDft {
public:
  template <class Exponent>
  __device__ ColumnDft(const RootTable &roots, int lane, Exponent exponent) {
    const auto of_four = [&](int t, int u) { return exponent(8 * t, u) - exponent(0, u); };
    const auto of_eight = [&](int g, int m) { return exponent(g, 4 * m) - exponent(g, 0); };
    const int high = lane / 4;
    const int low = lane % 4;
#pragma unroll
    for (int i = 0; i < 2; i++) {
      out_four_[i] = high % 2 == i ? roots.power(of_four(low, high / 2)) : double2{};
      out_twiddles_[i] = roots.power(exponent(2 * low + i, high / 2));
      out_eight_[i] = roots.power(of_eight(2 * low + i, high));
      in_eight_[i] = roots.power(-of_eight(high, low + 4 * i));
    }
    in_twiddle_ = roots.power(-exponent(high, low));
    const double2 factor = roots.power(-of_four(high / 2, low));
    in_four_ = high % 2 ? double2{factor.y, factor.x} : double2{factor.x, -factor.y};
  }

  // From a lane's row to the column of the lane's own number.
  __device__ __forceinline__ Pair from_rows(const Pair &pair) const {
    double2 values[2] = {pair.mask, pair.body};
    apply_matrix(values, out_four_);
#pragma unroll
    for (int i = 0; i < 2; i++)
      values[i] = multiply(values[i], out_twiddles_[i]);
    apply_matrix(values, out_eight_);
    return {values[0], values[1]};
  }

  // The way back, with conjugate factors. Lane 8u + 4p + m brings columns u + 4m and u + 4m + 16
  // of polynomial p.
  __device__ __forceinline__ Pair to_rows(double2 first, double2 second) const {
    double2 values[2] = {first, second};
    apply_matrix(values, in_eight_);
    const double2 mask = multiply(values[0], in_twiddle_);
    const double2 body = multiply(values[1], in_twiddle_);
    const RealTile rows = multiply_tiles({mask.x, body.x, mask.y, body.y}, in_four_);
    return {rows.upper, rows.lower};
  }

private:
  double2 out_four_[2]; // zero between the two polynomials
  double2 out_twiddles_[2];
  double2 out_eight_[2];
  double2 in_eight_[2];
  double2 in_twiddle_;
  double2 in_four_; // as a real matrix
};

// What the cluster's warps send to those of one block.
struct alignas(128) Inbox {
  double2 cells[side][2][block_columns];
  Arrival arrival;

  // The shuffle keeps a warp's loads free of bank conflicts.
  __device__ double2 *cell(int from_column, int polynomial, int to_warp) {
    return &cells[from_column][polynomial][to_warp ^ (from_column / 4 % 4)];
  }
};

// An inbox is free again when a warp sends to it: all warps read theirs before they sent what this
// one has since waited for.
class Transposition {
public:
  __device__ Transposition(Inbox &inbox, int column, int lane)
      : inbox_(inbox),
        incoming_(inbox.cell(lane / 8 + lane % 4 * 4, lane / 4 % 2, column % block_columns)),
        outgoing_(
            address_in_block(inbox.cell(column, 0, lane % block_columns), lane / block_columns)),
        arrival_(address_in_block(&inbox.arrival, lane / block_columns)) {
    if (threadIdx.x == 0)
      inbox.arrival.initialize();
  }

  // Sends a pair to the column of the lane's own number.
  __device__ __forceinline__ void post(const Pair &pair) const {
    send(outgoing_, arrival_, pair.mask);
    send(outgoing_ + sizeof inbox_.cells[0][0], arrival_, pair.body);
    if (threadIdx.x == 0)
      inbox_.arrival.expect(sizeof inbox_.cells);
  }

  __device__ __forceinline__ Pair receive(uint32_t step, const ColumnDft &dft) const {
    inbox_.arrival.wait(step);
    return dft.to_rows(incoming_[0], incoming_[side * block_columns]);
  }

private:
  Inbox &inbox_;
  const double2 *incoming_;
  uint32_t outgoing_;
  uint32_t arrival_;
};

using Feed = SumFeed<chain_threads, 4>;

struct Shared {
  Feed::Buffers sums;
  Inbox spectra;
  Inbox points;
};

__global__ __launch_bounds__(chain_threads,
                             4) void chain_in_cluster(const __grid_constant__ Batch batch,
                                                      const __grid_constant__ Sums sums) {
  Shared &shared = dynamic_shared<Shared>();
  const uint32_t item = blockIdx.x / cluster_blocks;
  const int rank = blockIdx.x % cluster_blocks;
  const int warp = __shfl_sync(whole_warp, threadIdx.x / warp_size, 0); // known to be uniform
  const int lane = threadIdx.x % warp_size;
  const int column = rank * block_columns + warp;
  const ColumnDft points(*batch.roots, lane,
                         [&](int r, int k) { return (column + side * r) * (4 * k + 1); });
  const ColumnDft spectra(*batch.roots, lane, [](int l, int c) { return -4 * side * l * c; });
  const Transposition to_spectra(shared.spectra, column, lane);
  const Transposition to_points(shared.points, column, lane);

  uint64_t *mask_words = batch.polynomial(item, 0) + column + side * row_of(lane);
  uint64_t *body_words = batch.polynomial(item, 1) + column + side * row_of(lane);
  Pair pair = {{first_digit(mask_words[0]), first_digit(mask_words[point_count])},
               {first_digit(body_words[0]), first_digit(body_words[point_count])}};
  Feed feed(shared.sums, batch, sums, item, rank * chain_threads);
  __syncwarp();
  synchronize_cluster();

#pragma unroll 1
  for (uint32_t step = 0;;) {
    to_spectra.post(points.from_rows(pair));
    const KeyMatrix key = feed.take(step)[threadIdx.x].load(threadIdx.x);
    pair = to_spectra.receive(step, spectra);
    key.apply(pair.mask, pair.body);

    to_points.post(spectra.from_rows(pair));
    if (step > 0) // every warp has sent since it read that sum
      feed.release(step - 1);
    pair = to_points.receive(step, points);
    if (++step == batch.step_count)
      break;
    pair = {{digit({1, pair.mask.x}), digit({1, pair.mask.y})},
            {digit({1, pair.body.x}), digit({1, pair.body.y})}};
  }

  mask_words[0] = to_fraction({1, pair.mask.x});
  mask_words[point_count] = to_fraction({1, pair.mask.y});
  body_words[0] = to_fraction({1, pair.body.x});
  body_words[point_count] = to_fraction({1, pair.body.y});
  synchronize_cluster(); // no block leaves while what it sent is under way
  wait_for_previous_kernel();
}

} // namespace

sable_status launch_cluster_chain(sable_stream *stream, const Batch &batch, const Sums &sums,
                                  bool apart) {
  const Grid grid = {.blocks = static_cast<unsigned>(batch.count) * cluster_blocks,
                     .threads = chain_threads,
                     .shared_bytes = apart ? gpu_of(stream).shared_memory_limit : sizeof(Shared),
                     .cluster_blocks = cluster_blocks,
                     .overlapping = true};
  return launch(stream, chain_in_cluster, grid, batch, sums);
}

} // namespace sbl::cuda::tuned::group4
