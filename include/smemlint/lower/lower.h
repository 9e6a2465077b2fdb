#pragma once

#include "smemlint/program/source_facts.h"

#include <memory>
#include <optional>
#include <string>

namespace llvm {
class Module;
} // namespace llvm

namespace smemlint::lower {

using namespace program;

struct LoweredKernel {
  std::optional<Program> program;
  std::string failure; ///< Why there is no program.
};

/// Lowers the kernels of one module of unoptimised IR, which it changes. A global's initialiser is
/// trusted only if the global is `constant` and not `externally_initialized`.
class Lowering {
public:
  /// Both must outlive it.
  Lowering(llvm::Module &module, const SourceFacts &facts);
  ~Lowering();

  LoweredKernel lower(const std::string &symbol);

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace smemlint::lower
