#pragma once

#include "modules/description.h"

#include <functional>

namespace llvm {
class GlobalVariable;
class Module;
} // namespace llvm

namespace smemlint::modules {

using LibraryTest = std::function<bool(const std::string &)>;

/// Compilers other than Clang leave shared arrays nameless and flat. This gives back what the
/// source says of them.
class SharedArrays {
public:
  /// Looks for their declarations, so the module must be as its compiler left it.
  SharedArrays(llvm::Module &module, const Description &description, const LibraryTest &isLibrary);

  /// Call it once calls are inlined, when accesses show the arrays' elements. Fails if the
  /// description does not fit the module.
  llvm::Error describe();

private:
  llvm::Error describe(llvm::GlobalVariable &variable, const SourceLocation &declaration);

  llvm::Module &module_;
  const Description &description_;
  std::vector<std::pair<llvm::GlobalVariable *, SourceLocation>> declarations_;
};

} // namespace smemlint::modules
