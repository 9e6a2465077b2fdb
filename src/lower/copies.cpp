#include "lower/copies.h"

#include "lower/markers.h"
#include "lower/op_call.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace smemlint::lower {
namespace {

using namespace llvm;

constexpr uint64_t kMaxCopyBytes = 64;
constexpr uint64_t kMaxParameterBytes = 512;
constexpr uint64_t kWordBytes = 4;

bool onlyReads(const Use &use) {
  const User *user = use.getUser();
  if (isa<MemTransferInst>(user)) {
    return use.getOperandNo() == 1;
  }
  if (const auto *call = dyn_cast<CallInst>(user)) {
    const std::optional<OpCall> op = readOp(*call);
    return op && op->op != Op::Store && op->op != Op::UnknownCall;
  }
  // Addresses become integers on their way into inline PTX, as tensor maps do.
  return isa<LoadInst, ICmpInst, PtrToIntInst>(user);
}

bool mayBeWritten(const Argument &parameter) {
  if (parameter.hasAttribute("nvvm.grid_constant")) {
    return false;
  }
  SmallPtrSet<const Value *, 16> seen;
  SmallVector<const Value *, 16> pending{&parameter};
  while (!pending.empty()) {
    for (const Use &use : pending.pop_back_val()->uses()) {
      const User *user = use.getUser();
      if (isa<GetElementPtrInst, AddrSpaceCastInst, PHINode, SelectInst>(user) || isMarker(*user)) {
        if (seen.insert(user).second) {
          pending.push_back(user);
        }
      } else if (!onlyReads(use)) {
        return true;
      }
    }
  }
  return false;
}

llvm::Type *widestScalar(llvm::Type *type, const DataLayout &layout) {
  llvm::Type *widest = type->getNumContainedTypes() == 0 && !type->isStructTy() ? type : nullptr;
  for (llvm::Type *member : type->subtypes()) {
    llvm::Type *scalar = widestScalar(member, layout);
    if (scalar != nullptr &&
        (widest == nullptr || layout.getTypeStoreSize(scalar) > layout.getTypeStoreSize(widest))) {
      widest = scalar;
    }
  }
  return widest;
}

llvm::Type *pointeeOf(const Value *pointer) {
  while (isMarker(*pointer)) {
    pointer = cast<User>(pointer)->getOperand(0);
  }
  if (const auto *step = dyn_cast<GEPOperator>(pointer)) {
    return step->getResultElementType();
  }
  if (const auto *local = dyn_cast<AllocaInst>(pointer)) {
    return local->getAllocatedType();
  }
  const auto *global = dyn_cast<GlobalVariable>(pointer->stripPointerCasts());
  return global != nullptr ? global->getValueType() : nullptr;
}

/// What to move the bytes as: the widest scalar that either side is known to hold, so that no
/// pointer is cut in two. Null if nothing fits.
llvm::Type *laneTypeOf(const MemTransferInst &copy, uint64_t bytes) {
  const DataLayout &layout = copy.getDataLayout();
  SmallVector<llvm::Type *, 2> sides;
  for (const Value *side : {copy.getRawSource(), copy.getRawDest()}) {
    if (llvm::Type *pointee = pointeeOf(side)) {
      sides.push_back(pointee);
    }
  }
  llvm::Type *lane = widestScalar(StructType::get(copy.getContext(), sides), layout);
  if (lane == nullptr || lane->isIntegerTy(8)) { // Byte offsets say nothing of the type.
    const bool mayHoldPointers = bytes % 8 == 0 && copy.getSourceAlign().valueOrOne() == Align(8);
    return mayHoldPointers ? nullptr
                           : IntegerType::get(copy.getContext(), 8 * MinAlign(bytes, kWordBytes));
  }
  const uint64_t laneBytes = layout.getTypeStoreSize(lane);
  return laneBytes <= 8 && isPowerOf2_64(laneBytes) && bytes % laneBytes == 0 ? lane : nullptr;
}

/// One side of a copy, cut into accesses as wide as its alignment allows.
class CopySide {
public:
  CopySide(IRBuilderBase &builder, Value *base, MaybeAlign alignment, llvm::Type *lane,
           uint64_t laneBytes, uint64_t bytes)
      : builder_(builder), base_(base), lane_(lane), laneBytes_(laneBytes),
        count_(bytes / laneBytes), alignment_(commonAlignment(alignment.valueOrOne(), bytes)),
        step_(std::max<uint64_t>(alignment_.value() / laneBytes, 1)) {}

  SmallVector<Value *, 16> load(bool isVolatile) {
    SmallVector<Value *, 16> lanes;
    for (uint64_t first = 0; first < count_; first += step_) {
      Value *piece = builder_.CreateAlignedLoad(pieceType(), at(first), alignment_, isVolatile);
      for (uint64_t lane = 0; lane < step_; ++lane) {
        lanes.push_back(step_ == 1 ? piece : builder_.CreateExtractElement(piece, lane));
      }
    }
    return lanes;
  }

  void store(ArrayRef<Value *> lanes, bool isVolatile) {
    for (uint64_t first = 0; first < count_; first += step_) {
      Value *piece = PoisonValue::get(pieceType());
      for (uint64_t lane = 0; lane < step_; ++lane) {
        piece = step_ == 1 ? lanes[first]
                           : builder_.CreateInsertElement(piece, lanes[first + lane], lane);
      }
      builder_.CreateAlignedStore(piece, at(first), alignment_, isVolatile);
    }
  }

private:
  [[nodiscard]] llvm::Type *pieceType() const {
    return step_ == 1 ? lane_ : FixedVectorType::get(lane_, step_);
  }
  Value *at(uint64_t lane) {
    return builder_.CreatePtrAdd(base_, builder_.getInt64(lane * laneBytes_));
  }

  IRBuilderBase &builder_;
  Value *base_;
  llvm::Type *lane_;
  uint64_t laneBytes_;
  uint64_t count_;
  Align alignment_;
  uint64_t step_;
};

/// What the host passes is known field by field, so a parameter is read that way.
bool expandCopyOfParameter(MemTransferInst &copy, uint64_t bytes) {
  const auto *parameter = dyn_cast<Argument>(rootOf(copy.getRawSource()));
  llvm::Type *type = pointeeOf(copy.getRawDest());
  if (parameter == nullptr || !parameter->hasByValAttr() || mayBeShared(copy.getRawDest()) ||
      type == nullptr || copy.getDataLayout().getTypeAllocSize(type) != bytes) {
    return false;
  }
  IRBuilder<> builder(&copy);
  builder.CreateStore(builder.CreateLoad(type, copy.getRawSource()), copy.getRawDest());
  copy.eraseFromParent();
  return true;
}

bool expandCopy(MemTransferInst &copy) {
  const auto *length = dyn_cast<ConstantInt>(copy.getLength());
  const uint64_t bytes = length != nullptr ? length->getZExtValue() : 0;
  if (bytes != 0 && bytes <= kMaxParameterBytes && expandCopyOfParameter(copy, bytes)) {
    return true;
  }
  llvm::Type *lane = bytes != 0 && bytes <= kMaxCopyBytes ? laneTypeOf(copy, bytes) : nullptr;
  if (lane == nullptr) {
    return false;
  }
  IRBuilder<> builder(&copy);
  const uint64_t laneBytes = copy.getDataLayout().getTypeStoreSize(lane);
  CopySide source(builder, copy.getRawSource(), copy.getSourceAlign(), lane, laneBytes, bytes);
  CopySide destination(builder, copy.getRawDest(), copy.getDestAlign(), lane, laneBytes, bytes);
  destination.store(source.load(copy.isVolatile()), copy.isVolatile());
  copy.eraseFromParent();
  return true;
}

} // namespace

bool copyWrittenParameters(Function &kernel) {
  bool changed = false;
  for (Argument &parameter : kernel.args()) {
    if (!parameter.hasByValAttr() || !mayBeWritten(parameter)) {
      continue;
    }
    IRBuilder<> builder(&kernel.getEntryBlock().front());
    AllocaInst *local = builder.CreateAlloca(parameter.getParamByValType());
    local->setAlignment(std::max(local->getAlign(), parameter.getParamAlign().valueOrOne()));
    parameter.replaceAllUsesWith(local);
    builder.CreateMemCpy(local, local->getAlign(), &parameter, parameter.getParamAlign(),
                         kernel.getDataLayout().getTypeAllocSize(local->getAllocatedType()));
    changed = true;
  }
  return changed;
}

bool expandSmallCopies(Function &kernel) {
  bool changed = false;
  for (llvm::Instruction &instruction : make_early_inc_range(instructions(kernel))) {
    if (auto *copy = dyn_cast<MemTransferInst>(&instruction)) {
      changed |= expandCopy(*copy);
    }
  }
  return changed;
}

} // namespace smemlint::lower
