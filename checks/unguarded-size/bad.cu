// Divides a row by its first element, through a cache of 1,024 floats.

#include <cstdlib>
#include <vector>

__global__ void normalise(float *x, int columns) {
  __shared__ float row[1024];
  for (int c = threadIdx.x; c < columns; c += blockDim.x) row[c] = x[c];
  __syncthreads();
  for (int c = threadIdx.x; c < columns; c += blockDim.x) x[c] = row[c] / row[0];
}

int main() {
  const char *wanted = std::getenv("COLUMNS_TO_NORMALISE");
  const int columns = std::atoi(wanted != nullptr ? wanted : "1025");
  std::vector<float> row(columns, 2);
  float *device = nullptr;
  if (cudaMalloc(&device, columns * sizeof(float)) != cudaSuccess) return 2;
  cudaMemcpy(device, row.data(), columns * sizeof(float), cudaMemcpyHostToDevice);
  normalise<<<1, 256>>>(device, columns); // expect: unguarded-size
  if (cudaMemcpy(row.data(), device, columns * sizeof(float), cudaMemcpyDeviceToHost)) return 2;
  for (float value : row)
    if (value != 1) return 1;
  return 0;
}
