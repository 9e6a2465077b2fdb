// st.async sends values to the partner block, whose mbarrier counts their bytes.
#include "mbarrier.cuh"

__device__ uint32_t inPartner(const void *pointer) {
  uint32_t address;
  asm("{ .reg .u32 rank; mov.u32 rank, %%cluster_ctarank; xor.b32 rank, rank, 1;"
      "  mapa.shared::cluster.u32 %0, %1, rank; }" : "=r"(address) : "r"(sharedAddress(pointer)));
  return address;
}

__global__ void __cluster_dims__(2, 1, 1) swapBlocks(const int *in, int *out) {
  __shared__ int inbox[64];
  __shared__ uint64_t full;
  const int index = blockIdx.x * 64 + threadIdx.x;
  if (threadIdx.x == 0) {
    initBarrier(&full, 1);
    arriveAndExpect(&full, sizeof(inbox));
  }
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
  asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.b32 [%0], %1, [%2];"
               ::"r"(inPartner(&inbox[threadIdx.x])), "r"(in[index]), "r"(inPartner(&full)) : "memory");
  WAIT(&full, 0);
  out[index] = inbox[threadIdx.x];
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

int main() {
  int *out = deviceOutput();
  swapBlocks<<<2, 64>>>(deviceInput(), out);
  return verify(out, 128, [](int i) { return input(i ^ 64); });
}
