// A block takes a second tile only if two of the host's values change together.
int countMultiprocessors();
int generation();

__global__ void walkTiles(float *data, int tiles) {
  __shared__ float tile[128];
  const int first = blockIdx.x * tiles / gridDim.x;
  const int last = (blockIdx.x + 1) * tiles / gridDim.x;
  for (int index = first; index < last; ++index) {
    tile[threadIdx.x] = data[index * 128 + threadIdx.x]; // expect: shared-race
    __syncthreads();
    data[index * 128 + threadIdx.x] = tile[127 - threadIdx.x];
  }
}

// Each step names the one before several times, as a heuristic for the grid does.
static int refine(int blocks, int tiles) {
  const int rounded = blocks / tiles * tiles;
  return rounded > 0 && 100 * (blocks - rounded) / blocks <= 5 ? rounded : blocks;
}

void launch(float *data, int rows, int columns) {
  const int tiles = (rows + 127) / 128 * ((columns + 127) / 128);
  const int slots = countMultiprocessors();
  int blocks = slots < 4 * tiles ? slots : 4 * tiles;
  for (int round = 0; round < 4; ++round) blocks = refine(blocks, tiles + round);
  walkTiles<<<generation() >= 9000 ? blocks : tiles, 128>>>(data, tiles);
}
