#include "prove/encoder.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace smemlint::prove {

using symbolic::rangeOfWidth;

namespace {

constexpr int64_t kLongestBoundedLoop = int64_t{1} << 20;
constexpr int64_t kMostTrips = int64_t{1} << 40;
constexpr int64_t kFewTrips = 17;
constexpr unsigned kMostGeometricTrips = 34;
/// A stride that doubles beyond this overflows, which no input is taken to bring about.
constexpr int64_t kLargestStride = int64_t{1} << 30;

/// The size of the smallest group of threads that meets in a loop; 0 for the block.
std::optional<unsigned> meetingIn(const Recurrences &values) {
  const auto changes = [&](size_t counter) {
    const Recurrence &own = values.all[values.all.size() - kCounters + counter];
    return own.next != own.standIn;
  };
  if (changes(kPhase)) {
    return 0;
  }
  for (unsigned shift = 5; shift >= 1; --shift) {
    if (changes(kLanePhase + shift - 1)) {
      return 1U << shift;
    }
  }
  return std::nullopt;
}

} // namespace

Roots Encoder::writesOf(uint32_t loop) const {
  Roots roots;
  for (uint32_t index = program_.loops[loop].header; index <= program_.loops[loop].latch; ++index) {
    for (const uint32_t id : slice_.blocks[index].instructions) {
      const Instruction &instruction = program_.instructions[id];
      roots.add(graph_.writes(instruction));
      for (const Operand &operand : instruction.op == Op::UnknownCall
                                        ? std::span(instruction.operands)
                                        : std::span<const Operand>()) {
        roots.add(graph_.rootsOf(operand));
      }
    }
  }
  return roots;
}

ExprId Encoder::atTrip(ExprId value, ExprId trip, ExprId number) {
  Pool::Substitution substitution{{trip, number}};
  return pool_.substitute(value, substitution, pool_.marks(trip));
}

/// Follows one trip with stand-ins for what the loop carries. Nothing if no thread makes a second.
std::optional<Recurrences> Encoder::probe(uint32_t loop, const Edge &entry) {
  const size_t depth = at_.rounds.size();
  Recurrences values{.depth = depth, .anyStandIn = pool_.unknown({}, onStandIn(depth))};
  Edge trip = entry;
  const auto carry = [&](ExprId &value, Range range, bool isCounter) {
    const ExprId standIn = pool_.unknown(range, onStandIn(depth));
    values.all.push_back({standIn, std::exchange(value, standIn), kNoExpr, isCounter});
  };
  const auto &phis = slice_.blocks[program_.loops[loop].header].phis;
  for (size_t index = 0; index < phis.size(); ++index) {
    carry(trip.values[index], rangeOfWidth(phis[index]->width), false);
  }
  for (ExprId &counter : trip.state.counters) {
    carry(counter, {}, true);
  }

  const Position outer = at_;
  at_.probing = true;
  at_.rounds.push_back(values.anyStandIn);
  const Round round = runTrip(loop, std::move(trip));
  at_ = outer;
  if (!round.repeat) {
    return std::nullopt;
  }
  values.repeats = paths_.beyond(entry.path, round.repeat->path);
  for (size_t index = 0; index < values.all.size(); ++index) {
    values.all[index].next = index < phis.size()
                                 ? round.repeat->values[index]
                                 : round.repeat->state.counters[index - phis.size()];
  }
  return values;
}

std::pair<int64_t, bool> Encoder::boundTrips(const Recurrences &values, ExprId trip) {
  Pool::Substitution forms;
  for (const Recurrence &own : values.all) {
    if (own.form != kNoExpr) {
      forms[own.standIn] = own.form;
    }
  }
  const ExprId repeats = pool_.substitute(values.repeats, forms, onStandIn(values.depth));
  const auto ends = [&](int64_t number) {
    return atTrip(repeats, trip, pool_.constant(number)) == Pool::kFalse;
  };
  int64_t goesOn = -1;
  int64_t last = 0;
  for (; !ends(last); last = 2 * last + 1) {
    if (last > kLongestBoundedLoop || (pool_.marks(repeats) & onTrip(values.depth)) == 0) {
      return {kMostTrips, false};
    }
    goesOn = last;
  }
  while (last - goesOn > 1) {
    const int64_t middle = std::midpoint(goesOn, last);
    (ends(middle) ? last : goesOn) = middle;
  }
  return {last, last == 0 || atTrip(repeats, trip, pool_.unknown({0, last - 1})) == Pool::kTrue};
}

std::optional<std::vector<Encoder::Exit>>
Encoder::unroll(uint32_t loop, Edge entry, unsigned mostTrips, const Recurrences &values) {
  const std::tuple sizes{model_.accesses.size(), model_.meetings.size(), model_.returns.size(),
                         model_.assertions.size()};
  std::vector<bool> doubles(entry.values.size());
  for (size_t index = 0; index < entry.values.size(); ++index) {
    doubles[index] = isGeometric(pool_, values, values.all[index]);
  }
  std::vector<Exit> exits;
  for (unsigned trip = 0; trip < mostTrips; ++trip) {
    const PathId before = entry.path;
    const std::vector<ExprId> previous = entry.values;
    Round round = runTrip(loop, std::move(entry));
    std::ranges::move(round.exits, std::back_inserter(exits));
    if (!round.repeat) {
      return exits;
    }
    entry = std::move(*round.repeat);
    for (size_t index = 0; index < doubles.size() && entry.path != before; ++index) {
      if (doubles[index] && pool_.range(previous[index]).low >= kLargestStride &&
          !pool_.range(entry.values[index]).within(0, pool_.range(previous[index]).high)) {
        return exits;
      }
    }
  }
  model_.accesses.resize(std::get<0>(sizes));
  model_.meetings.resize(std::get<1>(sizes));
  model_.returns.resize(std::get<2>(sizes));
  model_.assertions.resize(std::get<3>(sizes));
  return std::nullopt;
}

std::vector<Encoder::Exit> Encoder::summarise(uint32_t loop, Edge entry, Recurrences values,
                                              ExprId anyTrip, std::pair<int64_t, bool> bound) {
  const auto [lastTrip, exact] = bound;
  const size_t depth = values.depth;
  const Pool::Marks standIns = onStandIn(depth);
  const ExprId trip = pool_.unknown({0, lastTrip}, onTrip(depth));
  const ExprId entered = paths_.conditionOf(entry.path);
  const std::optional<unsigned> meeting = meetingIn(values);
  const std::vector<bool> perThread = findPerThread(pool_, values);

  Pool::Substitution forms;
  for (Recurrence &own : values.all) {
    if (own.form != kNoExpr) {
      forms[own.standIn] = own.form = atTrip(own.form, anyTrip, trip);
    }
  }
  ExprId invariant = Pool::kTrue;
  if (!at_.probing) {
    ExprId context = entered;
    for (const ExprId fact : symbols_.given) {
      context = pool_.both(context, fact);
    }
    invariant = findInvariant(pool_, solver_, values, context, forms);
  }
  // The rest are functions of the trip, of which only the invariant and the steps are known.
  const auto inThisTrip = [&](std::vector<ExprId> arguments, Range range) {
    arguments.insert(arguments.begin(), trip);
    return effects_.freeValue(std::move(arguments), range);
  };
  std::vector<size_t> open;
  for (size_t index = 0; index < values.all.size(); ++index) {
    if (Recurrence &own = values.all[index]; own.form == kNoExpr) {
      const size_t counter = index + kCounters - values.all.size();
      const unsigned lanes = !own.isCounter          ? perThread[index]
                             : counter >= kLanePhase ? 2U << (counter - kLanePhase)
                                                     : 0;
      forms[own.standIn] = own.form =
          inThisTrip(effects_.groupOf(lanes), pool_.rangeWhere(invariant, own.standIn));
      open.push_back(index);
    }
  }
  forms[values.anyStandIn] = inThisTrip(effects_.groupOf(1), {0, INT32_MAX});
  const ExprId repeats = pool_.substitute(values.repeats, forms, standIns);
  const ExprId before = pool_.plus(trip, -1);
  const ExprId reached = exact
                             ? Pool::kTrue
                             : pool_.implies(trip, pool_.both(atTrip(repeats, trip, before),
                                                              atTrip(repeats, trip, Pool::kFalse)));

  const uint32_t site = program_.loops[loop].site;
  if (meeting) {
    at_.state = entry.state;
    effects_.meet(site, entry.path, *meeting);
  }
  const Position outer = at_;
  const PathId start = entry.path;
  entry.path = at_.trip =
      paths_.extend(start, pool_.both(reached, pool_.substitute(invariant, forms, standIns)));
  for (size_t index = 0; index < values.all.size(); ++index) {
    (index < entry.values.size() ? entry.values[index]
                                 : entry.state.counters[index - entry.values.size()]) =
        values.all[index].form;
  }
  const size_t record = model_.trips.size();
  model_.trips.push_back({trip});
  model_.privateUnknowns.push_back(trip);
  at_.loops.push_back(record);
  at_.rounds.push_back(trip);
  const PathId inside = entry.path;
  Round round = runTrip(loop, std::move(entry));
  if (meeting && round.repeat) {
    at_.state = round.repeat->state;
    effects_.meet(site, round.repeat->path, *meeting);
  }
  at_ = outer;

  ExprId leaves = Pool::kFalse;
  Pool::Marks marks = 0;
  for (const Exit &exit : round.exits) {
    const ExprId condition = paths_.beyond(inside, exit.edge.path);
    leaves = pool_.either(leaves, condition);
    marks |= pool_.marks(condition);
  }
  const ExprId last =
      exact
          ? pool_.constant(lastTrip)
          : effects_.freeValue(effects_.groupOf((marks & kOnThread) == 0 ? 0 : meeting.value_or(1)),
                               {0, lastTrip});
  model_.trips[record].last = last;
  const auto define = [&](ExprId call, Meaning meaning) {
    if (!at_.probing && pool_[call].kind == symbolic::Expr::Kind::Call) {
      meaning.parameters = pool_.argumentsOf(call);
      model_.meanings[pool_[call].value] = std::move(meaning);
    }
  };
  const ExprId again = round.repeat ? paths_.beyond(inside, round.repeat->path) : Pool::kFalse;
  define(last, {.fact = pool_.implies(
                    entered, atTrip(pool_.both(pool_.both(leaves, paths_.beyond(start, inside)),
                                               pool_.implies(trip, atTrip(again, trip, before))),
                                    trip, last))});
  for (const size_t index : round.repeat ? open : std::vector<size_t>()) {
    const Recurrence &own = values.all[index];
    const size_t counter = index + kCounters - values.all.size();
    const ExprId next =
        own.isCounter ? round.repeat->state.counters[counter] : round.repeat->values[index];
    const ExprId first =
        pool_.implies(pool_.both(entered, pool_.negate(trip)), pool_.equal(own.form, own.start));
    if (!own.isCounter) {
      define(own.form, {.fact = first,
                        .step = pool_.implies(
                            pool_.both(paths_.conditionOf(inside), pool_.below(Pool::kFalse, trip)),
                            pool_.equal(own.form, atTrip(next, trip, before)))});
    } else if (counter != kCompleted && counter != kVisible) {
      define(own.form,
             {.fact = pool_.both(first, pool_.implies(entered, pool_.atMost(own.start, own.form))),
              .next = next});
    }
  }

  Pool::Substitution atEnd{{trip, last}};
  const auto finish = [&](ExprId &value) {
    value = pool_.substitute(value, atEnd, pool_.marks(trip));
  };
  for (Exit &exit : round.exits) {
    ExprId condition = paths_.beyond(inside, exit.edge.path);
    finish(condition);
    exit.edge.path = round.exits.size() == 1 ? start : paths_.extend(start, condition);
    std::ranges::for_each(exit.edge.values, finish);
    std::ranges::for_each(exit.liveOut, finish);
    std::ranges::for_each(exit.edge.state.counters, finish);
    for (auto &[place, cell] : exit.edge.state.locals) {
      finish(cell.first);
    }
  }
  return std::move(round.exits);
}

void Encoder::leave(uint32_t loop, PathId entry, std::vector<Exit> exits) {
  if (exits.empty()) {
    return;
  }
  std::vector<Edge> results;
  results.reserve(exits.size());
  for (Exit &exit : exits) {
    results.push_back({.path = exit.edge.path, .values = std::move(exit.liveOut)});
  }
  const std::vector<ExprId> liveOut = paths_.merge(std::move(results)).values;
  for (size_t index = 0; index < liveOut.size(); ++index) {
    effects_.registers[liveOut_[loop][index]] = liveOut[index];
  }
  // All that enter come to the first block outside that post-dominates the header.
  uint32_t join = program_.loops[loop].header;
  for (uint32_t from = 0; join != kNone && graph_.inLoop(join, loop) && join >= from;) {
    from = join + 1;
    const Block &block = program_.blocks[join];
    join = block.exit == Block::Exit::Jump     ? block.target
           : block.exit == Block::Exit::Branch ? block.join
                                               : kNone;
  }
  if (join != kNone && join > program_.loops[loop].latch &&
      (round_.loop == kNone || graph_.inLoop(join, round_.loop))) {
    rejoining_[join].push_back(entry);
  }
  for (Exit &exit : exits) {
    route(std::move(exit.edge));
  }
}

void Encoder::runLoop(uint32_t loop) {
  const Edge entry = arrive(program_.loops[loop].header);
  const size_t depth = at_.rounds.size();
  if (depth == kDeepestLoop) {
    work_ = -1;
    return;
  }
  const Roots written = writesOf(loop);
  Edge anyTrip = entry;
  std::erase_if(anyTrip.state.locals, [&](const auto &cell) {
    return graph_.rootsOfObject(cell.first.first).meets(written);
  });
  std::optional<Recurrences> values = probe(loop, anyTrip);
  if (!values) {
    Round only = runTrip(loop, entry);
    work_ = only.repeat ? -1 : work_;
    leave(loop, entry.path, std::move(only.exits));
    return;
  }
  const ExprId trip = pool_.unknown({0, kMostTrips}, onTrip(depth));
  findClosedForms(pool_, *values, trip);
  guessSteps(pool_, solver_, *values, trip);
  const std::pair<int64_t, bool> bound = boundTrips(*values, trip);
  bool geometric = false;
  bool irregular = written.local.any();
  for (const Recurrence &own : values->all) {
    geometric |= isGeometric(pool_, *values, own) && (pool_.marks(own.start) & kOnStandIns) == 0;
    irregular |= own.form == kNoExpr && !own.isCounter;
  }
  const bool few = bound.first < (irregular ? kFewTrips : 2);
  std::optional<std::vector<Exit>> exits;
  if (few || geometric) {
    exits = unroll(loop, entry, few ? bound.first + 1 : kMostGeometricTrips, *values);
  }
  leave(loop, entry.path,
        exits ? std::move(*exits)
              : summarise(loop, std::move(anyTrip), std::move(*values), trip, bound));
}

} // namespace smemlint::prove
