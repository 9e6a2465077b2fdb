#pragma once

#include "smemlint/execute/terms.h"

#include <functional>

namespace smemlint::search {

using namespace execute;

/// Gives data leaves their values, when a branch or an address needs them. As a leaf keeps its
/// value, each run is one real execution: the same condition goes the same way twice.
class Chooser {
public:
  /// With `manyTiles`, a size that the code divides by a constant is that many times larger.
  Chooser(Terms &terms, bool manyTiles) : terms_(terms), manyTiles_(manyTiles) {}

  /// Whether `manyTiles` has made a difference, or would have.
  [[nodiscard]] bool sawTileCount() const { return sawTileCount_; }

  /// The condition's outcome: `wanted`, if its open leaves can bring that about. Integers come out
  /// at about `scale`, or that far from what they are compared with.
  bool decide(const Value &condition, bool wanted, uint64_t scale);
  /// The same for keys that are being ranked: they get scattered values, with few ties.
  bool rank(const Value &condition, bool wanted);
  /// The value's number, with ordinary values for its open leaves.
  uint64_t settle(const Value &value, uint64_t scale);

  using Test = std::function<bool(uint64_t)>;
  /// The value's number, with its open leaves as near below `preferred` as `fits` allows.
  uint64_t place(const Value &value, uint64_t preferred, const Test &fits);
  /// Whether some values of its open leaves fail `fits`. If so, they keep those values.
  bool misplace(const Value &value, const Test &fits);

private:
  struct OpenLeaf {
    uint32_t term = 0;
    bool isFloat = false;
    uint64_t divisor = 1;   ///< The constants that it is divided by.
    bool endsRange = false; ///< Another leaf is subtracted from it, as with the offsets of rows.
  };
  void open(const Value &value, uint64_t scale);
  void collect(const Value &value, bool isFloat, uint64_t divisor);
  void keep();
  void tryAll(uint64_t number);
  bool decideParts(const Term &term, bool wanted, uint64_t scale);
  bool search(const Value &condition, bool wanted, uint64_t scale);
  [[nodiscard]] std::vector<uint64_t> candidates(const OpenLeaf &leaf, uint64_t scale) const;

  Terms &terms_;
  bool manyTiles_;
  bool sawTileCount_ = false;
  bool scatters_ = false;
  std::vector<OpenLeaf> leaves_;
  std::vector<uint32_t> comparisons_;
  std::vector<uint64_t> constants_;
  std::vector<uint64_t> shifts_;
};

} // namespace smemlint::search
