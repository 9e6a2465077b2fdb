#include "host/ast/translator.h"

#include <llvm/Support/SaveAndRestore.h>

namespace smemlint::host {
namespace {

using llvm::dyn_cast;

constexpr size_t kMaxListItems = 128;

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
  if (const auto *copy = dyn_cast<clang::ArrayInitLoopExpr>(&expr);
      copy != nullptr && !type->ownsMemory) {
    return make(Kind::Copy, type, {address, expression(copy->getCommonExpr()->getSourceExpr())});
  }
  if (const auto *literal = dyn_cast<clang::CompoundLiteralExpr>(&expr)) {
    return initialise(address, literal->getInitializer());
  }
  if (const auto *fallback = dyn_cast<clang::CXXDefaultInitExpr>(&expr)) {
    return memberDefault(address, *fallback);
  }
  if (const auto *either = dyn_cast<clang::ConditionalOperator>(&expr)) {
    return choice(&kVoidType, either->getCond(), initialise(address, either->getTrueExpr()),
                  initialise(address, either->getFalseExpr()));
  }
  if (const auto *comma = dyn_cast<clang::BinaryOperator>(&expr);
      comma != nullptr && comma->isCommaOp()) {
    return sequence({expression(comma->getLHS()), initialise(address, comma->getRHS())});
  }
  if (const auto *folded = dyn_cast<clang::ConstantExpr>(&expr)) {
    return initialise(address, folded->getSubExpr());
  }
  if (const auto *view = dyn_cast<clang::CXXStdInitializerListExpr>(&expr)) {
    const auto *array = context_.getAsConstantArrayType(view->getSubExpr()->getType());
    const auto count = static_cast<int64_t>(array != nullptr ? array->getZExtSize() : 0);
    return sequence({store(address, expression(view->getSubExpr())),
                     store(offset(address, kPointerType.bytes), constant(count, &kSizeType))});
  }
  if (llvm::isa<clang::ImplicitValueInitExpr>(expr)) {
    return make(Kind::Zero, type, {address});
  }
  const auto *block = dyn_cast<clang::StmtExpr>(&expr);
  return sequence({block != nullptr ? statement(block->getSubStmt()) : nullptr,
                   make(Kind::Forget, type, {address})});
}

const Node *Translator::initialiseList(const Node *address, const Expr &list,
                                       llvm::ArrayRef<Expr *> items) {
  const Type *type = typeOf(list);
  const clang::CXXRecordDecl *record = list.getType()->getAsCXXRecordDecl();
  if (items.size() > kMaxListItems || llvm::is_contained(items, nullptr) ||
      type->name == "CUtensorMap_st") {
    return make(Kind::Forget, type, {address});
  }
  if (record != nullptr && record->isUnion()) {
    return sequence({make(items.empty() ? Kind::Zero : Kind::Forget, type, {address}),
                     items.size() == 1 ? initialise(address, items.front()) : nullptr});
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
  if (llvm::any_of(record->fields(), std::mem_fn(&clang::FieldDecl::isBitField))) {
    steps.push_back(make(Kind::Zero, type, {address}));
  }
  for (const auto [base, item] : llvm::zip(record->bases(), items)) {
    steps.push_back(
        initialise(baseOf(address, record, base.getType()->getAsCXXRecordDecl()), item));
  }
  size_t next = record->getNumBases();
  for (const clang::FieldDecl *part : record->fields()) {
    if (part->isUnnamedBitField() || next >= items.size()) {
      continue;
    }
    const Expr *item = items[next++];
    const std::optional<Bits> bits = part->isBitField() ? bitsOf(*part) : std::nullopt;
    steps.push_back(bits ? storeBits(address, *bits, operand(item))
                         : initialise(field(address, *part), item));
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
  if (type->name == "function" && !type->leaves.empty()) {
    return expr.getNumArgs() == 1 ? bind(address, expr.getType(), *expr.getArg(0))
                                  : make(Kind::Zero, type, {address});
  }
  const Node *cleared =
      make(expr.requiresZeroInitialization() ? Kind::Zero : Kind::Forget, type, {address});
  if (constructor.isTrivial() || expr.getType()->isArrayType()) {
    return cleared;
  }
  Node *node = startCall(&kVoidType, functionNode(constructor), nullptr, address);
  node->written.front() = type;
  node->origin = &expr;
  const bool whole = expr.getConstructionKind() == clang::CXXConstructionKind::Complete;
  const Node *table = whole && constructor.getParent()->isPolymorphic()
                          ? make(Kind::Store, &kSizeType, {address, functionNode(constructor)})
                          : nullptr;
  return sequence(
      {whole ? cleared : nullptr, finishCall(node, {expr.getArgs(), expr.getNumArgs()}), table});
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
  const bool inPlace = expr.getOperatorNew() != nullptr &&
                       expr.getOperatorNew()->isReservedGlobalPlacementOperator();
  return sequence({store(saved, inPlace ? expression(expr.getPlacementArg(0))
                                        : make(Kind::Allocate, &kPointerType)),
                   filled ? initialise(address, expr.getInitializer()) : nullptr, address});
}

const Node *Translator::functionNode(const clang::FunctionDecl &function) {
  Node *node = make(Kind::Function, &kPointerType);
  node->function = &code_.functionOf(function);
  return node;
}

} // namespace smemlint::host
