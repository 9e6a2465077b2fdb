// The test keeps spare lanes idle. It does not say that there may be as many terms as lanes.
__global__ void stageTerms(const float *in, float *out, int terms) { // expect-proved: terms <= 9
  __shared__ float staged[9];
  if (threadIdx.x < terms) staged[threadIdx.x] = in[threadIdx.x];
  __syncwarp();
  if (threadIdx.x == 0 && terms > 0) out[0] = staged[0];
}

// A clamp does.
__global__ void stageClamped(const float *in, float *out, int terms) {
  __shared__ float staged[9];
  if (threadIdx.x < min(terms, 16)) staged[threadIdx.x] = in[threadIdx.x]; // expect: out-of-bounds (warning)
  __syncwarp();
  if (threadIdx.x == 0 && terms > 0) out[0] = staged[0];
}

void launch(const float *in, float *out, int terms) {
  stageTerms<<<1, 32>>>(in, out, terms); // expect: unguarded-size
  stageClamped<<<1, 32>>>(in, out, terms);
}
