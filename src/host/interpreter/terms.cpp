#include "host/interpreter/terms.h"

#include "smemlint/program/arithmetic.h"

#include <bit>

namespace smemlint::host {
namespace {

using program::Op;
using Kind = Term::Kind;
using Role = Term::Role;

/// Nested choices are looked through up to this depth.
constexpr unsigned kChoiceDepth = 6;

bool commutes(Op op) {
  return op == Op::Add || op == Op::Mul || (op >= Op::And && op <= Op::Xor) || op == Op::Eq ||
         op == Op::Ne || (op >= Op::UMin && op <= Op::SMax);
}

bool isOrder(Op op) { return op >= Op::ULt && op <= Op::SLe; }

} // namespace

TermId Terms::append(Role role, size_t index) {
  terms_.push_back({{Kind::Unknown, Op::Move, static_cast<int64_t>(index), {}}, role});
  return next() - 1;
}

TermId Terms::intern(Op op, std::array<TermId, 3> operands, bool boolean) {
  const auto [a, b, c] = operands;
  const auto [entry, added] =
      applications_.try_emplace({static_cast<unsigned>(op), a, b, c}, next());
  if (added) {
    terms_.push_back({{Kind::Apply, op, 0, operands}, Role::None, boolean, kNothing, root(a)});
  }
  return entry->second;
}

std::optional<int64_t> Terms::constantOf(TermId id) const {
  return terms_[id].kind == Kind::Constant ? std::optional(terms_[id].value) : std::nullopt;
}

Function *Terms::functionOf(TermId id) const {
  return terms_[id].role == Role::Function ? functions_[terms_[id].value] : nullptr;
}

Global *Terms::globalOf(TermId id) const {
  return terms_[id].role == Role::Global ? globals_[terms_[id].value] : nullptr;
}

Source *Terms::sourceOf(TermId id) {
  return terms_[id].role == Role::Value ? &sources_[terms_[id].value] : nullptr;
}

std::optional<double> Terms::realOf(TermId id) const {
  const Term &term = terms_[id];
  return term.is(Op::FPResize)
             ? std::optional(std::bit_cast<double>(terms_[term.operands[0]].value))
             : std::nullopt;
}

TermId Terms::constant(int64_t value) {
  const auto [entry, added] = constants_.try_emplace(value, next());
  if (added) {
    terms_.push_back({{Kind::Constant, Op::Move, value, {}}, Role::None, value == 0 || value == 1});
  }
  return entry->second;
}

TermId Terms::unknown(const Source &source) {
  sources_.push_back(source);
  const TermId id = append(Role::Value, sources_.size() - 1);
  terms_[id].boolean = source.min == 0 && source.max == 1 && !source.isPointer();
  return id;
}

TermId Terms::object(Origin contents) {
  return append(Role::Object, static_cast<size_t>(contents));
}

TermId Terms::global(Global &global) {
  const auto [entry, added] = entities_.try_emplace(&global, next());
  if (added) {
    append(Role::Global, globals_.size());
    globals_.push_back(&global);
  }
  return entry->second;
}

TermId Terms::function(Function &function) {
  const auto [entry, added] = entities_.try_emplace(&function, next());
  if (added) {
    append(Role::Function, functions_.size());
    functions_.push_back(&function);
  }
  return entry->second;
}

TermId Terms::real(double value) {
  return intern(Op::FPResize, {constant(std::bit_cast<int64_t>(value))});
}

TermId Terms::ratio(TermId numerator, TermId denominator) {
  return intern(Op::FDiv, {numerator, denominator});
}

std::pair<TermId, int64_t> Terms::split(TermId id) const {
  const Term &term = terms_[id];
  if (term.is(Op::Add) && terms_[term.operands[1]].kind == Kind::Constant) {
    return {term.operands[0], terms_[term.operands[1]].value};
  }
  return {id, 0};
}

bool Terms::isAddress(TermId id) const { return terms_[root(id)].role >= Role::Object; }

bool Terms::isPointer(TermId id) const {
  const Term &term = terms_[root(id)];
  return term.role >= Role::Object ||
         (term.role == Role::Value && sources_[term.value].isPointer());
}

TermId Terms::distanceFromRoot(TermId address) {
  const Term &term = terms_[address];
  return term.is(Op::Add) || term.is(Op::Sub)
             ? apply(term.op, distanceFromRoot(term.operands[0]), term.operands[1])
             : constant(0);
}

TermId Terms::mapChoices(TermId id, llvm::function_ref<TermId(TermId)> change, unsigned depth) {
  if (!terms_[id].is(Op::Select) || depth == kChoiceDepth) {
    return change(id);
  }
  const auto [condition, a, b] = terms_[id].operands;
  const TermId first = mapChoices(a, change, depth + 1);
  return select(condition, first, mapChoices(b, change, depth + 1));
}

bool Terms::anyChoice(TermId id, llvm::function_ref<bool(TermId)> test, unsigned depth) const {
  const Term &term = terms_[id];
  if (!term.is(Op::Select) || depth == kChoiceDepth) {
    return test(id);
  }
  return anyChoice(term.operands[1], test, depth + 1) ||
         anyChoice(term.operands[2], test, depth + 1);
}

TermId Terms::apply(Op op, TermId a, TermId b) {
  const std::optional<int64_t> left = constantOf(a);
  const std::optional<int64_t> right = constantOf(b);
  if (left && (right || b == kNothing)) {
    return constant(static_cast<int64_t>(program::applyInteger(op, 64, *left, right.value_or(0))));
  }
  if (left && commutes(op)) {
    return apply(op, b, a);
  }
  const bool compares = program::isIntegerComparison(op);
  if ((compares || op == Op::Sub) && isPointer(b) && root(a) == root(b)) {
    const TermId first = distanceFromRoot(a);
    return apply(op, first, distanceFromRoot(b));
  }
  const bool logical = op >= Op::And && op <= Op::Xor && terms_[a].boolean && terms_[b].boolean;
  const TermId simpler = compares  ? simplifyComparison(op, a, b)
                         : logical ? simplifyLogic(op, a, b)
                         : right   ? simplifyWithConstant(op, a, *right)
                                   : simplifyArithmetic(op, a, b);
  return simpler != kNothing ? simpler : intern(op, {a, b}, compares || logical);
}

TermId Terms::simplifyArithmetic(Op op, TermId a, TermId b) {
  if (op == Op::Add || op == Op::Sub) {
    const auto [left, leftOffset] = split(a);
    const auto [right, rightOffset] = split(b);
    const auto offset =
        static_cast<int64_t>(program::applyInteger(op, 64, leftOffset, rightOffset));
    if (op == Op::Sub && left == right) {
      return constant(offset);
    }
    // The constant goes outermost, where addresses keep their offset.
    return left == a && right == b ? kNothing : add(apply(op, left, right), offset);
  }
  if (a == b && op >= Op::UMin && op <= Op::SMax) {
    return a;
  }
  return constantOf(a) == 0 && isDivision(op) ? a : kNothing;
}

TermId Terms::simplifyWithConstant(Op op, TermId a, int64_t b) {
  if (op == Op::Sub) {
    return add(a, static_cast<int64_t>(program::applyInteger(op, 64, 0, b)));
  }
  if (b == 0 && (op == Op::Add || (op >= Op::Or && op <= Op::AShr))) {
    return a;
  }
  if (b == 1 && op >= Op::Mul && op <= Op::SDiv) {
    return a;
  }
  if ((b == 0 && (op == Op::Mul || op == Op::And)) ||
      (b == 1 && (op == Op::URem || op == Op::SRem))) {
    return constant(0);
  }
  const Term &left = terms_[a];
  if ((op == Op::Add || op == Op::Mul) && left.is(op) && constantOf(left.operands[1])) {
    return apply(op, left.operands[0], apply(op, left.operands[1], constant(b)));
  }
  return kNothing;
}

TermId Terms::simplifyComparison(Op op, TermId a, TermId b) {
  const auto [left, leftOffset] = split(a);
  const auto [right, rightOffset] = split(b);
  // An unsigned count that is decremented may wrap on purpose.
  const bool mayWrap = (op == Op::ULt || op == Op::ULe) && std::min(leftOffset, rightOffset) < 0;
  if (left == right && left != kNothing && !mayWrap) {
    return apply(op, constant(leftOffset), constant(rightOffset));
  }
  const std::optional<int64_t> bound = constantOf(b);
  const auto varies = [&](TermId choice) { return !constantOf(choice) && !isAddress(choice); };
  if (bound && terms_[a].is(Op::Select) && !anyChoice(a, varies)) {
    return mapChoices(a, [&](TermId choice) { return apply(op, choice, b); });
  }
  if (constantOf(a) && terms_[b].is(Op::Select) && !anyChoice(b, varies)) {
    return mapChoices(b, [&](TermId choice) { return apply(op, a, choice); });
  }
  if (isOrder(op)) {
    return kNothing;
  }
  if (isAddress(a) && (bound || (isAddress(b) && root(a) != root(b)))) {
    return constant(op == Op::Ne ? 1 : 0);
  }
  if (bound && terms_[a].boolean) {
    if (!terms_[b].boolean) {
      return constant(op == Op::Ne ? 1 : 0);
    }
    return (op == Op::Ne) == (*bound == 0) ? a : negate(a);
  }
  return kNothing;
}

TermId Terms::simplifyLogic(Op op, TermId a, TermId b) {
  if (op == Op::Xor) {
    return apply(Op::Ne, a, b);
  }
  const TermId decisive = constant(op == Op::Or ? 1 : 0);
  if (b == decisive || terms_[a].negation == b) {
    return decisive;
  }
  return a == b || constantOf(b) ? a : kNothing;
}

TermId Terms::negate(TermId condition) {
  const Term term = terms_[condition];
  if (term.negation != kNothing) {
    return term.negation;
  }
  const auto [a, b, unused] = term.operands;
  TermId result = kNothing;
  if (term.kind == Kind::Constant) {
    return constant(term.value == 0 ? 1 : 0);
  }
  if (term.is(Op::Eq) || term.is(Op::Ne)) {
    result = intern(term.op == Op::Eq ? Op::Ne : Op::Eq, {a, b}, true);
  } else if (term.is(Op::SLt) || term.is(Op::SLe)) {
    result = intern(term.op == Op::SLt ? Op::SLe : Op::SLt, {b, a}, true);
  } else if (term.is(Op::ULt) || term.is(Op::ULe)) {
    result = intern(term.op == Op::ULt ? Op::ULe : Op::ULt, {b, a}, true);
  } else if (term.boolean && (term.is(Op::And) || term.is(Op::Or))) {
    const TermId first = negate(a);
    result = apply(term.op == Op::And ? Op::Or : Op::And, first, negate(b));
  } else {
    result = intern(Op::Eq, {condition, constant(0)}, true);
  }
  terms_[condition].negation = result;
  if (term.boolean) {
    terms_[result].negation = condition;
  }
  return result;
}

TermId Terms::select(TermId condition, TermId a, TermId b) {
  if (const std::optional<int64_t> known = constantOf(condition)) {
    return *known != 0 ? a : b;
  }
  const auto under = [&](TermId side, unsigned operand) {
    const Term &term = terms_[side];
    if (term.is(Op::Select) && term.operands[0] == terms_[condition].negation) {
      return term.operands[operand == 1 ? 2 : 1];
    }
    return term.is(Op::Select) && term.operands[0] == condition ? term.operands[operand] : side;
  };
  a = under(a, 1);
  b = under(b, 2);
  if (a == b) {
    return a;
  }
  const bool boolean = terms_[a].boolean && terms_[b].boolean;
  if (const std::optional<int64_t> fixed = constantOf(b); boolean && fixed) {
    return *fixed == 0 ? apply(Op::And, condition, a) : apply(Op::Or, negate(condition), a);
  }
  if (boolean && constantOf(a)) {
    return select(negate(condition), b, a);
  }
  const Term &test = terms_[condition];
  if (test.kind == Kind::Apply && isOrder(test.op) &&
      std::minmax(a, b) == std::minmax(test.operands[0], test.operands[1])) {
    const bool isSigned = test.op >= Op::SLt;
    const Op smaller = isSigned ? Op::SMin : Op::UMin;
    const Op larger = isSigned ? Op::SMax : Op::UMax;
    return apply(a == test.operands[0] ? smaller : larger, a, b);
  }
  return intern(Op::Select, {condition, a, b}, boolean);
}

} // namespace smemlint::host
