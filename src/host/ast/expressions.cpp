#include "host/ast/translator.h"

#include <clang/AST/RecordLayout.h>

#include <bit>

namespace smemlint::host {
namespace {

using clang::Stmt;
using llvm::dyn_cast;
using program::Op;

/// Greater-than maps to less-than: the caller swaps the operands.
Op operationOf(clang::BinaryOperatorKind kind, const Type &type) {
  const auto pick = [&](Op forSigned, Op forUnsigned, Op forFloat) {
    return type.kind == Type::Kind::Float      ? forFloat
           : type.kind == Type::Kind::Unsigned ? forUnsigned
                                               : forSigned;
  };
  // clang-format off
  switch (kind) {
  case clang::BO_Add: return pick(Op::Add, Op::Add, Op::FAdd);
  case clang::BO_Sub: return pick(Op::Sub, Op::Sub, Op::FSub);
  case clang::BO_Mul: return pick(Op::Mul, Op::Mul, Op::FMul);
  case clang::BO_Div: return pick(Op::SDiv, Op::UDiv, Op::FDiv);
  case clang::BO_Rem: return pick(Op::SRem, Op::URem, Op::Opaque);
  case clang::BO_Shr: return pick(Op::AShr, Op::LShr, Op::Opaque);
  case clang::BO_Shl: return Op::Shl;
  case clang::BO_And: return Op::And;
  case clang::BO_Or: return Op::Or;
  case clang::BO_Xor: return Op::Xor;
  case clang::BO_LT: case clang::BO_GT: return pick(Op::SLt, Op::ULt, Op::FLt);
  case clang::BO_LE: case clang::BO_GE: return pick(Op::SLe, Op::ULe, Op::FLe);
  case clang::BO_EQ: case clang::BO_NE: return pick(Op::Eq, Op::Eq, Op::FEq);
  default: return Op::Opaque;
  }
  // clang-format on
}

} // namespace

const clang::Expr *Translator::unwrap(const Expr *expr) {
  expr = expr->IgnoreParens();
  const Expr *inner = nullptr;
  if (const auto *full = dyn_cast<clang::ExprWithCleanups>(expr)) {
    inner = full->getSubExpr();
  } else if (const auto *bound = dyn_cast<clang::CXXBindTemporaryExpr>(expr)) {
    inner = bound->getSubExpr();
  } else if (const auto *argument = dyn_cast<clang::CXXDefaultArgExpr>(expr)) {
    inner = argument->getExpr();
  } else if (const auto *parameter = dyn_cast<clang::SubstNonTypeTemplateParmExpr>(expr)) {
    inner = parameter->getReplacement();
  } else if (const auto *rewritten = dyn_cast<clang::CXXRewrittenBinaryOperator>(expr)) {
    inner = rewritten->getSemanticForm();
  } else if (const auto *list = dyn_cast<clang::InitListExpr>(expr)) {
    const bool single = list->isSemanticForm() && list->getNumInits() == 1 &&
                        (list->getType()->isScalarType() || list->isTransparent());
    inner = single ? list->getInit(0) : nullptr;
  }
  return inner != nullptr ? unwrap(inner) : expr;
}

const Node *Translator::expression(const Expr *written) {
  const Expr &expr = *unwrap(written);
  if (const auto *start = dyn_cast<clang::CUDAKernelCallExpr>(&expr)) {
    return launch(*start);
  }
  if (expr.isTypeDependent() || llvm::isa<clang::RecoveryExpr>(expr)) {
    return recover(expr);
  }
  if (typeOf(expr)->kind == Type::Kind::Aggregate) {
    const Node *address = temporary();
    return sequence({initialiseAggregate(address, expr), address});
  }
  if (const auto *conversion = dyn_cast<clang::CastExpr>(&expr)) {
    return cast(*conversion);
  }
  if (const auto *operation = dyn_cast<clang::BinaryOperator>(&expr)) {
    return binaryOperator(*operation);
  }
  if (const auto *invocation = dyn_cast<clang::CallExpr>(&expr)) {
    const clang::FunctionDecl *callee = invocation->getDirectCallee();
    const Node *folded =
        expr.isPRValue() && callee != nullptr && callee->isConstexpr() ? fold(expr) : nullptr;
    return folded != nullptr ? folded : call(*invocation, nullptr);
  }
  return otherExpression(expr);
}

const Node *Translator::otherExpression(const Expr &expr) {
  switch (expr.getStmtClass()) {
  case Stmt::DeclRefExprClass:
    return declaration(*llvm::cast<clang::DeclRefExpr>(expr).getDecl(), expr);
  case Stmt::MemberExprClass:
    return member(llvm::cast<clang::MemberExpr>(expr));
  case Stmt::UnaryOperatorClass:
    return unary(llvm::cast<clang::UnaryOperator>(expr));
  case Stmt::ArraySubscriptExprClass: {
    const auto &subscript = llvm::cast<clang::ArraySubscriptExpr>(expr);
    return arithmetic(clang::BO_Add, subscript.getBase()->getType(),
                      expression(subscript.getBase()), expression(subscript.getIdx()));
  }
  case Stmt::ConditionalOperatorClass: {
    const auto &either = llvm::cast<clang::ConditionalOperator>(expr);
    return choice(typeOf(expr), either.getCond(), expression(either.getTrueExpr()),
                  expression(either.getFalseExpr()));
  }
  case Stmt::MaterializeTemporaryExprClass: {
    const Node *address = temporary();
    const Expr *value = llvm::cast<clang::MaterializeTemporaryExpr>(expr).getSubExpr();
    return sequence({initialise(address, value), address});
  }
  case Stmt::StringLiteralClass:
    return addressOf(code_.literalOf(llvm::cast<clang::StringLiteral>(expr).getBytes()));
  case Stmt::CXXThisExprClass:
    return self();
  case Stmt::CXXDefaultInitExprClass:
    return memberDefault(nullptr, llvm::cast<clang::CXXDefaultInitExpr>(expr));
  case Stmt::CXXNewExprClass:
    return allocate(llvm::cast<clang::CXXNewExpr>(expr));
  case Stmt::CXXThrowExprClass:
    return make(Kind::Throw, &kVoidType);
  case Stmt::StmtExprClass:
    return statement(llvm::cast<clang::StmtExpr>(expr).getSubStmt());
  case Stmt::CXXNullPtrLiteralExprClass:
  case Stmt::ImplicitValueInitExprClass:
  case Stmt::CXXScalarValueInitExprClass:
  case Stmt::InitListExprClass:
    return constant(0, typeOf(expr));
  default:
    const Node *folded = expr.isPRValue() ? fold(expr) : nullptr;
    if (folded != nullptr) {
      return folded;
    }
    const bool changesVariables = !llvm::isa<clang::PseudoObjectExpr, clang::CXXDeleteExpr>(expr) &&
                                  expr.HasSideEffects(context_);
    return changesVariables ? recover(expr) : unknown(expr);
  }
}

const Node *Translator::operand(const Expr *expr) {
  const bool scalar = !expr->isTypeDependent() && expr->getType()->isScalarType();
  return expr->isGLValue() && scalar ? read(*expr) : expression(expr);
}

const Node *Translator::condition(const Expr *expr) { return convert(operand(expr), &kBoolType); }

const Node *Translator::fold(const Expr &expr) {
  const Type *type = code_.typeOf(expr.getType());
  Expr::EvalResult result;
  if ((!type->isInteger() && type->kind != Type::Kind::Float) || expr.isValueDependent() ||
      !expr.EvaluateAsRValue(result, context_) || result.HasSideEffects ||
      code_.differsOnHost(&expr)) {
    return nullptr;
  }
  const Node *value = nullptr;
  if (result.Val.isInt()) {
    const llvm::APSInt &number = result.Val.getInt();
    value = constant(static_cast<int64_t>(number.extOrTrunc(64).getZExtValue()), type);
  } else if (result.Val.isFloat() && type->bytes <= sizeof(double)) {
    value = constant(std::bit_cast<int64_t>(result.Val.getFloat().convertToDouble()), type);
  }
  return value;
}

const Node *Translator::unknown(const Expr &expr) {
  Node *node = make(Kind::Opaque, typeOf(expr));
  node->origin = &expr;
  return node;
}

/// Where Clang could not make sense of an expression, it may have changed any variable in it, and
/// launched any kernel.
const Node *Translator::recover(const Expr &expr) {
  const auto *operation = dyn_cast<clang::BinaryOperator>(&expr);
  const bool onlyReads = (operation != nullptr && !operation->isAssignmentOp()) ||
                         llvm::isa<clang::ConditionalOperator, clang::CastExpr,
                                   clang::ArraySubscriptExpr, clang::InitListExpr>(expr);
  Nodes steps;
  for (const Stmt *child : expr.children()) {
    const auto *part = llvm::dyn_cast_or_null<Expr>(child);
    if (part == nullptr) {
      continue;
    }
    const Node *value = expression(part);
    const clang::QualType type = part->getType();
    if (value->kind == Kind::Function && value->function->kernel) {
      Node *handOver = startCall(&kVoidType, make(Kind::Allocate, &kPointerType), nullptr, value);
      handOver->origin = &expr;
      value = handOver;
    }
    if (!onlyReads && !part->isTypeDependent() && !type.isNull()) {
      if (part->isLValue() && !type.isConstQualified() && !type->isFunctionType()) {
        value = make(Kind::Forget, code_.typeOf(type), {value});
      } else if (part->isPRValue() && type->isPointerType()) {
        value = make(Kind::Forget, &kVoidType, {value});
      }
    }
    steps.push_back(part->isPRValue() ? callback(value, type) : value);
  }
  steps.push_back(unknown(expr));
  return sequence(std::move(steps));
}

bool Translator::isGlobal(const clang::VarDecl &variable) const {
  return variable.hasGlobalStorage() ||
         (!variable.isInvalidDecl() && variable.isUsableInConstantExpressions(context_));
}

const Node *Translator::declaration(const clang::ValueDecl &target, const Expr &expr) {
  if (const Node *address = addresses_.lookup(&target)) {
    return address;
  }
  if (const clang::FieldDecl *capture = captures_.lookup(&target)) {
    const Node *address = field(this_, *capture);
    return capture->getType()->isReferenceType() ? load(address, &kPointerType) : address;
  }
  if (const auto *variable = dyn_cast<clang::VarDecl>(&target); variable && isGlobal(*variable)) {
    const Node *address = addressOf(code_.globalOf(*variable));
    return variable->getType()->isReferenceType() ? load(address, &kPointerType) : address;
  }
  if (const auto *function = dyn_cast<clang::FunctionDecl>(&target)) {
    return functionNode(*function);
  }
  if (const auto *binding = dyn_cast<clang::BindingDecl>(&target);
      binding != nullptr && binding->getBinding() != nullptr) {
    return expression(binding->getBinding());
  }
  const Node *folded = expr.isPRValue() ? fold(expr) : nullptr;
  return folded != nullptr ? folded : unknown(expr);
}

const Node *Translator::self() {
  if (listed_ != nullptr) {
    return listed_;
  }
  if (capturedThis_ == nullptr) {
    return this_ != nullptr ? this_ : make(Kind::Opaque, &kPointerType);
  }
  const Node *address = field(this_, *capturedThis_);
  return capturedThis_->getType()->isPointerType() ? load(address, &kPointerType) : address;
}

const Node *Translator::field(const Node *object, const clang::FieldDecl &member) {
  if (member.isBitField()) {
    return forgetBitField(object, member);
  }
  if (member.isInvalidDecl() || member.getParent()->isInvalidDecl() ||
      member.getParent()->isDependentContext()) {
    return make(Kind::Opaque, &kPointerType);
  }
  return offset(object, static_cast<int64_t>(context_.getFieldOffset(&member) / 8));
}

const Node *Translator::baseOf(const Node *object, const clang::CXXRecordDecl *derived,
                               const clang::CXXRecordDecl *base) {
  if (derived == nullptr || base == nullptr || derived->isInvalidDecl()) {
    return make(Kind::Opaque, &kPointerType);
  }
  return offset(object,
                context_.getASTRecordLayout(derived).getBaseClassOffset(base).getQuantity());
}

const Node *Translator::member(const clang::MemberExpr &expr) {
  const auto *target = dyn_cast<clang::FieldDecl>(expr.getMemberDecl());
  if (target == nullptr) {
    return declaration(*expr.getMemberDecl(), expr);
  }
  const Node *address = field(expression(expr.getBase()), *target);
  if (target->getType()->isReferenceType()) {
    return load(address, &kPointerType);
  }
  return expr.isGLValue() ? address : load(address, typeOf(expr));
}

const Node *Translator::read(const Expr &place) {
  const Expr *inner = unwrap(&place);
  if (place.getType().isConstQualified()) {
    if (const Node *folded = fold(place)) {
      return folded;
    }
  }
  if (const Node *bits = readBitField(*inner)) {
    return bits;
  }
  Node *node = load(expression(inner), code_.typeOf(place.getType()));
  node->origin = inner;
  if (const auto *reference = dyn_cast<clang::DeclRefExpr>(inner)) {
    node->name = nameOf(*reference->getDecl());
  } else if (const auto *selection = dyn_cast<clang::MemberExpr>(inner)) {
    node->name = nameOf(*selection->getMemberDecl());
    const auto *owner = dyn_cast<clang::RecordDecl>(selection->getMemberDecl()->getDeclContext());
    node->value = owner != nullptr && nameOf(*owner) == "cudaDeviceProp" ? 1 : 0;
  }
  return node;
}

const Node *Translator::cast(const clang::CastExpr &expr) {
  switch (expr.getCastKind()) {
  case clang::CK_LValueToRValue:
    return read(*expr.getSubExpr());
  case clang::CK_NullToPointer:
    return constant(0, &kPointerType);
  case clang::CK_DerivedToBase:
  case clang::CK_UncheckedDerivedToBase:
  case clang::CK_BaseToDerived:
    return baseCast(expr);
  case clang::CK_Dynamic:
    return sequence(
        {make(Kind::Forget, &kVoidType, {expression(expr.getSubExpr())}), unknown(expr)});
  case clang::CK_LValueToRValueBitCast:
  case clang::CK_PointerToIntegral:
    return sequence({expression(expr.getSubExpr()), unknown(expr)});
  default:
    return convert(expression(expr.getSubExpr()), typeOf(expr));
  }
}

const Node *Translator::baseCast(const clang::CastExpr &expr) {
  const bool down = expr.getCastKind() == clang::CK_BaseToDerived;
  const clang::QualType whole = down ? expr.getType() : expr.getSubExpr()->getType();
  const clang::CXXRecordDecl *derived =
      whole->isPointerType() ? whole->getPointeeCXXRecordDecl() : whole->getAsCXXRecordDecl();
  const Node *address = expression(expr.getSubExpr());
  const Node *distance = constant(0);
  for (const clang::CXXBaseSpecifier *step : expr.path()) {
    const clang::CXXRecordDecl *base = step->getType()->getAsCXXRecordDecl();
    const Node *&moved = down ? distance : address;
    moved = baseOf(moved, derived, step->isVirtual() ? nullptr : base);
    derived = base;
  }
  return down ? binary(Op::Sub, &kPointerType, address, distance) : address;
}

const Node *Translator::unary(const clang::UnaryOperator &expr) {
  const Expr &inner = *expr.getSubExpr();
  const Type *type = typeOf(expr);
  if (expr.isIncrementDecrementOp()) {
    return update(inner, expr.isIncrementOp() ? clang::BO_Add : clang::BO_Sub, inner.getType(),
                  constant(1, &kIntType), expr.isPostfix());
  }
  switch (expr.getOpcode()) {
  case clang::UO_Minus:
    return arithmetic(clang::BO_Sub, expr.getType(), constant(0, type), expression(&inner));
  case clang::UO_Not:
    // Unknown values do not wrap, so only the type's own bits may be flipped.
    return type->kind == Type::Kind::Unsigned
               ? binary(Op::Xor, type, expression(&inner), convert(constant(-1), type))
               : binary(Op::Sub, type, constant(-1), expression(&inner));
  case clang::UO_LNot:
    return binary(Op::Eq, type, condition(&inner), constant(0));
  default:
    return expression(&inner);
  }
}

const Node *Translator::arithmetic(clang::BinaryOperatorKind kind, clang::QualType left,
                                   const Node *a, const Node *b) {
  const Type *type = code_.typeOf(left);
  const Op op = operationOf(kind, *type);
  if (op == Op::Opaque || type->kind == Type::Kind::Void) {
    return sequence({a, b, make(Kind::Opaque, type)});
  }
  if (clang::BinaryOperator::isComparisonOp(kind)) {
    const bool swapped = kind == clang::BO_GT || kind == clang::BO_GE;
    const Node *result = binary(op, &kBoolType, swapped ? b : a, swapped ? a : b);
    return kind == clang::BO_NE ? binary(Op::Eq, &kBoolType, result, constant(0)) : result;
  }
  if (!left->isPointerType()) {
    return binary(op, type, a, type->kind == Type::Kind::Float ? convert(b, type) : b);
  }
  const Node *stride = constant(std::max(code_.typeOf(left->getPointeeType())->bytes, 1U));
  if (b->type->kind == Type::Kind::Pointer) {
    return binary(Op::SDiv, &kOffsetType, binary(Op::Sub, &kOffsetType, a, b), stride);
  }
  return binary(op, type, a, binary(Op::Mul, &kOffsetType, b, stride));
}

const Node *Translator::update(const Expr &place, clang::BinaryOperatorKind kind,
                               clang::QualType computed, const Node *by, bool givesOld) {
  const Type *type = code_.typeOf(place.getType());
  Nodes steps;
  const Node *address = expression(&place);
  if (address->kind != Kind::Local) {
    const Node *saved = temporary();
    steps.push_back(store(saved, convert(address, &kPointerType)));
    address = load(saved, &kPointerType);
  }
  Node *old = load(address, type);
  old->origin = &place;
  const Node *result = address;
  if (givesOld) {
    const Node *saved = temporary();
    steps.push_back(store(saved, old));
    result = load(saved, type);
  }
  const Node *changed = arithmetic(kind, computed, convert(old, code_.typeOf(computed)), by);
  steps.insert(steps.end(), {store(address, convert(changed, type)), result});
  return sequence(std::move(steps));
}

const Node *Translator::binaryOperator(const clang::BinaryOperator &expr) {
  const Expr *left = expr.getLHS();
  const Expr *right = expr.getRHS();
  if (const auto *compound = dyn_cast<clang::CompoundAssignOperator>(&expr)) {
    return update(*left, clang::BinaryOperator::getOpForCompoundAssignment(expr.getOpcode()),
                  compound->getComputationResultType(), expression(right), false);
  }
  switch (expr.getOpcode()) {
  case clang::BO_Assign: {
    if (const Node *bits = assignBitField(*left, *right)) {
      return bits;
    }
    const auto *variable = dyn_cast<clang::DeclRefExpr>(left);
    return store(expression(left), convert(operand(right), code_.typeOf(left->getType())),
                 variable != nullptr ? nameOf(*variable->getDecl()) : "");
  }
  case clang::BO_Comma:
    return sequence({expression(left), expression(right)});
  case clang::BO_LAnd:
    return choice(&kBoolType, left, condition(right), constant(0));
  case clang::BO_LOr:
    return choice(&kBoolType, left, constant(1), condition(right));
  default:
    if (expr.getOpcode() == clang::BO_Add && right->getType()->isPointerType()) {
      std::swap(left, right);
    }
    return arithmetic(expr.getOpcode(), left->getType(), expression(left), expression(right));
  }
}

} // namespace smemlint::host
