#include "execute/sync/matrix_layout.h"

namespace smemlint::execute {

namespace {

constexpr uint32_t kLinesPerGroup = 8;

uint32_t bitsAt(uint64_t descriptor, unsigned position, unsigned count) {
  return static_cast<uint32_t>(descriptor >> position) & ((1U << count) - 1);
}

} // namespace

std::optional<MatrixLayout> MatrixLayout::decode(uint64_t descriptor, bool forTcgen05) {
  MatrixLayout layout;
  layout.start_ = bitsAt(descriptor, 0, 14) * kPieceBytes;
  layout.leading_ = bitsAt(descriptor, 16, 14) * kPieceBytes;
  layout.stride_ = bitsAt(descriptor, 32, 14) * kPieceBytes;
  layout.baseOffset_ = bitsAt(descriptor, 49, 3);
  layout.swapsPairs_ = forTcgen05 && bitsAt(descriptor, 61, 1) != 0;
  const uint32_t mode = bitsAt(descriptor, 62, 2);
  const bool leadingIsAddress = forTcgen05 && bitsAt(descriptor, 52, 1) != 0;
  if (leadingIsAddress || (layout.swapsPairs_ && mode != 0)) {
    return std::nullopt;
  }
  layout.piecesPerLine_ = layout.swapsPairs_ ? 8 : mode == 0 ? 1 : 16U >> mode;
  return layout;
}

/// The pieces of each 128 bytes are permuted by the bits of the address above them.
uint32_t MatrixLayout::swizzled(uint32_t offset) const {
  const uint32_t address = start_ + offset;
  const uint32_t line = (address >> 7U) - baseOffset_;
  return address ^ (swapsPairs_ ? (line & 3U) << 5U : (line & (piecesPerLine_ - 1)) << 4U);
}

std::vector<uint32_t> MatrixLayout::piecesOf(const MatrixShape &shape) const {
  const bool transposed = shape.transposedBytes != 0;
  // A line runs along the dimension that is contiguous. Lines come in groups.
  const uint32_t firstLine = transposed ? 0 : shape.firstRow;
  const uint32_t lines = transposed ? shape.bytesAlongK / shape.transposedBytes : shape.rows;
  const uint32_t firstByte = shape.firstRow * shape.transposedBytes;
  const uint32_t bytes = transposed ? shape.rows * shape.transposedBytes : shape.bytesAlongK;
  const uint32_t linesPerGroup = swapsPairs_ ? kLinesPerGroup / 2 : kLinesPerGroup;
  const bool stridesSwap = transposed && piecesPerLine_ == 1;
  const uint32_t nextGroup = stridesSwap ? leading_ : stride_;
  const uint32_t restOfLine = stridesSwap ? stride_ : leading_;

  std::vector<uint32_t> pieces;
  for (uint32_t line = firstLine; line < firstLine + lines; ++line) {
    const uint32_t lineStart =
        line / linesPerGroup * nextGroup + line % linesPerGroup * piecesPerLine_ * kPieceBytes;
    for (uint32_t piece = firstByte / kPieceBytes; piece * kPieceBytes < firstByte + bytes;
         ++piece) {
      pieces.push_back(swizzled(lineStart + piece / piecesPerLine_ * restOfLine +
                                piece % piecesPerLine_ * kPieceBytes));
    }
  }
  return pieces;
}

} // namespace smemlint::execute
