#include "smemlint/execute/terms.h"

#include "smemlint/program/floats.h"

#include <tuple>
#include <utility>

namespace smemlint::execute {

using program::maskOf;
using program::Op;

namespace {

// Larger terms are cut down, so that evaluating one stays cheap.
constexpr unsigned kLargestDataTerm = 24;
constexpr unsigned kLargestInputTerm = 200;
// A wider mask unpacks a field; it says little about the range of an index.
constexpr uint64_t kLargestBound = 1024;
constexpr size_t kLargeTable = 1U << 20U;
constexpr uint64_t kFreshSalt = 0x1111;
constexpr uint64_t kShrunkSalt = 0x2222;

uint64_t calculate(Operation operation, uint64_t a, uint64_t b, uint64_t c) {
  const auto [op, width, sourceWidth] = operation;
  switch (op) {
  case Op::ZExt:
    return a;
  case Op::SExt:
    return static_cast<uint64_t>(program::signExtend(a, sourceWidth)) & maskOf(width);
  case Op::Trunc:
    return a & maskOf(width);
  case Op::Select:
    return a != 0 ? b : c;
  default:
    return isFloatOp(op) ? applyFloat(op, width, sourceWidth, a, b)
                         : program::applyInteger(op, width, a, b);
  }
}

bool commutes(Op op) {
  switch (op) {
  case Op::Add:
  case Op::Mul:
  case Op::And:
  case Op::Or:
  case Op::Xor:
  case Op::UMin:
  case Op::UMax:
  case Op::SMin:
  case Op::SMax:
  case Op::Eq:
  case Op::Ne:
  case Op::FAdd:
  case Op::FMul:
  case Op::FMin:
  case Op::FMax:
  case Op::FEq:
    return true;
  default:
    return false;
  }
}

bool compares(Op op) { return program::isIntegerComparison(op) || isFloatComparison(op); }

uint64_t keyOf(Operation operation) {
  return mix(static_cast<uint64_t>(operation.op), operation.width * 256U + operation.sourceWidth);
}

uint64_t withOperand(uint64_t key, const Value &operand) {
  return mix(mix(key, operand.bits), operand.term | uint64_t{operand.object} << 32U);
}

/// Of two reads of unwritten cells that a value comes from, the first is nearer to the cause.
uint16_t earlierRead(uint16_t a, uint16_t b) {
  return a == 0 || b == 0 ? std::max(a, b) : std::min(a, b);
}

} // namespace

Terms::Terms() : terms_(1), table_(1024) {
  terms_[0].known = true;
  terms_[0].bounded = true;
  terms_[0].size = 0;
  add(nextLeaf(0, 64, 0)); // kHashedTerm
}

Terms::Entry &Terms::entryFor(uint64_t key) {
  const auto digest = static_cast<uint32_t>(key);
  for (size_t index = digest;; ++index) {
    Entry &entry = table_[index & (table_.size() - 1)];
    if (entry.term == 0 || (entry.digest == digest && terms_[entry.term].key == key)) {
      return entry;
    }
  }
}

uint32_t Terms::add(const Term &term) {
  terms_.push_back(term);
  return static_cast<uint32_t>(terms_.size() - 1);
}

uint32_t Terms::add(const Term &term, Entry &free) {
  const uint32_t id = add(term);
  free = {static_cast<uint32_t>(term.key), id};
  if (++entries_ * 2 > table_.size()) {
    // A small table grows fast, to save time, and a large one slowly, to save memory.
    const size_t growth = table_.size() < kLargeTable ? 4 : 2;
    for (const Entry &entry : std::exchange(table_, std::vector<Entry>(table_.size() * growth))) {
      size_t index = entry.digest;
      while (entry.term != 0 && table_[index & (table_.size() - 1)].term != 0) {
        ++index;
      }
      if (entry.term != 0) {
        table_[index & (table_.size() - 1)] = entry;
      }
    }
  }
  return id;
}

Term Terms::nextLeaf(uint64_t key, unsigned width, uint16_t unwritten) const {
  return {.key = key,
          .signature = static_cast<uint32_t>(terms_.size()),
          .unwritten = unwritten,
          .width = static_cast<uint8_t>(width),
          .leaf = true};
}

Value Terms::input(unsigned width, uint64_t value, uint16_t taint) {
  const Term term{.key = mix(kFreshSalt, ++freshCount_),
                  .value = value & maskOf(width),
                  .width = static_cast<uint8_t>(width),
                  .leaf = true,
                  .known = true,
                  .bounded = true};
  return {0, add(term), 0, taint};
}

Value Terms::dataLeaf(uint64_t key, unsigned width, uint16_t unwritten) {
  key = mix(key, width);
  Entry &entry = entryFor(key);
  return {0, entry.term != 0 ? entry.term : add(nextLeaf(key, width, unwritten), entry), 0, kData};
}

Value Terms::freshLeaf(unsigned width, uint16_t unwritten) {
  return {0, add(nextLeaf(mix(mix(kFreshSalt, ++freshCount_), width), width, unwritten)), 0, kData};
}

Value Terms::opaque(uint64_t function, std::span<const Value> operands, unsigned width,
                    bool keepsUnwritten) {
  uint16_t unwritten = 0;
  for (const Value &operand : operands) {
    function = withOperand(function, fold(operand));
    unwritten = earlierRead(unwritten, terms_[operand.term].unwritten);
  }
  return dataLeaf(function, width, keepsUnwritten ? unwritten : 0);
}

Value Terms::apply(Operation operation, Value a, Value b, Value c, bool track) {
  const Op op = operation.op;
  const auto taint = static_cast<uint16_t>(a.taint | b.taint | c.taint);
  if (op == Op::Move) {
    return a;
  }
  if (op == Op::Select && !isData(a) && (!track || a.term == 0 || isData(b) || isData(c))) {
    return (fold(a).bits != 0 ? b : c).tainted(a.taint);
  }
  if (track && (op == Op::Eq || op == Op::Ne) && a.term != 0 && b.term != 0 &&
      isData(a) != isData(b)) {
    comparedWithData_[isData(a) ? b.term : a.term] |= possibleBits(isData(a) ? a : b) == 1;
  }
  if (!track || isFloatOp(op) || isData(a) || isData(b) || isData(c)) {
    std::tie(a, b, c) = std::tuple(fold(a), fold(b), fold(c));
  }
  const uint16_t object = op == Op::Select ? (fold(a).bits != 0 ? b : c).object
                          : isFloatOp(op)  ? 0
                                           : pointee(op, a, b);
  Value result;
  if ((a.term | b.term | c.term) == 0) {
    result.bits = calculate(operation, a.bits, b.bits, c.bits);
  } else {
    if (commutes(op) && std::tie(a.term, a.bits) < std::tie(b.term, b.bits)) {
      std::swap(a, b);
    }
    if (const auto simple = simplify(operation, a, b)) {
      result = *simple;
    } else if (isFloatOp(op) && !compares(op)) {
      result = opaque(keyOf(operation), std::array{a, b}, operation.width);
    } else {
      result = op == Op::Select && b.sameAs(c) ? b : build(operation, {a, b, c});
    }
  }
  return {result.bits, result.term, object, taint};
}

Value Terms::applyHashed(Operation operation, Value a, Value b, const Value &c) {
  const Op op = operation.op;
  if (op == Op::Move || !(isData(a) || (op != Op::Select && isData(b)))) {
    return apply(operation, a, b, c);
  }
  const auto taint = static_cast<uint16_t>(a.taint | b.taint | c.taint);
  a = fold(a);
  b = fold(b);
  if (commutes(op) && std::tie(a.term, a.bits) < std::tie(b.term, b.bits)) {
    std::swap(a, b);
  }
  const uint64_t key = withOperand(withOperand(keyOf(operation), a), b);
  return hashed(op == Op::Select ? withOperand(key, fold(c)) : key).tainted(taint);
}

std::optional<Value> Terms::simplify(Operation operation, const Value &a, const Value &b) {
  const uint64_t mask = maskOf(operation.width);
  const bool byNumber = b.term == 0;
  const Term &inner = terms_[a.term];
  switch (operation.op) {
  case Op::Add: {
    const uint32_t sum = byNumber ? a.term : build(operation, {{{0, a.term}, {0, b.term}}}).term;
    return sum == 0 ? std::nullopt : std::optional(Value{(a.bits + b.bits) & mask, sum});
  }
  case Op::Sub:
    if (byNumber || a.term == b.term) {
      return Value{(a.bits - b.bits) & mask, byNumber ? a.term : 0};
    }
    break;
  case Op::Mul:
    if (byNumber && b.bits <= 1) {
      return b.bits == 0 ? Value{} : a;
    }
    break;
  case Op::And:
    if (byNumber && (possibleBits(a) & ~b.bits) == 0) {
      return a;
    }
    return byNumber ? keepBits(operation, a, b.bits) : std::nullopt;
  case Op::Or:
    if (byNumber && b.bits == mask) {
      return b;
    }
    [[fallthrough]];
  case Op::Xor:
  case Op::Shl:
  case Op::LShr:
    if (byNumber && b.bits == 0) {
      return a;
    }
    break;
  case Op::Trunc:
    if (!inner.leaf && a.bits == 0 && inner.operation.sourceWidth == operation.width &&
        (inner.operation.op == Op::ZExt || inner.operation.op == Op::SExt)) {
      return inner.operands[0];
    }
    return keepBits(operation, a, mask);
  default:
    break;
  }
  return std::nullopt;
}

/// Simplifies a mask or a truncation. A field that is read back from a word in which it was packed
/// does not depend on the word's other fields.
std::optional<Value> Terms::keepBits(Operation operation, const Value &a, uint64_t wanted) {
  if ((possibleBits(a) & wanted) == 0) {
    return Value{};
  }
  const Term packed = terms_[a.term];
  if (packed.leaf || packed.operation.op != Op::Or || a.bits != 0) {
    return std::nullopt;
  }
  for (const size_t side : {0, 1}) {
    if ((possibleBits(packed.operands[side]) & wanted) == 0) {
      return apply(operation, packed.operands[1 - side], {operation.op == Op::And ? wanted : 0}, {},
                   true);
    }
  }
  return std::nullopt;
}

uint64_t Terms::possibleBits(const Value &value) const {
  const Term &term = terms_[value.term];
  return value.term == 0 ? value.bits
                         : maskOf(term.width) & (value.bits == 0 ? term.possibleBits : UINT64_MAX);
}

uint64_t Terms::possibleBits(Operation operation, const Value &a, const Value &b) const {
  switch (operation.op) {
  case Op::And:
    return possibleBits(a) & possibleBits(b);
  case Op::Or:
    return possibleBits(a) | possibleBits(b);
  case Op::ZExt:
    return possibleBits(a);
  case Op::Shl:
  case Op::LShr:
    return b.term == 0 ? calculate(operation, possibleBits(a), b.bits, 0) : UINT64_MAX;
  default:
    return UINT64_MAX;
  }
}

Value Terms::shrink(const Value &value) {
  if (terms_[value.term].signature == 0 || terms_[value.term].size <= kLargestDataTerm) {
    return value;
  }
  const Term term = terms_[value.term];
  const std::optional<uint64_t> number = evaluate({0, value.term});
  const Value leaf = dataLeaf(mix(kShrunkSalt, value.term), term.width, term.unwritten);
  if (number && !terms_[leaf.term].known) {
    tryValue(leaf.term, *number);
    keepValue(leaf.term);
  }
  return leaf.plus(value.bits);
}

bool Terms::isBounded(Op op, const std::array<Value, 3> &operands) const {
  const auto bounded = [&](size_t index) { return terms_[operands[index].term].bounded; };
  switch (op) {
  case Op::And:
  case Op::URem:
  case Op::SRem:
  case Op::UMin:
    if (operands[1].term == 0 && operands[1].bits <= kLargestBound) {
      return true;
    }
    return bounded(0) && bounded(1);
  default:
    // Which way a comparison of data goes is an assumption about the data.
    return !compares(op) && bounded(0) && bounded(1) && bounded(2);
  }
}

Value Terms::build(Operation operation, std::array<Value, 3> operands) {
  Term term{.key = keyOf(operation), .operation = operation};
  for (Value &operand : operands) {
    operand = shrink({operand.bits, operand.term});
    term.key = withOperand(term.key, operand);
  }
  Entry &entry = entryFor(term.key);
  if (entry.term != 0) {
    return {0, entry.term};
  }
  for (const Value &operand : operands) {
    const Term &part = terms_[operand.term];
    term.size += part.size;
    term.unwritten = earlierRead(term.unwritten, part.unwritten);
    if (part.signature != 0 && part.signature != term.signature) {
      term.signature = term.signature == 0
                           ? part.signature
                           : static_cast<uint32_t>(mix(term.signature, part.signature)) | 1U;
    }
  }
  term.operands = operands;
  term.possibleBits = possibleBits(operation, operands[0], operands[1]);
  term.width = compares(operation.op) ? 1 : operation.width;
  term.bounded = isBounded(operation.op, operands);
  if (term.signature == 0) {
    term.known = true;
    term.value = calculate(operation, fold(operands[0]).bits, fold(operands[1]).bits,
                           fold(operands[2]).bits);
    if (term.size > kLargestInputTerm) {
      return input(term.width, term.value, 0);
    }
  }
  return {0, add(term, entry)};
}

std::optional<uint64_t> Terms::evaluate(const Value &value) {
  Term &term = terms_[value.term];
  if (!term.known) {
    if (term.leaf) {
      return std::nullopt;
    }
    std::array<uint64_t, 3> numbers{};
    for (size_t index = 0; index < numbers.size(); ++index) {
      const std::optional<uint64_t> number = evaluate(term.operands[index]);
      if (!number) {
        return std::nullopt;
      }
      numbers[index] = *number;
    }
    term.value = calculate(term.operation, numbers[0], numbers[1], numbers[2]);
    term.known = true;
  }
  return (term.value + value.bits) & maskOf(term.width);
}

uint64_t Terms::recompute(const Value &value) const {
  if (value.term == 0) {
    return value.bits;
  }
  const Term &term = terms_[value.term];
  const uint64_t number = term.leaf
                              ? term.value
                              : calculate(term.operation, recompute(term.operands[0]),
                                          recompute(term.operands[1]), recompute(term.operands[2]));
  return (number + value.bits) & maskOf(term.width);
}

std::vector<uint32_t> Terms::openLeaves(const Value &value) const {
  std::vector<uint32_t> leaves;
  for (std::vector<uint32_t> pending{value.term}; !pending.empty();) {
    const uint32_t id = pending.back();
    pending.pop_back();
    if (terms_[id].known) {
      continue;
    }
    if (terms_[id].leaf) {
      leaves.push_back(id);
      continue;
    }
    for (const Value &operand : terms_[id].operands) {
      pending.push_back(operand.term);
    }
  }
  return leaves;
}

void Terms::tryValue(uint32_t leaf, uint64_t value) {
  terms_[leaf].value = value & maskOf(terms_[leaf].width);
}

} // namespace smemlint::execute
