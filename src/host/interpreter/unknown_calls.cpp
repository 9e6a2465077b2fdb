#include "host/interpreter/interpreter.h"

#include <llvm/ADT/STLExtras.h>

namespace smemlint::host {

bool Interpreter::isInput(TermId value) {
  const Source *source = terms_.sourceOf(value);
  return source != nullptr && source->origin == Origin::Input;
}

/// A pointer from the caller or the driver leads to their code, and any other to this file's.
TermId Interpreter::callThroughUnknown(TermId callee, const Invocation &invocation) {
  if (terms_.constantOf(callee) == 0) {
    path_ = {};
    return kNothing;
  }
  const bool fromElsewhere = isInput(callee) || terms_.isAddress(callee);
  for (Function *candidate : code_.functions()) {
    if (candidate->addressTaken && !fromElsewhere &&
        code_.parametersOf(*candidate).size() == invocation.arguments.size()) {
      skip(*candidate);
    }
  }
  return callUnknown(nullptr, invocation);
}

TermId Interpreter::callUnknown(Function *function, const Invocation &invocation) {
  ++effects_;
  const Origin origin = originOfResults(function, invocation);
  for (size_t index = 0; index < invocation.arguments.size(); ++index) {
    handOver(function, invocation, index);
  }
  for (const auto [argument, written] : llvm::zip(invocation.arguments, invocation.node.written)) {
    if (written != nullptr) {
      memory_.forgetReachable(path_.heap, argument, *written, origin);
    }
  }
  if (function != nullptr) {
    skip(*function);
  }
  if (function == nullptr || !function->library) {
    forgetWhatKernelsWrite();
  }
  if (invocation.result != kNothing) {
    memory_.forget(path_.heap, invocation.result, *invocation.node.type, origin);
    return invocation.result;
  }
  return resultOfUnknown(function, invocation, origin);
}

/// What a library reads from the program's input is input too: a number, the size of a tensor.
Origin Interpreter::originOfResults(const Function *function, const Invocation &invocation) {
  if (commandLine_ != kNothing && llvm::is_contained(invocation.arguments, commandLine_)) {
    return Origin::Input;
  }
  if (function == nullptr || !function->library || function->api != Api::None) {
    return Origin::Opaque;
  }
  const auto pointsToInput = [&](TermId argument) {
    const Source *source = terms_.sourceOf(terms_.root(argument));
    return (source == nullptr || source->isPointer()) &&
           memory_.originOf(path_.heap, argument) == Origin::Input;
  };
  return readsInput(function->name, function->owner) ||
                 llvm::any_of(invocation.arguments, pointsToInput)
             ? Origin::Input
             : Origin::Opaque;
}

/// A function that can write through none of its arguments is taken to be a query, such as
/// `tensor.size(0)`: it gives the same unknown for the same arguments.
TermId Interpreter::resultOfUnknown(Function *function, const Invocation &invocation,
                                    Origin origin) {
  const Type &type = *invocation.node.type;
  const Source source{.expression = invocation.node.origin, .origin = origin, .isResult = true};
  const bool writes =
      llvm::any_of(invocation.node.written, [](const Type *written) { return written != nullptr; });
  if (function == nullptr || type.kind == Type::Kind::Void || writes) {
    return numbers_.fresh(type, source);
  }
  const bool singleton = type.kind == Type::Kind::Pointer && !function->library;
  if (invocation.arguments.empty() && !singleton) {
    return numbers_.fresh(type, source);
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
    known = numbers_.fresh(type, source);
  }
  return known;
}

/// Unknown code may call the functions, and launch the kernels, that an argument leads to.
void Interpreter::handOver(const Function *receiver, const Invocation &invocation, size_t index) {
  const TermId argument = invocation.arguments[index];
  const bool library = receiver != nullptr && receiver->library;
  const Type *written = invocation.node.written[index];
  llvm::SmallVector<TermId> targets = memory_.objectsOf(argument);
  if (written != nullptr || !library) {
    targets.append(
        memory_.reachable(path_.heap, argument, written != nullptr ? *written : kVoidType));
  }
  for (const TermId target : targets) {
    Function *function = terms_.functionOf(target);
    if (function != nullptr && !function->kernel) {
      skip(*function);
    } else if (function != nullptr && !library && entry_->mode == Mode::Faithful) {
      sightings_.gaps.push_back({Gap::Kind::KernelHandedOver, function, invocation.node.origin});
    }
  }
}

/// Accounts for a call that may happen, but is not followed.
void Interpreter::skip(Function &function) {
  if ((function.launches || function.callsForeign) && entry_->mode == Mode::Faithful) {
    sightings_.unfollowed.insert(&function);
  }
  llvm::SmallVector<const Function *> pending{&function};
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

} // namespace smemlint::host
