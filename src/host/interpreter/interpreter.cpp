#include "host/interpreter/interpreter.h"

#include "host/interpreter/syntax.h"
#include "smemlint/program/arithmetic.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include <bit>

namespace smemlint::host {

using program::Op;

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
  case Kind::Overrider:
    break;
  case Kind::Load:
    return evaluateLoad(*node);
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
  case Kind::Throw:
    if (openTries_ != 0) {
      thrown_.push_back(std::move(path_));
    }
    path_ = {};
    break;
  case Kind::Try:
    evaluateTry(*node);
    break;
  case Kind::Launch:
    evaluateLaunch(*node);
    break;
  default:
    return evaluateWrite(*node);
  }
  return kNothing;
}

TermId Interpreter::evaluateLoad(const Node &node) {
  const TermId address = evaluate(node.children[0]);
  if (!path_.live) {
    return kNothing;
  }
  const TermId loaded = memory_.load(path_.heap, address, *node.type, {node.origin, node.name});
  const Term &term = terms_[loaded];
  for (const TermId choice : {loaded, term.is(Op::Select) ? term.operands[1] : kNothing,
                              term.is(Op::Select) ? term.operands[2] : kNothing}) {
    if (Source *source = terms_.sourceOf(choice);
        source != nullptr && source->expression == nullptr) {
      source->expression = node.origin;
    }
  }
  const TermId property =
      term.role == Term::Role::Value && node.value == 1 ? device_.property(node.name) : kNothing;
  return property != kNothing ? property : loaded;
}

TermId Interpreter::evaluateWrite(const Node &node) {
  const TermId value = node.children.size() > 1 ? evaluate(node.children[1]) : kNothing;
  const TermId address = evaluate(node.children[0]);
  if (!path_.live) {
    return kNothing;
  }
  switch (node.kind) {
  case Kind::Store:
    if (Source *source = terms_.sourceOf(value);
        source != nullptr && source->name.empty() &&
        (source->expression == nullptr || limit_ == entryLimit_)) {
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
  const TermId a = evaluate(node.children[0]);
  const TermId b = evaluate(node.children[1]);
  if (program::isIntegerComparison(node.op) && node.children[0]->type != &kBoolType &&
      terms_.constantOf(a) && terms_.constantOf(b)) {
    const auto [low, high] = std::minmax(terms_[a].value, terms_[b].value);
    gap_ = static_cast<uint64_t>(high) - static_cast<uint64_t>(low);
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
                           llvm::function_ref<TermId()> otherwise, const clang::Stmt *place) {
  if (!path_.live) {
    return kNothing;
  }
  if (const std::optional<bool> settled = paths_.decide(path_, condition)) {
    return *settled ? then() : otherwise();
  }
  Path other = paths_.fork(path_, condition, place);
  const TermId first = then();
  std::swap(path_, other);
  const TermId second = otherwise();
  const TermId value = !path_.live   ? first
                       : !other.live ? second
                                     : terms_.select(condition, first, second);
  paths_.join(path_, std::move(other));
  return value;
}

TermId Interpreter::forEachChoice(TermId value, llvm::function_ref<TermId(TermId)> use) {
  const Term &term = terms_[value];
  if (!path_.live) {
    return kNothing;
  }
  if (!term.is(Op::Select) || ++steps_ > limit_) {
    return use(value);
  }
  return branch(
      term.operands[0], [&] { return forEachChoice(term.operands[1], use); },
      [&] { return forEachChoice(term.operands[2], use); });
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
      [&] { return evaluate(node.children[1]); }, [&] { return evaluate(node.children[2]); },
      node.origin);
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
    branch(matches, [&] { return evaluate(item); }, [] { return kNothing; }, node.origin);
  }
  evaluate(node.children[1]);
}

/// Any handler may be the one that catches an exception, and so may one further out.
void Interpreter::evaluateTry(const Node &node) {
  const size_t earlier = thrown_.size();
  ++openTries_;
  evaluate(node.children[0]);
  --openTries_;
  Path normal = std::exchange(path_, {});
  for (const Path &path : llvm::reverse(llvm::drop_begin(thrown_, earlier))) {
    paths_.join(path_, path);
  }
  if (openTries_ == 0) {
    thrown_.clear();
  }
  for (const Node *handler : llvm::drop_begin(node.children)) {
    Path uncaught;
    if (path_.live && handler != node.children.back()) {
      uncaught = paths_.fork(path_, numbers_.fresh(kBoolType), nullptr);
    }
    evaluate(handler);
    paths_.join(normal, std::exchange(path_, std::move(uncaught)));
  }
  path_ = std::move(normal);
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
    deviceVariables_.insert(&global);
  }
  if (global.shifting) {
    memory_.forget(path_.heap, address, kVoidType);
  }
  if (memory_.hasInitial(address)) {
    return address;
  }
  const bool holds = entry_->function.isMain() || !global.reassigned || global.staticLocal;
  memory_.setInitial(address, {.zeroed = holds && global.zeroed});
  if (holds && global.initialised) {
    const Body &body = code_.initialiserOf(global);
    const llvm::SaveAndRestore apart(path_, Path{.live = true});
    frames_.push_back({.slots = std::vector<TermId>(body.slots)});
    evaluate(body.root);
    frames_.pop_back();
    for (const auto &[object, contents] : path_.heap) {
      if (object == address || terms_[object].role == Term::Role::Object) {
        memory_.setInitial(object, *contents);
      }
    }
  }
  return address;
}

bool Interpreter::speculating() const {
  return entry_->mode == Mode::Speculative && frames_.size() == 1;
}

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

} // namespace smemlint::host
