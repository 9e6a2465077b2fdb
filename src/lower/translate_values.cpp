#include "lower/markers.h"
#include "lower/translate.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/InstVisitor.h>

namespace smemlint::lower {
namespace {

using Opcode = llvm::Instruction;
namespace Intrinsic = llvm::Intrinsic;

// clang-format off
constexpr std::pair<unsigned, Op> kBinaryOps[] = {
    {Opcode::Add, Op::Add}, {Opcode::Sub, Op::Sub}, {Opcode::Mul, Op::Mul},
    {Opcode::UDiv, Op::UDiv}, {Opcode::SDiv, Op::SDiv}, {Opcode::URem, Op::URem},
    {Opcode::SRem, Op::SRem}, {Opcode::And, Op::And}, {Opcode::Or, Op::Or}, {Opcode::Xor, Op::Xor},
    {Opcode::Shl, Op::Shl}, {Opcode::LShr, Op::LShr}, {Opcode::AShr, Op::AShr},
    {Opcode::FAdd, Op::FAdd}, {Opcode::FSub, Op::FSub}, {Opcode::FMul, Op::FMul},
    {Opcode::FDiv, Op::FDiv}};
constexpr std::pair<unsigned, Op> kFloatCasts[] = {
    {Opcode::SIToFP, Op::SIToFP}, {Opcode::UIToFP, Op::UIToFP}, {Opcode::FPToSI, Op::FPToSI},
    {Opcode::FPToUI, Op::FPToUI}, {Opcode::FPExt, Op::FPResize}, {Opcode::FPTrunc, Op::FPResize}};
constexpr std::pair<unsigned, Op> kUnaryIntrinsics[] = {
    {Intrinsic::ctpop, Op::PopCount}, {Intrinsic::ctlz, Op::LeadingZeros},
    {Intrinsic::cttz, Op::TrailingZeros}, {Intrinsic::bitreverse, Op::BitReverse},
    {Intrinsic::fabs, Op::FAbs}, {Intrinsic::floor, Op::FFloor}, {Intrinsic::ceil, Op::FCeil},
    {Intrinsic::round, Op::FRound}, {Intrinsic::sqrt, Op::FSqrt}, {Intrinsic::log, Op::FLog},
    {Intrinsic::log2, Op::FLog2}, {Intrinsic::exp2, Op::FExp2}};
constexpr std::pair<unsigned, Op> kBinaryIntrinsics[] = {
    {Intrinsic::umin, Op::UMin}, {Intrinsic::umax, Op::UMax}, {Intrinsic::smin, Op::SMin},
    {Intrinsic::smax, Op::SMax}, {Intrinsic::minnum, Op::FMin}, {Intrinsic::maxnum, Op::FMax},
    {Intrinsic::minimum, Op::FMin}, {Intrinsic::maximum, Op::FMax}, {Intrinsic::pow, Op::FPow}};
constexpr std::pair<unsigned, Op> kComparisons[] = {
    {llvm::CmpInst::ICMP_EQ, Op::Eq}, {llvm::CmpInst::ICMP_NE, Op::Ne},
    {llvm::CmpInst::ICMP_ULT, Op::ULt}, {llvm::CmpInst::ICMP_ULE, Op::ULe},
    {llvm::CmpInst::ICMP_SLT, Op::SLt}, {llvm::CmpInst::ICMP_SLE, Op::SLe},
    {llvm::CmpInst::FCMP_OEQ, Op::FEq}, {llvm::CmpInst::FCMP_UEQ, Op::FEq},
    {llvm::CmpInst::FCMP_OLT, Op::FLt}, {llvm::CmpInst::FCMP_ULT, Op::FLt},
    {llvm::CmpInst::FCMP_OLE, Op::FLe}, {llvm::CmpInst::FCMP_ULE, Op::FLe}};
// clang-format on

std::optional<Op> lookUp(llvm::ArrayRef<std::pair<unsigned, Op>> table, unsigned key) {
  const auto *row = llvm::find_if(table, [&](const auto &entry) { return entry.first == key; });
  return row != table.end() ? std::optional(row->second) : std::nullopt;
}

/// Whether Ops can compute with each lane of `type`.
bool isModelled(const llvm::Type *type) {
  const llvm::Type *lane = type->getScalarType();
  return lane->isFloatTy() || lane->isDoubleTy() || lane->isPointerTy() ||
         (lane->isIntegerTy() && lane->getIntegerBitWidth() <= 64);
}

// LLVM's visitor dispatches statically: hiding its methods is how they are overridden.
// NOLINTBEGIN(bugprone-derived-method-shadowing-base-method)
class ValueTranslator : public llvm::InstVisitor<ValueTranslator, Operands> {
public:
  ValueTranslator(Emitter &emitter, llvm::Type *type)
      : emitter_(emitter), results_(emitter.leavesOf(type)) {}

  Operands visitInstruction(llvm::Instruction &instruction) {
    return opaque(instruction, instruction.getOpcodeName());
  }

  Operands visitFreezeInst(llvm::FreezeInst &freeze) { return input(freeze, 0); }

  Operands visitBinaryOperator(llvm::BinaryOperator &operation) {
    const std::optional<Op> op = lookUp(kBinaryOps, operation.getOpcode());
    if (op && (isModelled(operation.getType()) || operation.isBitwiseLogicOp())) {
      return laneWise(*op, {input(operation, 0), input(operation, 1)});
    }
    return visitInstruction(operation);
  }

  Operands visitUnaryOperator(llvm::UnaryOperator &negation) {
    if (!isModelled(negation.getType())) {
      return visitInstruction(negation);
    }
    const Operand negativeZero = Operand::constant(uint64_t{1} << (results_.front().width - 1U));
    return laneWise(Op::FSub, {Operands(results_.size(), negativeZero), input(negation, 0)});
  }

  Operands visitCmpInst(llvm::CmpInst &comparison) {
    const llvm::CmpInst::Predicate predicate = comparison.getPredicate();
    const std::optional<Op> direct = lookUp(kComparisons, predicate);
    const std::optional<Op> swapped = lookUp(kComparisons, comparison.getSwappedPredicate());
    const bool unequal =
        predicate == llvm::CmpInst::FCMP_ONE || predicate == llvm::CmpInst::FCMP_UNE;
    llvm::Type *type = comparison.getOperand(0)->getType();
    if (!isModelled(type) || (!direct && !swapped && !unequal)) {
      return opaque(
          comparison,
          (comparison.getOpcodeName() + llvm::CmpInst::getPredicateName(predicate)).str());
    }
    const Op op = direct.value_or(swapped.value_or(Op::FEq));
    const Operands left = input(comparison, direct ? 0 : 1);
    const Operands right = input(comparison, direct ? 1 : 0);
    const uint8_t width = emitter_.leavesOf(type).front().width;
    return eachLane([&](size_t lane) {
      const Operand holds = emitter_.compute(op, width, {left[lane], right[lane]});
      return unequal ? emitter_.compute(Op::Xor, 1, {holds, Operand::constant(1)}) : holds;
    });
  }

  Operands visitSelectInst(llvm::SelectInst &select) {
    const Operands conditions = input(select, 0);
    const Operands spread = eachLane(
        [&](size_t lane) { return conditions[lane * conditions.size() / results_.size()]; });
    return laneWise(Op::Select, {spread, input(select, 1), input(select, 2)});
  }

  Operands visitCastInst(llvm::CastInst &cast) {
    const Leaves sources = emitter_.leavesOf(cast.getSrcTy());
    const Operands values = input(cast, 0);
    const std::optional<Op> floatCast = lookUp(kFloatCasts, cast.getOpcode());
    const bool isSigned = cast.getOpcode() == Opcode::SExt;
    if (llvm::isa<llvm::BitCastInst>(cast)) {
      return repack(sources, values);
    }
    if (!isModelled(cast.getSrcTy()) || !isModelled(cast.getDestTy())) {
      const bool keepsBits = !floatCast && !isSigned && !cast.getType()->isVectorTy();
      return keepsBits ? repack(sources, values) : visitInstruction(cast);
    }
    return eachLane([&](size_t lane) {
      const Leaf &to = results_[lane];
      return floatCast ? emitter_.convert(*floatCast, values[lane], sources[lane].width, to.width,
                                          to.flags)
                       : emitter_.resize(values[lane], sources[lane].width, to.width, isSigned);
    });
  }

  Operands visitGetElementPtrInst(llvm::GetElementPtrInst &step) {
    const unsigned width = emitter_.layout().getIndexSizeInBits(step.getAddressSpace());
    llvm::SmallMapVector<llvm::Value *, llvm::APInt, 4> scaled;
    llvm::APInt fixed(width, 0);
    if (step.getType()->isVectorTy() ||
        !step.collectOffset(emitter_.layout(), width, scaled, fixed)) {
      return visitInstruction(step);
    }
    Operand address = emitter_.offset(input(step, 0).front(), fixed.getSExtValue());
    for (const auto &[index, scale] : scaled) {
      Operand distance = emitter_.resize(
          emitter_.operandOf(index), emitter_.leavesOf(index->getType()).front().width, 64, true);
      if (!scale.isOne()) {
        distance =
            emitter_.compute(Op::Mul, 64, {distance, Operand::constant(scale.getSExtValue())});
      }
      address = emitter_.compute(Op::Add, 64, {address, distance}, kPointer);
    }
    return {address};
  }

  Operands visitExtractValueInst(llvm::ExtractValueInst &extract) {
    const size_t first = firstLeaf(extract.getOperand(0)->getType(), extract.getIndices());
    return Operands(llvm::ArrayRef<Operand>(input(extract, 0)).slice(first, results_.size()));
  }

  Operands visitInsertValueInst(llvm::InsertValueInst &insert) {
    Operands whole = input(insert, 0);
    llvm::copy(input(insert, 1), whole.begin() + firstLeaf(insert.getType(), insert.getIndices()));
    return whole;
  }

  Operands visitExtractElementInst(llvm::ExtractElementInst &extract) {
    const Operands vector = input(extract, 0);
    const size_t size = results_.size();
    return eachLane([&](size_t part) {
      Operand chosen = vector[part];
      for (size_t lane = 1; lane < vector.size() / size; ++lane) {
        chosen = choose(extract.getIndexOperand(), lane, vector[lane * size + part], chosen,
                        results_[part]);
      }
      return chosen;
    });
  }

  Operands visitInsertElementInst(llvm::InsertElementInst &insert) {
    const Operands vector = input(insert, 0);
    const Operands element = input(insert, 1);
    return eachLane([&](size_t leaf) {
      return choose(insert.getOperand(2), leaf / element.size(), element[leaf % element.size()],
                    vector[leaf], results_[leaf]);
    });
  }

  Operands visitShuffleVectorInst(llvm::ShuffleVectorInst &shuffle) {
    Operands both = input(shuffle, 0);
    both.append(input(shuffle, 1));
    const size_t size = results_.size() / shuffle.getShuffleMask().size();
    return eachLane([&](size_t leaf) {
      const int lane = shuffle.getMaskValue(leaf / size);
      return lane < 0 ? Operand{} : both[lane * size + leaf % size];
    });
  }

  Operands visitCallInst(llvm::CallInst &call) {
    if (isMarker(call)) {
      return input(call, 0);
    }
    if (isModelled(call.getType())) {
      if (const std::optional<Op> op = lookUp(kUnaryIntrinsics, call.getIntrinsicID())) {
        return laneWise(*op, {input(call, 0)});
      }
      if (const std::optional<Op> op = lookUp(kBinaryIntrinsics, call.getIntrinsicID())) {
        return laneWise(*op, {input(call, 0), input(call, 1)});
      }
    }
    return opaque(call, call.getCalledOperand()->getName().str());
  }

private:
  Operands input(const llvm::Instruction &instruction, unsigned index) {
    return emitter_.operandsOf(instruction.getOperand(index));
  }

  Operands eachLane(llvm::function_ref<Operand(size_t)> make) {
    Operands lanes;
    for (size_t lane = 0; lane < results_.size(); ++lane) {
      lanes.push_back(make(lane));
    }
    return lanes;
  }

  Operands laneWise(Op op, llvm::ArrayRef<Operands> inputs) {
    return eachLane([&](size_t lane) {
      std::vector<Operand> operands;
      for (const Operands &values : inputs) {
        operands.push_back(values[lane]);
      }
      return emitter_.compute(op, results_[lane].width, std::move(operands), results_[lane].flags);
    });
  }

  Operands opaque(const llvm::Instruction &instruction, std::string name) {
    const auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    Operands inputs;
    for (const llvm::Value *operand : call != nullptr ? call->args() : instruction.operands()) {
      inputs.append(emitter_.operandsOf(operand));
      name += "." + std::to_string(operand->getType()->getScalarType()->getTypeID());
    }
    name += ":" + std::to_string(instruction.getType()->getScalarType()->getTypeID());
    return eachLane([&](size_t lane) {
      return emitter_.opaque(name + "/" + std::to_string(lane), results_[lane], inputs);
    });
  }

  /// `index == lane ? hit : miss`
  Operand choose(const llvm::Value *index, size_t lane, Operand hit, Operand miss,
                 const Leaf &leaf) {
    const Operand position = emitter_.operandOf(index);
    if (position.kind == Operand::Kind::Constant) {
      return position.bits == lane ? hit : miss;
    }
    const Operand matches =
        emitter_.compute(Op::Eq, emitter_.leavesOf(index->getType()).front().width,
                         {position, Operand::constant(lane)});
    return emitter_.compute(Op::Select, leaf.width, {matches, hit, miss}, leaf.flags);
  }

  size_t firstLeaf(llvm::Type *aggregate, llvm::ArrayRef<unsigned> path) {
    size_t first = 0;
    for (const unsigned index : path) {
      for (unsigned earlier = 0; earlier < index; ++earlier) {
        first +=
            emitter_.leavesOf(llvm::ExtractValueInst::getIndexedType(aggregate, earlier)).size();
      }
      aggregate = llvm::ExtractValueInst::getIndexedType(aggregate, index);
    }
    return first;
  }

  Operand shift(Op op, uint8_t width, Operand value, unsigned bits) {
    return bits == 0 ? value : emitter_.compute(op, width, {value, Operand::constant(bits)});
  }

  /// Bits [begin, begin + width) of `values` laid end to end, with zeros beyond them.
  Operand bitsOf(const Leaves &sources, const Operands &values, unsigned begin, uint8_t width) {
    std::optional<Operand> gathered;
    unsigned start = 0;
    for (size_t index = 0; index < sources.size(); start += sources[index++].width) {
      const uint8_t size = sources[index].width;
      if (start >= begin + width || start + size <= begin) {
        continue;
      }
      const unsigned from = std::max(start, begin);
      Operand part =
          emitter_.resize(shift(Op::LShr, size, values[index], from - start), size, width);
      part = shift(Op::Shl, width, part, from - begin);
      gathered = gathered ? emitter_.compute(Op::Or, width, {*gathered, part}) : part;
    }
    return gathered.value_or(Operand::constant(0));
  }

  Operands repack(const Leaves &sources, const Operands &values) {
    unsigned end = 0;
    return eachLane([&](size_t lane) {
      const uint8_t width = results_[lane].width;
      end += width;
      return bitsOf(sources, values, end - width, width);
    });
  }

  Emitter &emitter_;
  Leaves results_;
};
// NOLINTEND(bugprone-derived-method-shadowing-base-method)

} // namespace

Operands translateValue(Emitter &emitter, const llvm::Instruction &instruction) {
  // LLVM's visitor has no const form.
  return ValueTranslator(emitter, instruction.getType())
      .visit(const_cast<llvm::Instruction &>(instruction));
}

} // namespace smemlint::lower
