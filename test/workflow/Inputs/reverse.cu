__global__ void reverse(float *data) {
  __shared__ float tile[128];
  tile[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = tile[127 - threadIdx.x];
}

void runReverse(float *data) { reverse<<<1, 128>>>(data); }
