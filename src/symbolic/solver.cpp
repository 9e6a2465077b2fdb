#include "smemlint/symbolic/solver.h"

#include "symbolic/products.h"

#include <algorithm>
#include <z3++.h>

namespace smemlint::symbolic {

using program::Op;
using Answer = Solver::Answer;

namespace {

constexpr unsigned kResourcesPerCheck = 120'000;
constexpr unsigned kMostCorrections = 12;
constexpr unsigned kMostDroppedWishes = 40;
/// What Z3 does not count: building a formula's terms, and taking them in.
constexpr uint64_t kResourcesPerNode = 10;

/// Making a context costs more than most questions do, and freeing one as much again.
z3::context &sharedContext() {
  thread_local auto *context = new z3::context;
  return *context;
}

} // namespace

struct Solver::State {
  State(Pool &pool, unsigned effort) : pool(pool), solver(context, z3::solver::simple()) {
    solver.set("rlimit", kResourcesPerCheck * effort);
    solver.set("smt.arith.solver", 2U);
    solver.set("smt.relevancy", 0U);
  }

  Pool &pool;
  z3::context &context = sharedContext();
  z3::solver solver;
  std::unordered_map<ExprId, z3::expr> terms;
  std::unordered_map<ExprId, Answer> answers; ///< Those that are not Yes, by formula.
  std::optional<z3::model> model;
  std::vector<bool> seen; ///< The nodes whose definitions the present question holds.
  std::optional<Products> products;
  uint64_t spentBefore = 0;
  uint64_t spent = 0;
  uint64_t nodes = 0;

  [[nodiscard]] uint64_t resourcesSoFar() const {
    const z3::stats statistics = solver.statistics();
    for (unsigned index = 0; index < statistics.size(); ++index) {
      if (statistics.key(index) == "rlimit count") {
        return statistics.is_uint(index) ? statistics.uint_value(index)
                                         : static_cast<uint64_t>(statistics.double_value(index));
      }
    }
    return 0;
  }

  /// A product or a quotient of two unknowns.
  [[nodiscard]] bool isNonlinear(ExprId id) const {
    return (pool.is(id, Op::Mul) || pool.is(id, Op::UDiv) || pool.is(id, Op::URem)) &&
           !pool.constantOf(pool[id].operands[1]);
  }

  z3::expr number(ExprId id) {
    if (const std::optional<int64_t> constant = pool.constantOf(id)) {
      return context.int_val(*constant);
    }
    return pool.isTruth(id) ? z3::ite(term(id), context.int_val(1), context.int_val(0)) : term(id);
  }

  z3::expr term(ExprId id) {
    if (const auto known = terms.find(id); known != terms.end()) {
      return known->second;
    }
    const z3::expr result = translate(id);
    terms.emplace(id, result);
    return result;
  }

  z3::expr translate(ExprId id) {
    const Expr expr = pool[id];
    const auto [a, b, c] = expr.operands;
    if (expr.kind == Expr::Kind::Constant) {
      return context.bool_val(expr.value != 0);
    }
    if (expr.kind == Expr::Kind::Call && a != kNoExpr) {
      z3::sort_vector domain(context);
      z3::expr_vector arguments(context);
      for (const ExprId argument : pool.argumentsOf(id)) {
        domain.push_back(context.int_sort());
        arguments.push_back(number(argument));
      }
      return context.function(context.int_symbol(static_cast<int>(expr.value)), domain,
                              context.int_sort())(arguments);
    }
    if (expr.kind != Expr::Kind::Apply || isNonlinear(id) || expr.op == Op::UDiv) {
      return context.constant(context.int_symbol(static_cast<int>(id)), context.int_sort());
    }
    switch (expr.op) {
    case Op::Add:
      return number(a) + number(b);
    case Op::Mul:
      return number(b) * number(a);
    case Op::URem:
      return number(a) - number(b) * number(pool.divide(a, b));
    case Op::SLe:
      return number(a) <= number(b);
    case Op::Eq:
      return number(a) == number(b);
    case Op::And:
      return term(a) && term(b);
    case Op::Xor:
      return !term(a);
    default:
      return z3::ite(term(a), number(b), number(c));
    }
  }

  /// Says what the variables that stand for a node's operation mean.
  void define(ExprId id, std::vector<ExprId> &pending) {
    const Expr expr = pool[id];
    const auto [a, b, c] = expr.operands;
    const bool isList = expr.kind == Expr::Kind::Call && expr.value < 0;
    const bool divides = pool.is(id, Op::UDiv) || pool.is(id, Op::URem);
    if (expr.kind == Expr::Kind::Unknown || (expr.kind == Expr::Kind::Call && !isList) ||
        isNonlinear(id) || divides) {
      if (pool.range(id).low != INT64_MIN) {
        solver.add(term(id) >= context.int_val(pool.range(id).low));
      }
      if (pool.range(id).high != INT64_MAX) {
        solver.add(term(id) <= context.int_val(pool.range(id).high));
      }
    }
    if (divides && pool.constantOf(b)) {
      const z3::expr rest = number(a) - number(b) * number(pool.divide(a, b));
      solver.add(rest >= 0 && rest < number(b));
      pending.push_back(pool.divide(a, b));
    } else if (divides) {
      const ExprId quotient = pool.divide(a, b);
      const ExprId rest = pool.remainder(a, b);
      require(pool.select(pool.below(Pool::kFalse, b),
                          pool.both(pool.equal(a, pool.add(pool.multiply(quotient, b), rest)),
                                    pool.below(rest, b)),
                          pool.both(pool.negate(quotient), pool.negate(rest))),
              pending);
    } else if (pool.is(id, Op::SLe) || pool.is(id, Op::Eq)) {
      products->note(a);
    } else if (isNonlinear(id)) {
      products->note(id);
    }
  }

  void require(ExprId formula, std::vector<ExprId> &pending) {
    solver.add(term(pool.truth(formula)));
    pending.push_back(pool.truth(formula));
  }

  void defineAll(std::vector<ExprId> pending) {
    while (!pending.empty()) {
      const ExprId root = pending.back();
      pending.pop_back();
      pool.walk(root, seen, [&](ExprId id) {
        ++nodes;
        define(id, pending);
        return true;
      });
    }
  }

  void requireAll(const std::vector<ExprId> &formulas) {
    std::vector<ExprId> pending;
    for (const ExprId formula : formulas) {
      require(formula, pending);
    }
    defineAll(std::move(pending));
  }

  int64_t valueOf(ExprId id) {
    int64_t value = 0;
    const z3::expr result = model->eval(number(id), true);
    return result.is_numeral_i64(value) ? value : INT64_MAX;
  }

  /// Drops the least dear wish that is in the way, until the rest can be met.
  z3::check_result check(std::vector<ExprId> &wishes) {
    for (unsigned dropped = 0;; ++dropped) {
      z3::expr_vector assumptions(context);
      for (const ExprId wish : wishes) {
        assumptions.push_back(term(wish));
      }
      const z3::check_result result = solver.check(assumptions);
      if (result == z3::sat) {
        model = solver.get_model();
      }
      if (result == z3::sat || wishes.empty()) {
        return result;
      }
      if (result == z3::unknown || dropped == kMostDroppedWishes) {
        wishes.clear();
        continue;
      }
      std::vector<unsigned> core;
      for (const z3::expr &member : solver.unsat_core()) {
        core.push_back(member.id());
      }
      const auto culprit = std::ranges::find_if(
          wishes, [&](ExprId wish) { return std::ranges::count(core, term(wish).id()) != 0; });
      if (culprit == wishes.end()) {
        return z3::unsat;
      }
      wishes.erase(culprit);
    }
  }

  Answer decide(ExprId formula, std::vector<ExprId> wishes) {
    seen.clear();
    products.emplace(pool);
    requireAll({formula});
    std::erase_if(wishes, [](ExprId wish) { return wish == Pool::kFalse || wish == Pool::kTrue; });
    defineAll(wishes);
    requireAll(products->orderLemmas());
    const auto values = [&](ExprId id) { return valueOf(id); };
    std::vector<ExprId> wanted = wishes;
    for (unsigned round = 0; round <= kMostCorrections; ++round) {
      const z3::check_result result = check(wanted);
      if (result != z3::sat) {
        return result == z3::unsat ? Answer::No : Answer::Unknown;
      }
      const std::vector<ExprId> lemmas = products->corrections(values);
      if (lemmas.empty()) {
        return Answer::Yes;
      }
      // With one factor of each product fixed, these lemmas make the next model right.
      std::erase_if(wanted, [&](ExprId wish) { return std::ranges::count(wishes, wish) == 0; });
      std::vector<ExprId> pins = products->pins(values);
      std::erase_if(pins, [](ExprId pin) { return pin == Pool::kFalse || pin == Pool::kTrue; });
      wanted.insert(wanted.begin(), pins.begin(), pins.end());
      requireAll(lemmas);
    }
    return Answer::Unknown;
  }
};

Solver::Solver(Pool &pool, unsigned effort) : pool_(pool), effort_(effort) {}

Solver::~Solver() = default;

Answer Solver::solve(ExprId formula, std::span<const ExprId> wishes) {
  if (formula == Pool::kFalse) {
    return Answer::No;
  }
  if (!state_) {
    state_ = std::make_unique<State>(pool_, effort_);
  }
  State &state = *state_;
  if (const auto known = state.answers.find(formula); known != state.answers.end()) {
    return known->second;
  }
  state.spentBefore = state.resourcesSoFar();
  state.solver.push();
  const Answer answer = state.decide(formula, {wishes.begin(), wishes.end()});
  state.solver.pop();
  state.spent += static_cast<uint32_t>(state.resourcesSoFar() - state.spentBefore);
  if (answer != Answer::Yes) {
    state.answers.emplace(formula, answer);
  }
  return answer;
}

int64_t Solver::valueOf(ExprId id) {
  const Range range = pool_.range(id);
  // An unknown that the formula does not mention may come out as anything.
  return std::clamp(state_->valueOf(id), range.low, range.high);
}

uint64_t Solver::spent() const {
  return state_ ? state_->spent + state_->nodes * kResourcesPerNode : 0;
}

} // namespace smemlint::symbolic
