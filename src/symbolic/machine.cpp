#include "smemlint/symbolic/machine.h"

#include "smemlint/program/arithmetic.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

namespace smemlint::symbolic {

using namespace program;

namespace {

/// Two values of up to this many bits are combined bit by bit.
constexpr unsigned kMostExpandedBits = 11;
constexpr unsigned kWidestPower = 62;

class Lowering {
public:
  Lowering(Pool &pool, Op op, unsigned width) : pool_(pool), op_(op), width_(width) {}

  ExprId apply(ExprId a, ExprId b) {
    switch (op_) {
    case Op::Add:
      return settle(pool_.add(a, b));
    case Op::Sub:
      return settle(pool_.subtract(a, b));
    case Op::Mul:
      return settle(pool_.multiply(a, b));
    case Op::Shl:
    case Op::LShr:
    case Op::AShr:
      return shift(a, asSigned(b));
    case Op::UDiv:
    case Op::URem:
      return divideUnsigned(a, b);
    default:
      return applyToSigned(asSigned(a), b == kNoExpr ? b : asSigned(b));
    }
  }

  ExprId asSigned(ExprId a) {
    return (pool_.marks(a) & Pool::kWraps) != 0 ? wrapTo(pool_, a, width_) : a;
  }

  /// For widths below 64.
  ExprId asUnsigned(ExprId a) {
    const ExprId span = power(width_);
    if ((pool_.marks(a) & Pool::kWraps) != 0 || width_ < 32) {
      return pool_.remainder(a, span);
    }
    return pool_.select(isNegative(a), pool_.add(a, span), a);
  }

private:
  ExprId power(unsigned exponent) { return pool_.constant(int64_t{1} << exponent); }
  ExprId isNegative(ExprId a) { return pool_.below(a, Pool::kFalse); }
  ExprId minus(ExprId a) { return pool_.times(a, -1); }
  /// Narrow types are used for their wrap-around.
  ExprId settle(ExprId a) { return width_ < 32 ? wrapTo(pool_, a, width_) : a; }
  ExprId unknown(ExprId a, ExprId b, Range range) {
    return pool_.call(keyOf({static_cast<uint64_t>(op_), width_}),
                      std::array{a, b == kNoExpr ? a : b}, range,
                      range.within(-INT32_MAX / 2, INT32_MAX / 2) ? 0 : Pool::kWraps);
  }
  /// Of a number that is not negative and fits the width.
  ExprId fromUnsigned(ExprId a) {
    const bool mayBeHigh = width_ < 64 && pool_.range(a).high >= (int64_t{1} << (width_ - 1));
    return mayBeHigh ? pool_.select(pool_.atMost(power(width_ - 1), a),
                                    pool_.subtract(a, power(width_)), a)
                     : a;
  }

  ExprId belowUnsigned(ExprId a, ExprId b, bool orEqual) {
    const ExprId less = orEqual ? pool_.atMost(a, b) : pool_.below(a, b);
    return pool_.select(isNegative(a), pool_.both(isNegative(b), less),
                        pool_.either(isNegative(b), less));
  }

  ExprId applyToSigned(ExprId a, ExprId b) {
    switch (op_) {
    case Op::SDiv:
    case Op::SRem:
      return divideSigned(a, b);
    case Op::And:
      return bitAnd(a, b);
    case Op::Or:
    case Op::Xor:
      return bitOr(a, b);
    case Op::UMin:
      return pool_.select(belowUnsigned(a, b, true), a, b);
    case Op::UMax:
      return pool_.select(belowUnsigned(a, b, true), b, a);
    case Op::SMin:
      return pool_.select(pool_.atMost(a, b), a, b);
    case Op::SMax:
      return pool_.select(pool_.atMost(a, b), b, a);
    case Op::Eq:
      return pool_.equal(a, b);
    case Op::Ne:
      return pool_.differ(a, b);
    case Op::ULt:
    case Op::ULe:
      return belowUnsigned(a, b, op_ == Op::ULe);
    case Op::SLt:
      return pool_.below(a, b);
    case Op::SLe:
      return pool_.atMost(a, b);
    case Op::PopCount:
      return countBits(a);
    case Op::LeadingZeros:
      return leadingZeros(a);
    case Op::TrailingZeros:
      return unknown(a, b, {0, width_});
    case Op::UMulHigh:
      return width_ == 32 && (pool_.constantOf(a) || pool_.constantOf(b))
                 ? fromUnsigned(
                       pool_.divide(pool_.multiply(asUnsigned(a), asUnsigned(b)), power(width_)))
                 : unknown(a, b, rangeOfWidth(width_));
    default:
      return unknown(a, b, rangeOfWidth(width_));
    }
  }

  ExprId divideUnsigned(ExprId a, ExprId b) {
    const auto divide = [&](ExprId top, ExprId bottom) {
      return op_ == Op::UDiv ? pool_.divide(top, bottom) : pool_.remainder(top, bottom);
    };
    if (width_ < 64) {
      const ExprId result = divide(asUnsigned(a), asUnsigned(b));
      return pool_.range(a).low >= 0 && (pool_.marks(a) & Pool::kWraps) == 0 ? result
                                                                             : fromUnsigned(result);
    }
    a = asSigned(a);
    b = asSigned(b);
    const bool bounded = op_ == Op::URem && pool_.range(b).low > 0;
    return pool_.select(pool_.either(isNegative(a), isNegative(b)),
                        unknown(a, b, bounded ? Range{0, pool_.range(b).high} : Range{}),
                        divide(a, b));
  }

  ExprId divideSigned(ExprId a, ExprId b) {
    const ExprId bottom = pool_.select(isNegative(b), minus(b), b);
    const auto divide = [&](ExprId top) {
      return op_ == Op::SDiv ? pool_.divide(top, bottom) : pool_.remainder(top, bottom);
    };
    const ExprId result = pool_.range(a).low >= 0
                              ? divide(a)
                              : pool_.select(isNegative(a), minus(divide(minus(a))), divide(a));
    return settle(op_ == Op::SDiv ? pool_.select(isNegative(b), minus(result), result) : result);
  }

  ExprId shiftBy(ExprId a, unsigned count) {
    if (count == 0) {
      return a;
    }
    if (op_ == Op::AShr) {
      return count > kWidestPower ? minus(isNegative(asSigned(a)))
                                  : pool_.divide(asSigned(a), power(count));
    }
    if (count >= width_) {
      return Pool::kFalse;
    }
    if (count > kWidestPower) {
      // Only the sign is left of a shift this far, so there is nothing to wrap.
      return op_ == Op::LShr ? isNegative(asSigned(a))
                             : pool_.call(keyOf({static_cast<uint64_t>(op_), count}), std::array{a},
                                          {.high = 0});
    }
    if (op_ == Op::Shl) {
      return settle(pool_.multiply(a, power(count)));
    }
    if (width_ < 64) {
      return pool_.divide(asUnsigned(a), power(count));
    }
    const ExprId down = pool_.divide(asSigned(a), power(count));
    return count == 1 ? pool_.select(isNegative(asSigned(a)),
                                     unknown(a, Pool::kTrue, {0, INT64_MAX}), down)
                      : pool_.remainder(down, power(width_ - count));
  }

  ExprId shift(ExprId a, ExprId count) {
    const Range range = pool_.range(count);
    const auto first = static_cast<unsigned>(std::clamp<int64_t>(range.low, 0, width_));
    const auto last =
        static_cast<unsigned>(range.low < 0 ? width_ : std::min<int64_t>(range.high, width_));
    ExprId result = shiftBy(a, last);
    for (unsigned by = last; by-- > first;) {
      result = pool_.select(pool_.equal(count, pool_.constant(by)), shiftBy(a, by), result);
    }
    return result;
  }

  ExprId bits(ExprId a, unsigned first, unsigned count) {
    return pool_.remainder(pool_.divide(a, power(first)), power(count));
  }

  ExprId mask(ExprId a, int64_t constant) {
    if (constant < 0) {
      return pool_.subtract(a, mask(a, ~constant));
    }
    if (std::cmp_greater(std::bit_width(static_cast<uint64_t>(constant)), kWidestPower)) {
      return unknown(a, pool_.constant(constant), {0, constant});
    }
    ExprId total = Pool::kFalse;
    for (auto rest = static_cast<uint64_t>(constant); rest != 0;) {
      const auto first = static_cast<unsigned>(std::countr_zero(rest));
      const auto count = static_cast<unsigned>(std::countr_one(rest >> first));
      total = pool_.add(total, pool_.multiply(bits(a, first, count), power(first)));
      rest &= ~(maskOf(count) << first);
    }
    return total;
  }

  /// Whether `a` is a multiple of a power of two that `b` stays below.
  [[nodiscard]] bool liesAbove(ExprId a, ExprId b) const {
    const Linear sum = pool_.linear(a);
    auto any = static_cast<uint64_t>(sum.constant);
    for (const auto &term : sum.terms) {
      any |= static_cast<uint64_t>(term.second);
    }
    return pool_.range(b).low >= 0 &&
           static_cast<int>(std::bit_width(static_cast<uint64_t>(pool_.range(b).high))) <=
               std::countr_zero(any);
  }

  [[nodiscard]] unsigned bitsNeeded(ExprId a) const {
    return pool_.range(a).low < 0 ? 64 : std::bit_width(static_cast<uint64_t>(pool_.range(a).high));
  }

  /// Nothing where that takes too many bits.
  std::optional<ExprId> exactAnd(ExprId a, ExprId b) {
    if (pool_.constantOf(a)) {
      std::swap(a, b);
    }
    if (const std::optional<int64_t> constant = pool_.constantOf(b)) {
      return mask(a, *constant);
    }
    if (a == b || liesAbove(a, b) || liesAbove(b, a)) {
      return a == b ? a : Pool::kFalse;
    }
    if (pool_.isTruth(a) && pool_.isTruth(b)) {
      return pool_.both(a, b);
    }
    const unsigned count = std::min(bitsNeeded(a), bitsNeeded(b));
    if (count > kMostExpandedBits) {
      return std::nullopt;
    }
    ExprId total = Pool::kFalse;
    for (unsigned bit = 0; bit < count; ++bit) {
      total = pool_.add(total, pool_.select(pool_.both(bits(a, bit, 1), bits(b, bit, 1)),
                                            power(bit), Pool::kFalse));
    }
    return total;
  }

  ExprId bitAnd(ExprId a, ExprId b) {
    // The usual test for a power of two.
    if (const std::optional<int64_t> gap = pool_.constantOf(pool_.subtract(a, b));
        (gap == 1 || gap == -1) && pool_.range(gap == 1 ? a : b).low >= 0) {
      const ExprId larger = gap == 1 ? a : b;
      return pool_.select(pool_.either(isPowerOfTwo(pool_, larger), pool_.negate(larger)),
                          Pool::kFalse,
                          unknown(a, b, {1, std::max<int64_t>(pool_.range(larger).high, 2)}));
    }
    if (const std::optional<ExprId> exact = exactAnd(a, b)) {
      return *exact;
    }
    // It is at most an operand that is not negative.
    const ExprId any = unknown(std::min(a, b), std::max(a, b), rangeOfWidth(width_));
    ExprId result = any;
    for (const ExprId operand : {a, b}) {
      const ExprId clamped =
          pool_.select(pool_.between(Pool::kFalse, result, operand), result, Pool::kFalse);
      result = pool_.select(isNegative(operand), result, clamped);
    }
    return result;
  }

  ExprId bitOr(ExprId a, ExprId b) {
    const unsigned count = std::max(bitsNeeded(a), bitsNeeded(b));
    if (const std::optional<ExprId> common = exactAnd(a, b)) {
      return pool_.add(pool_.add(a, b), pool_.times(*common, op_ == Op::Or ? -1 : -2));
    }
    return unknown(std::min(a, b), std::max(a, b),
                   count < width_ ? Range{0, static_cast<int64_t>(maskOf(count))}
                                  : rangeOfWidth(width_));
  }

  ExprId countBits(ExprId a) {
    const ExprId several = unknown(a, kNoExpr, {2, width_});
    return pool_.select(
        isNegative(a), unknown(a, kNoExpr, {1, width_}),
        pool_.select(a, pool_.select(isPowerOfTwo(pool_, a), Pool::kTrue, several), Pool::kFalse));
  }

  ExprId leadingZeros(ExprId a) {
    ExprId result = pool_.constant(width_);
    for (unsigned bit = 0; bit + 1 < width_; ++bit) {
      result = pool_.select(pool_.atMost(power(bit), a), pool_.constant(width_ - 1 - bit), result);
    }
    return pool_.select(isNegative(a), Pool::kFalse, result);
  }

  Pool &pool_;
  Op op_;
  unsigned width_;
};

/// Truth values, on which some operations differ from those on wider signed numbers.
ExprId applyToTruths(Pool &pool, Op op, ExprId a, ExprId b) {
  const auto row = [&](uint64_t first) {
    return pool.select(b == kNoExpr ? Pool::kFalse : b,
                       pool.constant(static_cast<int64_t>(applyInteger(op, 1, first, 1))),
                       pool.constant(static_cast<int64_t>(applyInteger(op, 1, first, 0))));
  };
  return pool.select(a, row(1), row(0));
}

} // namespace

Range rangeOfWidth(unsigned width) {
  return width == 1 ? Range{0, 1}
         : width == 64
             ? Range{}
             : Range{-(int64_t{1} << (width - 1)), static_cast<int64_t>(maskOf(width - 1))};
}

ExprId constantOfWidth(Pool &pool, uint64_t bits, unsigned width) {
  return pool.constant(width == 1 ? static_cast<int64_t>(bits & 1U) : signExtend(bits, width));
}

ExprId wrapTo(Pool &pool, ExprId number, unsigned width) {
  const Range range = rangeOfWidth(width);
  if (width == 1) {
    return pool.truth(pool.remainder(number, pool.constant(2)));
  }
  if (width == 64) {
    const bool fits = pool.range(number).within(INT64_MIN + 1, INT64_MAX - 1) ||
                      pool[number].kind != Expr::Kind::Apply;
    return fits ? number : pool.call(width, std::array{number}, range, Pool::kWraps);
  }
  if (pool.range(number).within(range.low, range.high)) {
    return number;
  }
  return pool.plus(pool.remainder(pool.plus(number, -range.low), pool.constant(-2 * range.low)),
                   range.low);
}

ExprId isPowerOfTwo(Pool &pool, ExprId number) {
  ExprId any = Pool::kFalse;
  for (unsigned bit = 0; bit <= kWidestPower; ++bit) {
    any = pool.either(any, pool.equal(number, pool.constant(int64_t{1} << bit)));
  }
  return any;
}

ExprId applyMachine(Pool &pool, Op op, unsigned width, unsigned sourceWidth, ExprId a, ExprId b,
                    ExprId c) {
  const std::optional<int64_t> first = pool.constantOf(a);
  switch (op) {
  case Op::Move:
    return a;
  case Op::Select:
    return pool.select(a, b, c);
  case Op::ZExt:
    return sourceWidth == 1 || sourceWidth == width ? a
                                                    : Lowering(pool, op, sourceWidth).asUnsigned(a);
  case Op::SExt:
    return sourceWidth == 1 ? pool.times(a, -1) : Lowering(pool, op, sourceWidth).asSigned(a);
  case Op::Trunc:
    return width < 32 || first || (pool.marks(a) & Pool::kWraps) != 0 ? wrapTo(pool, a, width) : a;
  default:
    break;
  }
  if (const std::optional<int64_t> second = b == kNoExpr ? 0 : pool.constantOf(b);
      first && second) {
    const uint64_t bits = applyInteger(op, width, *first & maskOf(width), *second & maskOf(width));
    return constantOfWidth(pool, bits, isIntegerComparison(op) ? 1 : width);
  }
  return width == 1 ? applyToTruths(pool, op, a, b) : Lowering(pool, op, width).apply(a, b);
}

std::vector<ExprId> importLaunch(Pool &pool, const Launch &launch,
                                 std::span<const ExprId> unknowns) {
  std::vector<ExprId> values;
  values.reserve(launch.expressions.size());
  for (const Expr &expr : launch.expressions) {
    const auto operand = [&](size_t index) {
      return expr.operands[index] == kNoExpr ? kNoExpr : values[expr.operands[index]];
    };
    values.push_back(expr.kind == Expr::Kind::Constant ? pool.constant(expr.value)
                     : expr.kind == Expr::Kind::Unknown
                         ? unknowns[expr.value]
                         : applyMachine(pool, expr.op, expr.width, expr.sourceWidth, operand(0),
                                        operand(1), operand(2)));
  }
  return values;
}

} // namespace smemlint::symbolic
