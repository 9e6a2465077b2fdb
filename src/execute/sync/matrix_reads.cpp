#include "execute/sync/matrix_reads.h"

namespace smemlint::execute {

namespace {

constexpr uint64_t kPieceCost = 4;
constexpr uint32_t kWarpsPerGroup = kWarpGroupSize / kWarpSize;

} // namespace

MatrixShape MatrixReads::shapeOf(const Instruction &instruction, ThreadId thread) {
  const auto operand = [&](size_t index) {
    return static_cast<uint32_t>(values_.number(values_.read(instruction.operands[index])[thread]));
  };
  return {.rows = operand(1), .bytesAlongK = operand(2), .transposedBytes = operand(3)};
}

void MatrixReads::read(const Instruction &instruction) {
  if (static_cast<Queue>(instruction.detail) == Queue::Mma) {
    readForWarps(instruction);
    return;
  }
  for (const ThreadId thread : group_.threads) {
    const uint32_t own = geometry_.rankOf(thread);
    const uint32_t blocks = instruction.has(kPair) ? 3U << (own & ~1U) : 1U << own;
    for (const uint32_t rank :
         instruction.has(kPair) ? cluster_.ranksIn({blocks}) : std::vector{own}) {
      readMatrix(instruction, thread, shapeOf(instruction, thread), rank);
    }
  }
}

/// Each warp reads its own rows of the first factor, and all of the second.
void MatrixReads::readForWarps(const Instruction &instruction) {
  const Lanes descriptors = values_.read(instruction.operands[0]);
  // Two warps that have heard the same from outside themselves stand for all such: a store that
  // they have not heard of is foreign to at least one of them.
  std::map<std::tuple<uint32_t, const void *, uint64_t, uint32_t>, unsigned> alike;
  for (const Threads warp : warpsOf(group_.threads)) {
    const ThreadId thread = warp.front();
    const uint32_t inBlock = thread % geometry_.rankStride;
    const uint32_t warpGroup = thread - inBlock % kWarpGroupSize;
    MatrixShape shape = shapeOf(instruction, thread);
    const Value descriptor = terms_.fold(descriptors[thread]);
    if (instruction.has(kWarpWide)) {
      shape.rows /= kWarpsPerGroup;
      shape.firstRow = inBlock / kWarpSize % kWarpsPerGroup * shape.rows;
    } else if (++alike[{warpGroup, detector_.order.clocks.heardBy(thread).get(), descriptor.bits,
                        descriptor.term}] > 2) {
      continue;
    }
    readMatrix(instruction, thread, shape, geometry_.rankOf(thread));
  }
}

void MatrixReads::readMatrix(const Instruction &instruction, ThreadId thread,
                             const MatrixShape &shape, uint32_t rank) {
  const auto queue = static_cast<Queue>(instruction.detail);
  const Value descriptor = values_.read(instruction.operands[0])[thread];
  const std::optional<MatrixLayout> matrix =
      layout_.spaceOf(descriptor) == Space::Shared && !terms_.isData(descriptor)
          ? MatrixLayout::decode(values_.number(descriptor), queue == Queue::TensorCore)
          : std::nullopt;
  const auto isGuessed = [&](const Operand &part) {
    return (values_.read(part)[thread].taint & (kData | kAssumed)) != 0;
  };
  if (!matrix || std::ranges::any_of(std::span(instruction.operands).subspan(1), isGuessed)) {
    journal_.shortcut(Shortcut::Kind::UnknownDescriptor);
    return;
  }
  const uint32_t operation = queues_.issue(thread, queue);
  const unsigned flags = Record::kAsync | (queue == Queue::Mma ? Record::kWarpWide : 0);
  const auto locate = [&](uint32_t piece) {
    const Lanes address{cluster_.inBlock({piece, 0, descriptor.object, descriptor.taint}, rank)};
    return locator_.locate(instruction, address, thread, MatrixLayout::kPieceBytes);
  };
  const std::vector<uint32_t> pieces = matrix->piecesOf(shape);
  if (pieces.empty()) {
    return;
  }
  charge(pieces.size() * kPieceCost);
  // If both ends lie in the array, so does all between.
  const auto [lowest, highest] = std::ranges::minmax(pieces);
  const std::optional<Place> first = locate(lowest);
  const bool inside = first && locate(highest);
  const Record record = detector_.recordFor(
      thread, first.value_or(Place{.object = static_cast<uint16_t>(descriptor.object - 1)}), flags,
      operation);
  for (const uint32_t piece : pieces) {
    if (std::optional<Place> place = inside ? first : locate(piece)) {
      place->offset += inside ? piece - lowest : 0;
      detector_.readShared(record, *place, MatrixLayout::kPieceBytes);
    }
  }
}

} // namespace smemlint::execute
