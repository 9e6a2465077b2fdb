#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace smemlint::execute {

/// The part of a matrix that a tensor core reads.
struct MatrixShape {
  uint32_t firstRow = 0;
  uint32_t rows = 0;
  uint32_t bytesAlongK = 0;
  uint32_t transposedBytes = 0; ///< Of an element, if rows rather than k are contiguous; else 0.
};

/// The canonical layouts that the PTX ISA gives for the descriptors of `wgmma` and `tcgen05`.
class MatrixLayout {
public:
  static constexpr uint32_t kPieceBytes = 16;

  /// Nothing for a mode that is not modelled.
  static std::optional<MatrixLayout> decode(uint64_t descriptor, bool forTcgen05);

  /// The shared address of each piece.
  [[nodiscard]] std::vector<uint32_t> piecesOf(const MatrixShape &shape) const;

private:
  [[nodiscard]] uint32_t swizzled(uint32_t offset) const;

  uint32_t start_ = 0;
  uint32_t leading_ = 0;
  uint32_t stride_ = 0;
  uint32_t baseOffset_ = 0;
  uint32_t piecesPerLine_ = 1;
  bool swapsPairs_ = false; ///< The swizzle moves 32 bytes at a time, over four lines.
};

} // namespace smemlint::execute
