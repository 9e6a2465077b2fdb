#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

namespace smemlint::execute {

/// A record for each byte of a memory, kept once for each run of bytes that every access so far
/// has treated alike. `Cell::at(n)` gives the cell for the part of a run that starts at byte n.
template <typename Cell> class Granular {
public:
  [[nodiscard]] unsigned granule() const { return 1U << shift_; }

  /// The cells of exactly these bytes. They stay valid until the next call.
  std::span<Cell> cover(uint64_t offset, uint64_t bytes) {
    if (((offset | bytes) & (granule() - 1)) != 0) {
      refine(std::countr_zero(offset | bytes));
    }
    const size_t end = (offset + bytes) >> shift_;
    if (end > cells_.size()) {
      cells_.resize(end);
    }
    return {cells_.data() + (offset >> shift_), bytes >> shift_};
  }

  void refine(unsigned shift) {
    if (shift >= shift_) {
      return;
    }
    std::vector<Cell> finer;
    finer.reserve(cells_.size() << (shift_ - shift));
    for (const Cell &cell : cells_) {
      for (unsigned byte = 0; byte < granule(); byte += 1U << shift) {
        finer.push_back(cell.at(byte));
      }
    }
    cells_ = std::move(finer);
    shift_ = shift;
  }

private:
  std::vector<Cell> cells_;
  unsigned shift_ = 4;
};

} // namespace smemlint::execute
