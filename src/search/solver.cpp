#include "search/solver.h"

namespace smemlint::search {

namespace {

constexpr unsigned kSolverEffort = 100'000;

} // namespace

z3::context &Solver::context() { return context_ ? *context_ : context_.emplace(); }

const Solver::Answer &Solver::solve(const z3::expr_vector &conditions,
                                    const z3::expr_vector &variables) {
  const z3::expr formula = z3::mk_and(conditions);
  const auto [entry, isNew] = queries_.try_emplace(formula.id(), Query{formula});
  Answer &answer = entry->second.answer;
  if (!isNew) {
    return answer;
  }
  z3::solver solver(context(), "QF_BV");
  solver.set("rlimit", kSolverEffort);
  solver.add(conditions);
  answer.result = solver.check();
  if (answer.result == z3::sat) {
    const z3::model model = solver.get_model();
    for (const z3::expr &variable : variables) {
      answer.values.push_back(model.eval(variable, true).get_numeral_uint64());
    }
  }
  return answer;
}

} // namespace smemlint::search
