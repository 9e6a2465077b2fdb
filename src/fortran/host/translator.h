#pragma once

#include "fortran/host/host_code.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/Instructions.h>

namespace smemlint::fortran {

struct ControlFlow {
  explicit ControlFlow(llvm::Function &function)
      : dominators(function), postDominators(function), loops(dominators) {}

  llvm::DominatorTree dominators;
  llvm::PostDominatorTree postDominators;
  llvm::LoopInfo loops;
};

/// Turns the values of host code, as they are at one place, into a launch's expressions. Whatever
/// it cannot express becomes an opaque unknown, so that no value that can occur is ruled out.
class Translator {
public:
  using ExprId = symbolic::ExprId;

  Translator(const HostCode &code, const ControlFlow &flow, const llvm::BasicBlock &place,
             symbolic::Launch &launch);

  ExprId valueOf(const llvm::Value *value);
  /// When a block is reached, given that its immediate dominator is.
  ExprId conditionOf(const llvm::BasicBlock &block);
  /// Whether an expression is always 0 or 1.
  [[nodiscard]] bool isTruth(ExprId id) const;
  ExprId opaque(const std::string &name, int64_t max = INT32_MAX);

private:
  ExprId translate(const llvm::Value &value);
  ExprId translateOperation(const llvm::Instruction &instruction);
  ExprId translateCast(const llvm::CastInst &cast);
  ExprId translateComparison(const llvm::ICmpInst &comparison);
  ExprId translateCall(const llvm::CallInst &call);
  ExprId translateLoad(const llvm::LoadInst &load);
  ExprId translateJoin(const llvm::PHINode &phi);
  ExprId translateRecurrence(const llvm::PHINode &phi, const llvm::Loop &loop);
  ExprId roundedQuotient(const llvm::Value *real);
  ExprId tripOf(const llvm::Loop &loop);
  /// When control goes from `from` to `to`, given that it reaches the immediate dominator of `to`.
  ExprId conditionOf(const llvm::BasicBlock &from, const llvm::BasicBlock &to);
  ExprId branchCondition(const llvm::BasicBlock &from, const llvm::BasicBlock &to);
  ExprId constant(int64_t value);
  ExprId apply(program::Op op, ExprId a, ExprId b, ExprId c = symbolic::kNoExpr);
  ExprId negated(ExprId truth);

  const HostCode &code_;
  const ControlFlow &flow_;
  const llvm::BasicBlock &place_;
  symbolic::Launch &launch_;
  std::map<const llvm::Value *, ExprId> known_; ///< Values, and the conditions of blocks.
  std::map<std::pair<const llvm::Value *, int64_t>, ExprId> contents_;
  std::map<const llvm::Loop *, ExprId> trips_;
  std::map<ExprId, ExprId> negations_;
  std::set<ExprId> truths_;
  unsigned depth_ = 0;
};

} // namespace smemlint::fortran
