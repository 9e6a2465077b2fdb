#include "sizeof_parameter.h"

#include "checks/ast_scope.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>

namespace smemlint::checks::array_argument {
namespace {

using llvm::dyn_cast;

/// How many calls deep a parameter is followed.
constexpr unsigned kMaxDepth = 4;

const clang::ValueDecl *variableOf(const clang::Expr *expression) {
  const auto *reference = dyn_cast<clang::DeclRefExpr>(expression->IgnoreParenImpCasts());
  return reference == nullptr ? nullptr : reference->getDecl();
}

/// The shared array that an argument is, or is a row or a member of.
const clang::ValueDecl *sharedArrayOf(const clang::Expr *argument) {
  argument = argument->IgnoreParenImpCasts();
  if (!argument->getType()->isArrayType()) {
    return nullptr;
  }
  while (true) {
    if (const auto *row = dyn_cast<clang::ArraySubscriptExpr>(argument)) {
      argument = row->getBase()->IgnoreParenImpCasts();
    } else if (const auto *member = dyn_cast<clang::MemberExpr>(argument)) {
      argument = member->getBase()->IgnoreParenImpCasts();
    } else {
      const clang::ValueDecl *variable = variableOf(argument);
      return variable != nullptr && variable->hasAttr<clang::CUDASharedAttr>() ? variable : nullptr;
    }
  }
}

/// The definition that a call runs. In a template, that is known if the name has one meaning.
const clang::FunctionDecl *calleeOf(const clang::CallExpr &call) {
  const clang::FunctionDecl *callee = call.getDirectCallee();
  const auto *lookup = dyn_cast<clang::UnresolvedLookupExpr>(call.getCallee());
  if (lookup != nullptr && lookup->getNumDecls() == 1) {
    callee = (*lookup->decls_begin())->getAsFunction();
  }
  callee = callee == nullptr ? nullptr : callee->getDefinition();
  return callee == nullptr || callee->isInvalidDecl() ? nullptr : callee;
}

/// The parameter that takes an argument, if the array decays to a pointer there.
const clang::ParmVarDecl *decayedParameter(const clang::CallExpr &call, unsigned argument) {
  const clang::FunctionDecl *callee = calleeOf(call);
  if (callee == nullptr) {
    return nullptr;
  }
  const bool passesObject =
      llvm::isa<clang::CXXOperatorCallExpr>(call) && llvm::isa<clang::CXXMethodDecl>(callee);
  const unsigned index = passesObject ? argument - 1 : argument;
  if (index >= callee->getNumParams()) {
    return nullptr;
  }
  const clang::ParmVarDecl *parameter = callee->getParamDecl(index);
  return parameter->getType()->isPointerType() && !parameter->isInvalidDecl() ? parameter : nullptr;
}

bool isSizeof(const clang::Stmt *statement, const clang::ParmVarDecl *of = nullptr) {
  const auto *size = dyn_cast<clang::UnaryExprOrTypeTraitExpr>(statement);
  return size != nullptr && size->getKind() == clang::UETT_SizeOf &&
         (of == nullptr || (!size->isArgumentType() && variableOf(size->getArgumentExpr()) == of));
}

/// A `sizeof` that takes the parameter for an array: it is declared as one, or the size is divided
/// by an element's.
const clang::Stmt *findSizeof(const clang::Stmt *statement, const clang::ParmVarDecl &parameter,
                              unsigned depth);

const clang::Stmt *findSizeofInCallee(const clang::CallExpr &call, unsigned argument,
                                      unsigned depth) {
  const clang::ParmVarDecl *parameter = decayedParameter(call, argument);
  if (parameter == nullptr || depth == kMaxDepth) {
    return nullptr;
  }
  return findSizeof(calleeOf(call)->getBody(), *parameter, depth + 1);
}

const clang::Stmt *findSizeof(const clang::Stmt *statement, const clang::ParmVarDecl &parameter,
                              unsigned depth) {
  if (statement == nullptr || llvm::isa<clang::RecoveryExpr>(statement)) {
    return nullptr;
  }
  if (parameter.getOriginalType()->isArrayType() && isSizeof(statement, &parameter)) {
    return statement;
  }
  const auto *division = dyn_cast<clang::BinaryOperator>(statement);
  if (division != nullptr && division->getOpcode() == clang::BO_Div &&
      isSizeof(division->getLHS()->IgnoreParenImpCasts(), &parameter) &&
      isSizeof(division->getRHS()->IgnoreParenImpCasts())) {
    return division->getLHS();
  }
  if (const auto *call = dyn_cast<clang::CallExpr>(statement)) {
    for (unsigned argument = 0; argument < call->getNumArgs(); ++argument) {
      if (variableOf(call->getArg(argument)) != &parameter) {
        continue;
      }
      if (const clang::Stmt *found = findSizeofInCallee(*call, argument, depth)) {
        return found;
      }
    }
  }
  for (const clang::Stmt *child : statement->children()) {
    if (const clang::Stmt *found = findSizeof(child, parameter, depth)) {
      return found;
    }
  }
  return nullptr;
}

/// Turns `T cells[N]` into `T (&cells)[N]`, which keeps its length. Callers with arrays of another
/// length then fail to compile, so such a fix does not pass.
std::vector<Fix> takeByReference(const AstScope &scope, const clang::Stmt &size) {
  const auto &measure = *llvm::cast<clang::UnaryExprOrTypeTraitExpr>(
      llvm::cast<clang::Expr>(size).IgnoreParenImpCasts());
  const auto &parameter = *llvm::cast<clang::ParmVarDecl>(variableOf(measure.getArgumentExpr()));
  const auto *function = dyn_cast<clang::FunctionDecl>(parameter.getDeclContext());
  if (function == nullptr || function->getMostRecentDecl() != function->getFirstDecl() ||
      !parameter.getOriginalType()->isArrayType() ||
      parameter.getOriginalType()->isIncompleteArrayType() || parameter.getLocation().isMacroID()) {
    return {};
  }
  const std::string name = parameter.getNameAsString();
  const SourceLocation begin = scope.locate(parameter.getLocation());
  const SourceLocation end{begin.file, begin.line,
                           static_cast<unsigned>(begin.column + name.size())};
  return {{"take '" + name + "' by reference", {{begin, end, "(&" + name + ")"}}}};
}

std::optional<Layout> drawDecay(const clang::ASTContext &context, const clang::Expr &argument,
                                const std::string &name) {
  using Kind = Layout::Stretch::Kind;
  const clang::QualType type = argument.IgnoreParenImpCasts()->getType();
  if (type->isDependentType() || type->isIncompleteType() || !type->isConstantSizeType()) {
    return std::nullopt;
  }
  const int64_t bytes = context.getTypeSizeInChars(type).getQuantity();
  const int64_t pointer = context.getTypeSizeInChars(context.VoidPtrTy).getQuantity();
  return Layout{.stretches = {{Kind::Owned, "'" + name + "'", 0, bytes, "the array"},
                              {Kind::Faulty, "sizeof gives", 0, pointer, "the size of a pointer"}}};
}

} // namespace

std::vector<Finding> findSizeofParameter(const AstScope &scope, const clang::Stmt &statement) {
  const auto *call = dyn_cast<clang::CallExpr>(&statement);
  if (call == nullptr || call->containsErrors()) {
    return {};
  }
  for (unsigned argument = 0; argument < call->getNumArgs(); ++argument) {
    const clang::ValueDecl *array = sharedArrayOf(call->getArg(argument));
    const clang::Stmt *size = array == nullptr ? nullptr : findSizeofInCallee(*call, argument, 0);
    if (size == nullptr) {
      continue;
    }
    const SourceLocation place = scope.locate(size->getBeginLoc());
    return {Finding{
        .severity = Severity::Error,
        .message = "'" + calleeOf(*call)->getNameAsString() + "' measures '" +
                   array->getNameAsString() +
                   "' with sizeof, but gets the size of a pointer: the array decays in the call",
        .location = scope.locate(call->getBeginLoc()),
        .variable = array->getNameAsString(),
        .related = {{place, "this is the size of a pointer", Role::Access},
                    {place, "pass the length too, or take the array by reference: T (&array)[N]",
                     Role::Help}},
        .fixes = takeByReference(scope, *size),
        .picture = {.layout = drawDecay(scope.context, *call->getArg(argument),
                                        array->getNameAsString())}}};
  }
  return {};
}

} // namespace smemlint::checks::array_argument
