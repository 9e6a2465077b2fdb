#include "host/ast/translator.h"

namespace smemlint::host {
namespace {

using llvm::dyn_cast;

const clang::CXXMethodDecl *callOperatorOf(clang::QualType type) {
  const clang::CXXRecordDecl *record = type.isNull() ? nullptr : type->getAsCXXRecordDecl();
  return record != nullptr && record->isLambda() ? record->getLambdaCallOperator() : nullptr;
}

/// The signature of a `std::function`; null for any other type.
const clang::FunctionProtoType *signatureOf(clang::QualType type) {
  const auto *holder = llvm::dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(
      type.isNull() ? nullptr : type->getAsCXXRecordDecl());
  return holder != nullptr && holder->isInStdNamespace() && nameOf(*holder) == "function"
             ? holder->getTemplateArgs()[0].getAsType()->getAs<clang::FunctionProtoType>()
             : nullptr;
}

/// A container's accessors have non-const overloads that leave the container as it is.
bool onlyExposesElements(const Function &method) {
  static constexpr std::array<std::string_view, 8> kAccessors{"[]", "data",  "begin", "end",
                                                              "at", "front", "back",  "get"};
  return method.library && !method.owner.empty() && llvm::is_contained(kAccessors, method.name);
}

bool isEmpty(const Type &type) {
  return type.kind == Type::Kind::Aggregate && type.leaves.empty() && !type.partial;
}

bool holdsPointer(const Type &type) {
  return type.kind == Type::Kind::Pointer || llvm::any_of(type.leaves, [](const Type::Leaf &leaf) {
           return leaf.type->kind == Type::Kind::Pointer;
         });
}

bool isDispatched(const clang::CallExpr &expr) {
  const auto *method = llvm::dyn_cast_or_null<clang::CXXMethodDecl>(expr.getDirectCallee());
  const auto *member = dyn_cast<clang::MemberExpr>(expr.getCallee()->IgnoreParens());
  return method != nullptr && method->isVirtual() && !method->getParent()->isEffectivelyFinal() &&
         (member == nullptr || !member->hasQualifier());
}

} // namespace

const Node *Translator::call(const clang::CallExpr &expr, const Node *result) {
  const clang::FunctionDecl *target = expr.getDirectCallee();
  llvm::SmallVector<const Expr *> arguments(expr.arguments());
  if (const auto *onObject = dyn_cast<clang::CXXMemberCallExpr>(&expr)) {
    const Expr *object = onObject->getImplicitObjectArgument();
    if (object == nullptr) {
      return recover(expr);
    }
    arguments.insert(arguments.begin(), object);
  }
  if (const Node *special =
          target != nullptr ? specialCall(expr, *target, arguments, result) : nullptr) {
    return special;
  }
  Node *node = startCall(typeOf(expr), callee(expr), result, nullptr);
  node->origin = &expr;
  node->value =
      static_cast<int64_t>(target == nullptr ? apiByType(expr.getCallee()->getType()) : Api::None);
  finishCall(node, arguments);
  return target != nullptr && target->isNoReturn() ? sequence({node, make(Kind::Stop, &kVoidType)})
                                                   : node;
}

const Node *Translator::callee(const clang::CallExpr &expr) {
  const clang::FunctionDecl *target = expr.getDirectCallee();
  if (!isDispatched(expr)) {
    return target != nullptr ? functionNode(*target) : expression(expr.getCallee());
  }
  Node *node = make(Kind::Overrider, &kPointerType);
  node->function = &code_.functionOf(*target);
  return node;
}

const Node *Translator::specialCall(const clang::CallExpr &expr, const clang::FunctionDecl &target,
                                    llvm::ArrayRef<const Expr *> arguments, const Node *result) {
  const Function &function = code_.functionOf(target);
  if (target.isTrivial() && function.name == "=") {
    Node *copy = make(Kind::Copy, code_.typeOf(expr.getType()),
                      {expression(arguments[0]), expression(arguments[1])});
    copy->origin = arguments[1];
    return convert(copy, &kPointerType);
  }
  const auto isOnlyRead = [&](const Expr *argument) {
    const Type &type = *code_.typeOf(argument->getType());
    return isEmpty(type) || (!argument->HasSideEffects(context_) && !holdsPointer(type) &&
                             (argument->isPRValue() || argument->getType().isConstQualified()));
  };
  // Libraries such as CuTe compute much with types alone.
  if (result != nullptr && target.isConstexpr() && isEmpty(*typeOf(expr)) && !function.launches &&
      function.writes.empty() && llvm::all_of(arguments, isOnlyRead)) {
    Nodes effects;
    for (const Expr *argument : arguments) {
      effects.push_back(argument->HasSideEffects(context_) ? expression(argument) : nullptr);
    }
    return sequence(std::move(effects));
  }
  if (!function.library || arguments.empty()) {
    return nullptr;
  }
  if (function.name == "__builtin_assume") {
    return choice(&kVoidType, arguments[0], nullptr, make(Kind::Stop, &kVoidType));
  }
  if (function.name == "call_once" && arguments.size() == 2 &&
      callOperatorOf(arguments[1]->getType()) != nullptr) {
    const Node *done = expression(arguments[0]);
    const Node *once = startCall(&kVoidType, functionNode(*callOperatorOf(arguments[1]->getType())),
                                 nullptr, expression(arguments[1]));
    return make(
        Kind::If, &kVoidType,
        {load(done, &kIntType), nullptr, sequence({once, store(done, constant(1, &kIntType))})});
  }
  if (function.owner != "function" || signatureOf(arguments[0]->getType()) == nullptr) {
    return nullptr;
  }
  const Node *saved = temporary();
  const Node *holder = load(saved, &kPointerType);
  const Node *use = function.name == "()"
                        ? callBound(holder, typeOf(expr), result, arguments.drop_front(), &expr)
                    : function.name == "="
                        ? sequence({bind(holder, arguments[0]->getType(), *arguments[1]), holder})
                    : llvm::isa<clang::CXXConversionDecl>(target)
                        ? convert(load(holder, &kPointerType), &kBoolType)
                        : nullptr;
  return use != nullptr ? sequence({store(saved, expression(arguments[0])), use}) : nullptr;
}

Node *Translator::startCall(const Type *type, const Node *target, const Node *result,
                            const Node *object) {
  Node *node = make(Kind::Call, type, {target, result});
  if (object != nullptr) {
    node->children.push_back(object);
    node->written.push_back(&kVoidType);
  }
  return node;
}

const Node *Translator::finishCall(Node *node, llvm::ArrayRef<const Expr *> arguments) {
  const Function *target = node->children.front()->function;
  const bool opaque = target == nullptr || !target->followable;
  for (const Expr *argument : arguments) {
    const Node *value = expression(argument);
    node->children.push_back(opaque ? callback(value, argument->getType()) : value);
    node->written.push_back(writtenThrough(*argument, target));
  }
  return node;
}

const Type *Translator::writtenThrough(const Expr &argument, const Function *target) {
  const clang::QualType type = argument.getType();
  if (argument.isTypeDependent() || callOperatorOf(type) != nullptr ||
      (target != nullptr && onlyExposesElements(*target))) {
    return nullptr;
  }
  // The user's code may cast a base to the class that derives from it.
  const auto extentOf = [&](const Expr &object) {
    const bool sliced =
        object.getType()->isRecordType() &&
        !context_.hasSameUnqualifiedType(object.IgnoreParenCasts()->getType(), object.getType());
    return sliced && (target == nullptr || !target->library) ? &kVoidType
                                                             : code_.typeOf(object.getType());
  };
  if (argument.isGLValue()) {
    return type.isConstQualified() ? nullptr : extentOf(argument);
  }
  if (!type->isPointerType()) {
    // An iterator or a view leads to what it points to.
    const Type *copy = code_.typeOf(type);
    return holdsPointer(*copy) ? copy : nullptr;
  }
  if (type->getPointeeType().isConstQualified()) {
    return nullptr;
  }
  const auto *addressOf = dyn_cast<clang::UnaryOperator>(argument.IgnoreParenCasts());
  const bool ofOneObject =
      addressOf != nullptr && addressOf->getOpcode() == clang::UO_AddrOf &&
      llvm::isa<clang::DeclRefExpr, clang::MemberExpr>(addressOf->getSubExpr()->IgnoreParens());
  return ofOneObject ? extentOf(*addressOf->getSubExpr()) : &kVoidType;
}

const Node *Translator::bind(const Node *address, clang::QualType holder, const Expr &callable) {
  const clang::QualType type = callable.getType();
  const Type *holderType = code_.typeOf(holder);
  if (context_.hasSameUnqualifiedType(type, holder)) {
    return make(Kind::Copy, holderType, {address, expression(&callable)});
  }
  const clang::CXXMethodDecl *method = callOperatorOf(type);
  const clang::QualType called = method != nullptr       ? method->getType()
                                 : type->isPointerType() ? type->getPointeeType()
                                                         : type;
  const auto *signature = called->getAs<clang::FunctionProtoType>();
  const clang::FunctionProtoType *wanted = signatureOf(holder);
  const auto same = [&](clang::QualType a, clang::QualType b) {
    return context_.hasSameType(a, b);
  };
  if (signature == nullptr || wanted == nullptr ||
      !llvm::equal(signature->param_types(), wanted->param_types(), same) ||
      !(wanted->getReturnType()->isVoidType()
            ? !signature->getReturnType()->isRecordType()
            : same(signature->getReturnType(), wanted->getReturnType()))) {
    return sequence(
        {callback(expression(&callable), type), make(Kind::Forget, holderType, {address})});
  }
  const Node *object = offset(address, kBoundObject);
  if (method == nullptr) {
    return sequence({store(address, convert(operand(&callable), &kPointerType)),
                     store(object, constant(0, &kPointerType))});
  }
  const Node *target = functionNode(*method);
  target->function->addressTaken = true;
  return sequence(
      {store(address, target),
       store(object, convert(make(Kind::Copy, code_.typeOf(type),
                                  {make(Kind::Allocate, &kPointerType), expression(&callable)}),
                             &kPointerType))});
}

/// Arguments that are left out are unknown.
const Node *Translator::callBound(const Node *holder, const Type *type, const Node *result,
                                  llvm::ArrayRef<const Expr *> arguments, const Expr *origin) {
  const Node *object = load(offset(holder, kBoundObject), &kPointerType);
  Node *plain = startCall(type, load(holder, &kPointerType), result, nullptr);
  finishCall(plain, arguments);
  Node *onObject = startCall(type, plain->children.front(), result, object);
  llvm::append_range(onObject->children, llvm::drop_begin(plain->children, 2));
  llvm::append_range(onObject->written, plain->written);
  plain->origin = onObject->origin = origin;
  return make(Kind::If, type, {convert(object, &kBoolType), onObject, plain});
}

/// What is handed to code that is not followed may be called any number of times.
const Node *Translator::callback(const Node *callable, clang::QualType type) {
  const clang::CXXMethodDecl *method = callOperatorOf(type);
  if (method == nullptr && signatureOf(type) == nullptr) {
    return callable;
  }
  const Node *saved = temporary();
  const Node *address = load(saved, &kPointerType);
  const int64_t end = nextLabel_++;
  const Node *test =
      make(Kind::If, &kVoidType, {make(Kind::Opaque, &kBoolType), nullptr, jump(end)});
  const Node *body = method != nullptr
                         ? startCall(&kVoidType, functionNode(*method), nullptr, address)
                         : callBound(address, &kVoidType, nullptr, {}, nullptr);
  return sequence({store(saved, convert(callable, &kPointerType)),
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
