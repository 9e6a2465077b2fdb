#pragma once

#include "lower/ptx/emitter.h"

#include <vector>

namespace smemlint::lower::ptx {

/// Whether an instruction, intrinsic or piece of asm that is not modelled could, going by its
/// words, synchronise threads or reach shared memory without being given an address.
bool maySynchronise(llvm::StringRef text);

/// The scalars that a call returns: none, one, or the members of a struct.
llvm::SmallVector<llvm::Type *> resultTypes(const llvm::CallInst &call);

/// Replaces the calls of one function by the IR for PTX text. Give it the calls in order, as the
/// registers that one asm statement declares outside braces are visible in the next.
class Translator {
public:
  explicit Translator(llvm::Function &function) : function_(function) {}

  /// Asm that is not understood becomes an UnknownCall.
  void replaceAsm(llvm::CallInst &call);

  /// In `text`, `$0`, `$1`, ... are the call's arguments and `r0`, `r1`, ... its results.
  /// Returns false, and leaves the call, if the text is not understood.
  bool replaceCall(llvm::CallInst &call, llvm::StringRef text);

private:
  /// The names by which the text knows the call's results and arguments.
  struct Names {
    std::vector<std::string> results;
    std::vector<std::string> arguments;
  };

  static std::optional<Names> asmNames(const llvm::CallInst &call);
  /// On failure, returns the opcode that is not understood, or "" if the fault is elsewhere.
  std::optional<std::string> replace(llvm::CallInst &call, llvm::StringRef text,
                                     const Names &names);
  void bind(llvm::IRBuilderBase &ir, const llvm::CallInst &call, const Names &names);
  Value *collectResults(llvm::IRBuilderBase &ir, const llvm::CallInst &call, const Names &names);
  bool translate(llvm::IRBuilderBase &ir, const Statement &statement);
  bool declare(const Statement &statement);
  bool translateInstruction(llvm::IRBuilderBase &ir, const Statement &statement);
  void branch(Emitter &e);
  llvm::BasicBlock *labelled(llvm::StringRef name);

  llvm::Function &function_;
  /// The call's own names, then the function's registers, then one scope for each open brace.
  std::vector<Scope> scopes_{2};
  llvm::StringMap<llvm::BasicBlock *> labels_;
};

} // namespace smemlint::lower::ptx
