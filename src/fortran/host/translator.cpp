#include "fortran/host/translator.h"

#include "fortran/ir_tools.h"
#include "smemlint/symbolic/expressions.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/SaveAndRestore.h>

namespace smemlint::fortran {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;
using program::Op;
using symbolic::Expr;
using symbolic::ExprId;
using symbolic::kNoExpr;

constexpr unsigned kDeepest = 200;
constexpr int64_t kLongestShift = 31;

/// Integers are kept sign-extended, so only these mean the same at every width.
std::optional<Op> operationOf(unsigned opcode) {
  static const std::map<unsigned, Op> kOperations{
      {Instruction::Add, Op::Add},   {Instruction::Sub, Op::Sub},   {Instruction::Mul, Op::Mul},
      {Instruction::SDiv, Op::SDiv}, {Instruction::SRem, Op::SRem}, {Instruction::And, Op::And},
      {Instruction::Or, Op::Or},     {Instruction::Xor, Op::Xor},   {Instruction::Shl, Op::Shl},
      {Instruction::AShr, Op::AShr}};
  const auto found = kOperations.find(opcode);
  return found != kOperations.end() ? std::optional(found->second) : std::nullopt;
}

/// Whether all that is done with an address is to read from it.
bool isOnlyRead(const Value &address) {
  return all_of(address.users(), [&](const User *user) {
    const auto *copy = dyn_cast<MemCpyInst>(user);
    return isa<LoadInst, ICmpInst>(user) || (copy != nullptr && copy->getRawDest() != &address) ||
           (isa<GetElementPtrInst>(user) && isOnlyRead(*user));
  });
}

/// `n`, `grid%x` or `size(a, 2)`.
std::string nameOfPart(const Outside &whole, uint64_t offset) {
  for (unsigned axis = 0; axis < descriptor::rankOf(whole.type); ++axis) {
    if (offset == descriptor::offsetOf(descriptor::kExtent, axis)) {
      return "size(" + whole.name + ", " + std::to_string(axis + 1) + ")";
    }
  }
  const auto *record = dyn_cast_or_null<DICompositeType>(whole.type);
  if (record != nullptr && record->getTag() == dwarf::DW_TAG_structure_type) {
    for (const DINode *node : record->getElements()) {
      const auto *member = dyn_cast<DIDerivedType>(node);
      if (member != nullptr && member->getOffsetInBits() == offset * 8) {
        return whole.name + "%" + member->getName().str();
      }
    }
  }
  return offset == 0 ? whole.name : whole.name + " at byte " + std::to_string(offset);
}

/// The variable that holds a value, or else the line that computes it.
std::string nameOf(const Value &value) {
  SmallVector<DbgVariableRecord *, 2> records;
  if (isa<Instruction>(value)) {
    findDbgValues(const_cast<Value *>(&value), records);
  }
  if (!records.empty() && !records.back()->getVariable()->isArtificial()) {
    return records.back()->getVariable()->getName().str();
  }
  const auto *instruction = dyn_cast<Instruction>(&value);
  const unsigned line = instruction != nullptr && instruction->getDebugLoc()
                            ? instruction->getDebugLoc().getLine()
                            : 0;
  return line == 0 ? "a value" : "the value at line " + std::to_string(line);
}

} // namespace

Translator::Translator(const HostCode &code, const ControlFlow &flow, const BasicBlock &place,
                       symbolic::Launch &launch)
    : code_(code), flow_(flow), place_(place), launch_(launch) {}

ExprId Translator::valueOf(const Value *value) {
  if (const auto found = known_.find(value); found != known_.end()) {
    return found->second;
  }
  const SaveAndRestore deeper(depth_, depth_ + 1);
  const bool fits = value->getType()->isIntegerTy() && value->getType()->getIntegerBitWidth() <= 64;
  const ExprId id = fits && depth_ < kDeepest ? translate(*value) : kNoExpr;
  return known_[value] = id != kNoExpr ? id
                                       : opaque(nameOf(*value),
                                                value->getType()->isIntegerTy(1) ? 1 : INT32_MAX);
}

ExprId Translator::translate(const Value &value) {
  if (const auto *number = dyn_cast<ConstantInt>(&value)) {
    return constant(number->getBitWidth() == 1 ? number->getZExtValue() : number->getSExtValue());
  }
  if (const auto given = code_.outside.find(&value); given != code_.outside.end()) {
    return symbolic::addUnknown(launch_,
                                {.name = given->second.name, .origin = given->second.origin});
  }
  const auto *instruction = dyn_cast<Instruction>(&value);
  return instruction != nullptr ? translateOperation(*instruction) : kNoExpr;
}

ExprId Translator::translateOperation(const Instruction &instruction) {
  const auto operand = [&](unsigned index) { return valueOf(instruction.getOperand(index)); };
  const Value *first = nullptr;
  const Value *second = nullptr;
  if (match(&instruction, m_LogicalAnd(m_Value(first), m_Value(second))) ||
      match(&instruction, m_LogicalOr(m_Value(first), m_Value(second)))) {
    const ExprId left = valueOf(first);
    return apply(match(&instruction, m_LogicalAnd()) ? Op::And : Op::Or, left, valueOf(second));
  }
  if (instruction.getType()->isIntegerTy(1) && match(&instruction, m_Not(m_Value(first)))) {
    return negated(valueOf(first));
  }
  if (const std::optional<Op> op = operationOf(instruction.getOpcode())) {
    const ExprId left = operand(0);
    return apply(*op, left, operand(1));
  }
  switch (instruction.getOpcode()) {
  case Instruction::Select: {
    const std::array operands{operand(0), operand(1), operand(2)};
    return apply(Op::Select, operands[0], operands[1], operands[2]);
  }
  case Instruction::LShr: {
    const ExprId bits =
        apply(Op::And, operand(0),
              constant(maskTrailingOnes<uint64_t>(instruction.getType()->getIntegerBitWidth())));
    return apply(Op::LShr, bits, operand(1));
  }
  case Instruction::Freeze:
    return operand(0);
  case Instruction::ICmp:
    return translateComparison(cast<ICmpInst>(instruction));
  case Instruction::Call:
    return translateCall(cast<CallInst>(instruction));
  case Instruction::Load:
    return translateLoad(cast<LoadInst>(instruction));
  case Instruction::PHI:
    return translateJoin(cast<PHINode>(instruction));
  default:
    return isa<CastInst>(instruction) ? translateCast(cast<CastInst>(instruction)) : kNoExpr;
  }
}

ExprId Translator::translateCast(const CastInst &cast) {
  const Value *source = cast.getOperand(0);
  const unsigned from = source->getType()->getScalarSizeInBits();
  switch (cast.getOpcode()) {
  case Instruction::SExt:
    return from == 1 ? apply(Op::Sub, constant(0), valueOf(source)) : valueOf(source);
  case Instruction::ZExt:
    return from == 1 || cast.hasNonNeg()
               ? valueOf(source)
               : apply(Op::And, valueOf(source), constant(maskTrailingOnes<uint64_t>(from)));
  case Instruction::Trunc:
    // A conversion of kind, which is taken not to overflow.
    return cast.getType()->isIntegerTy(32) ? valueOf(source) : kNoExpr;
  case Instruction::FPToSI:
    return roundedQuotient(source);
  default:
    return kNoExpr;
  }
}

ExprId Translator::translateComparison(const ICmpInst &comparison) {
  if (!comparison.getOperand(0)->getType()->isIntegerTy()) {
    return kNoExpr;
  }
  ExprId left = valueOf(comparison.getOperand(0));
  ExprId right = valueOf(comparison.getOperand(1));
  const ICmpInst::Predicate predicate = comparison.getPredicate();
  if (comparison.isEquality()) {
    return apply(predicate == ICmpInst::ICMP_EQ ? Op::Eq : Op::Ne, left, right);
  }
  if (ICmpInst::isGT(predicate) || ICmpInst::isGE(predicate)) {
    std::swap(left, right);
  }
  const bool strict = comparison.isStrictPredicate();
  return apply(comparison.isSigned() ? (strict ? Op::SLt : Op::SLe) : (strict ? Op::ULt : Op::ULe),
               left, right);
}

ExprId Translator::translateCall(const CallInst &call) {
  const Intrinsic::ID id = call.getIntrinsicID();
  if (id == Intrinsic::smin || id == Intrinsic::smax) {
    const ExprId left = valueOf(call.getArgOperand(0));
    return apply(id == Intrinsic::smin ? Op::SMin : Op::SMax, left, valueOf(call.getArgOperand(1)));
  }
  return id == Intrinsic::fptosi_sat ? roundedQuotient(call.getArgOperand(0)) : kNoExpr;
}

/// `ceiling(real(n) / m)`, the usual way to size a grid.
ExprId Translator::roundedQuotient(const Value *real) {
  const Value *dividend = nullptr;
  const Value *divisor = nullptr;
  if (!match(real,
             m_Intrinsic<Intrinsic::ceil>(m_FDiv(m_SIToFP(m_Value(dividend)), m_Value(divisor))))) {
    return kNoExpr;
  }
  ExprId by = kNoExpr;
  const APFloat *fixed = nullptr;
  if (match(divisor, m_SIToFP(m_Value(divisor)))) {
    by = valueOf(divisor);
  } else if (match(divisor, m_APFloat(fixed)) && fixed->isInteger() && !fixed->isNegative()) {
    APSInt whole(32, /*isUnsigned=*/false);
    bool exact = false;
    fixed->convertToInteger(whole, APFloat::rmTowardZero, &exact);
    by = constant(whole.getSExtValue());
  } else {
    return kNoExpr;
  }
  const ExprId rest = apply(Op::Sub, by, constant(1));
  return apply(Op::SDiv, apply(Op::Add, valueOf(dividend), rest), by);
}

ExprId Translator::translateLoad(const LoadInst &load) {
  APInt offset(64, 0);
  const Value *base = load.getPointerOperand()->stripAndAccumulateConstantOffsets(
      load.getDataLayout(), offset, true);
  const auto source = code_.outside.find(base);
  if (source == code_.outside.end() || !isOnlyRead(*base)) {
    return kNoExpr;
  }
  const auto [entry, isNew] = contents_.try_emplace({base, offset.getSExtValue()});
  if (isNew) {
    entry->second =
        symbolic::addUnknown(launch_, {.name = nameOfPart(source->second, offset.getZExtValue()),
                                       .origin = source->second.origin});
  }
  return entry->second;
}

ExprId Translator::translateJoin(const PHINode &phi) {
  const BasicBlock &block = *phi.getParent();
  if (flow_.loops.isLoopHeader(&block)) {
    return translateRecurrence(phi, *flow_.loops.getLoopFor(&block));
  }
  ExprId result = valueOf(phi.getIncomingValue(0));
  for (unsigned index = 1; index < phi.getNumIncomingValues(); ++index) {
    const ExprId taken = conditionOf(*phi.getIncomingBlock(index), block);
    result = apply(Op::Select, taken, valueOf(phi.getIncomingValue(index)), result);
  }
  return result;
}

/// `start + trip * step`, `start << trip` or `start >> trip`.
ExprId Translator::translateRecurrence(const PHINode &phi, const Loop &loop) {
  BasicBlock *entry = nullptr;
  BasicBlock *latch = nullptr;
  if (!loop.getIncomingAndBackEdge(entry, latch)) {
    return kNoExpr;
  }
  const Value *next = phi.getIncomingValueForBlock(latch);
  const Value *step = nullptr;
  const bool adds = match(next, m_c_Add(m_Specific(&phi), m_Value(step)));
  const bool doubles = match(next, m_c_Mul(m_Specific(&phi), m_SpecificInt(2)));
  const bool halves = match(next, m_SDiv(m_Specific(&phi), m_SpecificInt(2)));
  const bool linear =
      (adds || match(next, m_Sub(m_Specific(&phi), m_Value(step)))) && loop.isLoopInvariant(step);
  if (!linear && !doubles && !halves) {
    return kNoExpr;
  }
  const ExprId start = valueOf(phi.getIncomingValueForBlock(entry));
  const ExprId trip = tripOf(loop);
  if (linear) {
    return apply(adds ? Op::Add : Op::Sub, start, apply(Op::Mul, trip, valueOf(step)));
  }
  return apply(doubles ? Op::Shl : Op::AShr, start, apply(Op::SMin, trip, constant(kLongestShift)));
}

/// The guards bound a trip only if the loop is tested before the place, and nowhere after it.
ExprId Translator::tripOf(const Loop &loop) {
  const auto [entry, isNew] = trips_.try_emplace(&loop);
  if (isNew) {
    SmallVector<BasicBlock *, 4> exits;
    loop.getExitingBlocks(exits);
    const bool guarded = loop.contains(&place_) && all_of(exits, [&](const BasicBlock *exit) {
                           return flow_.dominators.properlyDominates(exit, &place_);
                         });
    using enum symbolic::Unknown::Origin;
    entry->second = symbolic::addUnknown(
        launch_, {.name = "earlier trips of the loop", .origin = guarded ? Input : Opaque});
  }
  return entry->second;
}

ExprId Translator::conditionOf(const BasicBlock &block) {
  if (const auto found = known_.find(&block); found != known_.end()) {
    return found->second;
  }
  const DomTreeNode *above = flow_.dominators.getNode(&block)->getIDom();
  if (above == nullptr || flow_.postDominators.dominates(&block, above->getBlock())) {
    return known_[&block] = constant(1);
  }
  // This stands in if the recursion comes back here, which takes a `goto` into a loop.
  known_[&block] = opaque("a condition", 1);
  const SaveAndRestore deeper(depth_, depth_ + 1);
  if (depth_ >= kDeepest) {
    return known_[&block];
  }
  ExprId reached = constant(0);
  for (const BasicBlock *from : predecessors(&block)) {
    if (!flow_.dominators.dominates(&block, from)) {
      reached = apply(Op::Or, reached, conditionOf(*from, block));
    }
  }
  return known_[&block] = reached;
}

ExprId Translator::conditionOf(const BasicBlock &from, const BasicBlock &to) {
  const DomTreeNode *top = flow_.dominators.getNode(&to)->getIDom();
  ExprId taken = branchCondition(from, to);
  for (const DomTreeNode *node = flow_.dominators.getNode(&from); node != nullptr && node != top;
       node = node->getIDom()) {
    taken = apply(Op::And, conditionOf(*node->getBlock()), taken);
  }
  return taken;
}

ExprId Translator::branchCondition(const BasicBlock &from, const BasicBlock &to) {
  if (from.getUniqueSuccessor() != nullptr) {
    return constant(1);
  }
  if (const auto *branch = dyn_cast<BranchInst>(from.getTerminator())) {
    const ExprId condition = valueOf(branch->getCondition());
    return branch->getSuccessor(0) == &to ? condition : negated(condition);
  }
  const auto *choice = dyn_cast<SwitchInst>(from.getTerminator());
  if (choice == nullptr) {
    return opaque("a condition", 1);
  }
  const bool byDefault = choice->getDefaultDest() == &to;
  const ExprId selector = valueOf(choice->getCondition());
  ExprId listed = constant(0);
  for (const auto &branch : choice->cases()) {
    if ((branch.getCaseSuccessor() == &to) != byDefault) {
      listed = apply(Op::Or, listed, apply(Op::Eq, selector, valueOf(branch.getCaseValue())));
    }
  }
  return byDefault ? negated(listed) : listed;
}

ExprId Translator::opaque(const std::string &name, int64_t max) {
  return symbolic::addUnknown(launch_, {name, 0, max, symbolic::Unknown::Origin::Opaque});
}

ExprId Translator::constant(int64_t value) { return symbolic::addConstant(launch_, value); }

ExprId Translator::apply(Op op, ExprId a, ExprId b, ExprId c) {
  const auto is = [&](ExprId id, int64_t value) {
    const Expr &expr = launch_.expressions[id];
    return expr.kind == Expr::Kind::Constant && expr.value == value;
  };
  if (op == Op::Or && (is(a, 0) || is(b, 0))) {
    return is(a, 0) ? b : a;
  }
  if (op == Op::And && ((is(a, 1) && isTruth(b)) || (is(b, 1) && isTruth(a)))) {
    return is(a, 1) ? b : a;
  }
  const ExprId id = launch_.expressions.size();
  launch_.expressions.push_back({Expr::Kind::Apply, op, 0, {a, b, c}});
  if ((op >= Op::Eq && op <= Op::SLe) ||
      ((op == Op::And || op == Op::Or) && isTruth(a) && isTruth(b))) {
    truths_.insert(id);
  }
  return id;
}

bool Translator::isTruth(ExprId id) const {
  const Expr &expr = launch_.expressions[id];
  return truths_.contains(id) || (expr.kind == Expr::Kind::Constant && (expr.value | 1) == 1) ||
         (expr.kind == Expr::Kind::Unknown && launch_.unknowns[expr.value].max == 1);
}

/// Pushed down to the comparisons, so that `if (n > 512 .or. ...) stop` gives the guard `n <= 512`.
ExprId Translator::negated(ExprId truth) {
  if (const auto found = negations_.find(truth); found != negations_.end()) {
    return found->second;
  }
  static const std::map<Op, Op> kOpposites{{Op::Eq, Op::Ne},   {Op::Ne, Op::Eq},
                                           {Op::SLt, Op::SLe}, {Op::SLe, Op::SLt},
                                           {Op::ULt, Op::ULe}, {Op::ULe, Op::ULt}};
  const Expr expr = launch_.expressions[truth];
  const auto [a, b, c] = expr.operands;
  if (expr.kind == Expr::Kind::Apply && (expr.op == Op::And || expr.op == Op::Or) &&
      isTruth(truth)) {
    const ExprId left = negated(a);
    return negations_[truth] = apply(expr.op == Op::And ? Op::Or : Op::And, left, negated(b));
  }
  const auto opposite = kOpposites.find(expr.op);
  return negations_[truth] = expr.kind == Expr::Kind::Apply && opposite != kOpposites.end()
                                 ? apply(opposite->second, b, a)
                                 : apply(Op::Eq, truth, constant(0));
}

} // namespace smemlint::fortran
