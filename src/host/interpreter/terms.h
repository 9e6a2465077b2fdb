#pragma once

#include "host/interpreter/host_code.h"

#include <llvm/ADT/DenseMap.h>

#include <deque>

namespace smemlint::host {

using TermId = uint32_t;

/// No value, or a float of which nothing is known.
inline constexpr TermId kNothing = 0;

/// A symbolic host value. Integers are 64 bits wide; only constants wrap at their type's width.
struct Term {
  enum class Kind : uint8_t {
    Nothing,
    Constant,
    Unknown, ///< `value` indexes the table of unknowns.
    Apply,
    Object, ///< The address of a local or of a new object.
    Global, ///< The address of a Global.
    Function,
    Real,  ///< The double with the bits `value`.
    Ratio, ///< A float that is the quotient of two integers, as in `ceil(n / 256.0)`.
  };
  Kind kind = Kind::Nothing;
  program::Op op = program::Op::Move;
  bool boolean = false; ///< It is 0 or 1.
  int64_t value = 0;
  std::array<TermId, 3> operands{};
  TermId negation = kNothing;

  [[nodiscard]] bool is(program::Op other) const { return kind == Kind::Apply && op == other; }
};

/// Where an unknown comes from. Its name is spelled only if a launch needs it.
struct Source {
  const clang::Stmt *origin = nullptr;
  std::string_view name;   ///< Of a variable that holds it; it wins over `origin`.
  std::string_view suffix; ///< The path to a member.
  int64_t min = 0;
  int64_t max = INT32_MAX;
  bool pointer = false;
  bool capability = false; ///< It holds a compute capability, in whatever unit.
};

/// Makes simplified terms, each once.
class Terms {
public:
  Terms() : terms_(1) {}

  const Term &operator[](TermId id) const { return terms_[id]; }
  [[nodiscard]] TermId next() const { return terms_.size(); }
  [[nodiscard]] std::optional<int64_t> constantOf(TermId id) const;
  [[nodiscard]] Function *functionOf(TermId id) const;
  [[nodiscard]] Global *globalOf(TermId id) const;
  [[nodiscard]] Source *sourceOf(TermId id);

  TermId constant(int64_t value);
  TermId unknown(const Source &source);
  TermId object();
  TermId global(Global &global);
  TermId function(Function &function);
  TermId real(double value);
  TermId ratio(TermId numerator, TermId denominator);
  TermId apply(program::Op op, TermId a, TermId b = kNothing);
  TermId select(TermId condition, TermId a, TermId b);
  TermId add(TermId a, int64_t b) { return apply(program::Op::Add, a, constant(b)); }
  /// 1 if `id` is not zero, else 0.
  TermId truth(TermId id) { return apply(program::Op::Ne, id, constant(0)); }
  TermId negate(TermId condition);

  /// Splits off a constant that is added.
  [[nodiscard]] std::pair<TermId, int64_t> split(TermId id) const;
  /// The pointer that an address is computed from.
  [[nodiscard]] TermId root(TermId address) const;
  /// Whether it is the address of something known, and so not null.
  [[nodiscard]] bool isAddress(TermId id) const;

private:
  TermId intern(Term term);
  TermId simplifyArithmetic(program::Op op, TermId a, TermId b);
  TermId simplifyWithConstant(program::Op op, TermId a, int64_t b);
  TermId simplifyComparison(program::Op op, TermId a, TermId b);
  TermId simplifyLogic(program::Op op, TermId a, TermId b);
  [[nodiscard]] bool choosesConstants(TermId id, unsigned depth) const;

  std::deque<Term> terms_;
  std::deque<Source> sources_;
  std::vector<Global *> globals_;
  std::vector<Function *> functions_;
  llvm::DenseMap<const void *, TermId> entities_;
  llvm::DenseMap<std::tuple<unsigned, int64_t, TermId, TermId, TermId>, TermId> index_;
};

} // namespace smemlint::host
