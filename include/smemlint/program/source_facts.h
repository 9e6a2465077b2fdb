#pragma once

#include "smemlint/program/program.h"

#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace smemlint::program {

/// With a member's name after it, the text of an `llvm.ptr.annotation` on that array's address.
inline constexpr std::string_view kMemberAnnotation = "smemlint.member.";

struct SharedVariable {
  std::string symbol;
  std::string name;
  SourceLocation declaration;
  bool forceStatic = false; ///< Static in the source, but `extern` in the IR.
};

/// What a front end knows of a module's source, and its IR may not say.
struct SourceFacts {
  /// Whether an absolute path is a system or toolkit header.
  std::function<bool(const std::string &)> isLibraryFile;
  std::vector<SharedVariable> sharedVariables;
  /// Where the `return` statements begin that may end a thread: those of `void` functions.
  std::set<SourceLocation> kernelReturns;
  Language language = Language::Cuda;
  /// Whether every function that a pointer or a virtual call can reach is in the module.
  bool holdsEveryCallTarget = false;
};

} // namespace smemlint::program
