#pragma once

#include "smemlint/program/program.h"
#include "smemlint/support/dim3.h"

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

namespace smemlint::execute {

/// The value that one scalar of a kernel argument had in a run.
struct ArgumentValue {
  uint32_t parameter = 0; ///< Or, beyond the parameters, the object of a device variable.
  uint32_t offset = 0;
  uint32_t bytes = 0;
  uint64_t bits = 0; ///< A pointer is 0 if null, else 1.
};

/// A value in global memory that a branch or a shared address rested on.
struct LoadedValue {
  /// The parameter that holds the pointer, and where; or a device variable, and kNone.
  uint32_t object = 0;
  uint32_t slot = 0;
  int64_t offset = 0; ///< In bytes from the pointer, or from the start of the variable.
  uint32_t bytes = 0;
  uint64_t bits = 0;
};

struct Thread {
  Dim3 index = kOrigin;
  uint32_t clusterRank = 0;
};

/// One thread's access to shared memory.
struct Access {
  /// Update is a plain store of a value computed from the same cell.
  enum class Kind : uint8_t { Read, Write, Update, Atomic };
  Kind kind = Kind::Read;
  uint32_t instruction = 0;
  Thread thread;
  uint32_t object = 0;
  int64_t offset = 0; ///< In bytes from the start of the object.
  uint32_t bytes = 0;
  bool async = false;       ///< Made by an asynchronous copy or by `wgmma`.
  bool dataIndexed = false; ///< The address depends on input data.
};

/// Two accesses to one byte that nothing orders. Both have that byte's offset.
struct Race {
  Access earlier;
  Access later;
  bool sameWarp = false;
  bool acrossBlocks = false;
  /// The loop in a previous trip of which `earlier` was made.
  uint32_t loop = program::kNone;
  bool missingProxyFence = false; ///< Ordered, but `later` is asynchronous and no fence says so.
  /// `earlier` is a copy beyond the bytes that its mbarrier's phase expected: those bytes, or 0.
  uint32_t beyondBytes = 0;
};

/// An access to the shared memory of a block of the cluster that may have exited, or not started.
struct ExitedBlockAccess {
  Access access;
  uint32_t ownerRank = 0;
  bool notStarted = false;
};

/// An mbarrier is used after a store has overwritten it, or after `mbarrier.inval`.
struct MBarrierOverwritten {
  Access overwrite;
  Access use;
};

/// An access that leaves its object, or one of its subscripts. For a dynamic object with no
/// subscript at fault and an offset that is not negative, the launch gave too few bytes.
struct OutOfBounds {
  struct BadSubscript {
    int64_t index = 0;
    uint64_t extent = 0;
  };
  Access access;
  std::optional<BadSubscript> subscript;
  uint64_t neededBytes = 0; ///< How far into the object the whole run reached.
};

struct UninitializedRead {
  Access access;
  uint32_t useSite = 0; ///< Where the value is used.
};

struct Misaligned {
  Access access;
  uint32_t alignment = 0;
  bool baseOnly = false; ///< The offset is fine, but the declaration promises less alignment.
  bool ofSize = false;   ///< It is the size of a bulk copy that is no multiple of `alignment`.
};

struct Divergence {
  enum class Kind : uint8_t {
    Skipped,        ///< The absent thread runs to the kernel's end.
    OtherBarrier,   ///< It waits at `otherInstruction`.
    NeverCompletes, ///< A counted barrier or mbarrier that cannot complete: a deadlock.
    MissingLanes,   ///< The mask in `operand` names the absent thread, which is alive and never
                    ///< comes.
    BadId,          ///< `operand` is not the number of a barrier.
    BadCount,       ///< `operand` is not a number of whole warps.
  };
  /// Of an mbarrier's phase.
  struct Bytes {
    int64_t expected = 0;
    int64_t arrived = 0;
  };
  Kind kind = Kind::Skipped;
  uint32_t instruction = 0;
  Thread waiting;
  std::optional<Thread> absent;
  uint32_t otherInstruction = program::kNone;
  uint32_t branchSite = program::kNone; ///< Where the two threads parted.
  uint64_t operand = 0;
  std::optional<Bytes> bytes; ///< Set if all the arrivals have come, and only these disagree.
};

struct StuckLoop {
  uint32_t loop = 0;
  Thread thread;
};

/// A shared address is stored in global memory.
struct PointerEscape {
  uint32_t instruction = 0;
  Thread thread;
  uint32_t object = 0;
};

/// `read` expects what was stored through its own extern array, but `overwrite` replaced that.
struct ExternAlias {
  Access overwrite;
  Access read;
};

/// Two CUB collectives touch one byte with no barrier of the user's between them.
struct CollectiveReuse {
  Access earlier;
  Access later;
};

/// What one warp touches in one execution of an instruction. Emitted only on request.
struct WarpAccess {
  Access first;
  std::vector<std::optional<int64_t>> offsets; ///< By lane; unset for lanes that take no part.
};

/// Emitted once for each scenario.
struct Launched {};

/// The launch asks for more shared memory than it may have.
struct ExcessCapacity {};

using Event = std::variant<Launched, Race, ExitedBlockAccess, OutOfBounds, UninitializedRead,
                           Misaligned, Divergence, StuckLoop, PointerEscape, ExternAlias,
                           CollectiveReuse, WarpAccess, ExcessCapacity, MBarrierOverwritten>;

} // namespace smemlint::execute
