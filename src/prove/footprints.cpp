#include "prove/footprints.h"

#include <algorithm>

namespace smemlint::prove {

using symbolic::Enumeration;

namespace {

constexpr size_t kMostPoints = 16384;
constexpr size_t kMostTouches = 1U << 16U;
constexpr size_t kMostRangesKept = 1U << 20U;
constexpr size_t kMostRanges = 1U << 25U;
constexpr size_t kMostComparisons = 1U << 19U;

} // namespace

bool Footprint::avoids(const Footprint &other, int64_t lanes) const {
  size_t comparisons = 0;
  auto first = other.touches.begin();
  for (const Touch &own : touches) {
    while (first != other.touches.end() && first->address + other.bytes <= own.address) {
      ++first;
    }
    for (auto next = first; next != other.touches.end() && next->address < own.address + bytes;
         ++next) {
      if (++comparisons > kMostComparisons ||
          (own.rank / lanes != next->rank / lanes && own.phase.low <= next->phase.high &&
           next->phase.low <= own.phase.high)) {
        return false;
      }
    }
  }
  return shift == other.shift;
}

Enumeration *Footprints::enumerate(ExprId id) {
  std::vector<ExprId> variables(symbols_.thread.begin(), symbols_.thread.end());
  std::erase(variables, Pool::kFalse);
  size_t kept = 0;
  for (const auto &[key, enumeration] : enumerations_) {
    kept += enumeration.size();
  }
  if (kept > kMostRangesKept) {
    enumerations_.clear();
    spent_ += kept;
  }
  if (Enumeration::countPoints(pool_, variables) > kMostPoints || spent_ > kMostRanges) {
    return nullptr;
  }
  std::vector<bool> seen;
  pool_.walk(id, seen, [&](ExprId part) {
    const Pool::Marks marks = pool_.marks(part);
    const bool isMaskedData =
        (marks & (kOnInputData | kOnComputed)) != 0 && pool_.is(part, Op::URem);
    const bool isLeaf = isMaskedData || pool_[part].kind != symbolic::Expr::Kind::Apply;
    if (isLeaf && (marks & kPrivate) != 0 && std::ranges::count(variables, part) == 0) {
      variables.push_back(part);
      variables.resize(variables.size() -
                       (Enumeration::countPoints(pool_, variables) > kMostPoints ? 1 : 0));
    }
    return !isLeaf && (marks & kPrivate) != 0;
  });
  return &enumerations_.try_emplace(variables, pool_, variables, kPrivate).first->second;
}

bool Footprints::neverHolds(ExprId formula) {
  Enumeration *points = enumerate(formula);
  return points != nullptr && (*points)[formula].isUniform() && (*points)[formula][0].high == 0;
}

std::optional<Footprint> Footprints::of(const Access &access, const std::set<int64_t> &constants) {
  Footprint footprint{.bytes = pool_.constantOf(access.bytes).value_or(0)};
  ExprId own = Pool::kFalse;
  for (const auto &[atom, factor] : pool_.linear(access.address).terms) {
    ExprId &part = (pool_.marks(atom) & kPrivate) != 0 ? own : footprint.shift;
    part = pool_.add(part, pool_.times(atom, factor));
  }
  Enumeration *points = footprint.bytes != 0 ? enumerate(own) : nullptr;
  if (points == nullptr) {
    return std::nullopt;
  }
  const Enumeration::Column &reached = (*points)[access.reached];
  const Enumeration::Column &addresses = (*points)[own];
  const Enumeration::Column &ranks = (*points)[symbols_.rank()];
  const Enumeration::Column &phases = (*points)[access.counters[kPhase]];
  for (size_t point = 0; point < points->points(); ++point) {
    if (reached[point].high == 0) {
      continue;
    }
    if (addresses[point].low != addresses[point].high || ranks[point].low != ranks[point].high ||
        footprint.touches.size() > kMostTouches) {
      return std::nullopt;
    }
    for (const int64_t constant : constants) {
      footprint.touches.push_back(
          {addresses[point].low + constant, ranks[point].low, phases[point]});
    }
  }
  std::ranges::sort(footprint.touches, {}, &Footprint::Touch::address);
  return footprint;
}

} // namespace smemlint::prove
