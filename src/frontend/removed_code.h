#pragma once

#include "smemlint/report/kernel_report.h"

#include <clang/Basic/SourceLocation.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <vector>

namespace clang {
class Preprocessor;
class Token;
} // namespace clang

namespace smemlint::frontend {

/// The parts of the user's files that `#if` has left out of a parse.
class RemovedCode {
public:
  void attach(clang::Preprocessor &preprocessor);

  /// An `uninstantiated` report for each kernel that is defined there.
  [[nodiscard]] std::vector<KernelReport> kernels() const;

  [[nodiscard]] bool mentions(llvm::StringRef identifier) const;

  /// Such as "'#if FAST' at a.cu:3", for the first part inside `range`; empty if there is none.
  [[nodiscard]] std::string conditionWithin(clang::SourceRange range) const;

private:
  class Callbacks;
  struct Part {
    clang::SourceRange range;
    clang::SourceLocation opening; ///< The `#if`, if the part begins at an `#else` or an `#elif`.
  };

  [[nodiscard]] llvm::StringRef textOf(const Part &part) const;
  [[nodiscard]] std::string conditionOf(const Part &part) const;
  void forEachToken(const Part &part, llvm::function_ref<void(const clang::Token &)> visit) const;

  const clang::Preprocessor *preprocessor_ = nullptr;
  std::vector<Part> parts_;
};

} // namespace smemlint::frontend
