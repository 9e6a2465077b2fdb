#pragma once

#include "smemlint/program/program.h"

#include <llvm/ADT/SmallVector.h>

namespace llvm {
class CallBase;
class CallInst;
class DataLayout;
class GetElementPtrInst;
class StringRef;
class Value;
} // namespace llvm

/// Markers are pure calls that return their first operand, a pointer. They remember how the source
/// formed that pointer, which inlining and simplification would otherwise erase.
namespace smemlint::lower {

using namespace program;

inline constexpr unsigned kSharedAddressSpace = 3;

/// Routes the uses of `element`, a subscript of a fixed-size array, through a marker.
void markSubscript(llvm::GetElementPtrInst &element);

/// Routes the array that `element` subscripts through a marker: it is the member `name` of a
/// struct.
void markMember(llvm::GetElementPtrInst &element, llvm::StringRef name);

/// Routes one pointer argument of `call` through a marker.
void markArgument(llvm::CallBase &call, unsigned index);

bool isMarker(const llvm::Value &value);

/// Whether a marker can no longer say anything about shared memory.
bool isSpentMarker(const llvm::CallInst &marker);

/// What `pointer` is derived from by arithmetic, casts and markers.
const llvm::Value *rootOf(const llvm::Value *pointer);

/// False only if `pointer` is known to lie in another space.
bool mayBeShared(const llvm::Value *pointer);

struct MarkedSubscript {
  llvm::Value *index = nullptr;
  uint64_t extent = 0;
};

/// The subscripts, outermost first, whose element holds all `bytes` at `pointer`.
llvm::SmallVector<MarkedSubscript, 2> subscriptsOf(const llvm::Value *pointer, uint64_t bytes,
                                                   const llvm::DataLayout &layout);

/// A struct's array that a pointer has come from.
struct DecayedMember {
  const llvm::Value *start = nullptr;
  std::string name;
  uint64_t elements = 0; ///< Over all its dimensions.
  uint64_t elementBytes = 0;
  llvm::SmallVector<const llvm::CallInst *, 2> handovers; ///< Argument markers since, latest first.
};

/// Set if `pointer` steps over the elements of one member array, without being cast to others.
std::optional<DecayedMember> decayedMemberOf(const llvm::Value *pointer,
                                             const llvm::DataLayout &layout);

struct PointerHistory {
  const llvm::Value *root = nullptr;                      ///< Null if there are several.
  llvm::SmallVector<const llvm::CallInst *, 2> handovers; ///< Argument markers, latest first.
};

/// As rootOf, but through phis and selects too.
PointerHistory historyOf(const llvm::Value *pointer);

} // namespace smemlint::lower
