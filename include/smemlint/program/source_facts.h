#pragma once

#include "smemlint/program/program.h"

#include <functional>
#include <set>
#include <string>
#include <vector>

namespace smemlint::program {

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
  /// Where the `return` statements in the kernels' own bodies begin.
  std::set<SourceLocation> kernelReturns;
  Language language = Language::Cuda;
};

} // namespace smemlint::program
