#pragma once

#include "smemlint/report/report.h"
#include "smemlint/verdict/observation.h"

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace clang {
class ASTContext;
} // namespace clang

namespace smemlint::checks {

struct Rule {
  std::string_view name;
  std::string_view summary; ///< One line.
  std::string_view page;    ///< Its README.md.
  bool enabledByDefault = true;
};

/// Every rule under checks/, by name.
const std::vector<Rule> &rules();

/// Runs the AST checks over the user's code in a translation unit.
std::vector<Finding> checkAst(clang::ASTContext &context);

/// What repairs need of a translation unit's AST, kept until its kernels have been run.
struct Outline;
std::shared_ptr<const Outline> outlineOf(clang::ASTContext &context);

struct KernelContext {
  const program::Program &program;
  std::string unit;
  std::string architecture; ///< Such as `sm_90a`.
  std::function<bool(std::string_view)> isEnabled;
  const Outline *outline = nullptr; ///< Null where there was no AST.
};

/// Turns one kernel's observations into findings: one for each fault, and none for its effects.
std::vector<Finding> checkKernel(const KernelContext &context,
                                 const std::vector<verdict::Observation> &observations);

/// Sorts findings and joins those of one fault in several instances, launches or files.
std::vector<Finding> mergeFindings(std::vector<Finding> findings);

} // namespace smemlint::checks
