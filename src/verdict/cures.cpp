#include "verdict/cures.h"
#include "smemlint/symbolic/expressions.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <set>

namespace smemlint::verdict {

using symbolic::Condition;
using Result = Experiments::Result;

namespace {

constexpr int64_t kLargestMultiple = 1024;

int64_t roundUp(int64_t value, int64_t unit) { return (value + unit - 1) / unit * unit; }

/// The odd part of the first constant that the kernel divides by, such as a group of 7 threads.
int64_t oddDivisorOf(const Program &program) {
  for (const Instruction &instruction : program.instructions) {
    const bool divides =
        isDivision(instruction.op) && instruction.operands[1].kind == Operand::Kind::Constant;
    const uint64_t divisor = divides ? instruction.operands[1].bits : 0;
    if (divisor != 0 && divisor <= kWarpSize && !std::has_single_bit(divisor)) {
      return static_cast<int64_t>(divisor >> std::countr_zero(divisor));
    }
  }
  return 1;
}

class CureFinder {
public:
  CureFinder(Experiments &experiments, const Result &faulty, const Input &input)
      : experiments_(experiments), faulty_(faulty), plan_(faulty.outcome->plan), input_(input),
        value_(valueOf(plan_, input)) {}

  std::optional<Cure> find(std::optional<int64_t> known) {
    if (input_.max == 1) {
      return bisect(test(1 - value_));
    }
    if (known && *known < value_) {
      return bisect(test(*known));
    }
    if (faulty_.sighting->is<ExcessCapacity>()) {
      return lower();
    }
    // A block has few sizes left above it, so that a round one is easily taken for a large one.
    const symbolic::Launch &launch = *plan_.scenario.launch;
    if (feeds(input_, launch, launch.block)) {
      if (std::optional<Cure> cure = round()) {
        return cure;
      }
    }
    if (!known && changesNothing()) {
      return std::nullopt;
    }
    for (const auto attempt : {&CureFinder::raise, &CureFinder::round, &CureFinder::lower}) {
      if (std::optional<Cure> cure = (this->*attempt)()) {
        return cure;
      }
    }
    return known ? bisect(test(*known)) : std::nullopt;
  }

private:
  Result test(int64_t value, int direction = 0) {
    return experiments_.test(plan_, input_, value, *faulty_.sighting, direction);
  }
  [[nodiscard]] int64_t valueIn(const Result &result) const {
    return valueOf(result.outcome->plan, input_);
  }

  [[nodiscard]] bool feedsBytes() const {
    return feedsDynamicBytes(input_, *plan_.scenario.launch);
  }

  /// Whether the least value and a large one give the same faulty run, step for step. Most inputs
  /// have nothing to do with a fault, and the values in between would use up the budget.
  bool changesNothing() {
    const RunResult &usual = faulty_.outcome->result;
    const auto isAlike = [&](int64_t value) {
      const Result result = test(value, 1);
      return result.faulty() && result.outcome->result.steps == usual.steps &&
             result.outcome->result.sightings.size() == usual.sightings.size();
    };
    const auto threads = static_cast<int64_t>(plan_.scenario.block.volume());
    return !feedsBytes() && (value_ <= 1 || isAlike(1)) &&
           isAlike(4 * std::max(value_, threads) + 1);
  }

  /// Odd values, so that a round one is not taken for a large one.
  std::optional<Cure> raise() {
    const auto threads = static_cast<int64_t>(plan_.scenario.block.volume());
    const auto *overrun = std::get_if<OutOfBounds>(&faulty_.sighting->event);
    const bool isSize = overrun != nullptr && feedsBytes();
    const auto needed = static_cast<int64_t>(isSize ? overrun->neededBytes : 0);
    if (const Result enough = needed > value_ ? test(needed) : Result{};
        enough.clean() && test(needed - 1).faulty()) {
      faulty_ = test(needed - 1);
      value_ = needed - 1;
      return bisect(enough);
    }
    for (const int64_t value :
         {2 * value_ + 1, needed | 1, std::max(4 * value_, threads) + 1, 4 * threads + 1,
          input_.max <= kLargestMultiple ? input_.max - 1 : 0}) {
      const Result result = value > value_ ? test(value, 1) : Result{};
      if (result.clean() && !test(valueIn(result) + 1, 1).faulty() &&
          !test(valueIn(result) + 2, 1).faulty() &&
          !test(valueIn(result) * 3 / 2 + 2, 1).faulty()) {
        return bisect(result);
      }
      // Rows that no longer overlap may have left the array instead.
      if (result.kind == Result::Kind::Silent && faulty_.sighting->has(kAtAssumedAddress)) {
        return bisect(result);
      }
    }
    return std::nullopt;
  }

  /// Larger multiples only, so that a small value is not taken for a round one.
  std::optional<Cure> round() {
    const auto power = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(value_)));
    const Dim3 &block = plan_.scenario.block;
    const int64_t coarse = std::lcm<int64_t>(std::bit_ceil(block.volume()), block.x);
    const int64_t odd = oddDivisorOf(experiments_.program());
    const auto isCleanAtMultipleOf = [&](int64_t unit) {
      return value_ % unit != 0 && test(roundUp(value_, unit)).clean();
    };
    if (value_ == 0 || !((power != value_ && test(power).clean()) || isCleanAtMultipleOf(coarse) ||
                         isCleanAtMultipleOf(16) || isCleanAtMultipleOf(16 * odd))) {
      return std::nullopt;
    }
    std::set<int64_t> units{block.x, coarse};
    for (int64_t unit = 1; unit <= kLargestMultiple; unit *= 2) {
      units.insert({unit, unit * odd});
    }
    for (const int64_t unit : units) {
      const int64_t first = roundUp(value_, unit);
      if (first != value_) {
        if (auto cure = cureIfClean({Condition::Kind::MultipleOf, input_, unit},
                                    {first, first + unit, first + 2 * unit, first + 4 * unit}, 3)) {
          return cure;
        }
      }
    }
    return power == value_ ? std::nullopt
                           : cureIfClean({Condition::Kind::PowerOfTwo, input_},
                                         {power, power / 2, 2 * power}, 2);
  }

  std::optional<Cure> cureIfClean(Condition condition, std::initializer_list<int64_t> values,
                                  size_t fewest) {
    Cure cure{std::move(condition), faulty_};
    for (const int64_t value : values) {
      const Result result = test(value);
      if (result.faulty()) {
        return std::nullopt;
      }
      if (result.clean()) {
        cure.clean.push_back(result.outcome);
      }
    }
    return cure.clean.size() >= fewest ? std::optional(std::move(cure)) : std::nullopt;
  }

  std::optional<Cure> lower() {
    for (const int64_t value : {value_ - 1, value_ / 2, value_ / 16, int64_t{3}, int64_t{1}}) {
      const Result result = value >= 1 && value < value_ ? test(value, -1) : Result{};
      if (result.clean() && valueIn(result) >= 1) {
        return bisect(result);
      }
    }
    return std::nullopt;
  }

  /// Narrows the gap between the faulty value and one that shows no fault to nothing.
  std::optional<Cure> bisect(Result clean) {
    if (clean.outcome == nullptr || clean.faulty() || clean.kind == Result::Kind::Refused) {
      return std::nullopt;
    }
    const int outward = valueIn(clean) < value_ ? -1 : 1;
    Cure cure{{outward < 0 ? Condition::Kind::AtMost : Condition::Kind::AtLeast, input_}, faulty_};
    if (clean.clean()) {
      cure.clean.push_back(clean.outcome);
    }
    const uint64_t refusedBefore = experiments_.refused();
    int64_t good = valueIn(clean);
    int64_t bad = value_;
    // The prover's witnesses often lie right at the edge.
    for (int64_t middle = bad + outward; std::abs(good - bad) > 1;
         middle = std::midpoint(good, bad)) {
      const Result result = test(middle, outward);
      if (result.faulty() && (good - valueIn(result)) * outward > 0) {
        cure.witness = result;
        bad = valueIn(result);
      } else {
        good = middle;
        clean = result.clean() && std::abs(valueIn(result) - bad) < std::abs(valueIn(clean) - bad)
                    ? result
                    : clean;
      }
    }
    if (!clean.clean()) {
      return std::nullopt;
    }
    cure.condition.bound = good;
    cure.exact = experiments_.refused() == refusedBefore || valueIn(clean) == good;
    cure.clean.insert(cure.clean.begin(), clean.outcome);
    // Next to the edge, a ragged value shows what else the clean side does.
    if (const Result beside = test(valueIn(clean) + outward, outward); beside.clean()) {
      cure.clean.push_back(beside.outcome);
    }
    return cure;
  }

  Experiments &experiments_;
  Result faulty_;
  const Plan &plan_;
  const Input &input_;
  int64_t value_;
};

} // namespace

std::optional<Cure> findCure(Experiments &experiments, const Result &faulty, const Input &input,
                             std::optional<int64_t> known) {
  return CureFinder(experiments, faulty, input).find(known);
}

bool endsRacingLoopSooner(const Cure &cure) {
  const auto *race = std::get_if<Race>(&cure.witness.sighting->event);
  const auto tripsOf = [&](const Outcome *run) { return run->result.coverage.trips[race->loop]; };
  return race != nullptr && race->loop != kNone &&
         tripsOf(cure.clean.front()) < tripsOf(cure.witness.outcome);
}

void relateToOtherInputs(Experiments &experiments, Cure &cure) {
  Condition &condition = cure.condition;
  const bool upper = condition.kind == Condition::Kind::AtMost;
  if ((!upper && condition.kind != Condition::Kind::AtLeast) ||
      condition.subject.kind == Input::Kind::DataScale) {
    return;
  }
  const Plan &plan = cure.witness.outcome->plan;
  const Sighting &fault = *cure.witness.sighting;
  for (const Input &other : cure.witness.outcome->inputs) {
    const int64_t value = valueOf(plan, other);
    if (other == condition.subject || other.max == 1 || other.kind == Input::Kind::DataScale ||
        value == 0) {
      continue;
    }
    const int64_t changed = value > 3 ? value / 2 : value * 2;
    const std::optional<Plan> moved = experiments.change(plan, other, changed);
    const auto hasEdgeAt = [&](int64_t bound) {
      return moved && bound != condition.bound &&
             experiments.test(*moved, condition.subject, bound + (upper ? 1 : -1), fault)
                 .faulty() &&
             experiments.test(*moved, condition.subject, bound, fault).clean();
    };
    for (const int64_t factor :
         {int64_t{1}, condition.bound / value, int64_t{4}, int64_t{8}, int64_t{2}}) {
      if (factor > 0 && hasEdgeAt(condition.bound + factor * (changed - value))) {
        condition.other = other;
        condition.factor = factor;
        condition.bound -= factor * value;
        return;
      }
    }
    // The true bound on a product lies up to one factor above what this run shows; try round ones.
    const int64_t highest = (condition.bound + 1) * value - 1;
    for (int64_t unit = int64_t{1} << 20; upper && unit >= 1; unit /= 2) {
      const int64_t product = highest / unit * unit;
      if (product < condition.bound * value) {
        continue;
      }
      if (hasEdgeAt(product / changed)) {
        condition = {Condition::Kind::ProductAtMost, condition.subject, product, other};
        return;
      }
      break;
    }
  }
}

} // namespace smemlint::verdict
