#pragma once

#include <cstdint>

namespace smemlint::program {

/// The one table of operations that LLVM instructions, intrinsics and inline PTX all map to.
/// Comments read `(operands) -> results`. Every value is at most 64 bits wide and is kept
/// zero-extended. Addresses are integers: pointer arithmetic is Add, and casts between address
/// spaces or to and from 32-bit shared addresses are Move or Trunc.
// clang-format off
enum class Op : uint8_t {
  // (a, b) -> value, at `width`.
  Add, Sub, Mul, UDiv, SDiv, URem, SRem, And, Or, Xor, Shl, LShr, AShr,
  UMin, UMax, SMin, SMax, UMulHigh, SMulHigh,
  // (a, b) -> 0 or 1, where `width` is that of the operands.
  Eq, Ne, ULt, ULe, SLt, SLe,
  // (a) -> value, at `width`. The zero counts give `width` for 0.
  PopCount, LeadingZeros, TrailingZeros, BitReverse,
  Move,   ///< (a) -> a, for any cast that keeps the bits.
  // (a) -> value, from `sourceWidth` to `width`.
  ZExt, SExt, Trunc,
  Select, ///< (condition, a, b) -> value

  // 32- and 64-bit floats, as their bits; narrower floats use Opaque. NaN is not modelled.
  FAdd, FSub, FMul, FDiv, FMin, FMax, FPow,
  FEq, FLt, FLe, ///< As the integer comparisons. Negate with Xor 1.
  FAbs, FFloor, FCeil, FRound, FSqrt, FLog, FLog2, FExp2,
  SIToFP, UIToFP, FPToSI, FPToUI, FPResize, ///< From `sourceWidth` to `width`.

  Opaque,  ///< (any) -> any. A pure function that is not modelled; `detail` identifies it.
  Fresh,   ///< () -> a value that differs each time, such as a clock.
  Special, ///< () -> the SpecialRegister in `detail`.
  InSpace, ///< (address) -> whether it lies in the Space in `detail`.

  Load,   ///< (address) -> one or more consecutive values of `width` bits, as one access.
  Store,  ///< (address, values...), likewise.
  Copy,   ///< (destination, source, bytes)
  Fill,   ///< (destination, byte, bytes)
  Atomic, ///< (address, value[, expected]) -> old value. `detail` is an AtomicKind.
  /// (address, rowBytes, rows, strideBytes) -> opaque values. The warp reads a tile together.
  LoadTile,
  /// (address, rowBytes, rows, strideBytes, values...). The warp writes a tile together.
  StoreTile,

  /// (id, threads[, predicate]) [-> value]. 0 threads is the whole block. `detail` is a Reduction.
  Barrier,
  WarpSync,   ///< (mask)
  Shuffle,    ///< (mask, value, lane, clamp) -> value[, inRange]. `detail` is a ShuffleMode.
  Vote,       ///< (mask, predicate) -> value. `detail` is a Reduction.
  Match,      ///< (mask, value) -> the mask of the lanes with an equal value.
  WarpReduce, ///< (mask, value) -> value. `detail` is the Op that combines two values.
  ActiveMask, ///< () -> mask
  Elect,      ///< (mask) -> the lane that the hardware picks from the mask.
  Fence,      ///< `detail` is a FenceKind.
  ProxyFence, ///< Orders earlier plain accesses before later bulk copies and matrix products.

  ClusterArrive,
  ClusterWait,
  MapShared, ///< (address, rank) -> the same address in that block of the cluster.

  AsyncCopy, ///< (destination, source, bytes), in Queue::Copy. Zero fill writes all the bytes too.
  /// (destination, source, size, mbarrier[, multicastMask]). `detail` is a BulkKind, which says
  /// what the size is. With an undefined mbarrier it joins Queue::Bulk.
  BulkCopy,
  Commit,    ///< Closes the open group of the Queue in `detail`.
  WaitGroup, ///< (groups that may stay pending), for the Queue in `detail`.
  /// (matrix descriptor, rows, bytes along k, bytes of an element if it is transposed or else 0).
  /// The tensor cores read a matrix, in the Queue in `detail`.
  AsyncRead,
  /// (mbarrier[, multicastMask]). Arrives once the thread's earlier operations in the Queue in
  /// `detail` are done.
  AsyncArrive,

  MBarrierInit,       ///< (mbarrier, count)
  MBarrierInvalidate, ///< (mbarrier)
  MBarrierArrive,     ///< (mbarrier, count) -> token
  MBarrierExpect,     ///< (mbarrier, bytes). Negative bytes complete a transaction.
  MBarrierTest,       ///< (mbarrier, token or parity) -> whether that phase is over.

  CollectiveBegin, ///< User code calls a CUB collective; see Site::collective.
  KernelReturn,    ///< An explicit `return` statement in the kernel's own body.
  /// (arguments...) -> fresh values. A function with no body or unknown asm, named by
  /// `Program::texts[detail]`. It matters only if it gets a shared address or has kMaySync.
  UnknownCall,
};
// clang-format on

enum class SpecialRegister : uint8_t {
  // clang-format off
  ThreadX, ThreadY, ThreadZ, BlockDimX, BlockDimY, BlockDimZ,
  BlockX, BlockY, BlockZ, GridDimX, GridDimY, GridDimZ,
  ClusterBlockX, ClusterBlockY, ClusterBlockZ, ClusterDimX, ClusterDimY, ClusterDimZ,
  ClusterRank, Lane, Warp, DynamicBytes,
  // clang-format on
};

enum class Space : uint8_t { Shared, Local, Parameter, Global };
enum class Reduction : uint8_t { None, All, Any, Count, Ballot };
enum class ShuffleMode : uint8_t { Index, Up, Down, Butterfly };
/// Mma holds a warpgroup's `wgmma`, and TensorCore one thread's `tcgen05` operations.
enum class Queue : uint8_t { Copy, Bulk, Mma, TensorCore };
/// MBarrierInit releases only the thread's own initialisations of mbarriers.
enum class FenceKind : uint8_t { Full, Acquire, Release, MBarrierInit };
enum class BulkKind : uint8_t {
  Plain,    ///< The size is in bytes, and must be a multiple of 16.
  Tensor,   ///< The size is the address of a tensor map, whose box is copied.
  FourRows, ///< Likewise, but the box is one of the four rows that are gathered or scattered.
  Small,    ///< The size is in bytes: `st.async`, `red.async`, an answer of cluster launch control.
};
enum class AtomicKind : uint8_t {
  // clang-format off
  Exchange, CompareExchange, Add, Sub, And, Or, Xor, UMin, UMax, SMin, SMax,
  Increment, Decrement, FAdd, Other,
  // clang-format on
};

/// Bits of Instruction::flags.
enum Flag : uint16_t {
  kFloat = 1U << 0U,        ///< The values loaded, stored or produced are floats.
  kPointer = 1U << 1U,      ///< They are pointers.
  kVolatile = 1U << 2U,     ///< Load, Store.
  kAtomic = 1U << 3U,       ///< Load, Store: an atomic access, relaxed unless marked below.
  kAcquire = 1U << 4U,      ///< Load, Atomic.
  kRelease = 1U << 5U,      ///< Store, Atomic.
  kWarpWide = 1U << 6U,     ///< Load, Store: made for the warp as a whole (`ldmatrix`, `stmatrix`).
  kNoWait = 1U << 7U,       ///< Barrier: `bar.arrive`.
  kUnaligned = 1U << 8U,    ///< Barrier: threads may meet at different instructions.
  kParity = 1U << 9U,       ///< MBarrierTest: the operand is a parity, not a token.
  kDrop = 1U << 10U,        ///< MBarrierArrive: later phases expect fewer arrivals.
  kNoIncrement = 1U << 11U, ///< AsyncArrive: `.noinc`, so it counts as one of the arrivals.
  kRelaxed = 1U << 12U,     ///< ClusterArrive, MBarrierArrive, MBarrierTest: `.relaxed`.
  kMaySync = 1U << 13U,     ///< UnknownCall: may synchronise or reach shared memory by itself.
  kPair = 1U << 14U,        ///< BulkCopy, AsyncRead: `.cta_group::2`, for two blocks together.
};

} // namespace smemlint::program
