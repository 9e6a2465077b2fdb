#include "execute/values/numbers.h"

#include <functional>
#include <numeric>

namespace smemlint::execute {

using program::Op;

namespace {

struct Work {
  Operation operation;
  Column a;
  Column b;
  size_t begin;
  size_t end;
  uint64_t *results;
};

/// The innermost loop of the engine, compiled once for each operation and kind of operands.
template <Op Operator> void applyToAll(const Work &work) {
  const unsigned width = work.operation.width;
  const unsigned sourceWidth = work.operation.sourceWidth;
  const auto apply = [=](uint64_t a, uint64_t b) {
    if constexpr (Operator == Op::SExt) {
      return static_cast<uint64_t>(program::signExtend(a, sourceWidth)) & program::maskOf(width);
    } else if constexpr (Operator == Op::Trunc) {
      return a & program::maskOf(width);
    } else {
      return program::applyInteger(Operator, width, a, b);
    }
  };
  const auto [operation, a, b, begin, end, results] = work;
  if (a.many == nullptr) {
    std::transform(b.many + begin, b.many + end, results + begin,
                   [&](uint64_t second) { return apply(a.one.bits, second); });
  } else if (b.many == nullptr) {
    std::transform(a.many + begin, a.many + end, results + begin,
                   [&](uint64_t first) { return apply(first, b.one.bits); });
  } else {
    std::transform(a.many + begin, a.many + end, b.many + begin, results + begin, apply);
  }
}

template <Op... Operators> bool applyIfListed(const Work &work) {
  return ((work.operation.op == Operators && (applyToAll<Operators>(work), true)) || ...);
}

/// Most divisors are powers of two, and a shift or a mask is many times faster.
void avoidDivision(Work &work) {
  Op &op = work.operation.op;
  uint64_t &divisor = work.b.one.bits;
  if (!isDivision(op) || work.b.many != nullptr || !std::has_single_bit(divisor)) {
    return;
  }
  if (op == Op::SDiv || op == Op::SRem) {
    const uint64_t any =
        std::reduce(work.a.many + work.begin, work.a.many + work.end, divisor, std::bit_or());
    if (program::signExtend(any, work.operation.width) < 0) {
      return;
    }
  }
  const bool quotient = op == Op::UDiv || op == Op::SDiv;
  op = quotient ? Op::LShr : Op::And;
  divisor = quotient ? std::countr_zero(divisor) : divisor - 1;
}

} // namespace

bool applyToColumns(Operation operation, const Column &a, const Column &b, ThreadId first,
                    ThreadId last, Numbers &result) {
  // Whether a mask keeps an address in its object depends on each thread's mask.
  if (operation.op == Op::And && (a.one.object | b.one.object) != 0) {
    return false;
  }
  result.object = pointee(operation.op, a.one, b.one);
  result.taint = a.one.taint | b.one.taint;
  result.tracked = {};
  Work work{operation, a, b, first, size_t{last} + 1, result.bits.data()};
  avoidDivision(work);
  return applyIfListed<Op::Add, Op::Mul, Op::SExt, Op::ZExt, Op::Move, Op::Sub, Op::And, Op::Shl,
                       Op::LShr, Op::SLt, Op::ULt, Op::Eq, Op::Ne, Op::Trunc, Op::UDiv, Op::URem,
                       Op::SDiv, Op::SRem, Op::Or, Op::Xor, Op::AShr, Op::SLe, Op::ULe, Op::UMin,
                       Op::UMax, Op::SMin, Op::SMax, Op::UMulHigh>(work);
}

} // namespace smemlint::execute
