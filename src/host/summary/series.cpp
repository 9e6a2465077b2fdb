#include "host/summary/series.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

namespace smemlint::host {
namespace {

using program::Op;

constexpr size_t kMaxShapes = 16;
constexpr size_t kMaxKept = 24;

template <typename SomeSighting> auto configurationOf(SomeSighting &sighting) {
  auto &grid = sighting.grid;
  auto &block = sighting.block;
  auto &cluster = sighting.cluster;
  return std::array{
      &block[0],   &block[1],   &block[2],   &sighting.dynamicBytes, &grid[0], &grid[1], &grid[2],
      &cluster[0], &cluster[1], &cluster[2], &sighting.optInBytes};
}

std::vector<TermId> valuesOf(const Sighting &sighting) {
  std::vector<TermId> values;
  for (const TermId *value : configurationOf(sighting)) {
    values.push_back(*value);
  }
  for (const Scalar &scalar : sighting.scalars) {
    values.insert(values.end(), {scalar.parameter, scalar.offset, scalar.value});
  }
  return values;
}

size_t sharedGuards(const Sighting &a, const Sighting &b) {
  const auto condition = &Path::Guard::condition;
  return std::ranges::mismatch(a.guards, b.guards, {}, condition, condition).in1 - a.guards.begin();
}

/// A sighting that is `a` where the condition holds, and `b` elsewhere.
Sighting choose(TermId condition, Sighting a, const Sighting &b, Terms &terms) {
  for (const auto [ours, theirs] : llvm::zip(configurationOf(a), configurationOf(b))) {
    const auto orOne = [&](TermId extent) {
      return extent != kNothing ? extent : terms.constant(1);
    };
    *ours = *ours == *theirs ? *ours : terms.select(condition, orOne(*ours), orOne(*theirs));
  }
  std::vector<Scalar> scalars;
  for (Scalar scalar : a.scalars) {
    const auto other = std::ranges::find(b.scalars, scalar.place(), &Scalar::place);
    if (other != b.scalars.end() &&
        (scalar.type->kind != Type::Kind::Float || scalar.value == other->value)) {
      scalar.value = terms.select(condition, scalar.value, other->value);
      scalars.push_back(scalar);
    }
  }
  a.scalars = std::move(scalars);
  const size_t shared = sharedGuards(a, b);
  const TermId ours = conjunction(terms, std::span(a.guards).subspan(shared));
  const TermId theirs = conjunction(terms, std::span(b.guards).subspan(shared));
  a.guards.resize(shared);
  a.guards.push_back({terms.select(condition, ours, theirs)});
  a.unknownAttributes = a.unknownAttributes || b.unknownAttributes;
  return a;
}

Sighting cover(std::span<const Sighting *const> members, TermId which, int64_t first,
               Terms &terms) {
  if (members.size() == 1) {
    return *members.front();
  }
  const size_t half = members.size() / 2;
  const int64_t middle = first + static_cast<int64_t>(half);
  Sighting lower = cover(members.first(half), which, first, terms);
  const Sighting upper = cover(members.subspan(half), which, middle, terms);
  return choose(terms.apply(Op::SLt, which, terms.constant(middle)), std::move(lower), upper,
                terms);
}

std::set<size_t> mostTelling(const Series &series, const Terms &terms) {
  std::set<size_t> kept{0, 1, series.size() - 1};
  std::set<std::pair<std::array<TermId, 3>, TermId>> shapes;
  std::vector<std::set<std::pair<int64_t, size_t>>> columns;
  for (const auto [index, sighting] : llvm::enumerate(series)) {
    if (kept.size() < kMaxShapes &&
        shapes.emplace(sighting->block, sighting->dynamicBytes).second) {
      kept.insert(index);
    }
    std::vector<TermId> values;
    llvm::transform(configurationOf(*sighting), std::back_inserter(values),
                    [](const TermId *value) { return *value; });
    llvm::transform(sighting->scalars, std::back_inserter(values), std::mem_fn(&Scalar::value));
    columns.resize(std::max(columns.size(), values.size()));
    for (const auto [column, value] : llvm::zip(columns, values)) {
      if (const std::optional<int64_t> number = terms.constantOf(value)) {
        column.emplace(*number, index);
      }
    }
  }
  for (const auto &column : columns) {
    if (!column.empty() && kept.size() < kMaxKept) {
      kept.insert({column.begin()->second, column.rbegin()->second});
    }
  }
  return kept;
}

} // namespace

Series withoutRepeats(const Series &series) {
  Series distinct;
  std::map<std::vector<TermId>, const Sighting *> latest;
  for (const Sighting *sighting : series) {
    const Sighting *&earlier = latest[valuesOf(*sighting)];
    if (earlier == nullptr || sharedGuards(*earlier, *sighting) < earlier->guards.size()) {
      earlier = sighting;
      distinct.push_back(sighting);
    }
  }
  return distinct;
}

std::vector<Sighting> shorten(const Series &series, Terms &terms) {
  const std::set<size_t> kept = mostTelling(series, terms);
  std::vector<Sighting> result;
  Series rest;
  for (const auto [index, sighting] : llvm::enumerate(series)) {
    if (kept.contains(index)) {
      result.push_back(*sighting);
    } else {
      rest.push_back(sighting);
    }
  }
  if (!rest.empty()) {
    const TermId which = terms.unknown({.name = "repetition",
                                        .max = static_cast<int64_t>(rest.size()) - 1,
                                        .origin = Origin::Input});
    result.push_back(cover(rest, which, 0, terms));
  }
  return result;
}

} // namespace smemlint::host
