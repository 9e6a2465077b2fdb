#pragma once

#include "frontend/compiler_macros.h"
#include "smemlint/frontend/parse.h"

#include <llvm/Support/Error.h>

#include <memory>

namespace clang {
class CompilerInvocation;
} // namespace clang

namespace smemlint::frontend {

struct Invocation {
  std::shared_ptr<clang::CompilerInvocation> options;
  /// The same for any two files that are compiled alike.
  std::vector<std::string> signature;
  /// The user's `-D` and `-U` as directives, to be read after the prelude. Not in the signature.
  std::string macros;
  CompilerIdentity identity;
};

/// Clang's options for the device pass over a file, or for a plain C++ pass over a host-only one.
llvm::Expected<Invocation> makeInvocation(CompileCommand command, const std::string &toolkit);

} // namespace smemlint::frontend
