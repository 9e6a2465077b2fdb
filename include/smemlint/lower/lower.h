#pragma once

#include "smemlint/program/program.h"

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace llvm {
class Module;
} // namespace llvm

namespace smemlint::lower {

using namespace program;

/// What the AST knows about a shared variable and the IR may not.
struct SharedVariable {
  std::string symbol;
  std::string name;
  SourceLocation declaration;
  bool forceStatic = false; ///< Static in the source, but made `extern` so that Clang accepts it.
};

struct LoweringOptions {
  /// Whether an absolute path is a system or toolkit header.
  std::function<bool(const std::string &)> isLibraryFile;
  std::vector<SharedVariable> sharedVariables;
  /// Where the `return` statements in the kernels' own bodies begin.
  std::set<SourceLocation> kernelReturns;
};

struct LoweredKernel {
  std::optional<Program> program;
  std::string failure; ///< Why there is no program.
};

/// Lowers the kernels with these mangled names, in order, from unoptimised IR. Changes the module.
std::vector<LoweredKernel> lowerKernels(llvm::Module &module,
                                        const std::vector<std::string> &symbols,
                                        const LoweringOptions &options);

} // namespace smemlint::lower
