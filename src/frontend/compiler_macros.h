#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

namespace clang {
class Preprocessor;
} // namespace clang

namespace smemlint::frontend {

/// Which compiler each file is told that it meets.
struct CompilerIdentity {
  bool asNvcc = true;
  bool hidesCudaMacro = true;               ///< False if the build defines `__CUDA__` for itself.
  std::vector<std::string> platformFolders; ///< Clang's own and the toolkit's.

  /// Whether a header is Clang's, the toolkit's, CCCL's or the C++ library's.
  [[nodiscard]] bool isPlatformFile(llvm::StringRef path) const;
};

/// Gives every file but the platform's the macros of nvcc, with Clang as its host compiler.
/// Libraries choose their code by these, while the platform's headers must know that it is Clang.
void showCompilerMacros(clang::Preprocessor &preprocessor, const CompilerIdentity &identity);

} // namespace smemlint::frontend
