#pragma once

#include <llvm/Support/Error.h>

#include <string>
#include <vector>

namespace smemlint::driver {

std::string helpText();
std::string versionText();

/// Every rule, marked as on or off under these `--checks` lists.
llvm::Expected<std::string> listChecks(const std::vector<std::string> &lists);

llvm::Expected<std::string> explainRule(const std::string &name);

std::string manualPage();

/// For `bash`, `zsh` or `fish`.
std::string completionScript(const std::string &shell);

} // namespace smemlint::driver
