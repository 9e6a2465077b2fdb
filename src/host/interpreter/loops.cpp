#include "host/interpreter/interpreter.h"
#include "host/interpreter/syntax.h"

#include <llvm/ADT/STLExtras.h>

#include <bit>

namespace smemlint::host {
namespace {

using program::Op;

/// How long a loop runs trip by trip, before one trip on unknown values stands for the rest.
struct TripLimits {
  unsigned forks; ///< Trips after which it may or may not have ended.
  uint64_t steps;
};
constexpr unsigned kMaxTrips = 64;
/// Sizes have this many bits, so a loop that doubles or halves one ends within as many trips.
constexpr unsigned kSizeBits = 31;
constexpr TripLimits kLaunchingLoop{2, 800000};
constexpr TripLimits kPlainLoop{1, 3000};
constexpr TripLimits kScalingLoop{kSizeBits, 8000};
/// A loop takes no more than this share of the steps that are left.
constexpr uint64_t kShareOfSteps = 3;

/// Tells from the distance between a counter and its bound that a loop will be long.
class Forecast {
public:
  bool isLong(std::optional<uint64_t> gap) {
    const uint64_t stride = gap && *gap < gap_ ? gap_ - *gap : 0;
    gap_ = gap.value_or(0);
    return std::exchange(stride_, stride) == stride && stride != 0 && gap_ / stride > kMaxTrips;
  }

private:
  uint64_t gap_ = 0;
  uint64_t stride_ = 0;
};

} // namespace

void Interpreter::evaluateLoop(const Node &loop) {
  const bool launching = leadsToLaunch(&loop);
  const Node *scaling = launching ? nullptr : scalingStore(loop);
  const TripLimits limits = launching            ? kLaunchingLoop
                            : scaling != nullptr ? kScalingLoop
                                                 : kPlainLoop;
  const uint64_t end = steps_ + std::min(limits.steps, (limit_ - steps_) / kShareOfSteps);
  const bool endsInBody = lacksTest(loop);
  auto &jumps = frames_.back().jumps;
  Forecast forecast;
  unsigned forks = 0;
  for (unsigned trip = 1;; ++trip) {
    const size_t waiting = jumps.size();
    const TermId newest = terms_.next();
    const Sightings::Mark seen = sightings_.mark();
    Path before = path_;
    gap_.reset();
    evaluate(loop.children[0]);
    const bool testForks = jumps.size() > waiting;
    const bool isLong = forecast.isLong(gap_);
    evaluate(loop.children[1]);
    if (!path_.live) {
      return;
    }
    forks += testForks || (endsInBody && jumps.size() > waiting) ? 1 : 0;
    if (scaling != nullptr && forks != 0 &&
        (stopsAtOverflow(evaluate(scaling->children[0]), *scaling->type, before.heap) ||
         forks == limits.forks)) {
      jump(loop.value, std::exchange(path_, {}));
      return;
    }
    if (!launching && testForks && endsWithInput(jumps[waiting].second, newest)) {
      // One unknown for each option says more than a choice between it and its default.
      jumps.resize(waiting);
      sightings_.rollBack(seen);
      std::swap(path_, before);
      summariseLoop(loop, before.heap);
      return;
    }
    if (isLong || forks == limits.forks || trip > kMaxTrips || steps_ > end) {
      summariseLoop(loop, before.heap);
      return;
    }
  }
}

/// Whether a path leaves a loop because the options, or what the trip reads, have run out.
bool Interpreter::endsWithInput(const Path &exit, TermId newest) {
  return !exit.guards.empty() &&
         llvm::any_of(terms_[exit.guards.back().condition].operands, [&](TermId operand) {
           const Source *source = terms_.sourceOf(operand);
           const bool justRead = operand >= newest && source != nullptr && source->isResult;
           return isInput(operand) && (operand == argumentCount_ || justRead);
         });
}

/// A variable that has doubled past its type's range exceeds every size, and is left so.
bool Interpreter::stopsAtOverflow(TermId variable, const Type &type, const Heap &before) {
  constexpr int64_t kBeyondSizes = int64_t{1} << kSizeBits;
  if (terms_.constantOf(memory_.load(before, variable, type)).value_or(0) < kBeyondSizes / 2 ||
      terms_.constantOf(load(variable, type)).value_or(1) > 0) {
    return false;
  }
  store(variable, type, terms_.constant(kBeyondSizes));
  return true;
}

/// Makes unknown all that a trip can change, and then runs one trip for all that remain. The heap
/// at the start of a neighbouring trip gives a first idea of what changes.
void Interpreter::summariseLoop(const Node &loop, const Heap &otherTrip) {
  ++summaries_;
  auto &jumps = frames_.back().jumps;
  const size_t waiting = jumps.size();
  const Sightings::Mark seen = sightings_.mark();
  const TermId newest = terms_.next();
  Changes changes;
  Path entry = std::move(path_);
  const auto runTrip = [&] {
    jumps.resize(std::min(waiting, jumps.size()));
    sightings_.rollBack(seen);
    path_ = entry;
    evaluate(loop.children[0]);
    evaluate(loop.children[1]);
  };
  memory_.widen(entry.heap, otherTrip, newest, changes);
  runTrip();
  while (path_.live && memory_.widen(entry.heap, path_.heap, newest, changes)) {
    runTrip();
  }
  if (path_.live && sightings_.launches.size() > seen.launches &&
      useClosedForms(entry.heap, changes, newest)) {
    runTrip();
  }
  // The paths that would go round again end at the loop's exit in time, whatever its test says.
  for (auto &[label, path] : llvm::drop_begin(jumps, std::min(waiting, jumps.size()))) {
    if (label == loop.value && path_.live) {
      path.weight += path_.weight;
      path.guards = entry.guards;
      break;
    }
  }
  path_ = {};
}

/// Ties the values that each trip steps, scales or swaps to the number of the trip.
bool Interpreter::useClosedForms(Heap &entry, const Changes &changes, TermId newest) {
  const TermId trip = terms_.unknown({.name = "trip"});
  bool found = false;
  const auto nextOf = [&](const Changes::value_type &changed) {
    const auto &[place, change] = changed;
    return change.unknown != kNothing ? load(terms_.add(place.first, place.second), *change.type)
                                      : kNothing;
  };
  for (const Changes::value_type &changed : changes) {
    const auto &[place, change] = changed;
    const TermId next = nextOf(changed);
    if (next == kNothing) {
      continue;
    }
    const auto swapped = llvm::find_if(changes, [&](const Changes::value_type &other) {
      return other.second.unknown == next && nextOf(other) == change.unknown;
    });
    const TermId form =
        swapped == changes.end()
            ? closedForm(change, next, trip, newest)
            : terms_.select(terms_.truth(terms_.apply(Op::And, trip, terms_.constant(1))),
                            swapped->second.before, change.before);
    if (form != kNothing) {
      memory_.store(entry, terms_.add(place.first, place.second), *change.type, form);
      found = true;
    }
  }
  return found;
}

/// `next` is what one trip makes of the change's unknown. Terms before `newest` stay the same.
TermId Interpreter::closedForm(const Change &change, TermId next, TermId trip, TermId newest) {
  const auto times = [&](TermId step) { return terms_.apply(Op::Mul, trip, step); };
  const auto [base, offset] = terms_.split(next);
  if (base == change.unknown) {
    return terms_.apply(Op::Add, change.before, times(terms_.constant(offset)));
  }
  const Term &term = terms_[base];
  const TermId by = term.operands[1];
  if (term.operands[0] != change.unknown) {
    return kNothing;
  }
  if ((term.is(Op::Add) || term.is(Op::Sub)) && by < newest) {
    const TermId step = terms_.apply(term.op, terms_.constant(offset), by);
    return terms_.apply(Op::Add, change.before, times(step));
  }
  const auto factor = static_cast<uint64_t>(terms_.constantOf(by).value_or(0));
  const bool shifts = term.op >= Op::Shl && term.op <= Op::AShr;
  const bool scales = term.op >= Op::Mul && term.op <= Op::SDiv && std::has_single_bit(factor);
  if (offset != 0 || factor == 0 || (!shifts && !scales)) {
    return kNothing;
  }
  const bool grows = term.op == Op::Mul || term.op == Op::Shl;
  if (grows) {
    terms_.sourceOf(trip)->max = kSizeBits;
  }
  return terms_.apply(grows ? Op::Shl : Op::AShr, change.before,
                      times(shifts ? by : terms_.constant(std::countr_zero(factor))));
}

} // namespace smemlint::host
