#pragma once

#include "frontend/error_log.h"
#include "smemlint/frontend/parse.h"
#include "smemlint/launch/host_facts.h"

namespace clang {
class CompilerInstance;
class FunctionDecl;
} // namespace clang

namespace smemlint::frontend {

/// Lists the kernels among the user's functions, and lowers each one that has no error in it.
std::vector<ParsedKernel> readKernels(clang::CompilerInstance &compiler,
                                      llvm::ArrayRef<clang::FunctionDecl *> functions,
                                      const std::vector<CompileError> &errors,
                                      const launch::HostFacts &hostFacts,
                                      const ParseRequest &request);

} // namespace smemlint::frontend
