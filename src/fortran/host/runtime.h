#pragma once

#include "fortran/host/host_code.h"

namespace llvm {
class AllocaInst;
class GlobalVariable;
class IRBuilderBase;
} // namespace llvm

namespace smemlint::fortran {

inline constexpr llvm::StringLiteral kOptIn = "smemlint.optIn"; // (kernel, attribute, value)

/// Replaces the calls of Fortran's and CUDA's runtimes by what they do to the program's variables,
/// and makes global variables local. LLVM can then follow values past them.
class RuntimeModel {
public:
  RuntimeModel(llvm::Function &function, const Symbols &symbols);

  void apply();
  /// Call it after LLVM's passes, which copy and drop the places where values come in.
  void listOutside(std::map<const llvm::Value *, Outside> &outside) const;

private:
  struct Shadow {
    llvm::AllocaInst *local = nullptr;
    const llvm::GlobalVariable *global = nullptr;
  };

  void shadowGlobals();
  void model(llvm::CallInst &call);
  void modelCuda(llvm::CallInst &call, llvm::StringRef name);
  void setBounds(llvm::CallInst &call);
  void overwrite(llvm::IRBuilderBase &builder, llvm::Value *address,
                 symbolic::Unknown::Origin origin);
  llvm::Value *fromOutside(llvm::IRBuilderBase &builder, Outside source);
  [[nodiscard]] Outside describe(llvm::AllocaInst &local) const;

  llvm::Function &function_;
  const Symbols &symbols_;
  std::vector<Shadow> shadows_;
  std::vector<Outside> sources_;
};

} // namespace smemlint::fortran
