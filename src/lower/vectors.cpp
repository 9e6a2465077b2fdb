#include "lower/copies.h"

#include <llvm/IR/IRBuilder.h>

namespace smemlint::lower {
namespace {

using namespace llvm;

using Pieces = SmallVector<Instruction *, 8>;

std::pair<const Value *, int64_t> addressOf(const Instruction &access) {
  const Value *pointer = getLoadStorePointerOperand(&access);
  APInt offset(access.getDataLayout().getIndexTypeSizeInBits(pointer->getType()), 0);
  const Value *base =
      pointer->stripAndAccumulateConstantOffsets(access.getDataLayout(), offset, true);
  return {base, offset.getSExtValue()};
}

/// The leading `accesses` if they are the parts of one vector access; else nothing. Only the first
/// part of such an access needs more alignment than its own size.
Pieces piecesOfVector(ArrayRef<Instruction *> accesses) {
  const Instruction &first = *accesses.front();
  if (!isa<LoadInst, StoreInst>(first) ||
      !VectorType::isValidElementType(getLoadStoreType(&first))) {
    return {};
  }
  const uint64_t size = first.getDataLayout().getTypeStoreSize(getLoadStoreType(&first));
  const uint64_t count = getLoadStoreAlignment(&first).value() / size;
  if (count < 2 || count > accesses.size()) {
    return {};
  }
  const auto [base, start] = addressOf(first);
  for (uint64_t index = 0; index < count; ++index) {
    const Instruction &piece = *accesses[index];
    if (piece.getOpcode() != first.getOpcode() || piece.isAtomic() || piece.isVolatile() ||
        piece.getDebugLoc() != first.getDebugLoc() ||
        getLoadStoreType(&piece) != getLoadStoreType(&first) ||
        addressOf(piece) != std::pair(base, static_cast<int64_t>(start + index * size))) {
      return {};
    }
  }
  return Pieces(accesses.take_front(count));
}

void rejoin(const Pieces &pieces) {
  Instruction &first = *pieces.front();
  auto *type = FixedVectorType::get(getLoadStoreType(&first), pieces.size());
  Value *pointer = getLoadStorePointerOperand(&first);
  if (isa<LoadInst>(first)) {
    IRBuilder<> builder(&first);
    Value *vector = builder.CreateAlignedLoad(type, pointer, getLoadStoreAlignment(&first));
    for (const auto [lane, piece] : enumerate(pieces)) {
      piece->replaceAllUsesWith(builder.CreateExtractElement(vector, lane));
    }
  } else {
    IRBuilder<> builder(pieces.back());
    Value *vector = PoisonValue::get(type);
    for (const auto [lane, piece] : enumerate(pieces)) {
      vector = builder.CreateInsertElement(vector, piece->getOperand(0), lane);
    }
    builder.CreateAlignedStore(vector, pointer, getLoadStoreAlignment(&first));
  }
  for (Instruction *piece : pieces) {
    auto *step = dyn_cast<GetElementPtrInst>(getLoadStorePointerOperand(piece));
    piece->eraseFromParent();
    if (step != nullptr && step->use_empty()) {
      step->eraseFromParent();
    }
  }
}

} // namespace

void rejoinVectorAccesses(Function &kernel) {
  for (BasicBlock &block : kernel) {
    SmallVector<Instruction *, 64> accesses;
    copy_if(make_pointer_range(block), std::back_inserter(accesses),
            [](const Instruction *instruction) { return instruction->mayReadOrWriteMemory(); });
    for (ArrayRef<Instruction *> rest = accesses; !rest.empty();) {
      const Pieces pieces = piecesOfVector(rest);
      rest = rest.drop_front(std::max<size_t>(pieces.size(), 1));
      if (!pieces.empty()) {
        rejoin(pieces);
      }
    }
  }
}

} // namespace smemlint::lower
