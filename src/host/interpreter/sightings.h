#pragma once

#include "host/interpreter/path.h"
#include "smemlint/host/host_facts.h"

#include <llvm/ADT/SetVector.h>

namespace smemlint::host {

/// The limit on dynamic memory of a kernel that has not opted in.
inline constexpr int64_t kNoOptIn = -1;

/// One scalar that a kernel is given, in an argument or in a variable on the device.
struct Scalar {
  Global *variable = nullptr;
  uint32_t parameter = 0;
  uint32_t offset = 0;
  const Type *type = nullptr;
  TermId value = kNothing; ///< As in Argument.

  [[nodiscard]] auto place() const { return std::tuple(variable, parameter, offset, type->bytes); }
};

/// A launch as the interpreter met it.
struct Sighting {
  Function *kernel = nullptr;
  const Function *entryPoint = nullptr;
  const clang::Stmt *site = nullptr;
  std::vector<const clang::Stmt *> callers; ///< The innermost first.
  SourceLocation outerCaller;               ///< In another file, if any.
  std::vector<Path::Guard> guards;
  std::array<TermId, 3> grid{};
  std::array<TermId, 3> block{};
  std::array<TermId, 3> cluster{};
  TermId dynamicBytes = kNothing;
  TermId optInBytes = kNothing;
  std::vector<Scalar> scalars;
  bool reached = true;
  bool deferred = false; ///< It is a node of a graph, and runs later.
  bool unknownAttributes = false;
};

struct OptIn {
  const Function *kernel = nullptr; ///< Null if it is not known.
  const Function *entryPoint = nullptr;
  TermId bytes = kNothing;
};

/// A place where a kernel may be launched in a way that no sighting covers.
struct Gap {
  enum class Kind : uint8_t {
    UnknownKernel, ///< It concerns each kernel whose address is taken.
    KernelHandedOver,
    OutOfSteps,
  };
  Kind kind = Kind::UnknownKernel;
  const Function *kernel = nullptr;
  const clang::Stmt *place = nullptr;
};

/// What the interpreter has found so far.
struct Sightings {
  struct Mark {
    size_t launches = 0;
    size_t externalCalls = 0;
  };

  std::vector<Sighting> launches;
  std::vector<ExternalCall> externalCalls;
  std::vector<OptIn> optIns;
  std::vector<Gap> gaps;
  /// Functions that lead to launches, and may be called with values that no run gave them.
  llvm::SetVector<Function *> unfollowed;
  bool askedForDevice = false; ///< For its properties, or for one of its attributes.

  [[nodiscard]] Mark mark() const { return {launches.size(), externalCalls.size()}; }
  void rollBack(Mark mark) {
    launches.resize(mark.launches);
    externalCalls.resize(mark.externalCalls);
  }
};

} // namespace smemlint::host
