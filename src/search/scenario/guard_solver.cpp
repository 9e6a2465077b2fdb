#include "search/scenario/guard_solver.h"

#include "smemlint/symbolic/dependence.h"
#include "smemlint/symbolic/z3_ops.h"

#include <bit>

namespace smemlint::search {

using namespace symbolic;
namespace {

constexpr unsigned kResourceLimit = 60000;
/// Narrow variables keep products and quotients cheap, and the values plausible.
constexpr unsigned kValueBits = 20;

/// The resource limit does not cover building a circuit for each product and quotient.
constexpr unsigned kMaxCircuits = 2;

unsigned countCircuits(const Launch &launch) {
  const std::vector<bool> needed = sourcesOf(launch, launch.guards, launch.block);
  unsigned circuits = 0;
  for (size_t id = 0; id < needed.size(); ++id) {
    const Expr &expr = launch.expressions[id];
    if (!needed[id] || expr.kind != Expr::Kind::Apply) {
      continue;
    }
    if (expr.op >= program::Op::Mul && expr.op <= program::Op::SRem) {
      const Expr &second = launch.expressions[expr.operands[1]];
      const bool isShift = second.kind == Expr::Kind::Constant &&
                           std::has_single_bit(static_cast<uint64_t>(second.value));
      circuits += isShift ? 0 : 1;
    }
  }
  return circuits;
}

std::vector<z3::expr> translate(z3::context &context, const Launch &launch,
                                const std::vector<z3::expr> &unknowns) {
  std::vector<z3::expr> terms;
  for (const Expr &expr : launch.expressions) {
    const auto [a, b, c] = expr.operands;
    if (expr.kind == Expr::Kind::Constant) {
      terms.push_back(context.bv_val(expr.value, 64));
    } else if (expr.kind == Expr::Kind::Unknown) {
      terms.push_back(unknowns[expr.value]);
    } else if (expr.op == program::Op::Select) {
      terms.push_back(z3::ite(terms[a] != 0, terms[b], terms[c]));
    } else {
      terms.push_back(symbolic::toZ3(expr.op, terms[a], terms[b == kNoExpr ? a : b]));
    }
  }
  return terms;
}

} // namespace

GuardSolution solveGuards(const Launch &launch, uint32_t maxThreads) {
  if (countCircuits(launch) > kMaxCircuits) {
    return {};
  }
  z3::context context;
  z3::solver solver(context, z3::solver::simple());
  solver.set("rlimit", kResourceLimit);
  std::vector<z3::expr> unknowns;
  for (const Unknown &unknown : launch.unknowns) {
    const std::string name = "u" + std::to_string(unknowns.size());
    const z3::expr value = z3::zext(context.bv_const(name.c_str(), kValueBits), 64 - kValueBits);
    solver.add(value >= context.bv_val(unknown.min, 64) &&
               value <= context.bv_val(unknown.max, 64));
    unknowns.push_back(value);
  }
  const std::vector<z3::expr> terms = translate(context, launch, unknowns);
  for (const ExprId guard : launch.guards) {
    solver.add(terms[guard] != 0);
  }
  const auto limit = static_cast<int>(maxThreads);
  for (const ExprId extent : launch.block) {
    solver.add(terms[extent] >= 1 && terms[extent] <= limit);
  }
  solver.add(terms[launch.block[0]] * terms[launch.block[1]] * terms[launch.block[2]] <= limit);
  if (solver.check() != z3::sat) {
    return {};
  }
  const z3::model model = solver.get_model();
  std::vector<int64_t> values;
  values.reserve(unknowns.size());
  for (const z3::expr &unknown : unknowns) {
    values.push_back(model.eval(unknown, true).get_numeral_int64());
  }
  return {values};
}

} // namespace smemlint::search
