#include "search/reach.h"

#include "search/solver.h"
#include "smemlint/symbolic/expressions.h"
#include "smemlint/symbolic/z3_ops.h"

#include <algorithm>
#include <unordered_map>

namespace smemlint::search {

using program::Op;

namespace {

constexpr int64_t kLargestSolution = 1 << 20;

/// The solver's own limit does not cover building circuits for products and quotients.
constexpr uint64_t kLargestCircuit = 16'000;
constexpr uint64_t kStepsPerQuery = 4'000'000;
constexpr uint64_t kStepsPerGate = 1'000;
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

  [[nodiscard]] const std::vector<Constraint> &constraints() const { return constraints_; }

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
  z3::check_result solve(Solver &solver, const std::set<uint32_t> &open, uint64_t &steps) {
    open_ = {open.begin(), open.end()};
    fixed_.clear();
    uint64_t gates = 0;
    for (const Constraint &constraint : constraints_) {
      measure(constraint.value, gates);
    }
    if (gates > kLargestCircuit) {
      return z3::unknown;
    }
    steps += kStepsPerQuery + gates * kStepsPerGate;
    z3::context &context = solver.context();
    z3::expr_vector conditions(context);
    z3::expr_vector variables(context);
    std::vector<uint32_t> leaves;
    std::unordered_map<uint32_t, z3::expr> translated;
    for (const InputLeaf &input : path_.inputs) {
      if (open.contains(input.term) && input.min <= kLargestSolution) {
        const unsigned width = terms_[input.term].width;
        const int64_t max = std::clamp<int64_t>(input.max, 1, kLargestSolution);
        const auto bits = std::min<unsigned>(std::bit_width(static_cast<uint64_t>(max)), width);
        const z3::expr variable = context.bv_const(std::to_string(leaves.size()).c_str(), bits);
        leaves.push_back(input.term);
        variables.push_back(variable);
        conditions.push_back(z3::uge(variable, static_cast<int>(std::max<int64_t>(input.min, 0))) &&
                             z3::ule(variable, static_cast<int>(max)));
        translated.emplace(input.term, z3::zext(variable, width - bits));
      }
    }

    for (const Constraint &constraint : constraints_) {
      const z3::expr value = translate(context, translated, constraint.value, 64);
      conditions.push_back(constraint.wanted ? value != 0 : value == 0);
    }
    const Solver::Answer &answer = solver.solve(conditions, variables);
    for (size_t index = 0; index < answer.values.size(); ++index) {
      terms_.tryValue(leaves[index], answer.values[index]);
    }
    return answer.result;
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

  /// Sorts the terms below a value into open and fixed ones. Returns whether the value is open.
  bool measure(const Value &value, uint64_t &gates) {
    if (value.term == 0 || fixed_.contains(value.term) || open_.contains(value.term)) {
      return open_.contains(value.term);
    }
    const Term &term = terms_[value.term];
    bool open = false;
    for (const Value &operand : term.operands) {
      open |= measure(operand, gates);
    }
    (open ? open_ : fixed_).insert(value.term);
    const Op op = term.operation.op;
    const Value &second = term.operands[1];
    const bool isShift = second.term == 0 && std::has_single_bit(second.bits);
    if (open && ((op >= Op::Mul && op <= Op::SRem) || op == Op::UMulHigh || op == Op::SMulHigh)) {
      gates += uint64_t{term.width} * term.width / (isShift ? 8 : 1);
    }
    return open;
  }

  static z3::expr resize(const z3::expr &value, unsigned width) {
    const unsigned now = value.get_sort().bv_size();
    return now >= width ? value.extract(width - 1, 0) : z3::zext(value, width - now);
  }

  z3::expr translate(z3::context &context, std::unordered_map<uint32_t, z3::expr> &done,
                     const Value &value, unsigned width) const {
    if (value.term == 0) {
      return context.bv_val(value.bits & program::maskOf(width), width);
    }
    const Term &term = terms_[value.term];
    if (!done.contains(value.term)) {
      const auto [op, opWidth, sourceWidth] = term.operation;
      const auto operand = [&](size_t index, unsigned bits) {
        return translate(context, done, term.operands[index], bits);
      };
      z3::expr result = context.bv_val(term.value, term.width);
      if (term.leaf || fixed_.contains(value.term)) {
        // It keeps its value.
      } else if (op == Op::Select) {
        result = z3::ite(operand(0, 64) != 0, operand(1, opWidth), operand(2, opWidth));
      } else if (op == Op::SExt) {
        result = z3::sext(operand(0, sourceWidth), opWidth - sourceWidth);
      } else if (op == Op::ZExt || op == Op::Trunc) {
        result = operand(0, sourceWidth);
      } else {
        result = symbolic::toZ3(op, operand(0, opWidth), operand(1, opWidth));
      }
      done.emplace(value.term, resize(result, term.width));
    }
    return resize(done.at(value.term) +
                      context.bv_val(value.bits & program::maskOf(term.width), term.width),
                  width);
  }

  const Plan &plan_;
  Path &path_;
  Terms &terms_;
  std::vector<uint64_t> original_;
  std::vector<Constraint> constraints_;
  std::set<uint32_t> open_;
  std::set<uint32_t> fixed_;
};

/// Round values first: they make better witnesses than whatever a solver finds.
std::vector<uint64_t> candidatesFor(uint64_t present, const std::set<uint64_t> &constants) {
  std::vector<uint64_t> candidates;
  for (uint64_t factor = 2; factor <= 256; factor *= 2) {
    candidates.insert(candidates.end(), {present * factor, present / factor});
  }
  for (uint64_t power = 32; power <= kLargestSolution; power *= 2) {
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

Reach turnDecision(const Plan &plan, Path &path, size_t decision, Solver *solver) {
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
  if (solver == nullptr) {
    return {};
  }
  // Inputs that a guard or a branch ties to these must be free to follow them.
  for (const Constraint &constraint : trial.constraints()) {
    std::set<uint32_t> tied;
    collectLeaves(path.terms, constraint.value, tied);
    if (std::ranges::any_of(tied, [&](uint32_t leaf) { return open.contains(leaf); })) {
      open.merge(tied);
    }
  }
  Reach reach;
  const z3::check_result result = trial.solve(*solver, open, reach.steps);
  if (result == z3::sat) {
    reach.plan = trial.planFor(Plan::Purpose::Solved);
  }
  reach.impossible = result == z3::unsat;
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

Plan withSmallInputs(const Plan &plan, Path &path) {
  Trial trial(plan, path);
  trial.keepAssertions();
  for (const InputLeaf &input : path.inputs) {
    if (input.kind == InputLeaf::Kind::BlockIndex) {
      trial.tryValues(input, {0});
    }
  }
  for (const InputLeaf &input : path.inputs) {
    std::vector<uint64_t> smaller{3, 2, 1, 4, 8, 16, 32, 64, 128, 256};
    std::erase_if(smaller, [&](uint64_t value) { return value >= path.terms[input.term].value; });
    if (path.terms[input.term].value > 3) {
      trial.tryValues(input, smaller);
    }
  }
  Plan small = trial.planFor(Plan::Purpose::Small);
  small.scale = 3;
  small.dataScale.reset();
  return small;
}

} // namespace smemlint::search
