#include "host/interpreter/interpreter.h"

#include <llvm/ADT/STLExtras.h>

namespace smemlint::host {
namespace {

using program::Op;

constexpr int64_t kMaxFilledElements = 64;

bool isOneOf(std::string_view name, std::initializer_list<std::string_view> names) {
  return llvm::is_contained(names, name);
}

bool isVector(const Type *type) {
  return type != nullptr && type->element != nullptr && type->name == "vector";
}

bool isIterator(const Type *type) {
  return type != nullptr && type->element != nullptr && !isVector(type);
}

} // namespace

std::optional<TermId> Interpreter::callLibrary(Function &function, const Invocation &invocation) {
  const Type &result = *invocation.node.type;
  const std::span<const TermId> arguments = invocation.arguments;
  const std::vector<Parameter> &parameters = code_.parametersOf(function);
  const std::string_view name = function.name;
  if (isVector(function.self)) {
    return changeVector(function, invocation) ? arguments[0] : readVector(function, invocation);
  }
  if (isIterator(function.self) ||
      (function.self == nullptr && parameters.size() == 2 && isIterator(parameters[0].type))) {
    return callIterator(function, invocation);
  }
  if (!function.owner.empty()) {
    return std::nullopt;
  }
  if (arguments.size() == 1 && result.kind == Type::Kind::Pointer &&
      isOneOf(name, {"move", "forward", "addressof", "__addressof"})) {
    return arguments[0];
  }
  if (name.starts_with("getopt") && !arguments.empty() && terms_.constantOf(arguments[0]) == 1) {
    return terms_.constant(-1); // There are no options.
  }
  if (name == "warp_size" && arguments.empty()) {
    return terms_.constant(kWarpSize); // PyTorch's.
  }
  if (name == "swap" && arguments.size() == 2 && parameters[0].byAddress &&
      parameters[0].type->kind != Type::Kind::Aggregate) {
    const Type &type = *parameters[0].type;
    const TermId first = load(arguments[0], type);
    store(arguments[0], type, load(arguments[1], type));
    store(arguments[1], type, first);
    return kNothing;
  }
  if (const std::optional<TermId> address = callOnMemory(name, invocation)) {
    return address;
  }
  if (parameters.size() != arguments.size() || parameters.empty() ||
      llvm::any_of(parameters, [](const Parameter &parameter) { return parameter.byAddress; })) {
    return std::nullopt;
  }
  Values values(arguments.begin(), arguments.end());
  for (const auto [value, parameter] : llvm::zip(values, parameters)) {
    value = numbers_.convert(value, *parameter.type,
                             result.kind == Type::Kind::Float ? result : *parameter.type);
  }
  return numbers_.function(name, result, values, *parameters[0].type);
}

std::optional<TermId> Interpreter::callOnMemory(std::string_view name,
                                                const Invocation &invocation) {
  const std::span<const TermId> arguments = invocation.arguments;
  if (name == "malloc" || name == "calloc") {
    return name == "malloc" ? terms_.object() : memory_.allocate(path_.heap, {.zeroed = true});
  }
  const Type *type = arguments.size() == 3 ? invocation.node.written[0] : nullptr;
  if (type == nullptr || type->kind != Type::Kind::Aggregate ||
      terms_.constantOf(arguments[2]) != type->bytes) {
    return std::nullopt;
  }
  if (name == "memset" && terms_.constantOf(arguments[1]) == 0) {
    memory_.zero(path_.heap, arguments[0], *type);
  } else if (name == "memcpy" || name == "__builtin_memcpy") {
    memory_.copy(path_.heap, arguments[0], arguments[1], *type, nullptr);
  } else {
    return std::nullopt;
  }
  return arguments[0];
}

TermId Interpreter::elementAt(TermId data, TermId index, const Type &element) {
  return terms_.apply(Op::Add, data, terms_.apply(Op::Mul, index, terms_.constant(element.bytes)));
}

std::optional<TermId> Interpreter::readVector(Function &function, const Invocation &invocation) {
  const std::span<const TermId> arguments = invocation.arguments;
  const std::string_view name = function.name;
  const Type &result = *invocation.node.type;
  const Type &element = *function.self->element;
  const Source source{name == "size" ? invocation.node.origin : nullptr};
  const TermId size =
      memory_.load(path_.heap, terms_.add(arguments[0], kVectorSize), kSizeType, source);
  if (name == "size" || name == "empty") {
    return name == "size" ? size : terms_.apply(Op::Eq, size, terms_.constant(0));
  }
  // A vector of bits gives out proxies.
  if (result.kind != Type::Kind::Pointer && !isIterator(&result)) {
    return std::nullopt;
  }
  const TermId index = isOneOf(name, {"data", "front", "begin", "cbegin"}) ? terms_.constant(0)
                       : isOneOf(name, {"end", "cend"})                    ? size
                       : isOneOf(name, {"back", "emplace_back"})           ? terms_.add(size, -1)
                       : isOneOf(name, {"[]", "at"})                       ? arguments[1]
                                                                           : kNothing;
  if (index == kNothing) {
    return std::nullopt;
  }
  const TermId address = elementAt(load(arguments[0], kPointerType), index, element);
  if (invocation.result == kNothing) {
    return address;
  }
  store(invocation.result, kPointerType, address);
  return invocation.result;
}

bool Interpreter::changeVector(Function &function, const Invocation &invocation) {
  const std::span<const TermId> arguments = invocation.arguments;
  const std::string_view name = function.name;
  const Type &element = *function.self->element;
  if (function.constructor || name == "=" || name == "assign") {
    return fillVector(function, invocation);
  }
  if (!isOneOf(name, {"push_back", "emplace_back", "resize", "clear"})) {
    return name == "reserve";
  }
  const TermId sizeAddress = terms_.add(arguments[0], kVectorSize);
  const TermId size = load(sizeAddress, kSizeType);
  const TermId data = load(arguments[0], kPointerType);
  if (name == "resize" || name == "clear") {
    memory_.forget(path_.heap, data, kVoidType);
    store(sizeAddress, kSizeType, name == "clear" ? terms_.constant(0) : arguments[1]);
    return true;
  }
  if (arguments.size() != 2 || function.parameters[1].type != &element || element.ownsMemory) {
    callUnknown(&function, invocation);
  } else if (element.kind == Type::Kind::Aggregate) {
    memory_.copy(path_.heap, elementAt(data, size, element), arguments[1], element, nullptr);
  } else {
    store(elementAt(data, size, element), element, load(arguments[1], element));
  }
  store(sizeAddress, kSizeType, terms_.add(size, 1));
  // `emplace_back` goes on to read the new element.
  return name == "push_back";
}

bool Interpreter::fillVector(Function &function, const Invocation &invocation) {
  const std::span<const TermId> arguments = invocation.arguments;
  const Type &element = *function.self->element;
  const Type *given = arguments.size() > 1 ? function.parameters[1].type : nullptr;
  TermId size = terms_.constant(0);
  TermId data = kNothing;
  if (given == nullptr) {
    data = terms_.object();
  } else if (isVector(given) || given->name == "initializer_list") {
    size = load(terms_.add(arguments[1], kVectorSize), kSizeType);
    data = copyOfElements(load(arguments[1], kPointerType), element);
  } else if (given->isInteger()) {
    const bool repeats = arguments.size() > 2 && function.parameters[2].type == &element;
    const bool scalar = element.kind != Type::Kind::Aggregate;
    const int64_t count = terms_.constantOf(arguments[1]).value_or(INT64_MAX);
    size = arguments[1];
    data = memory_.allocate(path_.heap, {.zeroed = scalar && !repeats});
    if (scalar && repeats && count <= kMaxFilledElements) {
      for (int64_t index = 0; index < count; ++index) {
        store(terms_.add(data, index * element.bytes), element, load(arguments[2], element));
      }
    } else if (repeats || !scalar) {
      memory_.forget(path_.heap, data, kVoidType);
    }
  } else {
    return false;
  }
  store(arguments[0], kPointerType, data);
  store(terms_.add(arguments[0], kVectorSize), kSizeType, size);
  return true;
}

TermId Interpreter::copyOfElements(TermId data, const Type &element) {
  const Origin origin = memory_.originOf(path_.heap, data);
  if (terms_[data].role == Term::Role::Object && !element.ownsMemory) {
    Contents contents = memory_.contentsOf(path_.heap, data);
    contents.given = origin == Origin::Input;
    return memory_.allocate(path_.heap, std::move(contents));
  }
  const TermId copy = terms_.object();
  memory_.forget(path_.heap, copy, kVoidType, origin);
  return copy;
}

/// A vector's iterator holds one pointer.
std::optional<TermId> Interpreter::callIterator(Function &function, const Invocation &invocation) {
  const std::span<const TermId> arguments = invocation.arguments;
  const std::string_view name = function.name;
  const Type &element =
      *(function.self != nullptr ? function.self : function.parameters[0].type)->element;
  const auto point = [&](TermId iterator, TermId address) {
    store(iterator, kPointerType, address);
    return iterator;
  };
  const TermId here = load(arguments[0], kPointerType);
  if (arguments.size() == 2 && isIterator(function.parameters[1].type)) {
    const TermId there = load(arguments[1], kPointerType);
    if (function.constructor) {
      return point(arguments[0], there);
    }
    const Op op = name == "!=" ? Op::Ne : name == "==" ? Op::Eq : Op::SLt;
    return isOneOf(name, {"!=", "==", "<"}) ? std::optional(terms_.apply(op, here, there))
                                            : std::nullopt;
  }
  if (name == "*" || name == "->") {
    return here;
  }
  if (name == "++" || name == "--") {
    const bool postfix = invocation.result != kNothing;
    point(arguments[0], elementAt(here, terms_.constant(name == "++" ? 1 : -1), element));
    return postfix ? point(invocation.result, here) : arguments[0];
  }
  if (arguments.size() != 2 || !isOneOf(name, {"[]", "+", "+="})) {
    return std::nullopt;
  }
  const TermId ahead = elementAt(here, arguments[1], element);
  return name == "[]" ? ahead : point(name == "+" ? invocation.result : arguments[0], ahead);
}

} // namespace smemlint::host
