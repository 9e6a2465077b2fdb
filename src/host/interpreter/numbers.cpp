#include "host/interpreter/numbers.h"

#include "smemlint/program/arithmetic.h"

#include <bit>
#include <cmath>
#include <map>

namespace smemlint::host {
namespace {

using program::Op;

constexpr double kLargestExact = 0x1p53;
constexpr int64_t kLargestDenominator = 16;

std::optional<double> evaluate(std::string_view name, double a, double b) {
  using Evaluator = double (*)(double, double);
  static const std::map<std::string_view, Evaluator> kFunctions{
      {"ceil", [](double x, double) { return std::ceil(x); }},
      {"floor", [](double x, double) { return std::floor(x); }},
      {"round", [](double x, double) { return std::round(x); }},
      {"sqrt", [](double x, double) { return std::sqrt(x); }},
      {"log", [](double x, double) { return std::log(x); }},
      {"log2", [](double x, double) { return std::log2(x); }},
      {"exp2", [](double x, double) { return std::exp2(x); }},
      {"fabs", [](double x, double) { return std::fabs(x); }},
      {"pow", [](double x, double y) { return std::pow(x, y); }},
      {"fmin", [](double x, double y) { return std::fmin(x, y); }},
      {"fmax", [](double x, double y) { return std::fmax(x, y); }}};
  const auto found = kFunctions.find(name);
  return found == kFunctions.end() ? std::nullopt : std::optional(found->second(a, b));
}

} // namespace

TermId Numbers::fresh(const Type &type, Source source) {
  source.type = &type;
  if (!type.isInteger() && !source.isPointer()) {
    return kNothing;
  }
  source.min = type.min;
  source.max = type.max;
  return terms_.unknown(source);
}

TermId Numbers::zero(const Type &type) {
  return type.kind == Type::Kind::Float ? terms_.real(0) : terms_.constant(0);
}

TermId Numbers::integer(TermId value) {
  return value == kNothing || terms_[value].isFloat() ? fresh(kIntType) : value;
}

TermId Numbers::wrap(TermId value, const Type &type) {
  const std::optional<int64_t> number = terms_.constantOf(value);
  if (!number || !type.isInteger()) {
    return value;
  }
  const unsigned width = 8 * type.bytes;
  return terms_.constant(type.kind == Type::Kind::Signed
                             ? program::signExtend(*number, width)
                             : static_cast<int64_t>(*number & program::maskOf(width)));
}

/// Sizes are taken to fit 32 bits, but nothing says that they fit fewer.
TermId Numbers::narrow(TermId value, const Type &type) {
  const Source *source = terms_.sourceOf(value);
  if (terms_.constantOf(value) || type.bytes >= sizeof(int32_t) || terms_[value].boolean ||
      (source != nullptr && source->min >= 0 && source->max <= type.max)) {
    return wrap(value, type);
  }
  const auto mask = static_cast<int64_t>(program::maskOf(8 * type.bytes));
  const int64_t sign = type.kind == Type::Kind::Signed ? mask / 2 + 1 : 0;
  return terms_.add(terms_.apply(Op::And, terms_.add(value, sign), terms_.constant(mask)), -sign);
}

TermId Numbers::rounded(double value, const Type &type) {
  return terms_.real(type.bytes == sizeof(float) ? static_cast<float>(value) : value);
}

std::optional<Numbers::Fraction> Numbers::fractionOf(TermId value) {
  if (const Term &term = terms_[value]; term.is(Op::FDiv)) {
    return Fraction{term.operands[0], term.operands[1]};
  }
  const std::optional<double> real = terms_.realOf(value);
  for (int64_t denominator = 1; real && denominator <= kLargestDenominator; denominator *= 2) {
    const double numerator = *real * static_cast<double>(denominator);
    if (std::abs(numerator) < kLargestExact && numerator == std::trunc(numerator)) {
      return Fraction{terms_.constant(static_cast<int64_t>(numerator)),
                      terms_.constant(denominator)};
    }
  }
  return std::nullopt;
}

TermId Numbers::binary(Op op, const Type &result, TermId a, TermId b) {
  if (op > Op::Select) {
    return floating(op, result, a, b);
  }
  if ((op == Op::Add || op == Op::Sub) && result.isInteger()) {
    // Unknown values do not wrap, so `u + -1` must subtract even where `u` is unsigned.
    const Type asSigned{Type::Kind::Signed, result.bytes};
    a = wrap(a, asSigned);
    b = wrap(b, asSigned);
  }
  return wrap(terms_.apply(op, integer(a), integer(b)), result);
}

TermId Numbers::floating(Op op, const Type &result, TermId a, TermId b) {
  const std::optional<double> x = terms_.realOf(a);
  const std::optional<double> y = terms_.realOf(b);
  if (!x || !y) {
    const std::optional<Fraction> left = fractionOf(a);
    const std::optional<Fraction> right = fractionOf(b);
    return left && right ? symbolicFloating(op, *left, *right) : fresh(result);
  }
  switch (op) {
  case Op::FAdd:
    return rounded(*x + *y, result);
  case Op::FSub:
    return rounded(*x - *y, result);
  case Op::FMul:
    return rounded(*x * *y, result);
  case Op::FDiv:
    return rounded(*x / *y, result);
  default:
    return terms_.constant((op != Op::FEq && *x < *y) || (op != Op::FLt && *x == *y) ? 1 : 0);
  }
}

TermId Numbers::symbolicFloating(Op op, Fraction a, Fraction b) {
  const auto times = [&](TermId x, TermId y) { return terms_.apply(Op::Mul, x, y); };
  const TermId left = times(a.numerator, b.denominator);
  const TermId right = times(b.numerator, a.denominator);
  const TermId common = times(a.denominator, b.denominator);
  switch (op) {
  case Op::FAdd:
  case Op::FSub:
    return terms_.ratio(terms_.apply(op == Op::FAdd ? Op::Add : Op::Sub, left, right), common);
  case Op::FMul:
    return terms_.ratio(times(a.numerator, b.numerator), common);
  case Op::FDiv:
    return terms_.ratio(left, right);
  default:
    return terms_.apply(op == Op::FEq ? Op::Eq : op == Op::FLt ? Op::SLt : Op::SLe, left, right);
  }
}

TermId Numbers::convert(TermId value, const Type &from, const Type &to) {
  const bool fromFloat = from.kind == Type::Kind::Float;
  if (fromFloat && to.isInteger() && terms_[value].is(Op::Select)) {
    return terms_.mapChoices(value, [&](TermId choice) {
      return terms_[choice].is(Op::Select) ? fresh(to) : convert(choice, from, to);
    });
  }
  const std::optional<double> real = terms_.realOf(value);
  if (to.kind == Type::Kind::Void || to.kind == Type::Kind::Aggregate) {
    return value;
  }
  if (to.kind == Type::Kind::Float) {
    if (fromFloat || value == kNothing) {
      return real ? rounded(*real, to) : value;
    }
    const std::optional<int64_t> number = terms_.constantOf(value);
    return number ? rounded(static_cast<double>(*number), to)
                  : terms_.ratio(value, terms_.constant(1));
  }
  if (value == kNothing) {
    return fresh(to);
  }
  if (to.kind == Type::Kind::Bool) {
    return fromFloat ? terms_.negate(floating(Op::FEq, to, value, zero(from)))
                     : terms_.truth(integer(value));
  }
  if (fromFloat) {
    if (real && std::abs(*real) < kLargestExact) {
      return wrap(terms_.constant(static_cast<int64_t>(*real)), to);
    }
    const std::optional<Fraction> parts = fractionOf(value);
    return parts ? terms_.apply(Op::SDiv, parts->numerator, parts->denominator) : fresh(to);
  }
  if (!to.isInteger() || (from.kind == to.kind && from.bytes <= to.bytes)) {
    return value;
  }
  const bool changes =
      terms_.anyChoice(value, [&](TermId choice) { return wrap(choice, to) != choice; });
  return changes ? terms_.mapChoices(value, [&](TermId choice) { return narrow(choice, to); })
                 : narrow(value, to);
}

std::optional<TermId> Numbers::function(std::string_view name, const Type &result,
                                        std::span<const TermId> arguments, const Type &operand) {
  constexpr std::string_view kBuiltin = "__builtin_";
  name.remove_prefix(name.starts_with(kBuiltin) ? kBuiltin.size() : 0);
  if (arguments.empty() || arguments.size() > 2) {
    return std::nullopt;
  }
  if (result.kind == Type::Kind::Float) {
    return floatFunction(name, result, arguments);
  }
  return result.isInteger() && operand.isInteger() ? integerFunction(name, arguments, operand)
                                                   : std::nullopt;
}

std::optional<TermId> Numbers::integerFunction(std::string_view name,
                                               std::span<const TermId> arguments,
                                               const Type &operand) {
  const TermId a = integer(arguments.front());
  const TermId b = integer(arguments.back());
  const auto isOneOf = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::find(names, name) != names.end();
  };
  if (name == "expect") {
    return a;
  }
  if (arguments.size() == 2 && isOneOf({"min", "umin", "llmin", "ullmin"})) {
    return terms_.apply(operand.kind == Type::Kind::Signed ? Op::SMin : Op::UMin, a, b);
  }
  if (arguments.size() == 2 && isOneOf({"max", "umax", "llmax", "ullmax"})) {
    return terms_.apply(operand.kind == Type::Kind::Signed ? Op::SMax : Op::UMax, a, b);
  }
  if (isOneOf({"abs", "labs", "llabs"})) {
    return terms_.apply(Op::SMax, a, terms_.apply(Op::Sub, terms_.constant(0), a));
  }
  if (isOneOf({"clz", "clzl", "clzll"})) {
    return terms_.add(terms_.apply(Op::LeadingZeros, a), int64_t{8} * operand.bytes - 64);
  }
  if (isOneOf({"ctz", "ctzl", "ctzll"})) {
    return terms_.apply(Op::TrailingZeros, a);
  }
  if (isOneOf({"ffs", "ffsl", "ffsll"})) {
    return terms_.select(terms_.truth(a), terms_.add(terms_.apply(Op::TrailingZeros, a), 1), a);
  }
  if (isOneOf({"popcount", "popcountl", "popcountll"})) {
    return terms_.apply(Op::PopCount, a);
  }
  return std::nullopt;
}

std::optional<TermId> Numbers::floatFunction(std::string_view name, const Type &result,
                                             std::span<const TermId> arguments) {
  name.remove_suffix(name.ends_with('f') ? 1 : 0);
  const std::optional<double> x = terms_.realOf(arguments.front());
  const std::optional<double> y = terms_.realOf(arguments.back());
  if (x && y) {
    const std::optional<double> value = evaluate(name, *x, *y);
    return value ? std::optional(rounded(*value, result)) : std::nullopt;
  }
  const std::optional<Fraction> a = fractionOf(arguments.front());
  const std::optional<Fraction> b = fractionOf(arguments.back());
  const TermId one = terms_.constant(1);
  if (a && (name == "ceil" || name == "floor")) {
    const TermId raised = terms_.add(terms_.apply(Op::Add, a->numerator, a->denominator), -1);
    return terms_.ratio(
        terms_.apply(Op::SDiv, name == "ceil" ? raised : a->numerator, a->denominator), one);
  }
  if (!a || !b || a->denominator != one || b->denominator != one) {
    return std::nullopt;
  }
  if (name == "fmin" || name == "fmax") {
    return terms_.ratio(
        terms_.apply(name == "fmin" ? Op::SMin : Op::SMax, a->numerator, b->numerator), one);
  }
  if ((name == "pow" && x == 2.0) || name == "exp2") {
    return terms_.ratio(terms_.apply(Op::Shl, one, b->numerator), one);
  }
  if (name == "log2") {
    // Not the logarithm itself, but a value that rounds up and down as it does.
    const auto bits = [&](TermId value) {
      return terms_.apply(Op::Sub, terms_.constant(64), terms_.apply(Op::LeadingZeros, value));
    };
    const TermId sum =
        terms_.apply(Op::Add, bits(a->numerator), bits(terms_.add(a->numerator, -1)));
    return terms_.ratio(terms_.add(sum, -1), terms_.constant(2));
  }
  return std::nullopt;
}

} // namespace smemlint::host
