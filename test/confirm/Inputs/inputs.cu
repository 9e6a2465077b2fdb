// Overruns in kernels that are hard to name, or to give their input.
namespace {
__constant__ int width;
}
__device__ const float *weights;
struct Row {
  int length;
  const float *values;
};

__global__ void overloaded(int *out) { *out = 0; }
__global__ void overloaded(float *out) {
  __shared__ float cells[64];
  cells[threadIdx.x] = out[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = cells[0];
}

template <class Function> static __global__ void apply(Function function, float *out) {
  __shared__ float cells[64];
  cells[threadIdx.x] = function(threadIdx.x);
  __syncthreads();
  out[threadIdx.x] = cells[0];
}

__global__ void nested(const Row *rows, float *out) {
  __shared__ float cells[64];
  cells[threadIdx.x] = rows[threadIdx.x].values[0] * weights[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = cells[0];
}

__global__ void sized(float *out) {
  __shared__ float cells[64];
  for (int i = threadIdx.x; i < width; i += blockDim.x) cells[i] = out[i];
  __syncthreads();
  out[threadIdx.x] = cells[0];
}

int main() {
  float *data;
  Row *rows;
  cudaMalloc(&data, 4096);
  cudaMalloc(&rows, 4096);
  const int columns = 80;
  cudaMemcpyToSymbol(width, &columns, sizeof columns);
  overloaded<<<1, 128>>>(data);
  apply<<<1, 128>>>([=] __device__(int i) { return data[i]; }, data);
  nested<<<1, 128>>>(rows, data);
  sized<<<1, 64>>>(data);
}
