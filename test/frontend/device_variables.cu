// A device variable's initialiser is its value only if nothing can change it.
// RUN: env SMEMLINT_DUMP_PROGRAM=1 smemlint --no-cache --fail-on=never %s 2>&1 | FileCheck %s --implicit-check-not=7001 --implicit-check-not=7002 --implicit-check-not=7003 --implicit-check-not=7004 --implicit-check-not=7005
// RUN: env SMEMLINT_DUMP_PROGRAM=1 smemlint --no-cache --fail-on=never %s -- -rdc=true 2>&1 | FileCheck %s --check-prefix=RDC --implicit-check-not=8001 --implicit-check-not=8002

__constant__ int onlyRead = 8001;
__device__ int table[2] = {0, 8002};
__device__ const int constant = 8003;

__constant__ int copiedTo = 7001;
__device__ int writtenByKernel = 7002;
__device__ int addressTaken = 7003;
__constant__ int copiedOnHostOnly = 7004;
__constant__ const int constantButCopiedTo[1] = {7005};

// CHECK: 8001
// CHECK: 8002
// CHECK: 8003
// RDC: 8003
__global__ void read(int *out) {
  out[0] = onlyRead;
  out[1] = table[1];
  out[2] = constant;
  out[3] = copiedTo;
  out[4] = writtenByKernel;
  out[5] = addressTaken;
  out[6] = copiedOnHostOnly;
  out[7] = constantButCopiedTo[0];
}

template <class T> __global__ void write(T value, int **pointer) {
  writtenByKernel = value;
  *pointer = &addressTaken;
}

void run(int *out, int **pointer, int value) {
  cudaMemcpyToSymbol(copiedTo, &value, sizeof value);
  cudaMemcpyToSymbol(constantButCopiedTo, &value, sizeof value);
#ifndef __CUDA_ARCH__
  cudaMemcpyToSymbol(copiedOnHostOnly, &value, sizeof value);
#endif
  write<<<1, 1>>>(value, pointer);
  read<<<1, 1>>>(out);
}
