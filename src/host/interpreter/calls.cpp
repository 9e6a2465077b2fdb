#include "host/interpreter/interpreter.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>

namespace smemlint::host {
namespace {

/// A function that launches nothing and needs more steps than this is taken as unknown code.
constexpr uint64_t kHelperSteps = 30000;
constexpr size_t kMaxCallDepth = 80;
constexpr long kMaxRecursion = 2;
constexpr size_t kFirstArgument = 2;

} // namespace

TermId Interpreter::evaluateCall(const Node &node) {
  Values operands;
  for (const Node *child : node.children) {
    operands.push_back(evaluate(child));
  }
  if (!path_.live) {
    return kNothing;
  }
  const Invocation invocation{node, operands[1], std::span(operands).subspan(kFirstArgument)};
  if (node.children[0]->kind == Kind::Overrider) {
    return callVirtual(*node.children[0]->function, invocation);
  }
  if (const auto api = static_cast<Api>(node.value); api != Api::None) {
    callRuntime(api, nullptr, invocation);
    return terms_.constant(0);
  }
  return forEachChoice(operands[0], [&](TermId callee) {
    Function *function = terms_.functionOf(callee);
    return function != nullptr ? call(*function, invocation)
                               : callThroughUnknown(callee, invocation);
  });
}

TermId Interpreter::callVirtual(Function &method, const Invocation &invocation) {
  return forEachChoice(load(invocation.arguments[0], kSizeType), [&](TermId table) {
    const Function *constructor = terms_.functionOf(table);
    Function *target = constructor != nullptr ? code_.overriderOf(method, *constructor) : nullptr;
    if (target != nullptr) {
      return call(*target, invocation);
    }
    skip(method);
    for (Function *candidate : method.references) {
      if (candidate->isVirtual && candidate->name == method.name) {
        skip(*candidate);
      }
    }
    return callUnknown(nullptr, invocation);
  });
}

TermId Interpreter::call(Function &function, const Invocation &invocation) {
  if (function.api != Api::None) {
    callRuntime(function.api, &function, invocation);
    return terms_.constant(0); // Success.
  }
  if (function.library) {
    if (const std::optional<TermId> value = callLibrary(function, invocation)) {
      return *value;
    }
  }
  if (function.foreign) {
    noteExternalCall(function, invocation);
  }
  const long recursion = std::ranges::count(frames_, &function, &Frame::function);
  if (!function.followable || tooCostly_.contains(&function) || frames_.size() >= kMaxCallDepth ||
      (function.launches && recursion >= kMaxRecursion)) {
    return callUnknown(&function, invocation);
  }
  if (!function.launches) {
    return callRemembered(function, invocation);
  }
  // Launches do not count against a helper that was handed the function.
  const uint64_t remaining = limit_ - std::min(limit_, steps_);
  limit_ = entryLimit_;
  const TermId value = enter(function, invocation.node.origin, invocation.result,
                             invocation.arguments, *invocation.node.type);
  limit_ = std::min(entryLimit_, steps_ + remaining);
  return value;
}

/// Tables of settings are often long chains of tests, and are asked the same thing many times.
TermId Interpreter::callRemembered(Function &function, const Invocation &invocation) {
  const auto isConstant = [&](TermId value) { return terms_.constantOf(value).has_value(); };
  const Type &type = *invocation.node.type;
  const bool inPlace = invocation.result != kNothing;
  if (!llvm::all_of(invocation.arguments, isConstant) || (inPlace && type.partial)) {
    return callHelper(function, invocation);
  }
  std::vector<TermId> key(invocation.arguments.begin(), invocation.arguments.end());
  key.push_back(terms_.function(function));
  if (const auto known = constantResults_.find(key); known != constantResults_.end()) {
    for (const auto [leaf, value] : llvm::zip(type.leaves, known->second)) {
      store(terms_.add(invocation.result, leaf.offset), *leaf.type, value);
    }
    return inPlace ? invocation.result : known->second.front();
  }
  const unsigned effects = effects_;
  const TermId result = callHelper(function, invocation);
  Values values(inPlace ? 0 : 1, result);
  for (const Type::Leaf &leaf : type.leaves) {
    values.push_back(load(terms_.add(result, leaf.offset), *leaf.type));
  }
  if (effects_ == effects && path_.live && llvm::all_of(values, isConstant)) {
    constantResults_.emplace(std::move(key), std::move(values));
  }
  return result;
}

TermId Interpreter::callHelper(Function &function, const Invocation &invocation) {
  if (limit_ < entryLimit_) {
    return enter(function, invocation.node.origin, invocation.result, invocation.arguments,
                 *invocation.node.type);
  }
  Path before = path_;
  const unsigned summaries = summaries_;
  const TermId newest = terms_.next();
  limit_ = std::min(entryLimit_, steps_ + kHelperSteps);
  const TermId value = enter(function, invocation.node.origin, invocation.result,
                             invocation.arguments, *invocation.node.type);
  const bool spent = steps_ > limit_;
  limit_ = entryLimit_;
  if (!spent) {
    // What is left of a loop's result, as in parsing an option, is better named as a whole.
    const Origin origin = originOfResults(&function, invocation);
    const bool vague =
        summaries_ != summaries && invocation.node.type->isInteger() && !terms_.constantOf(value) &&
        (origin == Origin::Input || (terms_.sourceOf(value) != nullptr && value >= newest));
    return vague ? resultOfUnknown(&function, invocation, origin) : value;
  }
  if (steps_ <= entryLimit_) {
    tooCostly_.insert(&function);
  }
  path_ = std::move(before);
  return callUnknown(&function, invocation);
}

TermId Interpreter::enter(Function &function, const clang::Stmt *call, TermId result,
                          std::span<const TermId> arguments, const Type &type) {
  const Body &body = code_.bodyOf(function);
  const std::vector<Parameter> &parameters = code_.parametersOf(function);
  frames_.push_back({&function, call, std::vector<TermId>(body.slots)});
  for (size_t index = 0; index < std::min(parameters.size(), arguments.size()); ++index) {
    const Parameter &parameter = parameters[index];
    store(slot(index), parameter.byAddress ? kPointerType : *parameter.type, arguments[index]);
  }
  for (size_t index = arguments.size(); index < parameters.size(); ++index) {
    memory_.forget(path_.heap, slot(index), kVoidType);
  }
  if (result != kNothing) {
    store(slot(parameters.size()), kPointerType, result);
  }
  evaluate(body.root);
  const bool returnsScalar = result == kNothing && type.kind != Type::Kind::Void && path_.live;
  const TermId value = returnsScalar ? load(slot(parameters.size()), type) : result;
  for (const TermId local : llvm::reverse(frames_.back().slots)) {
    Memory::release(path_.heap, local);
  }
  frames_.pop_back();
  if (steps_ <= limit_) {
    finished_.insert(&function);
  }
  return value;
}

void Interpreter::noteExternalCall(Function &function, const Invocation &invocation) {
  if (entry_->mode != Mode::Faithful) {
    return;
  }
  ExternalCall call{code_.symbolOf(function), code_.locationOf(invocation.node.origin)};
  const std::vector<Parameter> &parameters = code_.parametersOf(function);
  for (uint32_t index = 0; index < std::min(parameters.size(), invocation.arguments.size());
       ++index) {
    const auto note = [&](uint32_t offset, const Type &type, TermId value) {
      if (const std::optional<int64_t> known = terms_.constantOf(value);
          known && type.isInteger()) {
        call.values.push_back({index, offset, *known});
      }
    };
    const Type &type = *parameters[index].type;
    const TermId argument = invocation.arguments[index];
    if (type.kind == Type::Kind::Pointer && !parameters[index].byAddress) {
      note(0, kBoolType, isNonNull(argument));
    } else {
      note(0, type, parameters[index].byAddress ? load(argument, type) : argument);
    }
    for (const Type::Leaf &leaf : type.leaves) {
      note(leaf.offset, *leaf.type, load(terms_.add(argument, leaf.offset), *leaf.type));
    }
  }
  sightings_.externalCalls.push_back(std::move(call));
}

} // namespace smemlint::host
