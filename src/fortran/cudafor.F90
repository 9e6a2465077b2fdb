! The device procedures that NVIDIA's compiler has and Flang lacks.
module smemlint_device
  use, intrinsic :: cudadevice, only: syncthreads, syncwarp
  use, intrinsic :: cooperative_groups, only: coalesced_group, grid_group, thread_group
  private
  public :: syncthreads, syncwarp, __shfl, __shfl_up, __shfl_down, __shfl_xor

#define SYNC(name, group_type) attributes(device) subroutine name(group); import; type(group_type) :: group; end subroutine
  interface syncthreads
    SYNC(smemlint_sync_block, thread_group)
    SYNC(smemlint_sync_block_of_grid, grid_group)
    SYNC(smemlint_sync_warp_group, coalesced_group)
  end interface
  interface syncwarp
    attributes(device) subroutine smemlint_sync_warp()
    end subroutine
  end interface

#define SPECIFIC(name, type, ...) attributes(device) type function name(var, __VA_ARGS__); type, value :: var; integer, value :: __VA_ARGS__; end function
#define OF_TYPE(name, type) SPECIFIC(name, type, lane); SPECIFIC(name##_within, type, lane, width)
#define SHUFFLE(generic, mode) interface generic; OF_TYPE(smemlint_shfl_##mode##_i4, integer(4)); OF_TYPE(smemlint_shfl_##mode##_i8, integer(8)); OF_TYPE(smemlint_shfl_##mode##_r4, real(4)); OF_TYPE(smemlint_shfl_##mode##_r8, real(8)); end interface
  SHUFFLE(__shfl, idx)
  SHUFFLE(__shfl_up, up)
  SHUFFLE(__shfl_down, down)
  SHUFFLE(__shfl_xor, bfly)
end module

! What CUDA Fortran programs expect of `cudafor`, as far as it takes to compile them. Nothing here
! is ever run, and Flang itself declares barriers, atomics and most other device procedures.
module cudafor
  use, intrinsic :: __fortran_builtins, only: dim3 => __builtin_dim3, &
    c_devptr => __builtin_c_devptr, c_devloc => __builtin_c_devloc
  use, intrinsic :: iso_c_binding
  use smemlint_device
  implicit none

  integer, parameter :: cuda_stream_kind = 8, cuda_count_kind = 8, cuda_event_kind = 8
  integer, parameter :: cudaSuccess = 0, cudaErrorInvalidValue = 1, cudaErrorMemoryAllocation = 2, &
    cudaErrorInvalidConfiguration = 9, cudaErrorNoDevice = 100, cudaErrorNotReady = 600, &
    cudaErrorPeerAccessAlreadyEnabled = 704
  integer, parameter :: cudaMemcpyHostToHost = 0, cudaMemcpyHostToDevice = 1, &
    cudaMemcpyDeviceToHost = 2, cudaMemcpyDeviceToDevice = 3, cudaMemcpyDefault = 4
  integer, parameter :: cudaFuncCachePreferNone = 0, cudaFuncCachePreferShared = 1, &
    cudaFuncCachePreferL1 = 2, cudaFuncCachePreferEqual = 3
  integer, parameter :: cudaSharedMemBankSizeDefault = 0, cudaSharedMemBankSizeFourByte = 1, &
    cudaSharedMemBankSizeEightByte = 2
  integer, parameter :: cudaFuncAttributeMaxDynamicSharedMemorySize = 8, &
    cudaFuncAttributePreferredSharedMemoryCarveout = 9
  integer, parameter :: cudaStreamDefault = 0, cudaStreamNonBlocking = 1, cudaEventDefault = 0, &
    cudaEventBlockingSync = 1, cudaEventDisableTiming = 2, cudaCpuDeviceId = -1
  integer, parameter :: cudaLimitStackSize = 0, cudaLimitPrintfFifoSize = 1, &
    cudaLimitMallocHeapSize = 2
  integer, parameter :: cudaDevAttrMaxThreadsPerBlock = 1, cudaDevAttrMaxSharedMemoryPerBlock = 8, &
    cudaDevAttrWarpSize = 10, cudaDevAttrMultiProcessorCount = 16, &
    cudaDevAttrComputeCapabilityMajor = 75, cudaDevAttrComputeCapabilityMinor = 76, &
    cudaDevAttrMaxSharedMemoryPerBlockOptin = 97

  type cudaEvent
    integer(8) :: handle
  end type

  type cudaDeviceProp
    character(256) :: name
    integer(8) :: totalGlobalMem, totalConstMem, memPitch, textureAlignment, sharedMemPerBlock, &
      sharedMemPerBlockOptin, sharedMemPerMultiprocessor
    integer :: major, minor, warpSize, maxThreadsPerBlock, maxThreadsDim(3), maxGridSize(3), &
      multiProcessorCount, maxThreadsPerMultiProcessor, maxBlocksPerMultiProcessor, regsPerBlock, &
      regsPerMultiprocessor, clockRate, memoryClockRate, memoryBusWidth, l2CacheSize, computeMode, &
      deviceOverlap, asyncEngineCount, concurrentKernels, kernelExecTimeoutEnabled, integrated, &
      canMapHostMemory, ECCEnabled, pciBusID, pciDeviceID, pciDomainID, tccDriver, &
      unifiedAddressing, managedMemory, concurrentManagedAccess, cooperativeLaunch, &
      singleToDoublePrecisionPerfRatio
  end type

  type cudaFuncAttributes
    integer(8) :: sharedSizeBytes, constSizeBytes, localSizeBytes
    integer :: maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, maxDynamicSharedSizeBytes
  end type

  character(256), external :: cudaGetErrorString, cudaGetErrorName
  integer(cuda_stream_kind), external :: cudaforGetDefaultStream
  integer, external :: cudaGetLastError, cudaPeekAtLastError, cudaDriverGetVersion, &
    cudaRuntimeGetVersion, cudaProfilerStart, cudaProfilerStop, cudaThreadSynchronize, &
    cudaThreadExit, cudaGetDevice, cudaSetDevice, cudaSetDeviceFlags, cudaGetDeviceCount, &
    cudaGetDeviceProperties, cudaDeviceGetAttribute, cudaDeviceSynchronize, cudaDeviceReset, &
    cudaDeviceGetLimit, cudaDeviceSetLimit, cudaDeviceSetCacheConfig, &
    cudaDeviceSetSharedMemConfig, cudaDeviceCanAccessPeer, cudaDeviceEnablePeerAccess, &
    cudaDeviceDisablePeerAccess, cudaStreamCreate, cudaStreamCreateWithFlags, &
    cudaStreamCreateWithPriority, cudaStreamDestroy, cudaStreamQuery, cudaStreamSynchronize, &
    cudaStreamWaitEvent, cudaforSetDefaultStream, cudaEventCreate, cudaEventCreateWithFlags, &
    cudaEventDestroy, cudaEventElapsedTime, cudaEventQuery, cudaEventRecord, cudaEventSynchronize, &
    cudaFuncGetAttributes, cudaFuncSetAttribute, cudaFuncSetCacheConfig, &
    cudaFuncSetSharedMemConfig, cudaOccupancyMaxActiveBlocksPerMultiprocessor, cudaFree, &
    cudaFreeHost, cudaHostAlloc, cudaHostRegister, cudaHostUnregister, cudaMemGetInfo, &
    cudaMemAdvise, cudaMemPrefetchAsync, cudaMemset, cudaMemsetAsync, cudaMemcpyPeer, &
    cudaMemcpyPeerAsync, cudaMemcpyToSymbol, cudaMemcpyFromSymbol

  ! These are often called with keywords.
  abstract interface
    integer function smemlint_copy(dst, src, count, kdir, stream)
      !dir$ ignore_tkr (tkrdm) dst, (tkrdm) src, (k) count, (k) kdir, (k) stream
      integer :: dst(*), src(*), count
      integer, optional :: kdir, stream
    end function
    integer function smemlint_copy_2d(dst, dpitch, src, spitch, width, height, kdir, stream)
      !dir$ ignore_tkr (tkrdm) dst, (tkrdm) src, (k) dpitch, (k) spitch
      !dir$ ignore_tkr (k) width, (k) height, (k) kdir, (k) stream
      integer :: dst(*), dpitch, src(*), spitch, width, height
      integer, optional :: kdir, stream
    end function
  end interface
  procedure(smemlint_copy) :: cudaMemcpy, cudaMemcpyAsync
  procedure(smemlint_copy_2d) :: cudaMemcpy2D, cudaMemcpy2DAsync
end module
