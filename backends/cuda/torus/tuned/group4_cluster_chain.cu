// The dependent steps of one ciphertext on a cluster of eight multiprocessors.
//
// A polynomial's 1024 points are a square: point n + 32 m is in row m of column n, and frequency
// k + 32 l in row l of column k. A transform is a 32-point DFT down the columns, a twiddle, a
// transposition and a second such DFT. A block has four columns of both polynomials, and a thread
// one row of one column, so the key product and the digits are its own. A DFT is one butterfly and
// one product on the tensor cores, which has a far shorter chain of latencies than five levels.
// Only the two transpositions of a step leave the block.
//
// Rows and columns are held with the even ones first; a `place` counts them in that order.
#include "cuda/torus/tuned/group4_sums.cuh"

namespace sbl::cuda::tuned::group4 {
namespace {

constexpr int side = 32;
constexpr int block_columns = side / cluster_blocks;

__device__ int index_at(int place) {
  return place % 16 * 2 + place / 16;
}

// One point or frequency of both polynomials.
struct Pair {
  double2 mask;
  double2 body;

  __device__ Pair times(double2 factor) const {
    return {multiply(mask, factor), multiply(body, factor)};
  }
};

// A block's columns as the tensor cores take them. A cell is one part of the mask and of the body.
struct Columns {
  double2 cells[side * block_columns * 2];

  // The shuffle keeps stores by row and loads by column both free of bank conflicts.
  __device__ double2 &at(int row_place, int column, int part) {
    return cells[row_place / 4 * warp_size + column * 8 +
                 ((part * 4 + row_place % 4) ^ (2 * column))];
  }
};

// Columns that the cluster's blocks fill.
struct Inbox {
  Columns columns;
  Arrival arrival;
};

using Feed = SumFeed<chain_threads, 2>;

struct Shared {
  Feed::Buffers sums;
  Columns points;
  Columns spectra;
  Inbox forward;
  Inbox backward;
};

// The DFT down a block's columns. A thread gets the row and column that it owns.
class ColumnDft {
public:
  __device__ explicit ColumnDft(const RootTable &roots)
      : lane_(threadIdx.x % warp_size), sign_(index_at(threadIdx.x / 4) % 2 ? -1 : 1) {
#pragma unroll
    for (int i = 0; i < 4; i++)
      matrix_[i] = roots.power(root_count / side * index_at(threadIdx.x / 4) * index_at(place(i)));
  }

  template <bool Backward> __device__ __forceinline__ Pair transform(Columns &columns) const {
    double masks[4];
    double bodies[4];
#pragma unroll
    for (int i = 0; i < 4; i++) { // rows 16 apart have the same factor, up to the sign
      const double2 upper = columns.at(place(i), lane_ / 8, lane_ / 4 % 2);
      const double2 lower = columns.at(place(i) + 8, lane_ / 8, lane_ / 4 % 2);
      masks[i] = fma(sign_, lower.x, upper.x);
      bodies[i] = fma(sign_, lower.y, upper.y);
    }
    const PartProducts mask = multiply_matrices(matrix_, masks);
    const PartProducts body = multiply_matrices(matrix_, bodies);
    if (Backward)
      return {mask.with_left_conjugated(), body.with_left_conjugated()};
    return {mask.value(), body.value()};
  }

private:
  __device__ int place(int i) const {
    return lane_ % 4 + i % 2 * 4 + i / 2 * 16;
  }

  int lane_;
  double sign_;
  double2 matrix_[4];
};

// Hands a thread's pair to the whole block.
__device__ __forceinline__ void share(Columns &columns, const Pair &pair) {
  columns.at(threadIdx.x / 4, threadIdx.x % 4, 0) = {pair.mask.x, pair.body.x};
  columns.at(threadIdx.x / 4, threadIdx.x % 4, 1) = {pair.mask.y, pair.body.y};
  __syncthreads();
}

// Sends a thread's pair to the block that has its row as a column. An inbox is free again by
// then: its block read it before it sent what this one has since waited for.
class Transposition {
public:
  __device__ Transposition(Inbox &inbox, int column_place) : inbox_(inbox) {
    const int row_place = threadIdx.x / 4;
    const int rank = row_place / block_columns;
    for (int part = 0; part < 2; part++)
      cells_[part] =
          address_in_block(&inbox.columns.at(column_place, row_place % block_columns, part), rank);
    arrival_ = address_in_block(&inbox.arrival, rank);
    if (threadIdx.x == 0)
      inbox.arrival.initialize();
  }

  __device__ __forceinline__ void post(const Pair &pair) const {
    send(cells_[0], arrival_, {pair.mask.x, pair.body.x});
    send(cells_[1], arrival_, {pair.mask.y, pair.body.y});
    if (threadIdx.x == 0)
      inbox_.arrival.expect(sizeof(Columns));
  }

  __device__ __forceinline__ Columns &receive(uint32_t step) const {
    inbox_.arrival.wait(step);
    return inbox_.columns;
  }

private:
  Inbox &inbox_;
  uint32_t cells_[2];
  uint32_t arrival_;
};

__global__ __launch_bounds__(chain_threads,
                             4) void chain_in_cluster(const __grid_constant__ Batch batch,
                                                      const __grid_constant__ Sums sums) {
  Shared &shared = dynamic_shared<Shared>();
  const uint32_t item = blockIdx.x / cluster_blocks;
  const int rank = blockIdx.x % cluster_blocks;
  const int column_place = rank * block_columns + threadIdx.x % block_columns;
  const int column = index_at(column_place);
  const int row = index_at(threadIdx.x / block_columns);

  const ColumnDft dft(*batch.roots);
  const double2 twist = batch.roots->power(side * row);
  const double2 forward_twiddle = batch.roots->power(column * (4 * row + 1));
  const double2 backward_twiddle = batch.roots->power(-row * (4 * column + 1));
  const Transposition to_spectra(shared.forward, column_place);
  const Transposition to_points(shared.backward, column_place);

  uint64_t *mask_words = batch.polynomial(item, 0) + column + side * row;
  uint64_t *body_words = batch.polynomial(item, 1) + column + side * row;
  Pair pair = {{first_digit(mask_words[0]), first_digit(mask_words[point_count])},
               {first_digit(body_words[0]), first_digit(body_words[point_count])}};
  Feed feed(shared.sums, batch, sums, item, rank * chain_threads);
  __syncwarp();
  synchronize_cluster();

#pragma unroll 1
  for (uint32_t step = 0;;) {
    share(shared.points, pair.times(twist));
    to_spectra.post(dft.transform<false>(shared.points).times(forward_twiddle));
    const KeyMatrix key = feed.take(step)[threadIdx.x].load(threadIdx.x);
    pair = dft.transform<false>(to_spectra.receive(step));
    key.apply(pair.mask, pair.body);

    share(shared.spectra, pair);
    to_points.post(dft.transform<true>(shared.spectra).times(backward_twiddle));
    feed.release(step);
    pair = dft.transform<true>(to_points.receive(step)).times({twist.x, -twist.y});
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

sable_status launch_cluster_chain(sable_stream *stream, const Batch &batch, const Sums &sums) {
  const Grid grid = {.blocks = static_cast<unsigned>(batch.count) * cluster_blocks,
                     .threads = chain_threads,
                     .shared_bytes = sizeof(Shared),
                     .cluster_blocks = cluster_blocks,
                     .overlapping = true};
  return launch(stream, chain_in_cluster, grid, batch, sums);
}

} // namespace sbl::cuda::tuned::group4
