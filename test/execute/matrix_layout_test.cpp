#include "execute/sync/matrix_layout.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace smemlint::execute {
namespace {

constexpr uint64_t kSwizzle128 = uint64_t{1} << 62U;
constexpr uint64_t kSwizzle32 = uint64_t{3} << 62U;

uint64_t descriptor(uint64_t start, uint64_t leading, uint64_t stride, uint64_t mode = 0) {
  return start / 16 | leading / 16 << 16U | stride / 16 << 32U | mode;
}

std::vector<uint32_t> piecesOf(uint64_t bits, const MatrixShape &shape) {
  const std::optional<MatrixLayout> layout = MatrixLayout::decode(bits, /*forTcgen05=*/true);
  return layout ? layout->piecesOf(shape) : std::vector<uint32_t>{};
}

bool coversExactly(std::vector<uint32_t> pieces, uint32_t start, uint32_t bytes) {
  std::ranges::sort(pieces);
  return pieces.size() == bytes / 16 && pieces.front() == start &&
         pieces.back() == start + bytes - 16 && std::ranges::adjacent_find(pieces) == pieces.end();
}

TEST(MatrixLayout, StepsByBothOffsetsWithoutASwizzle) {
  EXPECT_EQ(piecesOf(descriptor(1024, 128, 256), {.firstRow = 7, .rows = 2, .bytesAlongK = 32}),
            (std::vector<uint32_t>{1024 + 112, 1024 + 240, 1024 + 256, 1024 + 384}));
}

TEST(MatrixLayout, SwizzlesEachRowDifferently) {
  EXPECT_EQ(piecesOf(descriptor(2048, 16, 1024, kSwizzle128),
                     {.firstRow = 5, .rows = 1, .bytesAlongK = 32}),
            (std::vector<uint32_t>{2048 + 640 + 80, 2048 + 640 + 64}));
}

TEST(MatrixLayout, FourStepsAlongKCoverASwizzledTile) {
  std::vector<uint32_t> pieces;
  for (uint64_t step = 0; step < 4; ++step) {
    std::ranges::copy(piecesOf(descriptor(2048 + 32 * step, 16, 1024, kSwizzle128),
                               {.rows = 64, .bytesAlongK = 32}),
                      std::back_inserter(pieces));
  }
  EXPECT_TRUE(coversExactly(pieces, 2048, 64 * 128));
}

TEST(MatrixLayout, TransposedFactorsCoverTheirTiles) {
  EXPECT_TRUE(coversExactly(
      piecesOf(descriptor(0, 256, 128), {.rows = 16, .bytesAlongK = 32, .transposedBytes = 2}), 0,
      512));
  EXPECT_TRUE(coversExactly(piecesOf(descriptor(0, 256, 512, kSwizzle32),
                                     {.rows = 32, .bytesAlongK = 32, .transposedBytes = 2}),
                            0, 1024));
  EXPECT_TRUE(coversExactly(piecesOf(descriptor(0, 0, 512, uint64_t{1} << 61U),
                                     {.rows = 32, .bytesAlongK = 32, .transposedBytes = 4}),
                            0, 1024));
}

TEST(MatrixLayout, RefusesALeadingAddress) {
  EXPECT_FALSE(MatrixLayout::decode(kSwizzle128 | uint64_t{1} << 52U, /*forTcgen05=*/true));
}

} // namespace
} // namespace smemlint::execute
