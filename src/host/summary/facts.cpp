#include "host/summary/facts.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

namespace smemlint::host {

using program::Op;

Extent measure(const Terms &terms, TermId root) {
  Extent extent;
  llvm::SmallDenseSet<TermId, 32> seen;
  llvm::SmallVector<TermId> pending{root};
  while (!pending.empty() && extent.terms <= kMaxTerms) {
    const TermId id = pending.pop_back_val();
    if (!seen.insert(id).second) {
      continue;
    }
    ++extent.terms;
    if (terms[id].role == Term::Role::Value) {
      extent.unknowns.push_back(id);
    }
    llvm::append_range(pending, terms[id].operands);
  }
  return extent;
}

Facts::Facts(Terms &terms, std::span<const Path::Guard> guards) : terms_(terms) {
  for (const Path::Guard &guard : guards) {
    assume(guard.condition, guard.place);
  }
}

void Facts::assume(TermId condition, const clang::Stmt *place) {
  const Term &term = terms_[condition];
  const auto [a, b, unused] = term.operands;
  if (term.is(Op::And)) {
    assume(a, place);
    assume(b, place);
    return;
  }
  if (term.kind == Term::Kind::Constant ||
      !facts_.try_emplace(condition, terms_.constant(1)).second) {
    return;
  }
  facts_.try_emplace(terms_.negate(condition), terms_.constant(0));
  if (term.is(Op::Eq) && terms_.constantOf(b)) {
    facts_.try_emplace(a, b);
  } else if (term.is(Op::Eq) && !define(std::max(a, b), std::min(a, b))) {
    define(std::min(a, b), std::max(a, b));
  }
  guards_.push_back({.condition = condition, .place = place});
}

/// Replaces an unknown by what it equals, so that no search for a match is needed.
bool Facts::define(TermId unknown, TermId value) {
  const Source *source = terms_.sourceOf(unknown);
  if (source == nullptr || source->max != INT32_MAX || facts_.contains(unknown)) {
    return false;
  }
  const TermId simple = simplify(value);
  const Extent extent = measure(terms_, simple);
  simplified_.clear();
  return extent.terms <= kMaxTerms && !llvm::is_contained(extent.unknowns, unknown) &&
         facts_.try_emplace(unknown, simple).second;
}

TermId Facts::simplify(TermId id) {
  const TermId fact = facts_.lookup(id);
  return fact != kNothing ? simplify(fact) : simplifyOperands(id);
}

bool Facts::computesWithAddress(const Term &term) {
  const bool testsForNull =
      (term.is(Op::Eq) || term.is(Op::Ne)) && terms_.constantOf(term.operands[1]) == 0;
  return !testsForNull && !term.is(Op::Select) &&
         llvm::any_of(term.operands, [&](TermId operand) { return terms_.isPointer(operand); });
}

TermId Facts::simplifyOperands(TermId id) {
  if (const TermId done = simplified_.lookup(id)) {
    return done;
  }
  const Term &term = terms_[id];
  if (terms_.isAddress(id)) {
    return terms_.constant(1);
  }
  if (term.kind != Term::Kind::Apply) {
    return id;
  }
  if (term.isFloat() || computesWithAddress(term)) {
    return simplified_[id] = terms_.unknown({.max = term.boolean ? 1 : INT32_MAX});
  }
  const TermId a = simplify(term.operands[0]);
  TermId result = kNothing;
  if (term.op != Op::Select) {
    const TermId b = simplify(term.operands[1]);
    result = term.operands == std::array{a, b, kNothing} ? id : terms_.apply(term.op, a, b);
  } else if (const std::optional<int64_t> taken = terms_.constantOf(a)) {
    result = simplify(term.operands[*taken != 0 ? 1 : 2]);
  } else {
    const TermId b = simplify(term.operands[1]);
    const TermId c = simplify(term.operands[2]);
    result = term.operands == std::array{a, b, c} ? id : terms_.select(a, b, c);
  }
  return simplified_[id] = result;
}

/// A guard that fixes a compound value still constrains the unknowns in it.
TermId Facts::simplifyGuard(TermId guard) {
  const Term &term = terms_[guard];
  if (term.is(Op::Eq) && terms_[term.operands[0]].kind == Term::Kind::Apply &&
      !computesWithAddress(term)) {
    const TermId left = simplifyOperands(term.operands[0]);
    return terms_.apply(Op::Eq, left, simplify(term.operands[1]));
  }
  return term.kind == Term::Kind::Apply ? simplifyOperands(guard) : terms_.constant(1);
}

std::vector<Path::Guard> Facts::guards() {
  std::vector<Path::Guard> remaining;
  llvm::SmallDenseSet<TermId> seen{terms_.constant(1)};
  for (Path::Guard guard : guards_) {
    guard.condition = simplifyGuard(guard.condition);
    if (seen.insert(guard.condition).second) {
      remaining.push_back(guard);
    }
  }
  return remaining;
}

} // namespace smemlint::host
