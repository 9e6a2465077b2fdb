#pragma once

#include "host/interpreter/host_code.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <deque>
#include <unordered_map>

namespace smemlint::host {

using TermId = ExprId;

/// No value, or a float of which nothing is known. Operands that a term lacks are kNothing too.
inline constexpr TermId kNothing = 0;

/// An expression of host code. Integers are 64 bits wide; only constants wrap at their type's
/// width. A float is an FPResize of a double's bits, or an FDiv of two integers, as in `ceil(n /
/// 256.0)`.
struct Term : Expr {
  /// What an unknown stands for. `value` indexes the table of that role.
  enum class Role : uint8_t {
    None,
    Value,
    Object, ///< The address of a local or of a new object. `value` is the Origin of its contents.
    Global,
    Function,
  };
  Role role = Role::None;
  bool boolean = false; ///< It is 0 or 1.
  TermId negation = kNothing;
  TermId root = kNothing; ///< Of a sum or a difference: the first term of its chain.

  [[nodiscard]] bool is(program::Op other) const { return kind == Kind::Apply && op == other; }
  [[nodiscard]] bool isFloat() const { return kind == Kind::Apply && op > program::Op::Select; }
};

/// Where an unknown comes from. Its name is spelled only if a launch needs it.
struct Source {
  const clang::Stmt *expression = nullptr;
  std::string_view name;   ///< Of a variable that holds it; it wins over `expression`.
  std::string_view suffix; ///< The path to a member.
  int64_t min = 0;
  int64_t max = INT32_MAX;
  int64_t multipleOf = 1;
  const Type *type = nullptr; ///< Null where the range is exact.
  Origin origin = Origin::Opaque;
  bool isResult = false;   ///< Of a call.
  bool persistent = false; ///< Earlier calls of an entry point left it behind.

  [[nodiscard]] bool isPointer() const {
    return type != nullptr && type->kind == Type::Kind::Pointer;
  }
};

/// Makes simplified terms, each once.
class Terms {
public:
  Terms() { append(Term::Role::None, 0); }

  const Term &operator[](TermId id) const { return terms_[id]; }
  [[nodiscard]] TermId next() const { return terms_.size(); }
  [[nodiscard]] std::optional<int64_t> constantOf(TermId id) const;
  [[nodiscard]] Function *functionOf(TermId id) const;
  [[nodiscard]] Global *globalOf(TermId id) const;
  [[nodiscard]] Source *sourceOf(TermId id);
  [[nodiscard]] std::optional<double> realOf(TermId id) const;

  TermId constant(int64_t value);
  TermId unknown(const Source &source);
  TermId object(Origin contents = Origin::Opaque);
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
  /// Applies `change` to each value that nested choices may give, or to choices that lie too deep.
  TermId mapChoices(TermId id, llvm::function_ref<TermId(TermId)> change, unsigned depth = 0);
  /// Whether `test` holds for one of those values.
  [[nodiscard]] bool anyChoice(TermId id, llvm::function_ref<bool(TermId)> test,
                               unsigned depth = 0) const;

  /// Splits off a constant that is added.
  [[nodiscard]] std::pair<TermId, int64_t> split(TermId id) const;
  /// The pointer that an address is computed from.
  [[nodiscard]] TermId root(TermId address) const {
    const Term &term = terms_[address];
    return term.is(program::Op::Add) || term.is(program::Op::Sub) ? term.root : address;
  }
  /// Whether it is the address of something known, and so not null.
  [[nodiscard]] bool isAddress(TermId id) const;
  /// Whether it is such an address, or is computed from an unknown pointer.
  [[nodiscard]] bool isPointer(TermId id) const;

private:
  TermId append(Term::Role role, size_t index);
  TermId intern(program::Op op, std::array<TermId, 3> operands, bool boolean = false);
  TermId distanceFromRoot(TermId address);
  TermId simplifyArithmetic(program::Op op, TermId a, TermId b);
  TermId simplifyWithConstant(program::Op op, TermId a, int64_t b);
  TermId simplifyComparison(program::Op op, TermId a, TermId b);
  TermId simplifyLogic(program::Op op, TermId a, TermId b);

  std::deque<Term> terms_;
  std::deque<Source> sources_;
  std::vector<Global *> globals_;
  std::vector<Function *> functions_;
  llvm::DenseMap<const void *, TermId> entities_;
  std::unordered_map<int64_t, TermId> constants_;
  llvm::DenseMap<std::tuple<unsigned, TermId, TermId, TermId>, TermId> applications_;
};

} // namespace smemlint::host
