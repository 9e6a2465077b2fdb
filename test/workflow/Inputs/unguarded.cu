__global__ void stage(float *data, int columns) {
  __shared__ float row[64];
  for (int c = threadIdx.x; c < columns; c += blockDim.x) row[c] = data[c];
}
void run(float *data, int columns) {
  stage<<<1, 16>>>(data, columns);
}
