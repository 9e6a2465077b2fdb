#include "frontend/shared_use.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <llvm/ADT/SetVector.h>

namespace smemlint::frontend {
namespace {

using namespace clang;

class SharedUseFinder : public ConstDynamicRecursiveASTVisitor {
public:
  std::optional<bool> search(const FunctionDecl &kernel) {
    ShouldVisitImplicitCode = true;
    functions_.insert(&kernel);
    for (size_t next = 0; next < functions_.size() && !found_; ++next) {
      TraverseDecl(functions_[next]);
    }
    return found_ || !hidden_ ? std::optional(found_) : std::nullopt;
  }

  bool VisitDeclRefExpr(const DeclRefExpr *use) override {
    found_ |= use->getDecl()->hasAttr<CUDASharedAttr>();
    return true;
  }
  bool VisitCallExpr(const CallExpr *call) override {
    const auto *lookup = dyn_cast<UnresolvedLookupExpr>(call->getCallee());
    if (lookup != nullptr && lookup->getNumDecls() == 1) {
      return follow((*lookup->decls_begin())->getAsFunction());
    }
    // Arithmetic on a template's parameter is kept as a call where some class overloads it.
    return (lookup != nullptr && isa<CXXOperatorCallExpr>(call)) || follow(call->getDirectCallee());
  }
  bool VisitCXXConstructExpr(const CXXConstructExpr *call) override {
    return call->getConstructor()->isTrivial() || follow(call->getConstructor());
  }
  bool VisitAsmStmt(const AsmStmt *) override { return follow(nullptr); }

private:
  bool follow(const FunctionDecl *callee) {
    if (callee != nullptr && callee->getBuiltinID() != 0) {
      const std::string name = callee->getNameAsString();
      found_ |= name == "__syncthreads";
      hidden_ |= name.starts_with("__nvvm_") && !name.starts_with("__nvvm_read_ptx_sreg");
    } else if (const FunctionDecl *body = callee != nullptr ? callee->getDefinition() : nullptr) {
      functions_.insert(body);
    } else {
      hidden_ |= callee == nullptr || !callee->hasAttr<ConstAttr>();
    }
    return true;
  }

  llvm::SetVector<const FunctionDecl *> functions_;
  bool found_ = false;
  bool hidden_ = false;
};

} // namespace

std::optional<bool> usesSharedMemory(const FunctionDecl &kernel) {
  return SharedUseFinder().search(kernel);
}

} // namespace smemlint::frontend
