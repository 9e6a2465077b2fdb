#pragma once

#include "smemlint/execute/value.h"
#include "smemlint/program/arithmetic.h"

#include <llvm/ADT/SmallVector.h>

#include <array>
#include <map>
#include <optional>
#include <span>
#include <vector>

namespace smemlint::execute {

using namespace program;

struct Operation {
  program::Op op = program::Op::Move;
  uint8_t width = 64;
  uint8_t sourceWidth = 64;
};

/// An unknown, or an operation on unknowns. Inputs (arguments, host values) have a value from the
/// start. Data leaves get one when a branch or an address first needs it, and then keep it.
struct Term {
  uint64_t key = 0;
  uint64_t value = 0;
  uint64_t possibleBits = UINT64_MAX; ///< The others are 0, whatever the leaves hold.
  std::array<Value, 3> operands;
  uint32_t signature = 0; ///< Identifies the data leaves below it; 0 if there are none.
  uint16_t unwritten = 0; ///< The read of unwritten memory that it comes from, or 0.
  uint16_t size = 1;
  Operation operation;
  uint8_t width = 64; ///< Of the result.
  bool leaf = false;
  bool known = false;
  bool bounded = false; ///< The source limits its range, whatever the data.
};

/// The object that the result of an integer operation points into.
[[gnu::always_inline]] inline uint16_t pointee(program::Op op, const Value &a, const Value &b) {
  using program::Op;
  constexpr uint64_t kLargestAlignmentMask = 1023;
  switch (op) {
  case Op::Sub:
    return b.object != 0 ? 0 : a.object;
  case Op::And:
    return (a.object != 0 ? b : a).bits <= kLargestAlignmentMask ? 0 : std::max(a.object, b.object);
  case Op::URem:
  case Op::SRem:
    return 0;
  default:
    return program::isIntegerComparison(op) ? 0 : a.object != 0 ? a.object : b.object;
  }
}

/// The hash-consed terms of one run.
class Terms {
public:
  Terms();

  const Term &operator[](uint32_t term) const { return terms_[term]; }
  [[nodiscard]] size_t size() const { return terms_.size(); }

  Value input(unsigned width, uint64_t value, uint16_t taint);
  /// The same key gives the same leaf.
  Value dataLeaf(uint64_t key, unsigned width, uint16_t unwritten = 0);
  Value freshLeaf(unsigned width, uint16_t unwritten = 0);
  /// The result of a function that is not modelled: equal operands give an equal result.
  Value opaque(uint64_t function, std::span<const Value> operands, unsigned width,
               bool keepsUnwritten = true);
  /// Data that is only ever compared with other data, and so needs no term of its own.
  [[nodiscard]] static Value hashed(uint64_t key) { return {key, kHashedTerm, 0, kData}; }
  /// As `apply`, but the result is such a hash if it is data.
  Value applyHashed(Operation operation, Value a, Value b = {}, const Value &c = {});
  /// Any operation from Add to FPResize. Unless `track` is set, inputs count as plain numbers.
  Value apply(Operation operation, Value a, Value b = {}, Value c = {}, bool track = false);

  [[nodiscard]] bool isData(const Value &value) const { return terms_[value.term].signature != 0; }
  /// Replaces a term made only of inputs by its number.
  [[nodiscard]] Value fold(const Value &value) const {
    const Term &term = terms_[value.term];
    if (value.term == 0 || term.signature != 0) {
      return value;
    }
    return {(term.value + value.bits) & program::maskOf(term.width), 0, value.object, value.taint};
  }
  /// Its number, if all its leaves have values.
  std::optional<uint64_t> evaluate(const Value &value);
  /// Its number under the leaves' present values, given or merely tried.
  [[nodiscard]] uint64_t recompute(const Value &value) const;
  void tryValue(uint32_t leaf, uint64_t value);
  void keepValue(uint32_t leaf) { terms_[leaf].known = true; }
  /// The leaves below a value that have none yet.
  [[nodiscard]] std::vector<uint32_t> openLeaves(const Value &value) const;
  /// The terms over inputs that were tested for equality with data, and whether that was 0 or 1.
  [[nodiscard]] const std::map<uint32_t, bool> &comparedWithData() const {
    return comparedWithData_;
  }

private:
  static constexpr uint32_t kHashedTerm = 1;

  /// The digest spares a probe the visit to each term in its way.
  struct Entry {
    uint32_t digest = 0;
    uint32_t term = 0;
  };

  std::optional<Value> simplify(Operation operation, const Value &a, const Value &b);
  std::optional<Value> keepBits(Operation operation, const Value &a, uint64_t wanted);
  [[nodiscard]] uint64_t possibleBits(const Value &value) const;
  [[nodiscard]] uint64_t possibleBits(Operation operation, const Value &a, const Value &b) const;
  Value build(Operation operation, std::array<Value, 3> operands);
  Value shrink(const Value &value);
  [[nodiscard]] bool isBounded(program::Op op, const std::array<Value, 3> &operands) const;
  /// The entry of the term with this key, or else a free one for it.
  Entry &entryFor(uint64_t key);
  uint32_t add(const Term &term);
  uint32_t add(const Term &term, Entry &free);
  [[nodiscard]] Term nextLeaf(uint64_t key, unsigned width, uint16_t unwritten) const;

  llvm::SmallVector<Term, 0> terms_; ///< It grows in place, where a std::vector would be copied.
  std::vector<Entry> table_;
  size_t entries_ = 0;
  std::map<uint32_t, bool> comparedWithData_;
  uint64_t freshCount_ = 0;
};

} // namespace smemlint::execute
