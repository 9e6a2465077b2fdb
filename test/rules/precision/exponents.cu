// frexp gives the exact exponent, so this power of two is no larger than the block.

__global__ void fold(float *x) { // expect-proved
  __shared__ float s[64];
  int exponent;
  frexp(static_cast<float>(blockDim.x), &exponent);
  s[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  x[threadIdx.x] = s[(1 << (exponent - 1)) - 1];
}
void run(float *x) { fold<<<1, 48>>>(x); }
