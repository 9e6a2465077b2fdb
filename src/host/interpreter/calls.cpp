#include "host/interpreter/device_facts.h"
#include "host/interpreter/interpreter.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>

namespace smemlint::host {
namespace {

/// A function that launches nothing and needs more steps than this is taken as unknown code.
constexpr uint64_t kHelperSteps = 30000;
constexpr size_t kMaxCallDepth = 40;
constexpr long kMaxRecursion = 2;
constexpr size_t kFirstArgument = 2;

} // namespace

void Interpreter::run(Function &root, Mode mode, uint64_t steps, const ExternalCall *call) {
  ++runs_;
  mode_ = mode;
  fromMain_ = root.name == "main" && root.owner.empty();
  outerCaller_ = call != nullptr ? call->location : SourceLocation{};
  limit_ = rootLimit_ = steps_ + steps;
  path_ = {.live = true};
  memory_.clearInitial();
  Values arguments;
  for (const Parameter &parameter : code_.parametersOf(root)) {
    arguments.push_back(rootArgument(parameter, arguments.size(), call));
  }
  enter(root, nullptr, terms_.object(), arguments, kVoidType);
}

TermId Interpreter::rootArgument(const Parameter &parameter, uint32_t index,
                                 const ExternalCall *call) {
  const Type &type = *parameter.type;
  const auto unknownObject = [&] {
    const TermId object = terms_.object();
    memory_.forget(path_.heap, object, kVoidType);
    return object;
  };
  const TermId argument = parameter.byAddress ? unknownObject()
                                              : unknownByName(numbers_, terms_, parameter.name,
                                                              type, {.name = parameter.name});
  if (call == nullptr) {
    return argument;
  }
  for (const ExternalCall::Value &given : call->values) {
    if (given.parameter != index) {
      continue;
    }
    const TermId value = terms_.constant(given.value);
    const auto leaf = std::ranges::find(type.leaves, given.offset, &Type::Leaf::offset);
    if (!parameter.byAddress) {
      return type.kind == Type::Kind::Pointer && given.value != 0 ? unknownObject() : value;
    }
    store(terms_.add(argument, given.offset), leaf != type.leaves.end() ? *leaf->type : type,
          value);
  }
  return argument;
}

TermId Interpreter::evaluateCall(const Node &node) {
  Values operands;
  for (const Node *child : node.children) {
    operands.push_back(evaluate(child));
  }
  if (!path_.live) {
    return kNothing;
  }
  return dispatch(operands[0], {node, operands[1], std::span(operands).subspan(kFirstArgument)});
}

TermId Interpreter::dispatch(TermId callee, const Invocation &invocation) {
  if (const Term &term = terms_[callee]; term.is(program::Op::Select) && ++steps_ <= limit_) {
    return branch(
        term.operands[0], [&] { return dispatch(term.operands[1], invocation); },
        [&] { return dispatch(term.operands[2], invocation); });
  }
  Function *function = terms_.functionOf(callee);
  return function != nullptr ? call(*function, invocation) : callUnknown(nullptr, invocation);
}

TermId Interpreter::call(Function &function, const Invocation &invocation) {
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
  limit_ = rootLimit_;
  const TermId value = enter(function, invocation.node.origin, invocation.result,
                             invocation.arguments, *invocation.node.type);
  limit_ = std::min(rootLimit_, steps_ + remaining);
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
  if (limit_ < rootLimit_) {
    return enter(function, invocation.node.origin, invocation.result, invocation.arguments,
                 *invocation.node.type);
  }
  Path before = path_;
  const unsigned summaries = summaries_;
  limit_ = std::min(rootLimit_, steps_ + kHelperSteps);
  const TermId value = enter(function, invocation.node.origin, invocation.result,
                             invocation.arguments, *invocation.node.type);
  const bool spent = steps_ > limit_;
  limit_ = rootLimit_;
  if (!spent) {
    // What is left of a loop's result, as in parsing an option, is better named as a whole.
    const bool vague =
        summaries_ != summaries && invocation.node.type->isInteger() && !terms_.constantOf(value);
    return vague ? resultOfUnknown(&function, invocation) : value;
  }
  if (steps_ <= rootLimit_) {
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

TermId Interpreter::callUnknown(Function *function, const Invocation &invocation) {
  ++effects_;
  for (const auto [index, argument] : llvm::enumerate(invocation.arguments)) {
    if (index < 63 && (invocation.node.value >> index & 1) != 0) {
      memory_.forgetReachable(path_.heap, argument);
    }
    if (Function *callback = terms_.functionOf(argument)) {
      forgetGlobalsWritten(callback);
    }
  }
  forgetGlobalsWritten(function != nullptr ? llvm::ArrayRef(function)
                                           : llvm::ArrayRef(code_.functions()));
  if (invocation.result != kNothing) {
    memory_.forget(path_.heap, invocation.result, *invocation.node.type);
    return invocation.result;
  }
  return resultOfUnknown(function, invocation);
}

/// A function that can write through none of its arguments is taken to be a query, such as
/// `tensor.size(0)`: it gives the same unknown for the same arguments.
TermId Interpreter::resultOfUnknown(Function *function, const Invocation &invocation) {
  const Type &type = *invocation.node.type;
  const Source source{invocation.node.origin};
  if (function == nullptr || type.kind == Type::Kind::Void) {
    return numbers_.fresh(type, source);
  }
  const bool singleton = type.kind == Type::Kind::Pointer && !function->library;
  if (invocation.node.value != 0 || (invocation.arguments.empty() && !singleton)) {
    return unknownByName(numbers_, terms_, function->name, type, source);
  }
  std::vector<int64_t> key{terms_.function(*function)};
  for (const TermId argument : invocation.arguments) {
    const Contents &contents = memory_.contentsOf(path_.heap, terms_.root(argument));
    key.insert(key.end(), {argument == kNothing ? terms_.object() : argument, contents.generation});
    for (const Cell &cell : contents.cells) {
      key.push_back(cell.value);
    }
  }
  TermId &known = pureResults_[key];
  if (known == kNothing) {
    known = unknownByName(numbers_, terms_, function->name, type, source);
  }
  return known;
}

void Interpreter::forgetGlobalsWritten(llvm::ArrayRef<Function *> functions) {
  llvm::SmallVector<const Function *> pending(functions);
  llvm::SmallDenseSet<const void *> seen;
  while (!pending.empty()) {
    const Function *next = pending.pop_back_val();
    ++steps_;
    for (Global *written : next->writes) {
      if (seen.insert(written).second) {
        memory_.forget(path_.heap, terms_.global(*written), kVoidType);
      }
    }
    llvm::copy_if(next->references, std::back_inserter(pending),
                  [&](const Function *callee) { return seen.insert(callee).second; });
  }
}

void Interpreter::noteExternalCall(Function &function, const Invocation &invocation) {
  if (mode_ > Mode::OtherSites || summarising_) {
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
      note(0, kBoolType, isNonNull(argument, 0));
    } else {
      note(0, type, parameters[index].byAddress ? load(argument, type) : argument);
    }
    for (const Type::Leaf &leaf : type.leaves) {
      note(leaf.offset, *leaf.type, load(terms_.add(argument, leaf.offset), *leaf.type));
    }
  }
  const auto sameCall = [&](const ExternalCall &other) { return other.location == call.location; };
  if (mode_ == Mode::Faithful || llvm::none_of(sightings_.externalCalls, sameCall)) {
    sightings_.add(std::move(call));
  }
}

} // namespace smemlint::host
