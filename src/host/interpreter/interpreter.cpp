#include "host/interpreter/interpreter.h"

#include "host/interpreter/device_facts.h"
#include "host/interpreter/library.h"
#include "smemlint/program/arithmetic.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include <bit>

namespace smemlint::host {

namespace {

using program::Op;

/// Whether a statement ends in a jump or stops the program.
bool leaves(const Node *node) {
  if (node != nullptr && node->kind == Node::Kind::Sequence && !node->children.empty()) {
    return leaves(node->children.back());
  }
  return node != nullptr && (node->kind == Node::Kind::Jump || node->kind == Node::Kind::Stop);
}

} // namespace

TermId Interpreter::evaluate(const Node *node) {
  if (node == nullptr ||
      (!path_.live && node->kind != Kind::Sequence && node->kind != Kind::Label)) {
    return kNothing;
  }
  if (++steps_ > limit_) {
    path_ = {};
    frames_.back().jumps.clear();
    return kNothing;
  }
  switch (node->kind) {
  case Kind::Constant:
    return node->type->kind == Type::Kind::Float ? terms_.real(std::bit_cast<double>(node->value))
                                                 : terms_.constant(node->value);
  case Kind::Opaque:
    return numbers_.fresh(*node->type, {node->origin});
  case Kind::Local:
    return slot(node->value);
  case Kind::Global:
    return global(*node->global);
  case Kind::Function:
    return terms_.function(*node->function);
  case Kind::Allocate:
    return terms_.object();
  case Kind::Binary:
    return evaluateBinary(*node);
  case Kind::Convert:
    return numbers_.convert(evaluate(node->children[0]), *node->children[0]->type, *node->type);
  case Kind::Sequence:
    return evaluateSequence(*node);
  case Kind::If:
    return evaluateIf(*node);
  case Kind::Call:
    return evaluateCall(*node);
  case Kind::Loop:
    evaluateLoop(*node);
    break;
  case Kind::Switch:
    evaluateSwitch(*node);
    break;
  case Kind::Label:
    arrive(node->value);
    break;
  case Kind::Jump:
    jump(node->value, std::exchange(path_, {}));
    break;
  case Kind::Stop:
    path_ = {};
    break;
  case Kind::Launch:
    evaluateLaunch(*node);
    break;
  default:
    return evaluateAccess(*node);
  }
  return kNothing;
}

TermId Interpreter::evaluateAccess(const Node &node) {
  const TermId value = node.children.size() > 1 ? evaluate(node.children[1]) : kNothing;
  const TermId address = evaluate(node.children[0]);
  if (!path_.live) {
    return kNothing;
  }
  switch (node.kind) {
  case Kind::Load: {
    const TermId loaded = memory_.load(path_.heap, address, *node.type, {node.origin, node.name});
    if (Source *source = terms_.sourceOf(loaded); source != nullptr && source->origin == nullptr) {
      source->origin = node.origin;
    }
    return loaded;
  }
  case Kind::Store:
    if (Source *source = terms_.sourceOf(value);
        source != nullptr && source->name.empty() &&
        (source->origin == nullptr || limit_ == rootLimit_)) {
      // A helper's own names for what it is given would mean little to the reader.
      source->name = node.name;
    }
    store(address, *node.type, value);
    break;
  case Kind::Copy:
    memory_.copy(path_.heap, address, value, *node.type, node.origin);
    break;
  case Kind::Zero:
    memory_.zero(path_.heap, address, *node.type);
    break;
  default:
    memory_.forget(path_.heap, address, *node.type);
  }
  return address;
}

TermId Interpreter::evaluateBinary(const Node &node) {
  TermId a = evaluate(node.children[0]);
  TermId b = evaluate(node.children[1]);
  const auto tieToArchitecture = [&](TermId &side, TermId other) {
    const Source *source = terms_.sourceOf(side);
    if (source != nullptr && source->capability && terms_.constantOf(other) > 0) {
      side = terms_.constant(capabilityInUnitOf(terms_[other].value, architecture_));
    }
  };
  if (program::isIntegerComparison(node.op)) {
    tieToArchitecture(a, b);
    tieToArchitecture(b, a);
  }
  return numbers_.binary(node.op, *node.type, a, b);
}

TermId Interpreter::evaluateSequence(const Node &node) {
  TermId value = kNothing;
  for (const Node *child : node.children) {
    if (!path_.live && frames_.back().jumps.empty()) {
      return kNothing;
    }
    value = evaluate(child);
  }
  return value;
}

TermId Interpreter::branch(TermId condition, llvm::function_ref<TermId()> then,
                           llvm::function_ref<TermId()> otherwise) {
  if (!path_.live) {
    return kNothing;
  }
  if (const std::optional<bool> settled = paths_.decide(path_, condition)) {
    return *settled ? then() : otherwise();
  }
  Path other = paths_.fork(path_, condition);
  const TermId first = then();
  std::swap(path_, other);
  const TermId second = otherwise();
  const TermId value = !path_.live   ? first
                       : !other.live ? second
                                     : terms_.select(condition, first, second);
  paths_.join(path_, std::move(other));
  return value;
}

TermId Interpreter::evaluateIf(const Node &node) {
  TermId condition = evaluate(node.children[0]);
  if (const std::optional<int64_t> taken = terms_.constantOf(condition);
      taken && node.value == 1 && speculating() &&
      (leadsToLaunch(node.children[*taken != 0 ? 2 : 1]) ||
       leaves(node.children[*taken != 0 ? 1 : 2]))) {
    condition = unsettle(node.children[0]);
  }
  return branch(
      terms_.truth(condition == kNothing ? numbers_.fresh(kBoolType) : condition),
      [&] { return evaluate(node.children[1]); }, [&] { return evaluate(node.children[2]); });
}

void Interpreter::evaluateSwitch(const Node &node) {
  TermId value = evaluate(node.children[0]);
  if (value == kNothing || (speculating() && terms_.constantOf(value))) {
    value = unsettle(node.children[0]);
  }
  for (const Node *item : llvm::drop_begin(node.children, 2)) {
    const TermId lowest = evaluate(item->children[0]);
    const TermId highest = evaluate(item->children[1]);
    const auto compare = [&](Op op, TermId a, TermId b) {
      return numbers_.binary(op, kBoolType, a, b);
    };
    const TermId matches = lowest == highest
                               ? compare(Op::Eq, value, lowest)
                               : terms_.apply(Op::And, compare(Op::SLe, lowest, value),
                                              compare(Op::SLe, value, highest));
    branch(matches, [&] { return evaluate(item); }, [] { return kNothing; });
  }
  evaluate(node.children[1]);
}

void Interpreter::jump(int64_t label, Path path) {
  if (path.live) {
    frames_.back().jumps.emplace_back(label, std::move(path));
  }
}

void Interpreter::arrive(int64_t label) {
  // The latest first: it shares the most guards with the current path.
  auto &jumps = frames_.back().jumps;
  for (auto &[target, path] : llvm::reverse(jumps)) {
    if (target == label) {
      paths_.join(path_, std::move(path));
    }
  }
  std::erase_if(jumps, [&](const auto &waiting) { return waiting.first == label; });
}

TermId Interpreter::slot(uint32_t index) {
  TermId &address = frames_.back().slots[index];
  if (address == kNothing) {
    address = terms_.object();
  }
  return address;
}

TermId Interpreter::global(Global &global) {
  const TermId address = terms_.global(global);
  ++effects_;
  if (global.onDevice) {
    memory_.forget(path_.heap, address, kVoidType);
  }
  if (memory_.hasInitial(address)) {
    return address;
  }
  const bool holds = fromMain_ || !global.reassigned;
  memory_.setInitial(address, {.zeroed = holds && global.zeroed});
  if (holds && global.initialised) {
    const Body &body = code_.initialiserOf(global);
    const llvm::SaveAndRestore apart(path_, Path{.live = true});
    frames_.push_back({.slots = std::vector<TermId>(body.slots)});
    evaluate(body.root);
    frames_.pop_back();
    memory_.setInitial(address, memory_.contentsOf(path_.heap, address));
  }
  return address;
}

bool Interpreter::speculating() const { return mode_ == Mode::Speculative && frames_.size() == 1; }

/// Evaluates a settled condition again with its variables unknown, so that a branch that is forced
/// sees the values that lead into it.
TermId Interpreter::unsettle(const Node *node) {
  forgetLocalsRead(node);
  const TermId value = evaluate(node);
  return value == kNothing || terms_.constantOf(value) ? numbers_.fresh(kIntType) : value;
}

void Interpreter::forgetLocalsRead(const Node *node) {
  if (node == nullptr) {
    return;
  }
  if (node->kind == Kind::Load && node->type->isInteger() &&
      terms_.constantOf(evaluate(node)).has_value()) {
    memory_.forget(path_.heap, evaluate(node->children[0]), *node->type);
  }
  for (const Node *child : node->children) {
    forgetLocalsRead(child);
  }
}

bool Interpreter::leadsToLaunch(const Node *node) {
  return node != nullptr &&
         (node->kind == Kind::Launch ||
          (node->function != nullptr && (node->function->launches || node->function->kernel ||
                                         configuresLaunch(node->function->name))) ||
          llvm::any_of(node->children, leadsToLaunch));
}

} // namespace smemlint::host
