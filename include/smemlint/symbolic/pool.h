#pragma once

#include "smemlint/symbolic/expr.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>

#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

namespace smemlint::symbolic {

/// Either end may be the extreme of its type, which stands for no bound.
struct Range {
  int64_t low = INT64_MIN;
  int64_t high = INT64_MAX;

  [[nodiscard]] bool within(int64_t least, int64_t most) const {
    return least <= low && high <= most;
  }
  bool operator==(const Range &) const = default;
};

/// A sum of multiples of atoms, which ascend.
struct Linear {
  llvm::SmallVector<std::pair<ExprId, int64_t>, 8> terms;
  int64_t constant = 0;
};

/// Makes expressions over integers that never wrap, each once and in a normal form, and knows
/// their ranges. Sums and products are multiplied out; UDiv and URem round down; a node of width 1
/// is a truth value. machine.h says what the program's operations are in these terms.
class Pool {
public:
  /// What an expression depends on: a union of bits that the user of the pool gives to its leaves.
  using Marks = uint64_t;
  /// It may well lie outside its machine type, as a hash does, so that wrap-around matters.
  static constexpr Marks kWraps = Marks{1} << 63U;
  using Substitution = std::unordered_map<ExprId, ExprId>;

  Pool();

  const Expr &operator[](ExprId id) const { return nodes_[id].expr; }
  [[nodiscard]] size_t size() const { return nodes_.size(); }
  [[nodiscard]] Range range(ExprId id) const { return nodes_[id].range; }
  [[nodiscard]] Marks marks(ExprId id) const { return nodes_[id].marks; }
  [[nodiscard]] std::optional<int64_t> constantOf(ExprId id) const;
  [[nodiscard]] bool is(ExprId id, program::Op op) const {
    return (*this)[id].kind == Expr::Kind::Apply && (*this)[id].op == op;
  }
  [[nodiscard]] bool isTruth(ExprId id) const { return (*this)[id].width == 1; }

  static constexpr ExprId kFalse = 0;
  static constexpr ExprId kTrue = 1;
  ExprId constant(int64_t value);
  ExprId unknown(Range range, Marks marks = 0);
  /// The same key gives the same function, which keeps the range and the marks of its first call.
  ExprId call(uint64_t key, std::span<const ExprId> arguments, Range range, Marks marks = 0);
  [[nodiscard]] std::vector<ExprId> argumentsOf(ExprId call) const;

  ExprId add(ExprId a, ExprId b) { return combine(a, b, 1); }
  ExprId subtract(ExprId a, ExprId b) { return combine(a, b, -1); }
  ExprId plus(ExprId a, int64_t b) { return add(a, constant(b)); }
  ExprId times(ExprId a, int64_t b) { return combine(kFalse, a, b); }
  ExprId multiply(ExprId a, ExprId b);
  /// Both give 0 unless the divisor is positive.
  ExprId divide(ExprId a, ExprId b);
  ExprId remainder(ExprId a, ExprId b);
  ExprId select(ExprId condition, ExprId a, ExprId b);

  ExprId atMost(ExprId a, ExprId b);
  ExprId below(ExprId a, ExprId b) { return atMost(plus(a, 1), b); }
  ExprId equal(ExprId a, ExprId b);
  ExprId differ(ExprId a, ExprId b) { return negate(equal(a, b)); }
  ExprId truth(ExprId a) { return isTruth(a) ? a : differ(a, kFalse); }
  ExprId negate(ExprId a);
  ExprId both(ExprId a, ExprId b);
  ExprId either(ExprId a, ExprId b) { return negate(both(negate(a), negate(b))); }
  ExprId implies(ExprId a, ExprId b) { return negate(both(a, negate(b))); }
  ExprId between(ExprId least, ExprId a, ExprId most) {
    return both(atMost(least, a), atMost(a, most));
  }

  [[nodiscard]] Linear linear(ExprId id) const;
  /// The atoms that a product is made of.
  [[nodiscard]] std::vector<ExprId> factorsOf(ExprId atom) const;
  /// The range of an expression where a condition holds.
  [[nodiscard]] Range rangeWhere(ExprId condition, ExprId id) const;
  /// Adds every node that it rebuilds to the substitution, which so serves as a cache.
  ExprId substitute(ExprId id, Substitution &substitution, Marks affected);

  /// Calls `visit` once for each node below `root` that `seen` lacks, and descends while it says
  /// so.
  template <typename Visit>
  void walk(ExprId root, std::vector<bool> &seen, const Visit &visit) const {
    for (std::vector<ExprId> pending{root}; !pending.empty();) {
      const ExprId id = pending.back();
      pending.pop_back();
      seen.resize(nodes_.size());
      if (id != kNoExpr && !seen[id]) {
        seen[id] = true;
        if (visit(id)) {
          const std::array<ExprId, 3> operands = (*this)[id].operands;
          pending.insert(pending.end(), operands.begin(), operands.end());
        }
      }
    }
  }

private:
  struct Node {
    Expr expr;
    Range range;
    Marks marks = 0;
  };
  struct ExprInfo {
    static Expr getEmptyKey() { return {.width = UINT8_MAX}; }
    static Expr getTombstoneKey() { return {.width = UINT8_MAX - 1}; }
    static unsigned getHashValue(const Expr &expr);
    static bool isEqual(const Expr &a, const Expr &b) { return a == b; }
  };
  struct Function {
    uint64_t key = 0;
    Range range;
    Marks marks = 0;
  };

  ExprId intern(const Expr &expr, Range range, Marks marks = 0);
  ExprId apply(program::Op op, ExprId a, ExprId b, Range range, bool isTruth = false);
  ExprId combine(ExprId a, ExprId b, int64_t factor);
  ExprId build(const Linear &sum);
  ExprId product(ExprId a, ExprId b);
  /// Splits a sum into `divisor * whole + rest`.
  std::pair<ExprId, ExprId> split(ExprId id, int64_t divisor);
  /// The largest divisor of `multiple` below which the sum's other terms stay; 1 if there is none.
  [[nodiscard]] int64_t unitAbove(const Linear &sum, int64_t multiple) const;
  void dropSmallTerms(Linear &atMostZero) const;
  [[nodiscard]] Range rangeOf(const Linear &sum) const;
  ExprId rebuild(const Expr &expr, const std::array<ExprId, 3> &operands);

  llvm::SmallVector<Node, 0> nodes_;
  llvm::DenseMap<Expr, ExprId, ExprInfo> index_;
  std::vector<Function> functions_;
  std::unordered_map<uint64_t, int64_t> functionOf_;
  int64_t unknowns_ = 0;
};

constexpr int64_t floorDivide(int64_t a, int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }

/// A hash that is the same on every platform.
constexpr uint64_t keyOf(std::initializer_list<uint64_t> parts) {
  uint64_t hash = 0x243F6A8885A308D3ULL;
  for (const uint64_t part : parts) {
    hash = (hash ^ part) * 0x9E3779B97F4A7C15ULL;
    hash = (hash ^ (hash >> 31U)) * 0xD6E8FEB86659FD93ULL;
    hash ^= hash >> 29U;
  }
  return hash;
}

} // namespace smemlint::symbolic
