#include "lower/markers.h"
#include "lower/op_call.h"
#include "lower/translate.h"

#include <llvm/IR/DataLayout.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IntrinsicInst.h>

namespace smemlint::lower {
namespace {

using llvm::dyn_cast;

constexpr uint64_t kWidestAccess = 16;

uint8_t inMemory(uint8_t width) { return llvm::alignTo(width, 8); }

uint32_t neededAlignment(llvm::Align alignment) {
  return std::min(alignment.value(), kWidestAccess);
}

/// The outermost of the calls that handed on a pointer which the current site lies in.
uint32_t outermostCall(Emitter &emitter, llvm::ArrayRef<const llvm::CallInst *> handovers) {
  for (const llvm::CallInst *handover : llvm::reverse(handovers)) {
    if (const llvm::DILocation *location = handover->getDebugLoc().get()) {
      const uint32_t call = emitter.sites().siteOf(*location);
      if (emitter.sites().isInside(emitter.site(), call)) {
        return call;
      }
    }
  }
  return kNone;
}

/// The call that handed a static shared array to the function that the current site lies in.
uint32_t argumentCallOf(Emitter &emitter, const llvm::Value *pointer) {
  const PointerHistory history = historyOf(pointer);
  const auto *array = llvm::dyn_cast_or_null<llvm::GlobalVariable>(history.root);
  if (array == nullptr || history.handovers.empty() || !array->getValueType()->isAggregateType()) {
    return kNone;
  }
  const uint32_t index = emitter.objects().objectOf(*array);
  const Object &object = emitter.program().objects[index];
  return object.space != Space::Shared || object.dynamic
             ? kNone
             : outermostCall(emitter, history.handovers);
}

/// Keeps a pointer to the member array that it came from, as a subscript would be kept.
void describeMember(Emitter &emitter, Instruction &access, const llvm::Value *pointer) {
  const std::optional<DecayedMember> member = decayedMemberOf(pointer, emitter.layout());
  if (!member) {
    return;
  }
  const Operand distance =
      emitter.compute(Op::Sub, 64, {emitter.operandOf(pointer), emitter.operandOf(member->start)});
  const Operand index =
      llvm::isPowerOf2_64(member->elementBytes)
          ? emitter.compute(Op::AShr, 64,
                            {distance, Operand::constant(llvm::Log2_64(member->elementBytes))})
          : emitter.compute(Op::SDiv, 64, {distance, Operand::constant(member->elementBytes)});
  access.subscripts.push_back(
      {index, member->elements, static_cast<uint32_t>(emitter.textIndex(member->name))});
  access.argumentCall = outermostCall(emitter, member->handovers);
}

/// Notes how the source reached the `bytes` at `pointer`; 0 bytes if their number is unknown.
void describePath(Emitter &emitter, Instruction &access, const llvm::Value *pointer,
                  uint64_t bytes) {
  if (!pointer->getType()->isPointerTy() || !mayBeShared(pointer)) {
    return;
  }
  if (access.argumentCall == kNone) {
    access.argumentCall = argumentCallOf(emitter, pointer);
  }
  if (bytes == 0) {
    return;
  }
  describeMember(emitter, access, pointer);
  for (const MarkedSubscript &subscript : subscriptsOf(pointer, bytes, emitter.layout())) {
    const uint8_t width = emitter.leavesOf(subscript.index->getType()).front().width;
    access.subscripts.push_back(
        {emitter.resize(emitter.operandOf(subscript.index), width, 64, true), subscript.extent});
  }
}

/// Calls `emit` for each hardware access to a value: one for a vector, one for each scalar of a
/// struct. `whole` holds the address and what else they have in common.
void forEachPiece(Emitter &emitter, llvm::Type *type, const Instruction &whole,
                  llvm::function_ref<void(Instruction, llvm::ArrayRef<Leaf>)> emit) {
  const Leaves leaves = emitter.leavesOf(type);
  const bool together =
      !type->isAggregateType() && !leaves.empty() && leaves.front().width == leaves.back().width;
  const size_t count = together ? leaves.size() : 1;
  for (size_t first = 0; first < leaves.size(); first += count) {
    const Leaf &leaf = leaves[first];
    Instruction piece = whole;
    piece.width = piece.sourceWidth = inMemory(leaf.width);
    piece.flags |= leaf.flags;
    piece.alignment =
        llvm::MinAlign(whole.alignment, together ? 0 : leaf.offset | piece.width / 8U);
    piece.operands = {emitter.offset(whole.operands.front(), leaf.offset)};
    emit(std::move(piece), llvm::ArrayRef(leaves).slice(first, count));
  }
}

Operands emitLoads(Emitter &emitter, llvm::Type *type, const Instruction &whole) {
  Operands values;
  forEachPiece(emitter, type, whole, [&](Instruction load, llvm::ArrayRef<Leaf> leaves) {
    const uint8_t width = leaves.front().width;
    for (const Operand &value : emitter.append(std::move(load), leaves.size())) {
      values.push_back(emitter.resize(value, inMemory(width), width));
    }
  });
  return values;
}

void emitStores(Emitter &emitter, const llvm::Value *value, const Instruction &whole) {
  const Operands values = emitter.operandsOf(value);
  const Operand *next = values.begin();
  forEachPiece(emitter, value->getType(), whole,
               [&](Instruction store, llvm::ArrayRef<Leaf> leaves) {
                 for (const Leaf &leaf : leaves) {
                   store.operands.push_back(emitter.resize(*next++, leaf.width, store.width));
                 }
                 emitter.append(std::move(store), 0);
               });
}

uint16_t orderingFlags(llvm::AtomicOrdering ordering) {
  return (llvm::isAcquireOrStronger(ordering) ? kAcquire : 0) |
         (llvm::isReleaseOrStronger(ordering) ? kRelease : 0);
}

template <typename Access>
Instruction beginAccess(Emitter &emitter, Op op, const Access &access, llvm::Type *type) {
  Instruction instruction{.op = op, .alignment = neededAlignment(access.getAlign())};
  instruction.operands = {emitter.operandOf(access.getPointerOperand())};
  // What is left of a wide access whose other parts are unused still needs its alignment.
  const uint64_t bytes =
      std::max<uint64_t>(emitter.layout().getTypeStoreSize(type), instruction.alignment);
  describePath(emitter, instruction, access.getPointerOperand(), bytes);
  return instruction;
}

template <typename Access>
Instruction beginPlainAccess(Emitter &emitter, Op op, const Access &access) {
  Instruction instruction = beginAccess(emitter, op, access, llvm::getLoadStoreType(&access));
  const uint16_t ordering =
      orderingFlags(access.getOrdering()) & (op == Op::Load ? kAcquire : kRelease);
  instruction.flags =
      (access.isVolatile() ? kVolatile : 0) | (access.isAtomic() ? kAtomic : 0) | ordering;
  return instruction;
}

AtomicKind kindOf(llvm::AtomicRMWInst::BinOp operation) {
  using Rmw = llvm::AtomicRMWInst;
  // clang-format off
  switch (operation) {
  case Rmw::Xchg: return AtomicKind::Exchange;
  case Rmw::Add: return AtomicKind::Add;
  case Rmw::Sub: return AtomicKind::Sub;
  case Rmw::And: return AtomicKind::And;
  case Rmw::Or: return AtomicKind::Or;
  case Rmw::Xor: return AtomicKind::Xor;
  case Rmw::UMin: return AtomicKind::UMin;
  case Rmw::UMax: return AtomicKind::UMax;
  case Rmw::Min: return AtomicKind::SMin;
  case Rmw::Max: return AtomicKind::SMax;
  case Rmw::UIncWrap: return AtomicKind::Increment;
  case Rmw::UDecWrap: return AtomicKind::Decrement;
  case Rmw::FAdd: return AtomicKind::FAdd;
  default: return AtomicKind::Other;
  }
  // clang-format on
}

/// Emits one Atomic for each scalar of `inputs`: the value, then what is expected, if anything.
template <typename Access>
Operands emitAtomics(Emitter &emitter, const Access &access, AtomicKind kind,
                     llvm::AtomicOrdering ordering, llvm::ArrayRef<const llvm::Value *> inputs) {
  llvm::Type *type = inputs.front()->getType();
  const Instruction whole = beginAccess(emitter, Op::Atomic, access, type);
  Operands old;
  for (const Leaf &leaf : emitter.leavesOf(type)) {
    Instruction atomic = whole;
    const bool narrowFloat = kind == AtomicKind::FAdd && leaf.width < 32;
    atomic.detail = static_cast<uint64_t>(narrowFloat ? AtomicKind::Other : kind);
    atomic.width = atomic.sourceWidth = leaf.width;
    atomic.alignment = llvm::MinAlign(whole.alignment, leaf.offset);
    // Clang calls CUDA's atomic functions sequentially consistent, but they are relaxed.
    const bool relaxed = ordering == llvm::AtomicOrdering::SequentiallyConsistent;
    atomic.flags = leaf.flags | (relaxed ? 0 : orderingFlags(ordering));
    atomic.operands = {emitter.offset(whole.operands.front(), leaf.offset)};
    for (const llvm::Value *input : inputs) {
      atomic.operands.push_back(emitter.operandsOf(input)[old.size()]);
    }
    old.append(emitter.append(std::move(atomic), 1));
  }
  return old;
}

Operands emitCompareExchange(Emitter &emitter, const llvm::AtomicCmpXchgInst &exchange) {
  const llvm::Value *expected = exchange.getCompareOperand();
  Operands results =
      emitAtomics(emitter, exchange, AtomicKind::CompareExchange, exchange.getMergedOrdering(),
                  {exchange.getNewValOperand(), expected});
  const uint8_t width = emitter.leavesOf(expected->getType()).front().width;
  results.push_back(emitter.compute(Op::Eq, width, {results.front(), emitter.operandOf(expected)}));
  return results;
}

void emitBlockAccess(Emitter &emitter, const llvm::MemIntrinsic &call) {
  const auto *copy = dyn_cast<llvm::MemTransferInst>(&call);
  const auto *length = dyn_cast<llvm::ConstantInt>(call.getLength());
  const uint64_t bytes = length != nullptr ? length->getZExtValue() : 0;
  Instruction access{copy != nullptr ? Op::Copy : Op::Fill};
  for (unsigned index = 0; index < 3; ++index) {
    access.operands.push_back(emitter.operandOf(call.getArgOperand(index)));
  }
  describePath(emitter, access, call.getRawDest(), bytes);
  if (copy != nullptr) {
    describePath(emitter, access, copy->getRawSource(), bytes);
    const llvm::Align to = copy->getDestAlign().valueOrOne();
    const llvm::Align from = copy->getSourceAlign().valueOrOne();
    access.alignment = neededAlignment(llvm::commonAlignment(std::min(to, from), bytes));
  }
  emitter.append(std::move(access), 0);
}

bool isComparison(Op op) {
  return (op >= Op::Eq && op <= Op::SLe) || (op >= Op::FEq && op <= Op::FLe);
}

/// The operand whose type says what an operation works on, where its result does not.
std::optional<size_t> typedOperand(Op op) {
  switch (op) {
  case Op::Store:
  case Op::Atomic:
  case Op::Shuffle:
  case Op::Match:
    return 1;
  case Op::StoreTile:
    return 4;
  default:
    return isComparison(op) ? std::optional<size_t>(0) : std::nullopt;
  }
}

/// How many bytes an operation touches at its first operand, or 0.
uint64_t accessedBytes(const Instruction &instruction, size_t resultCount) {
  const uint64_t valueBytes = instruction.width / 8U;
  if (instruction.op == Op::Store) {
    return valueBytes * (instruction.operands.size() - 1);
  }
  return instruction.op == Op::Load     ? valueBytes * resultCount
         : instruction.op == Op::Atomic ? valueBytes
                                        : 0;
}

Operands emitOpCall(Emitter &emitter, const llvm::CallInst &call, const OpCall &op) {
  Instruction instruction{op.op, 64, 64, op.flags, op.alignment, op.detail};
  Leaves inputs;
  for (const llvm::Value *argument : call.args()) {
    llvm::append_range(instruction.operands, emitter.operandsOf(argument));
    inputs.append(emitter.leavesOf(argument->getType()));
  }
  const Leaves results = emitter.leavesOf(call.getType());
  const std::optional<size_t> typed = typedOperand(op.op);
  const Leaf shape = typed && *typed < inputs.size() ? inputs[*typed]
                     : results.empty()               ? Leaf{}
                                                     : results.front();
  instruction.width = shape.width;
  instruction.sourceWidth = inputs.empty() ? shape.width : inputs.front().width;
  instruction.flags |= isComparison(op.op) ? 0 : shape.flags;
  if (op.op == Op::UnknownCall) {
    instruction.detail = emitter.textIndex(op.text);
  } else if (op.op == Op::Opaque && !op.text.empty()) {
    instruction.detail += Emitter::opaqueDetail(op.text);
  } else if (op.op > Op::InSpace && !inputs.empty()) {
    describePath(emitter, instruction, call.getArgOperand(0),
                 accessedBytes(instruction, results.size()));
  }
  return emitter.append(std::move(instruction), results.size());
}

} // namespace

Operands loadValue(Emitter &emitter, llvm::Type *type, Operand address) {
  return emitLoads(emitter, type, {.op = Op::Load, .operands = {address}});
}

std::optional<Operands> translateEffect(Emitter &emitter, const llvm::Instruction &instruction) {
  if (const auto *load = dyn_cast<llvm::LoadInst>(&instruction)) {
    return emitLoads(emitter, load->getType(), beginPlainAccess(emitter, Op::Load, *load));
  }
  if (const auto *store = dyn_cast<llvm::StoreInst>(&instruction)) {
    emitStores(emitter, store->getValueOperand(), beginPlainAccess(emitter, Op::Store, *store));
    return Operands{};
  }
  if (const auto *update = dyn_cast<llvm::AtomicRMWInst>(&instruction)) {
    return emitAtomics(emitter, *update, kindOf(update->getOperation()), update->getOrdering(),
                       {update->getValOperand()});
  }
  if (const auto *exchange = dyn_cast<llvm::AtomicCmpXchgInst>(&instruction)) {
    return emitCompareExchange(emitter, *exchange);
  }
  if (const auto *fence = dyn_cast<llvm::FenceInst>(&instruction)) {
    const uint16_t ordering = orderingFlags(fence->getOrdering());
    const FenceKind kind = ordering == kAcquire   ? FenceKind::Acquire
                           : ordering == kRelease ? FenceKind::Release
                                                  : FenceKind::Full;
    return emitter.append({.op = Op::Fence, .detail = static_cast<uint64_t>(kind)}, 0);
  }
  if (const auto *block = dyn_cast<llvm::MemIntrinsic>(&instruction)) {
    emitBlockAccess(emitter, *block);
    return Operands{};
  }
  const auto *call = dyn_cast<llvm::CallInst>(&instruction);
  const std::optional<OpCall> op = call != nullptr ? readOp(*call) : std::nullopt;
  return op ? std::optional(emitOpCall(emitter, *call, *op)) : std::nullopt;
}

} // namespace smemlint::lower
