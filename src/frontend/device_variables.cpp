#include "frontend/device_variables.h"

#include "frontend/removed_code.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Support/SaveAndRestore.h>

namespace smemlint::frontend {
namespace {

using namespace clang;

/// Finds the global variables that the user's code does more with than read.
class EscapeFinder : public ConstDynamicRecursiveASTVisitor {
public:
  explicit EscapeFinder(const SourceManager &sources) : sources_(sources) {
    ShouldVisitImplicitCode = true;
    ShouldVisitTemplateInstantiations = true;
  }

  bool TraverseDecl(const Decl *declaration) override {
    if (declaration == nullptr || sources_.isInSystemHeader(declaration->getLocation())) {
      return true;
    }
    const auto *function = dyn_cast<FunctionDecl>(declaration);
    const llvm::SaveAndRestore inside(function_, function != nullptr ? function : function_);
    return ConstDynamicRecursiveASTVisitor::TraverseDecl(declaration);
  }

  bool VisitImplicitCastExpr(const ImplicitCastExpr *cast) override {
    return cast->getCastKind() != CK_LValueToRValue || markRead(cast->getSubExpr());
  }
  bool VisitCXXConstructExpr(const CXXConstructExpr *copy) override {
    return !copy->getConstructor()->isTrivial() || copy->getNumArgs() != 1 ||
           markRead(copy->getArg(0));
  }
  bool VisitCXXOperatorCallExpr(const CXXOperatorCallExpr *call) override {
    const FunctionDecl *callee = call->getDirectCallee();
    return callee == nullptr || !callee->isTrivial() || call->getOperator() != OO_Equal ||
           markRead(call->getArg(1));
  }

  bool VisitDeclRefExpr(const DeclRefExpr *use) override {
    // Only a template's instances show what is done with a name.
    const bool inPattern = function_ != nullptr && function_->isTemplated();
    if (!inPattern && use->isNonOdrUse() == NOUR_None && !reads_.contains(use)) {
      addEscape(*use->getDecl());
    }
    return true;
  }

  llvm::DenseSet<const Decl *> escaped;       ///< Canonical.
  llvm::DenseSet<const Decl *> escapedOnHost; ///< Likewise.

private:
  void addEscape(const ValueDecl &value) {
    escaped.insert(value.getCanonicalDecl());
    if (function_ != nullptr && !function_->hasAttr<CUDADeviceAttr>() &&
        !function_->hasAttr<CUDAGlobalAttr>()) {
      escapedOnHost.insert(value.getCanonicalDecl());
    }
  }

  /// The variable that `place` is an element or a member of is only read there.
  bool markRead(const Expr *place) {
    place = place->IgnoreParenImpCasts();
    if (const auto *element = dyn_cast<ArraySubscriptExpr>(place)) {
      return markRead(element->getBase());
    }
    if (const auto *member = dyn_cast<MemberExpr>(place)) {
      return markRead(member->getBase());
    }
    reads_.insert(place);
    return true;
  }

  const SourceManager &sources_;
  const FunctionDecl *function_ = nullptr;
  llvm::DenseSet<const Expr *> reads_;
};

bool hasWrittenInitialiser(const VarDecl &variable) {
  const Expr *initialiser = variable.getInit();
  const auto *call = dyn_cast_or_null<CXXConstructExpr>(initialiser);
  return initialiser != nullptr &&
         (call == nullptr || call->getNumArgs() > 0 || call->getParenOrBraceRange().isValid());
}

template <class Space> bool isDeclaredIn(const VarDecl &variable) {
  return llvm::any_of(variable.specific_attrs<Space>(),
                      [](const Space *space) { return !space->isImplicit(); });
}

} // namespace

bool isDeviceSymbol(const VarDecl &variable) {
  return variable.isFileVarDecl() && !variable.isTemplated() &&
         (isDeclaredIn<CUDAConstantAttr>(variable) || isDeclaredIn<CUDADeviceAttr>(variable));
}

void collectDeviceSymbols(const DeclContext &scope, DeclSet &symbols) {
  const auto add = [&](const VarDecl *variable) {
    if (isDeviceSymbol(*variable) && variable->hasInit()) {
      symbols.insert(variable);
    }
  };
  for (const Decl *member : scope.decls()) {
    if (scope.getParentASTContext().getSourceManager().isInSystemHeader(member->getLocation())) {
      continue;
    }
    if (const auto *variable = dyn_cast<VarDecl>(member)) {
      add(variable);
    } else if (const auto *pattern = dyn_cast<VarTemplateDecl>(member)) {
      llvm::for_each(pattern->specializations(), add);
    } else if (isa<NamespaceDecl, LinkageSpecDecl>(member)) {
      collectDeviceSymbols(*cast<DeclContext>(member), symbols);
    }
  }
}

DeclSet findFixedVariables(const DeclSet &parts, ASTContext &context, const RemovedCode &removed,
                           bool seesEveryUse) {
  DeclSet fixed;
  std::optional<EscapeFinder> finder;
  for (const Decl *part : parts) {
    const auto *variable = dyn_cast<VarDecl>(part);
    if (variable == nullptr || variable->hasAttr<CUDASharedAttr>()) {
      continue;
    }
    QualType type = variable->getType();
    const bool isConstant = type.isConstantStorage(context, true, true);
    const bool isSymbol = isDeviceSymbol(*variable);
    const bool isLibrarys = context.getSourceManager().isInSystemHeader(variable->getLocation());
    if (isConstant && (variable->isConstexpr() || !isSymbol || isLibrarys)) {
      fixed.insert(part);
      continue;
    }
    if (!isSymbol || isLibrarys || !hasWrittenInitialiser(*variable) ||
        context.getBaseElementType(type).isVolatileQualified()) {
      continue;
    }
    if (!finder) {
      finder.emplace(context.getSourceManager()).TraverseAST(context);
    }
    // cudaMemcpyToSymbol writes even a `const` variable.
    const Decl *name = variable->getCanonicalDecl();
    if (isConstant ? !finder->escapedOnHost.contains(name)
                   : seesEveryUse && !finder->escaped.contains(name) &&
                         !removed.mentions(variable->getNameAsString())) {
      fixed.insert(part);
    }
  }
  return fixed;
}

} // namespace smemlint::frontend
