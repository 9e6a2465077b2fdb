#include "host/interpreter/path.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/xxhash.h>

#include <bit>

namespace smemlint::host {
namespace {

using program::Op;

constexpr unsigned kFactDepth = 3;
constexpr size_t kRecentGuards = 64;

} // namespace

std::optional<bool> Paths::follows(TermId fact, TermId condition, unsigned depth) {
  const Term &known = terms_[fact];
  const Term &asked = terms_[condition];
  if (fact == condition || known.negation == condition) {
    return fact == condition;
  }
  if (known.is(Op::Eq) && (asked.is(Op::Eq) || asked.is(Op::Ne)) &&
      known.operands[0] == asked.operands[0] && terms_.constantOf(known.operands[1]) &&
      terms_.constantOf(asked.operands[1])) {
    return (known.operands[1] == asked.operands[1]) == asked.is(Op::Eq);
  }
  if (!known.is(Op::And) || depth == 0) {
    return std::nullopt;
  }
  const std::optional<bool> first = follows(known.operands[0], condition, depth - 1);
  return first ? first : follows(known.operands[1], condition, depth - 1);
}

std::optional<bool> Paths::decide(const Path &path, TermId condition) {
  if (const std::optional<int64_t> value = terms_.constantOf(condition)) {
    return *value != 0;
  }
  for (const Path::Guard &guard :
       std::span(path.guards).last(std::min(path.guards.size(), kRecentGuards))) {
    if (const std::optional<bool> settled = follows(guard.condition, condition, kFactDepth)) {
      return settled;
    }
  }
  return std::nullopt;
}

Path Paths::fork(Path &path, TermId condition, const clang::Stmt *place) {
  Path rest = path;
  path.guards.push_back({condition, path.weight, place});
  rest.guards.push_back({terms_.negate(condition), path.weight, place});
  rest.weight = llvm::xxh3_64bits(std::bit_cast<std::array<uint8_t, sizeof forks_>>(++forks_));
  path.weight -= rest.weight;
  return rest;
}

TermId conjunction(Terms &terms, std::span<const Path::Guard> guards) {
  TermId all = terms.constant(1);
  for (const Path::Guard &guard : guards) {
    all = terms.apply(Op::And, all, guard.condition);
  }
  return all;
}

void Paths::join(Path &path, Path other) {
  if (!path.live || !other.live) {
    if (other.live) {
      path = std::move(other);
    }
    return;
  }
  const size_t shared = std::ranges::mismatch(path.guards, other.guards).in1 - path.guards.begin();
  if (other.guards.size() == shared) {
    std::swap(path, other);
  }
  const TermId ours = conjunction(terms_, std::span(path.guards).subspan(shared));
  const TermId theirs = conjunction(terms_, std::span(other.guards).subspan(shared));
  TermId choice = theirs;
  if (shared == other.guards.size()) {
    choice = terms_.unknown({.max = 1});
  } else if (shared < path.guards.size() &&
             terms_[other.guards[shared].condition].negation == path.guards[shared].condition) {
    choice = other.guards[shared].condition;
  }
  path.heap = memory_.merge(choice, other.heap, path.heap);
  path.weight += other.weight;
  if (shared < path.guards.size()) {
    path.guards.resize(shared + 1);
    path.guards.back().condition = terms_.apply(Op::Or, theirs, ours);
  }
  const auto complete = std::ranges::find(path.guards, path.weight, &Path::Guard::weightBefore);
  path.guards.erase(complete, path.guards.end());
}

} // namespace smemlint::host
