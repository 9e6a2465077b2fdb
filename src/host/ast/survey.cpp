#include "host/ast/ast_code.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/DenseSet.h>

namespace smemlint::host {
namespace {

using llvm::dyn_cast;
using llvm::isa;

bool containsLaunch(const clang::Stmt *statement) {
  return statement != nullptr && (isa<clang::CUDAKernelCallExpr>(statement) ||
                                  llvm::any_of(statement->children(), containsLaunch));
}

/// The declaration that an expression names or calls.
const clang::Decl *targetOf(const clang::Stmt &statement) {
  if (const auto *reference = dyn_cast<clang::DeclRefExpr>(&statement)) {
    return reference->getDecl();
  }
  if (const auto *member = dyn_cast<clang::MemberExpr>(&statement)) {
    return member->getMemberDecl();
  }
  const auto *construction = dyn_cast<clang::CXXConstructExpr>(&statement);
  return construction != nullptr ? construction->getConstructor() : nullptr;
}

void orderAfterCallees(Function &function, llvm::DenseSet<Function *> &seen,
                       std::vector<Function *> &order) {
  if (!(function.followable || function.exported || !function.references.empty()) ||
      !seen.insert(&function).second) {
    return;
  }
  for (Function *callee : function.references) {
    orderAfterCallees(*callee, seen, order);
  }
  order.push_back(&function);
}

/// Returns whether the function learnt anything from those that it refers to.
bool inheritFromCallees(Function &function) {
  const std::pair before(function.launches, function.callsForeign);
  for (const Function *callee : function.references) {
    function.launches =
        function.launches || callee->launches || callee->kernel || configuresLaunch(callee->api);
    function.callsForeign = function.callsForeign || callee->callsForeign || callee->foreign;
  }
  return before != std::pair(function.launches, function.callsForeign);
}

} // namespace

void AstCode::survey() {
  findFunctions(*static_cast<const clang::DeclContext *>(context_.getTranslationUnitDecl()));
  followDeviceCodeIfItLaunches();
  // Scanning adds functions, which would invalidate iterators.
  for (size_t index = 0; index < functions_.size(); ++index) {
    Function &function = functions_[index];
    // What a function that is not followed may write or launch matters too.
    const bool hostCode = !function.onDevice && function.declaration != nullptr &&
                          !function.declaration->isDependentContext() &&
                          function.declaration->hasBody();
    if ((function.followable || hostCode) && !function.basic) {
      scan(function);
    }
  }
  orderFunctions();
}

void AstCode::findFunctions(const clang::DeclContext &scope) {
  // What a precompiled header holds is found through references only.
  for (const clang::Decl *declaration : scope.noload_decls()) {
    if (!context_.getSourceManager().isInSystemHeader(declaration->getLocation())) {
      findFunctions(*declaration);
    }
  }
}

void AstCode::findFunctions(const clang::Decl &declaration) {
  if (const auto *function = dyn_cast<clang::FunctionDecl>(&declaration)) {
    if (function->doesThisDeclarationHaveABody() && !function->isImplicit()) {
      functionOf(*function);
    }
  } else if (const auto *variable = dyn_cast<clang::VarDecl>(&declaration)) {
    if (variable->hasInit() && !variable->isTemplated() && !variable->isInvalidDecl() &&
        !variable->isConstexpr() && !variable->hasConstantInitialization()) {
      functions_.push_back({.variable = &globalOf(*variable), .followable = true});
    }
  } else if (const auto *pattern = dyn_cast<clang::FunctionTemplateDecl>(&declaration)) {
    for (const clang::FunctionDecl *instance : pattern->specializations()) {
      findFunctions(static_cast<const clang::Decl &>(*instance));
    }
  } else if (const auto *record = dyn_cast<clang::ClassTemplateDecl>(&declaration)) {
    for (const clang::CXXRecordDecl *instance : record->specializations()) {
      findFunctions(static_cast<const clang::DeclContext &>(*instance));
    }
  } else if (isa<clang::NamespaceDecl, clang::LinkageSpecDecl, clang::CXXRecordDecl>(declaration)) {
    findFunctions(*llvm::cast<clang::DeclContext>(&declaration));
  }
}

/// Most files launch from the host alone, and their device code need not be read.
void AstCode::followDeviceCodeIfItLaunches() {
  const clang::FunctionDecl *launcher = context_.getcudaLaunchDeviceDecl();
  const auto isDeviceCode = [](const Function &function) {
    return function.onDevice && !function.library && !function.declaration->isDependentContext() &&
           function.declaration->hasBody();
  };
  followsDeviceCode_ =
      launcher != nullptr && launcher->isReferenced() &&
      llvm::any_of(functions_, [&](const Function &function) {
        return isDeviceCode(function) && containsLaunch(function.declaration->getBody());
      });
  for (Function &function : functions_) {
    function.followable = function.followable || (followsDeviceCode_ && isDeviceCode(function));
  }
}

void AstCode::scan(Function &function) {
  if (function.variable != nullptr) {
    scan(function, function.variable->declaration->getInit(), false);
    return;
  }
  if (const auto *constructor = dyn_cast<clang::CXXConstructorDecl>(function.declaration)) {
    for (const clang::CXXCtorInitializer *initialiser : constructor->inits()) {
      scan(function, initialiser->getInit(), false);
    }
  } else if (const auto *method = dyn_cast<clang::CXXMethodDecl>(function.declaration)) {
    llvm::SmallVector<const clang::CXXMethodDecl *> pending(method->overridden_methods());
    while (!pending.empty()) {
      const clang::CXXMethodDecl *overridden = pending.pop_back_val();
      llvm::append_range(pending, overridden->overridden_methods());
      functionOf(*overridden).references.push_back(&function);
    }
  }
  scan(function, function.declaration->getBody(), false);
}

void AstCode::scanVariable(Function &function, const clang::VarDecl &variable, bool onlyRead) {
  if (!variable.hasGlobalStorage()) {
    return;
  }
  Global &global = globalOf(variable);
  // The runtime takes the variable that it writes by a reference to const.
  if (global.onDevice || (!onlyRead && !variable.getType().isConstant(context_))) {
    global.reassigned = true;
    function.writes.push_back(&global);
  }
  // A table may hold kernels or wrappers.
  if (!variable.getType()->getBaseElementTypeUnsafe()->isArithmeticType() && !global.library &&
      !llvm::is_contained(openInitialisers_, global.declaration)) {
    openInitialisers_.push_back(global.declaration);
    scan(function, variable.getAnyInitializer(), false);
    openInitialisers_.pop_back();
  }
}

void AstCode::scanLambda(Function &function, const clang::CXXRecordDecl &closure) {
  if (const clang::FunctionTemplateDecl *generic = closure.getDependentLambdaCallOperator()) {
    for (const clang::FunctionDecl *instance : generic->specializations()) {
      function.references.push_back(&functionOf(*instance));
    }
  } else {
    function.references.push_back(&functionOf(*closure.getLambdaCallOperator()));
  }
}

void AstCode::scan(Function &function, const clang::Stmt *statement, bool onlyRead) {
  if (statement == nullptr) {
    return;
  }
  if (const auto *lambda = dyn_cast<clang::LambdaExpr>(statement)) {
    scanLambda(function, *lambda->getLambdaClass());
    for (const clang::Expr *capture : lambda->capture_inits()) {
      scan(function, capture, false);
    }
    return;
  }
  const clang::Decl *target = targetOf(*statement);
  if (const auto *named = llvm::dyn_cast_or_null<clang::FunctionDecl>(target)) {
    Function &callee = functionOf(*named);
    function.references.push_back(&callee);
    callee.called = true;
    callee.addressTaken |= isa<clang::DeclRefExpr>(statement) && statement != callee_;
  } else if (const auto *variable = llvm::dyn_cast_or_null<clang::VarDecl>(target)) {
    scanVariable(function, *variable, onlyRead);
  } else if (const auto *call = dyn_cast<clang::CallExpr>(statement)) {
    callee_ = call->getCallee()->IgnoreParenImpCasts();
    function.launches = function.launches || isa<clang::CUDAKernelCallExpr>(call) ||
                        apiByType(call->getCallee()->getType()) != Api::None;
  } else if (const auto *parameter = dyn_cast<clang::CXXDefaultArgExpr>(statement)) {
    scan(function, parameter->getExpr(), onlyRead);
  }
  if (const auto *cast = dyn_cast<clang::ImplicitCastExpr>(statement)) {
    onlyRead = onlyRead || cast->getCastKind() == clang::CK_LValueToRValue ||
               cast->getType().isConstQualified();
  } else if (!isa<clang::ParenExpr, clang::MemberExpr, clang::ArraySubscriptExpr>(statement)) {
    onlyRead = false;
  }
  for (const clang::Stmt *child : statement->children()) {
    scan(function, child, onlyRead);
  }
}

void AstCode::orderFunctions() {
  llvm::DenseSet<Function *> seen;
  for (Function &function : llvm::reverse(functions_)) {
    orderAfterCallees(function, seen, ordered_);
  }
  // Only recursion needs more than one round.
  while (llvm::count_if(ordered_,
                        [](Function *function) { return inheritFromCallees(*function); }) != 0) {
  }
  std::ranges::reverse(ordered_);
}

} // namespace smemlint::host
