// Each tile queues matches in shared memory, and its leader empties the queue when it is nearly full.
#include <cooperative_groups.h>
namespace cg = cooperative_groups;
template <class Tile> __device__ void drain(const Tile &tile, unsigned count, const int *queue, unsigned *total, int *out) {
  unsigned at = 0;
  if (tile.thread_rank() == 0) at = atomicAdd(total, count);
  at = tile.shfl(at, 0);
  for (unsigned i = tile.thread_rank(); i < count; i += tile.size()) out[at + i] = queue[i];
}
template <int Threads, int Width, int Room>
__global__ void collect(const int *values, int n, int needle, unsigned *total, int *out) { // expect-partial
  __shared__ int queue[Threads / Width][Room];
  __shared__ unsigned filled[Threads / Width];
  auto tile = cg::tiled_partition<Width>(cg::this_thread_block());
  int id = threadIdx.x / Width;
  if (tile.thread_rank() == 0) filled[id] = 0;
  tile.sync();
  for (int i = blockIdx.x * Threads + threadIdx.x; tile.any(i < n); i += gridDim.x * Threads) {
    if (i < n && values[i] == needle) queue[id][atomicAdd(&filled[id], 1)] = i;
    tile.sync();
    unsigned count = filled[id];
    tile.sync();
    if (count + Width > Room) {
      drain(tile, count, queue[id], total, out);
      if (tile.thread_rank() == 0) filled[id] = 0;
      tile.sync();
    }
  }
  tile.sync();
  drain(tile, filled[id], queue[id], total, out);
}
void findAll(const int *values, int n, int needle, unsigned *total, int *out) {
  collect<128, 32, 96><<<8, 128>>>(values, n, needle, total, out);
}
