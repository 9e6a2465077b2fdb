#include "checks/repairs/syntax.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>

namespace smemlint::checks::syntax {
namespace {

using namespace clang;
using Change = FileOutline::Update::Operation;
using UseKind = FileOutline::Use::Kind;

/// Whether two expressions name one value, and evaluating one less changes nothing.
bool areSame(const Expr *a, const Expr *b, const ASTContext &context) {
  llvm::FoldingSetNodeID first;
  llvm::FoldingSetNodeID second;
  a->IgnoreParenImpCasts()->Profile(first, context, /*Canonical=*/true);
  b->IgnoreParenImpCasts()->Profile(second, context, /*Canonical=*/true);
  return first == second && !a->HasSideEffects(context, /*IncludePossibleEffects=*/false);
}

std::optional<Change> changeOf(OverloadedOperatorKind kind) {
  switch (kind) {
  case OO_Plus:
  case OO_PlusEqual:
  case OO_PlusPlus:
    return Change::Add;
  case OO_Minus:
  case OO_MinusEqual:
  case OO_MinusMinus:
    return Change::Subtract;
  case OO_Amp:
  case OO_AmpEqual:
    return Change::And;
  case OO_Pipe:
  case OO_PipeEqual:
    return Change::Or;
  case OO_Caret:
  case OO_CaretEqual:
    return Change::Xor;
  default:
    return std::nullopt;
  }
}

/// `x = x OP a`, `x = a OP x` or `x = max(x, a)`.
std::optional<Update> assignedUpdate(const Operation &assignment, const ASTContext &context) {
  const Expr *value = assignment.right->IgnoreParenImpCasts();
  Operation parts = operationOf(value);
  std::optional<Change> change = parts.changesLeft() ? std::nullopt : changeOf(parts.kind);
  const StringRef callee = toolkitCallee(value);
  if ((callee == "min" || callee == "max") && cast<CallExpr>(value)->getNumArgs() == 2) {
    parts = {.left = cast<CallExpr>(value)->getArg(0), .right = cast<CallExpr>(value)->getArg(1)};
    change = callee == "min" ? Change::Min : Change::Max;
  }
  if (!change || parts.right == nullptr) {
    return std::nullopt;
  }
  if (areSame(assignment.left, parts.left, context)) {
    return Update{*change, assignment.left, parts.right};
  }
  if (change != Change::Subtract && areSame(assignment.left, parts.right, context)) {
    return Update{*change, assignment.left, parts.left};
  }
  return std::nullopt;
}

/// `if (a > x) x = a;`
std::optional<Update> guardedExtremum(const IfStmt &branch, const ASTContext &context) {
  const Stmt *body = branch.getThen();
  if (const auto *block = dyn_cast<CompoundStmt>(body); block != nullptr && block->size() == 1) {
    body = block->body_front();
  }
  const Operation store = operationOf(body);
  const Operation test = operationOf(branch.getCond());
  const bool leftIsLarger = test.kind == OO_Greater || test.kind == OO_GreaterEqual;
  if (branch.getElse() != nullptr || branch.getInit() != nullptr || store.kind != OO_Equal ||
      (!leftIsLarger && test.kind != OO_Less && test.kind != OO_LessEqual)) {
    return std::nullopt;
  }
  for (const bool valueIsLeft : {true, false}) {
    if (areSame(store.right, valueIsLeft ? test.left : test.right, context) &&
        areSame(store.left, valueIsLeft ? test.right : test.left, context)) {
      return Update{valueIsLeft == leftIsLarger ? Change::Max : Change::Min, store.left,
                    store.right};
    }
  }
  return std::nullopt;
}

/// Whether `outer` only narrows down which part of a variable `inner` names.
bool selectsPart(const Stmt *outer, const Stmt *inner) {
  if (const auto *conversion = dyn_cast<ImplicitCastExpr>(outer)) {
    return conversion->getCastKind() != CK_LValueToRValue;
  }
  const auto *subscript = dyn_cast<ArraySubscriptExpr>(outer);
  return isa<ParenExpr, MemberExpr, CXXDependentScopeMemberExpr>(outer) ||
         (subscript != nullptr && subscript->getLHS() == inner);
}

} // namespace

bool Operation::changesLeft() const {
  return CXXOperatorCallExpr::isAssignmentOp(kind) || kind == OO_PlusPlus || kind == OO_MinusMinus;
}

Operation operationOf(const Stmt *statement) {
  if (const auto *binary = dyn_cast_or_null<BinaryOperator>(statement)) {
    return {BinaryOperator::getOverloadedOperator(binary->getOpcode()), binary->getLHS(),
            binary->getRHS()};
  }
  if (const auto *unary = dyn_cast_or_null<UnaryOperator>(statement)) {
    return {UnaryOperator::getOverloadedOperator(unary->getOpcode()), unary->getSubExpr(), nullptr,
            unary->isPostfix()};
  }
  const auto *call = dyn_cast_or_null<CXXOperatorCallExpr>(statement);
  if (call == nullptr || !call->isTypeDependent() || call->getNumArgs() == 0) {
    return {};
  }
  const bool steps = call->getOperator() == OO_PlusPlus || call->getOperator() == OO_MinusMinus;
  const bool hasTwo = call->getNumArgs() == 2;
  return {call->getOperator(), call->getArg(0), hasTwo && !steps ? call->getArg(1) : nullptr,
          hasTwo && steps};
}

StringRef toolkitCallee(const Stmt *statement) {
  const auto *call = dyn_cast_or_null<CallExpr>(statement);
  if (call == nullptr) {
    return {};
  }
  const NamedDecl *callee = call->getDirectCallee();
  if (const auto *lookup = dyn_cast<UnresolvedLookupExpr>(call->getCallee())) {
    callee = lookup->getNumDecls() == 0 ? nullptr : *lookup->decls_begin();
  }
  const bool isToolkits =
      callee != nullptr && callee->getIdentifier() != nullptr &&
      (callee->isImplicit() ||
       callee->getASTContext().getSourceManager().isInSystemHeader(callee->getLocation()));
  return isToolkits ? callee->getName() : StringRef();
}

FileOutline::Number numberOf(QualType type, const ASTContext &context) {
  using Number = FileOutline::Number;
  if (type->isDependentType()) {
    return Number::Dependent;
  }
  if (type->isRealFloatingType()) {
    return Number::Float;
  }
  if (!type->isIntegerType()) {
    return Number::None;
  }
  if (context.hasSameUnqualifiedType(type, context.IntTy) ||
      context.hasSameUnqualifiedType(type, context.UnsignedIntTy)) {
    return Number::Integer32;
  }
  return context.hasSameUnqualifiedType(type, context.UnsignedLongLongTy) ? Number::Unsigned64
                                                                          : Number::OtherInteger;
}

FileOutline::Binding bindingOf(const Expr &expression) {
  using Binding = FileOutline::Binding;
  const Operation operation = operationOf(&expression);
  if (operation.right == nullptr) {
    return isa<AbstractConditionalOperator>(expression) ? Binding::Loose
           : operation.kind == OO_None                  ? Binding::Operand
                                                        : Binding::Product;
  }
  if (llvm::is_contained({OO_Star, OO_Slash, OO_Percent}, operation.kind)) {
    return Binding::Product;
  }
  return operation.kind == OO_Plus || operation.kind == OO_Minus ? Binding::Sum : Binding::Loose;
}

bool isLocal(const Stmt &expression) {
  if (isa<PseudoObjectExpr, MSPropertyRefExpr, UnaryExprOrTypeTraitExpr>(expression)) {
    return true; // `threadIdx.x` is a property.
  }
  if (const auto *name = dyn_cast<DeclRefExpr>(&expression)) {
    const auto *variable = dyn_cast<VarDecl>(name->getDecl());
    return variable == nullptr ||
           (!variable->getType()->isReferenceType() && !variable->hasAttr<CUDASharedAttr>() &&
            (variable->hasLocalStorage() || variable->getType().isConstQualified()));
  }
  const Operation operation = operationOf(&expression);
  const auto *member = dyn_cast<MemberExpr>(&expression);
  const bool computes =
      operation.kind != OO_None
          ? !operation.changesLeft() && (operation.right != nullptr || operation.kind != OO_Star)
          : (member != nullptr && !member->isArrow()) ||
                isa<IntegerLiteral, FloatingLiteral, CXXBoolLiteralExpr, CXXNullPtrLiteralExpr,
                    CastExpr, ParenExpr, ConstantExpr, ConditionalOperator>(expression);
  return computes && llvm::all_of(expression.children(), [](const Stmt *child) {
           return child != nullptr && isLocal(*child);
         });
}

bool holdsSizeof(const Stmt &expression) {
  return isa<UnaryExprOrTypeTraitExpr>(expression) ||
         llvm::any_of(expression.children(),
                      [](const Stmt *child) { return child != nullptr && holdsSizeof(*child); });
}

bool isResultDropped(ArrayRef<const Stmt *> path) {
  if (path.size() < 2) {
    return false;
  }
  const Stmt *statement = path.back();
  const Stmt *parent = path.drop_back().back();
  if (isa<ExprWithCleanups, ParenExpr>(parent)) {
    return isResultDropped(path.drop_back());
  }
  if (const auto *branch = dyn_cast<IfStmt>(parent)) {
    return statement != branch->getCond();
  }
  if (const auto *loop = dyn_cast<ForStmt>(parent)) {
    return statement != loop->getCond();
  }
  if (const auto *loop = dyn_cast<WhileStmt>(parent)) {
    return statement != loop->getCond();
  }
  if (const auto *label = dyn_cast<SwitchCase>(parent)) {
    return statement == label->getSubStmt();
  }
  return isa<CompoundStmt>(parent) && (path.size() == 2 || !isa<StmtExpr>(path[path.size() - 3]));
}

UseKind kindOfUse(ArrayRef<const Stmt *> path) {
  while (path.size() >= 2 && selectsPart(path[path.size() - 2], path.back())) {
    path = path.drop_back();
  }
  const Stmt *part = path.back();
  const Stmt *user = path.size() >= 2 ? path[path.size() - 2] : nullptr;
  const Operation operation = operationOf(user);
  if (operation.changesLeft() && operation.left == part) {
    const std::optional<Change> change = changeOf(operation.kind);
    return change == Change::Add || change == Change::Subtract ? UseKind::Accumulate
                                                               : UseKind::Assign;
  }
  if (operation.kind == OO_Amp && operation.right == nullptr) {
    return path.size() >= 3 && toolkitCallee(path[path.size() - 3]) == "atomicAdd"
               ? UseKind::Accumulate
               : UseKind::Escape;
  }
  // In a template, an operand or a subscript may lack its conversion to a value.
  const bool isValue =
      operation.kind != OO_None || isa_and_nonnull<ImplicitCastExpr, ArraySubscriptExpr>(user);
  const QualType type = cast<Expr>(part)->IgnoreParenImpCasts()->getType();
  return isValue && !type->isArrayType() ? UseKind::Read : UseKind::Escape;
}

std::optional<Update> updateOf(ArrayRef<const Stmt *> path, const ASTContext &context) {
  if (const auto *branch = dyn_cast<IfStmt>(path.back())) {
    return guardedExtremum(*branch, context);
  }
  const Operation operation = operationOf(path.back());
  // An atomic function gives the old value, as only `x++` does.
  if (!operation.changesLeft() || (!operation.isPostfix && !isResultDropped(path))) {
    return std::nullopt;
  }
  if (operation.kind == OO_Equal) {
    return assignedUpdate(operation, context);
  }
  const std::optional<Change> change = changeOf(operation.kind);
  return change ? std::optional(Update{*change, operation.left, operation.right}) : std::nullopt;
}

} // namespace smemlint::checks::syntax
