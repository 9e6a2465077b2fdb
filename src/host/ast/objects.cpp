#include "host/ast/translator.h"

#include <llvm/Support/SaveAndRestore.h>

namespace smemlint::host {
namespace {

using llvm::dyn_cast;

constexpr size_t kMaxListItems = 128;
constexpr size_t kFirstArgument = 2;

const clang::CXXMethodDecl *callOperatorOf(clang::QualType type) {
  const clang::CXXRecordDecl *record = type.isNull() ? nullptr : type->getAsCXXRecordDecl();
  return record != nullptr && record->isLambda() ? record->getLambdaCallOperator() : nullptr;
}

bool isWritable(const clang::Expr &argument) {
  const clang::QualType type = argument.getType();
  if (argument.isGLValue()) {
    return !type.isConstQualified() && callOperatorOf(type) == nullptr;
  }
  return type->isPointerType() && !type->getPointeeType().isConstQualified();
}

/// A container's accessors have non-const overloads that leave the container as it is.
bool onlyExposesElements(const clang::CXXMethodDecl &method, std::string_view name) {
  const clang::OverloadedOperatorKind op = method.getOverloadedOperator();
  return op == clang::OO_Subscript || name == "data" || name == "begin" || name == "end" ||
         name == "at" || name == "front" || name == "back";
}

} // namespace

const Node *Translator::initialise(const Node *address, const Expr *expr, std::string_view name) {
  if (typeOf(*expr)->kind == Type::Kind::Aggregate && !expr->isTypeDependent()) {
    return initialiseAggregate(address, *unwrap(expr));
  }
  const Node *value = expression(expr);
  if (expr->isTypeDependent() || value->type->kind == Type::Kind::Void) {
    return sequence({value, make(Kind::Forget, &kVoidType, {address})});
  }
  return store(address, convert(value, typeOf(*expr)), name);
}

const Node *Translator::initialiseAggregate(const Node *address, const Expr &expr) {
  const Type *type = typeOf(expr);
  if (const auto *construction = dyn_cast<clang::CXXConstructExpr>(&expr)) {
    return construct(address, *construction);
  }
  if (const auto *invocation = dyn_cast<clang::CallExpr>(&expr)) {
    return call(*invocation, address);
  }
  if (const auto *list = dyn_cast<clang::InitListExpr>(&expr)) {
    return initialiseList(address, expr, list->inits());
  }
  if (const auto *list = dyn_cast<clang::CXXParenListInitExpr>(&expr)) {
    return initialiseList(address, expr, list->getInitExprs());
  }
  if (const auto *lambda = dyn_cast<clang::LambdaExpr>(&expr)) {
    return closure(address, *lambda);
  }
  if (const auto *conversion = dyn_cast<clang::CastExpr>(&expr);
      conversion != nullptr && typeOf(*conversion->getSubExpr()) == type) {
    return initialise(address, conversion->getSubExpr());
  }
  if (const auto *literal = dyn_cast<clang::CompoundLiteralExpr>(&expr)) {
    return initialise(address, literal->getInitializer());
  }
  if (const auto *fallback = dyn_cast<clang::CXXDefaultInitExpr>(&expr)) {
    return memberDefault(address, *fallback);
  }
  if (const auto *choice = dyn_cast<clang::ConditionalOperator>(&expr)) {
    return make(Kind::If, &kVoidType,
                {condition(choice->getCond()), initialise(address, choice->getTrueExpr()),
                 initialise(address, choice->getFalseExpr())});
  }
  if (const auto *view = dyn_cast<clang::CXXStdInitializerListExpr>(&expr)) {
    const auto *array = context_.getAsConstantArrayType(view->getSubExpr()->getType());
    const auto count = static_cast<int64_t>(array != nullptr ? array->getZExtSize() : 0);
    return sequence({store(address, expression(view->getSubExpr())),
                     store(offset(address, kPointerType.bytes), constant(count, &kSizeType))});
  }
  return make(llvm::isa<clang::ImplicitValueInitExpr>(expr) ? Kind::Zero : Kind::Forget, type,
              {address});
}

const Node *Translator::initialiseList(const Node *address, const Expr &list,
                                       llvm::ArrayRef<Expr *> items) {
  const Type *type = typeOf(list);
  const clang::CXXRecordDecl *record = list.getType()->getAsCXXRecordDecl();
  if (items.size() > kMaxListItems || llvm::is_contained(items, nullptr) ||
      (record != nullptr && record->isUnion())) {
    return make(Kind::Forget, type, {address});
  }
  Nodes steps;
  if (record == nullptr) {
    const auto *braces = dyn_cast<clang::InitListExpr>(&list);
    const Expr *filler = braces != nullptr ? braces->getArrayFiller() : nullptr;
    if (braces == nullptr || filler != nullptr) {
      const bool zeros = llvm::isa_and_nonnull<clang::ImplicitValueInitExpr>(filler);
      steps.push_back(make(zeros ? Kind::Zero : Kind::Forget, type, {address}));
    }
    int64_t at = 0;
    for (const Expr *item : items) {
      steps.push_back(initialise(offset(address, at), item));
      at += typeOf(*item)->bytes;
    }
    return sequence(std::move(steps));
  }
  const llvm::SaveAndRestore listing(list_, address);
  Nodes places;
  for (const clang::CXXBaseSpecifier &base : record->bases()) {
    places.push_back(baseOf(address, record, base.getType()->getAsCXXRecordDecl()));
  }
  for (const clang::FieldDecl *part : record->fields()) {
    if (!part->isUnnamedBitField()) {
      places.push_back(field(address, *part));
    }
  }
  for (const auto [place, item] : llvm::zip(places, items)) {
    steps.push_back(initialise(place, item));
  }
  return sequence(std::move(steps));
}

const Node *Translator::memberDefault(const Node *address, const clang::CXXDefaultInitExpr &expr) {
  const llvm::SaveAndRestore inside(listed_, list_);
  return address != nullptr ? initialise(address, expr.getExpr()) : expression(expr.getExpr());
}

const Node *Translator::construct(const Node *address, const clang::CXXConstructExpr &expr) {
  const clang::CXXConstructorDecl &constructor = *expr.getConstructor();
  const Type *type = typeOf(expr);
  if (constructor.isCopyOrMoveConstructor() && constructor.isTrivial()) {
    Node *copy = make(Kind::Copy, type, {address, expression(expr.getArg(0))});
    copy->origin = expr.getArg(0);
    return copy;
  }
  const Node *cleared =
      make(expr.requiresZeroInitialization() ? Kind::Zero : Kind::Forget, type, {address});
  if (constructor.isTrivial() || expr.getType()->isArrayType()) {
    return cleared;
  }
  Node *node = make(Kind::Call, &kVoidType, {functionNode(constructor), nullptr, address}, 1);
  node->origin = &expr;
  const bool whole = expr.getConstructionKind() == clang::CXXConstructionKind::Complete;
  return sequence(
      {whole ? cleared : nullptr, finishCall(node, {expr.getArgs(), expr.getNumArgs()})});
}

const Node *Translator::closure(const Node *address, const clang::LambdaExpr &expr) {
  Nodes steps;
  for (const auto [capture, value] :
       llvm::zip(expr.getLambdaClass()->fields(), expr.capture_inits())) {
    if (value != nullptr) {
      steps.push_back(initialise(field(address, *capture), value));
    }
  }
  return sequence(std::move(steps));
}

const Node *Translator::allocate(const clang::CXXNewExpr &expr) {
  const Node *saved = temporary();
  const Node *address = load(saved, &kPointerType);
  const bool filled = !expr.isArray() && expr.hasInitializer();
  return sequence({store(saved, make(Kind::Allocate, &kPointerType)),
                   filled ? initialise(address, expr.getInitializer()) : nullptr, address});
}

const Node *Translator::functionNode(const clang::FunctionDecl &function) {
  Node *node = make(Kind::Function, &kPointerType);
  node->function = &code_.functionOf(function);
  return node;
}

const Node *Translator::call(const clang::CallExpr &expr, const Node *result) {
  const clang::FunctionDecl *callee = expr.getDirectCallee();
  if (callee != nullptr && callee->isNoReturn()) {
    return make(Kind::Stop, &kVoidType);
  }
  llvm::SmallVector<const Expr *> arguments(expr.arguments());
  const auto *method = llvm::dyn_cast_or_null<clang::CXXMethodDecl>(callee);
  if (const auto *onObject = dyn_cast<clang::CXXMemberCallExpr>(&expr)) {
    const Expr *object = onObject->getImplicitObjectArgument();
    if (object == nullptr) {
      return unknown(expr);
    }
    arguments.insert(arguments.begin(), object);
  }
  if (method != nullptr && method->isTrivial() &&
      method->getOverloadedOperator() == clang::OO_Equal) {
    Node *copy = make(Kind::Copy, code_.typeOf(expr.getType()),
                      {expression(arguments[0]), expression(arguments[1])});
    copy->origin = arguments[1];
    return convert(copy, &kPointerType);
  }
  const bool dispatched = method != nullptr && method->isVirtual();
  const Node *target = dispatched          ? make(Kind::Opaque, &kPointerType)
                       : callee != nullptr ? functionNode(*callee)
                                           : expression(expr.getCallee());
  Node *node = make(Kind::Call, typeOf(expr), {target, result});
  node->origin = &expr;
  const Node *finished = finishCall(node, arguments);
  if (method != nullptr && !dispatched && target->function->library &&
      onlyExposesElements(*method, target->function->name)) {
    node->value = 0;
  }
  return finished;
}

const Node *Translator::finishCall(Node *node, llvm::ArrayRef<const Expr *> arguments) {
  const Function *callee = node->children.front()->function;
  const bool opaque = callee == nullptr || !callee->followable;
  for (const Expr *argument : arguments) {
    const size_t index = node->children.size() - kFirstArgument;
    if (index < 63 && isWritable(*argument)) {
      node->value |= int64_t{1} << index;
    }
    const Node *value = expression(argument);
    node->children.push_back(opaque ? callback(value, argument->getType()) : value);
  }
  return node;
}

/// A lambda that is handed to code that is not followed may be called any number of times.
const Node *Translator::callback(const Node *closure, clang::QualType type) {
  const clang::CXXMethodDecl *method = callOperatorOf(type);
  if (method == nullptr) {
    return closure;
  }
  const Node *saved = temporary();
  const Node *address = load(saved, &kPointerType);
  const int64_t end = nextLabel_++;
  const Node *test =
      make(Kind::If, &kVoidType, {make(Kind::Opaque, &kBoolType), nullptr, jump(end)});
  const Node *body = make(Kind::Call, &kVoidType, {functionNode(*method), nullptr, address}, 1);
  return sequence({store(saved, convert(closure, &kPointerType)),
                   make(Kind::Loop, &kVoidType, {test, body}, end), label(end), address});
}

/// After an error in the configuration, an integer is not converted to `dim3`.
const Node *Translator::shape(const Expr *expr) {
  if (expr->isTypeDependent() || !expr->getType()->isIntegerType()) {
    Node *node = expr->getType()->isRecordType()
                     ? make(Kind::Sequence, &kPointerType, {expression(expr)})
                     : make(Kind::Opaque, &kPointerType);
    node->origin = expr;
    return node;
  }
  const Node *address = temporary();
  const Node *one = constant(1, &kUnsignedType);
  const int64_t stride = kUnsignedType.bytes;
  return sequence({store(address, convert(operand(expr), &kUnsignedType)),
                   store(offset(address, stride), one), store(offset(address, 2 * stride), one),
                   address});
}

const Node *Translator::launch(const clang::CUDAKernelCallExpr &expr) {
  const llvm::ArrayRef<const Expr *> config = configurationOf(expr);
  if (config.size() < 2) {
    return recover(expr);
  }
  const Node *bytes = config.size() > 2 ? operand(config[2]) : constant(0);
  Nodes parts{operand(expr.getCallee()), shape(config[0]), shape(config[1]),
              convert(bytes, &kSizeType)};
  for (const Expr *argument : expr.arguments()) {
    parts.push_back(argument->isTypeDependent() ? nullptr : operand(argument));
  }
  Node *node = make(Kind::Launch, &kVoidType, std::move(parts));
  node->origin = &expr;
  return node;
}

} // namespace smemlint::host
