#pragma once

#include "frontend/device_code.h"
#include "smemlint/frontend/parse.h"
#include "smemlint/host/host_facts.h"

namespace clang {
class CompilerInstance;
class FunctionDecl;
} // namespace clang

namespace smemlint::frontend {

/// Lists the kernels among the user's functions, and lowers each one that has no error in it.
std::vector<ParsedKernel> readKernels(clang::CompilerInstance &compiler,
                                      llvm::ArrayRef<clang::FunctionDecl *> functions,
                                      DeviceCode &code, const host::HostFacts &hostFacts,
                                      const ParseRequest &request);

} // namespace smemlint::frontend
