__global__ void halve(unsigned *data) {
  unsigned value = data[threadIdx.x];
  value >> 1;
  data[threadIdx.x] = value;
}
