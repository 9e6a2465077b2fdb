// Some threads sort padding, and others data. The ranks that the sort computes still differ.
#include <cub/block/block_radix_sort.cuh>

__global__ void sortValid(const int *flags, float *scores) {
  using Sort = cub::BlockRadixSort<float, 256, 6, int>;
  __shared__ Sort::TempStorage storage;
  float keys[6];
  int places[6];
  for (int item = 0; item < 6; ++item) {
    const int own = item * blockDim.x + threadIdx.x;
    if (flags[own]) {
      keys[item] = scores[own];
      places[item] = own;
    } else {
      keys[item] = 0;
      places[item] = -1;
    }
  }
  Sort(storage).SortDescendingBlockedToStriped(keys, places);
  scores[threadIdx.x] = keys[0] + places[0];
}

void launch(const int *flags, float *scores) { sortValid<<<4, 256>>>(flags, scores); }
