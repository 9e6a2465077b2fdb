// Each kernel with a conflict is followed by a near miss.
// options: --checks=*

template <class T, int STRIDE> __device__ T &cell() {
  __shared__ T cells[32 * STRIDE];
  return cells[threadIdx.x * STRIDE];
}

__global__ void everyOtherWord() { cell<int, 2>() = 1; } // expect: bank-conflict (note)
__global__ void everyThirdWord() { cell<int, 3>() = 1; }

__global__ void bytesFarApart() { cell<char, 8>() = 1; } // expect: bank-conflict
__global__ void bytesInOneWord() { cell<char, 1>() = 1; }

__global__ void everyOtherDouble() { cell<double, 2>() = 1; } // expect: bank-conflict
__global__ void adjacentDoubles() { cell<double, 1>() = 1; }

__global__ void everyOtherVector(float4 *in) { cell<float4, 2>() = *in; } // expect: bank-conflict
__global__ void adjacentVectors(float4 *in) { cell<float4, 1>() = *in; }

__global__ void column(float *data) {
  __shared__ float tile[32][32];
  tile[threadIdx.y][threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = tile[threadIdx.x][threadIdx.y]; // expect: bank-conflict
}

__global__ void broadcast(float *data) {
  __shared__ float tile[32][32];
  tile[threadIdx.y][threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = tile[threadIdx.y][0];
}

void launch(float *f, float4 *v) {
  everyOtherWord<<<1, 32>>>();
  everyThirdWord<<<1, 32>>>();
  bytesFarApart<<<1, 32>>>();
  bytesInOneWord<<<1, 32>>>();
  everyOtherDouble<<<1, 32>>>();
  adjacentDoubles<<<1, 32>>>();
  everyOtherVector<<<1, 32>>>(v);
  adjacentVectors<<<1, 32>>>(v);
  column<<<1, dim3(32, 32)>>>(f);
  broadcast<<<1, dim3(32, 32)>>>(f);
}
