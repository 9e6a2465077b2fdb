#pragma once

#include <llvm/ADT/DenseMap.h>

#include <cstddef>

namespace llvm {
class CallInst;
class Function;
} // namespace llvm

namespace smemlint::lower {

class SourceIndex;

/// Inlines from the leaves up, so that each function of a module is simplified only once.
class Inliner {
public:
  static constexpr size_t kMaxInstructions = 300'000;

  explicit Inliner(SourceIndex &sources) : sources_(sources) {}

  /// Inlines all that `function` calls, but for recursion. False if it would outgrow
  /// kMaxInstructions.
  bool flatten(llvm::Function &function);

private:
  enum class State { InProgress, Flat, TooLarge };
  struct Progress {
    State state = State::InProgress;
    size_t instructions = 0;
  };

  bool shouldInline(llvm::CallInst &call, size_t &recursionBudget) const;
  bool inlineCalls(llvm::Function &function);
  bool inlineIndirectCalls(llvm::Function &kernel);

  SourceIndex &sources_;
  llvm::DenseMap<const llvm::Function *, Progress> progress_;
};

} // namespace smemlint::lower
