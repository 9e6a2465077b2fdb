// Asm that may synchronise leaves a kernel partly checked, and causes no finding.

__global__ void mirror(int *data) {  // expect-partial
  __shared__ int tile[128];
  tile[threadIdx.x] = data[threadIdx.x];
  asm volatile("future.barrier.sync;" ::: "memory");
  data[threadIdx.x] = tile[127 - threadIdx.x];
}

// Asm on registers alone hides nothing.
__global__ void mirrorProducts(int *data) {
  __shared__ int tile[128];
  int product;
  asm("dp4a.s32.s32 %0, %1, %1, 0;" : "=r"(product) : "r"(data[threadIdx.x]));
  tile[threadIdx.x] = product;
  data[threadIdx.x] = tile[127 - threadIdx.x];  // expect: shared-race
}

void launch(int *data) {
  mirror<<<1, 128>>>(data);
  mirrorProducts<<<1, 128>>>(data);
}
