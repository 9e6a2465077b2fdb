#pragma once

#include "fortran/markers.h"
#include "smemlint/symbolic/launch.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace llvm {
class CallInst;
class DIType;
class Function;
class Module;
class Value;
} // namespace llvm

namespace smemlint::fortran {

/// The attribute of a main program.
inline constexpr llvm::StringLiteral kMainProgram = "smemlint.program";

/// One `call k<<<...>>>(...)`. Its call in the IR has these operands: the site's number, the grid,
/// the block, the bytes, then a value for each of `arguments` and of `variables`.
struct LaunchSite {
  enum Operand : uint8_t { kGrid = 1, kBlock = 4, kBytes = 7, kArguments = 8 };

  llvm::Function *kernel = nullptr;
  std::vector<symbolic::Argument> arguments;
  std::vector<symbolic::Variable> variables;
};

/// Memory whose contents come from outside the code that is followed.
struct Outside {
  std::string name;
  const llvm::DIType *type = nullptr;
  symbolic::Unknown::Origin origin = symbolic::Unknown::Origin::Opaque;
};

/// A program or procedure with its callees inlined and its variables in SSA form, as far as LLVM's
/// passes get.
struct HostCode {
  struct OptIn {
    const llvm::Function *kernel = nullptr;
    llvm::CallInst *call = nullptr; ///< Its last operand is the size.
  };

  llvm::Function &function;
  std::vector<std::pair<const LaunchSite *, llvm::CallInst *>> launches;
  std::vector<OptIn> optIns;
  std::map<const llvm::Value *, Outside> outside; ///< By address; also parameters with `value`.
};

/// Visits each procedure that leads to a launch and that nothing calls. Afterwards no code calls a
/// kernel.
void followHostCode(llvm::Module &module, const Symbols &symbols,
                    llvm::function_ref<void(const HostCode &)> visit);

} // namespace smemlint::fortran
