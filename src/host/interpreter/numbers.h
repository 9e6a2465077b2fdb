#pragma once

#include "host/interpreter/terms.h"

#include <span>

namespace smemlint::host {

/// C++ arithmetic and conversions on terms, by the types of the operands.
class Numbers {
public:
  explicit Numbers(Terms &terms) : terms_(terms) {}

  /// A new unknown of that type.
  TermId fresh(const Type &type, Source source = {});
  TermId zero(const Type &type);
  TermId binary(program::Op op, const Type &result, TermId a, TermId b);
  TermId convert(TermId value, const Type &from, const Type &to);
  /// The result of a function of the C library or a builtin, if it is one that is known.
  std::optional<TermId> function(std::string_view name, const Type &result,
                                 std::span<const TermId> arguments, const Type &operand);

private:
  struct Fraction {
    TermId numerator;
    TermId denominator;
  };

  TermId integer(TermId value);
  TermId wrap(TermId value, const Type &type);
  TermId narrow(TermId value, const Type &type);
  TermId rounded(double value, const Type &type);
  std::optional<Fraction> fractionOf(TermId value);
  TermId floating(program::Op op, const Type &result, TermId a, TermId b);
  TermId symbolicFloating(program::Op op, Fraction a, Fraction b);
  std::optional<TermId> integerFunction(std::string_view name, std::span<const TermId> arguments,
                                        const Type &operand);
  std::optional<TermId> floatFunction(std::string_view name, const Type &result,
                                      std::span<const TermId> arguments);

  Terms &terms_;
};

} // namespace smemlint::host
