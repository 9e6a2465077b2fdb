#include "search/reach.h"

#include "smemlint/symbolic/expressions.h"
#include "smemlint/symbolic/machine.h"
#include "smemlint/symbolic/solver.h"

#include <algorithm>
#include <unordered_map>

namespace smemlint::search {

using symbolic::ExprId;
using symbolic::Pool;
using symbolic::Solver;

namespace {

constexpr int64_t kLargestRoundValue = 1 << 20;

constexpr uint64_t kStepsPerResource = 100;
constexpr uint64_t kLargestDynamicBytes = 227 * 1024;

struct Constraint {
  Value value;
  bool wanted = true;
};

/// Tries other values for some inputs of a finished run, and puts the old ones back at the end.
class Trial {
public:
  Trial(const Plan &plan, Path &path) : plan_(plan), path_(path), terms_(path.terms) {
    for (const InputLeaf &input : path.inputs) {
      original_.push_back(terms_[input.term].value);
    }
    for (const Value &guard : path.guards) {
      constraints_.push_back({guard});
    }
    if (path.dynamicBytes && terms_.recompute(*path.dynamicBytes) <= kLargestDynamicBytes) {
      constraints_.push_back(
          {terms_.apply({Op::ULe}, *path.dynamicBytes, {kLargestDynamicBytes}, {}, true)});
    }
  }
  Trial(const Trial &) = delete;
  Trial &operator=(const Trial &) = delete;
  ~Trial() {
    for (size_t index = 0; index < original_.size(); ++index) {
      terms_.tryValue(path_.inputs[index].term, original_[index]);
    }
  }

  void require(const Value &value, bool wanted) { constraints_.push_back({value, wanted}); }

  void keepAssertions() {
    for (const Decision &decision : path_.decisions) {
      if (decision.asserts && !decision.traps) {
        require(decision.condition, decision.taken);
      }
    }
  }

  /// Keeps the first candidate that meets all constraints.
  bool tryValues(const InputLeaf &input, const std::vector<uint64_t> &candidates) {
    const uint64_t before = terms_[input.term].value;
    for (const uint64_t candidate : candidates) {
      const auto number = static_cast<int64_t>(candidate);
      terms_.tryValue(input.term, candidate);
      if (number >= input.min && number <= input.max && holds()) {
        return true;
      }
    }
    terms_.tryValue(input.term, before);
    return false;
  }

  /// Also adds the work to `steps`.
  Solver::Answer solve(uint64_t &steps) {
    Pool pool;
    std::unordered_map<uint32_t, ExprId> translated;
    std::vector<ExprId> wishes;
    for (const InputLeaf &input : path_.inputs) {
      const ExprId unknown = translated[input.term] = pool.unknown({input.min, input.max});
      wishes.insert(wishes.begin(), pool.equal(unknown, constantOf(pool, input.term)));
      wishes.push_back(pool.atMost(unknown, pool.constant(kLargestRoundValue)));
    }
    ExprId formula = Pool::kTrue;
    for (const Constraint &constraint : constraints_) {
      const ExprId value = translate(pool, translated, constraint.value, 64);
      formula = pool.both(formula, constraint.wanted ? value : pool.negate(value));
    }
    Solver solver(pool);
    const Solver::Answer answer = solver.solve(formula, wishes);
    steps += solver.spent() * kStepsPerResource;
    for (const InputLeaf &input : path_.inputs) {
      if (answer == Solver::Answer::Yes) {
        terms_.tryValue(input.term, solver.valueOf(translated[input.term]));
      }
    }
    // The solver knows some operations only by their ranges.
    return answer == Solver::Answer::Yes && !holds() ? Solver::Answer::Unknown : answer;
  }

  [[nodiscard]] Plan planFor(Plan::Purpose purpose) const {
    Plan next = plan_;
    next.purpose = purpose;
    symbolic::Scenario &scenario = next.scenario;
    const std::array index{&scenario.blockIndex.x, &scenario.blockIndex.y, &scenario.blockIndex.z};
    for (const InputLeaf &input : path_.inputs) {
      const uint64_t value = terms_[input.term].value;
      if (input.kind == InputLeaf::Kind::Argument) {
        next.given.arguments[input.slot] = value;
      } else if (input.kind == InputLeaf::Kind::BlockIndex) {
        *index[input.slot.first] = static_cast<uint32_t>(value);
      } else {
        scenario.values[input.slot.first] = static_cast<int64_t>(value);
      }
    }
    const auto size = [&](size_t axis) {
      return static_cast<uint32_t>(terms_.recompute(path_.grid[axis]));
    };
    scenario.grid = {size(0), size(1), size(2)};
    scenario.optInBytes = optInOf(*scenario.launch, evaluateAll(*scenario.launch, scenario.values));
    if (path_.dynamicBytes) {
      scenario.dynamicBytes = terms_.recompute(*path_.dynamicBytes);
    }
    return next;
  }

private:
  [[nodiscard]] bool holds() const {
    return std::all_of(constraints_.rbegin(), constraints_.rend(),
                       [&](const Constraint &constraint) {
                         return (terms_.recompute(constraint.value) != 0) == constraint.wanted;
                       });
  }

  ExprId constantOf(Pool &pool, uint32_t term) const {
    return symbolic::constantOfWidth(pool, terms_[term].value, terms_[term].width);
  }

  ExprId translate(Pool &pool, std::unordered_map<uint32_t, ExprId> &done, const Value &value,
                   unsigned width) const {
    if (value.term == 0) {
      return symbolic::constantOfWidth(pool, value.bits, width);
    }
    const Term &term = terms_[value.term];
    if (!done.contains(value.term)) {
      const auto [op, opWidth, sourceWidth] = term.operation;
      const auto operand = [&](size_t index) {
        return translate(pool, done, term.operands[index],
                         op >= Op::ZExt && op <= Op::Trunc ? sourceWidth : opWidth);
      };
      // A leaf that is no input stands for a term that grew too large, and may be anything.
      const ExprId result = term.leaf ? pool.unknown(symbolic::rangeOfWidth(term.width))
                                      : applyMachine(pool, op, opWidth, sourceWidth, operand(0),
                                                     operand(1), operand(2));
      done.emplace(value.term, result);
    }
    return applyMachine(pool, Op::Add, term.width, term.width, done.at(value.term),
                        symbolic::constantOfWidth(pool, value.bits, term.width));
  }

  const Plan &plan_;
  Path &path_;
  Terms &terms_;
  std::vector<uint64_t> original_;
  std::vector<Constraint> constraints_;
};

/// Round values first: they make better witnesses than whatever a solver finds.
std::vector<uint64_t> candidatesFor(uint64_t present, const std::set<uint64_t> &constants) {
  std::vector<uint64_t> candidates;
  for (uint64_t factor = 2; factor <= 256; factor *= 2) {
    candidates.insert(candidates.end(), {present * factor, present / factor});
  }
  for (uint64_t power = 32; power <= kLargestRoundValue; power *= 2) {
    candidates.push_back(power);
  }
  for (const uint64_t constant : constants) {
    candidates.insert(candidates.end(), {constant, constant + 1, constant - 1, present + constant});
  }
  candidates.insert(candidates.end(), {present + 1, present - 1, 16, 8, 4, 2, 1, 0});
  return candidates;
}

} // namespace

void collectLeaves(const Terms &terms, const Value &value, std::set<uint32_t> &leaves,
                   std::set<uint64_t> *constants) {
  const Term &term = terms[value.term];
  if (constants != nullptr && value.bits != 0) {
    constants->insert(value.term == 0 ? value.bits
                                      : (0 - value.bits) & program::maskOf(term.width));
  }
  if (term.leaf) {
    leaves.insert(value.term);
  } else if (value.term != 0) {
    for (const Value &operand : term.operands) {
      collectLeaves(terms, operand, leaves, constants);
    }
  }
}

Reach turnDecision(const Plan &plan, Path &path, size_t decision, bool worthSolving) {
  const Decision &goal = path.decisions[decision];
  std::set<uint32_t> open;
  std::set<uint64_t> constants;
  collectLeaves(path.terms, goal.condition, open, &constants);

  Trial trial(plan, path);
  for (size_t index = 0; index < decision; ++index) {
    // A loop on the way may run any number of trips but none.
    const Decision &earlier = path.decisions[index];
    if (earlier.block == goal.block ? earlier.trips < goal.trips : earlier.trips == 0) {
      trial.require(earlier.condition, earlier.taken);
    }
  }
  trial.require(goal.condition, !goal.taken);
  for (const InputLeaf &input : path.inputs) {
    if (open.contains(input.term) &&
        trial.tryValues(input, candidatesFor(path.terms[input.term].value, constants))) {
      return {trial.planFor(Plan::Purpose::Solved)};
    }
  }
  if (!worthSolving) {
    return {};
  }
  Reach reach;
  const Solver::Answer answer = trial.solve(reach.steps);
  if (answer == Solver::Answer::Yes) {
    reach.plan = trial.planFor(Plan::Purpose::Solved);
  }
  reach.impossible = answer == Solver::Answer::No;
  return reach;
}

std::optional<Plan> withFlagsSetTo(const Plan &plan, Path &path, uint64_t value) {
  Trial trial(plan, path);
  std::set<uint32_t> flags;
  // What is compared with a truth value is no size, so the run stays as generic as it was.
  Plan::Purpose purpose = plan.purpose;
  for (const auto &[term, withTruth] : path.terms.comparedWithData()) {
    collectLeaves(path.terms, {0, term}, flags);
    purpose = withTruth ? purpose : Plan::Purpose::Solved;
  }
  bool changed = false;
  for (const InputLeaf &input : path.inputs) {
    changed |= flags.contains(input.term) && path.terms[input.term].value != value &&
               trial.tryValues(input, {value});
  }
  return changed ? std::optional(trial.planFor(purpose)) : std::nullopt;
}

std::optional<Plan> withWiderQuotients(const Plan &plan, Path &path) {
  const auto isQuotient = [&](Value value) {
    while (path.terms[value.term].operation.op >= Op::ZExt &&
           path.terms[value.term].operation.op <= Op::Trunc) {
      value = path.terms[value.term].operands[0];
    }
    const Op op = path.terms[value.term].operation.op;
    return op == Op::UDiv || op == Op::SDiv;
  };
  const auto narrow = std::ranges::find_if(path.arguments, [&](const Value &argument) {
    return path.terms.fold(argument).bits == 1 && isQuotient(argument);
  });
  if (narrow == path.arguments.end()) {
    return std::nullopt;
  }
  Trial trial(plan, path);
  trial.keepAssertions();
  trial.require(path.terms.apply({Op::ULt, path.terms[narrow->term].width}, {1}, *narrow, {}, true),
                true);
  std::set<uint32_t> leaves;
  collectLeaves(path.terms, *narrow, leaves);
  for (const InputLeaf &input : path.inputs) {
    const uint64_t value = path.terms[input.term].value;
    if (leaves.contains(input.term) &&
        trial.tryValues(input, {value * 4, value >= 8 ? value / 4 : value * 2})) {
      return trial.planFor(Plan::Purpose::Generic);
    }
  }
  return std::nullopt;
}

Plan withRandomInputs(const Plan &plan, Path &path, unsigned seed) {
  constexpr std::array<uint64_t, 12> kValues{1, 1, 2, 3, 5, 7, 16, 33, 64, 256, 768, 1280};
  constexpr unsigned kTries = 8;
  Trial trial(plan, path);
  trial.keepAssertions();
  // The block's index is chosen last, when the grid is known.
  for (const InputLeaf &input : path.inputs) {
    if (input.kind == InputLeaf::Kind::BlockIndex) {
      trial.tryValues(input, {0});
    }
  }
  for (const bool blockIndexes : {false, true}) {
    for (const InputLeaf &input : path.inputs) {
      std::vector<uint64_t> candidates;
      for (unsigned index = 0;
           index < kTries && (input.kind == InputLeaf::Kind::BlockIndex) == blockIndexes; ++index) {
        const uint64_t random = mix(mix(seed, input.term), index);
        candidates.push_back(input.max == 1 ? random % 2 : kValues[random % kValues.size()]);
      }
      trial.tryValues(input, candidates);
    }
  }
  return trial.planFor(Plan::Purpose::Solved);
}

Plan withSmallInputs(const Plan &plan, Path &path, uint64_t size) {
  Trial trial(plan, path);
  trial.keepAssertions();
  for (const InputLeaf &input : path.inputs) {
    if (input.kind == InputLeaf::Kind::BlockIndex) {
      trial.tryValues(input, {0});
    }
  }
  for (const InputLeaf &input : path.inputs) {
    std::vector<uint64_t> smaller{size, 2, 1, 4, 8, 16, 32, 64, 128, 256};
    std::erase_if(smaller, [&](uint64_t value) { return value >= path.terms[input.term].value; });
    if (path.terms[input.term].value > size) {
      trial.tryValues(input, smaller);
    }
  }
  Plan small = trial.planFor(Plan::Purpose::Small);
  small.scale = size;
  small.dataScale.reset();
  return small;
}

} // namespace smemlint::search
