#include "execute/values/evaluator.h"

#include <algorithm>

namespace smemlint::execute {

Evaluator::Evaluator(const Part &run, const Layout &layout, Oracle &oracle)
    : Part(run), inputs(program_, setup_, oracle, journal_.result), layout_(layout),
      oracle_(oracle), registers_(slice_, geometry_.size()) {
  numbers_.bits.resize(geometry_.size());
}

uint64_t Evaluator::ask(Question question) {
  if (const std::optional<uint64_t> known = terms_.evaluate(question.value)) {
    return *known;
  }
  if (question.kind == Question::Kind::Branch || question.kind == Question::Kind::Predicate) {
    for (uint32_t loop = program_.blocks[group_.block].loop; loop != kNone;
         loop = program_.loops[loop].parent) {
      scheduler_.loops[loop].choseData = true;
    }
  }
  question.block = group_.block;
  question.visit = scheduler_.visits[group_.block];
  question.loops = scheduler_.loops;
  question.covered = &journal_.coverage();
  oracle_.settle(question, terms_);
  return terms_.recompute(question.value);
}

uint64_t Evaluator::number(const Value &value) {
  journal_.restOn(value.taint);
  return value.term == 0 ? value.bits : ask({.value = value});
}

bool Evaluator::decideTruth(const Lanes &predicate, ThreadId thread) {
  const Value value = predicate[thread];
  journal_.restOn(value.taint);
  return value.term == 0
             ? value.bits != 0
             : ask({Question::Kind::Predicate, value, thread, isOwnData(predicate)}) != 0;
}

Lanes Evaluator::read(const Operand &operand) const {
  switch (operand.kind) {
  case Operand::Kind::Register:
    return registers_.read(operand.index);
  case Operand::Kind::Address:
    return {layout_.addressOf(operand.index, operand.bits)};
  default:
    return {{operand.bits}};
  }
}

/// The first and last threads of a group keep their values as terms over the inputs, for the search
/// for others.
bool Evaluator::tracksInputs() const {
  constexpr size_t kMostTrackedTerms = 40'000;
  return terms_.size() < kMostTrackedTerms;
}

void Evaluator::compute(const Instruction &instruction) {
  const Operation operation{instruction.op, instruction.width, instruction.sourceWidth};
  Lanes a = read(instruction.operands[0]);
  const Lanes b = instruction.operands.size() > 1 ? read(instruction.operands[1]) : Lanes{};
  // A pointer is not null wherever it points.
  if ((a.one.taint & kPlacement) != 0 && (operation.op == Op::Eq || operation.op == Op::Ne) &&
      instruction.operands[1] == Operand::constant(0) && terms_.fold(a.one).bits >= baseOf({})) {
    a.one.taint &= ~kPlacement;
  }
  const bool hashes = slice_.hashes[current_];
  if (a.uniform() && b.uniform()) {
    write(instruction.results[0], hashes
                                      ? terms_.applyHashed(operation, a.one, b.one)
                                      : terms_.apply(operation, a.one, b.one, {}, tracksInputs()));
    return;
  }
  const Threads threads = group_.threads;
  charge(threads.size());
  const std::array ends{threads.front(), threads.back()};
  const std::optional<Column> first = columnOf(a);
  const std::optional<Column> second = columnOf(b);
  if (first && second && applyToColumns(operation, *first, *second, ends[0], ends[1], numbers_)) {
    for (size_t end = 0; end < ends.size(); ++end) {
      if (const ThreadId thread = ends[end]; (a[thread].term | b[thread].term) != 0) {
        numbers_.tracked[end] = {thread,
                                 terms_.apply(operation, a[thread], b[thread], {}, tracksInputs())};
      }
    }
    write(instruction.results[0], numbers_);
    return;
  }
  Value *results = writeLanes(instruction.results[0]);
  for (const ThreadId thread : threads) {
    results[thread] = hashes ? terms_.applyHashed(operation, a[thread], b[thread])
                             : terms_.apply(operation, a[thread], b[thread]);
  }
  for (const ThreadId end : ends) {
    if (!hashes && (a[end].term | b[end].term) != 0) {
      results[end] = terms_.apply(operation, a[end], b[end], {}, tracksInputs());
    }
  }
  if (terms_.isData(results[threads.back()])) {
    constexpr uint64_t kSymbolicCost = 8;
    charge(threads.size() * kSymbolicCost);
  }
}

std::optional<Column> Evaluator::columnOf(const Lanes &lanes) {
  if (lanes.numbers != nullptr) {
    return Column{lanes.numbers->bits.data(), {0, 0, lanes.numbers->object, lanes.numbers->taint}};
  }
  if (lanes.uniform()) {
    return terms_.isData(lanes.one) ? std::nullopt
                                    : std::optional(Column{nullptr, terms_.fold(lanes.one)});
  }
  // Values that went through memory, a shuffle or a join are often such numbers again.
  const Value like = terms_.fold(lanes.many[group_.threads.front()]);
  std::vector<uint64_t> &bits = gathered_[nextGathered_++ % gathered_.size()];
  bits.resize(geometry_.size());
  for (const ThreadId thread : group_.threads) {
    const Value value = terms_.fold(lanes.many[thread]);
    if (value != Value{value.bits, 0, like.object, like.taint}) {
      return std::nullopt;
    }
    bits[thread] = value.bits;
  }
  return Column{bits.data(), like};
}

void Evaluator::computeSelect(const Instruction &instruction) {
  const Lanes condition = read(instruction.operands[0]);
  const Lanes first = read(instruction.operands[1]);
  const Lanes second = read(instruction.operands[2]);
  const auto select = [&](ThreadId thread, bool track) {
    Value test = condition[thread];
    if (slice_.hashes[current_] && (first[thread].object | second[thread].object) == 0) {
      return terms_.applyHashed({Op::Select, instruction.width}, test, first[thread],
                                second[thread]);
    }
    // A value points into one object, so a choice between two cannot be put off.
    if (first[thread].object != second[thread].object && terms_.isData(test)) {
      test = {.bits = decideTruth(condition, thread), .taint = test.taint};
    }
    return terms_.apply({Op::Select, instruction.width}, test, first[thread], second[thread],
                        track);
  };
  const ThreadId lead = group_.threads.front();
  if (condition.uniform() && first.uniform() && second.uniform()) {
    write(instruction.results[0], select(lead, tracksInputs()));
    return;
  }
  charge(group_.threads.size() * 2);
  Value *results = writeLanes(instruction.results[0]);
  for (const ThreadId thread : group_.threads) {
    results[thread] =
        select(thread, (thread == lead || thread == group_.threads.back()) && tracksInputs());
  }
}

void Evaluator::computeOpaque(const Instruction &instruction) {
  std::vector<Lanes> operands;
  operands.reserve(instruction.operands.size());
  for (const Operand &operand : instruction.operands) {
    operands.push_back(read(operand));
  }
  // Which result of a matrix product an unwritten input spoils is not known.
  const bool keepsUnwritten = instruction.results.size() == 1;
  std::vector<Value> values(operands.size());
  const auto resultFor = [&](ThreadId thread, size_t index) {
    std::ranges::transform(operands, values.begin(),
                           [&](const Lanes &lanes) { return lanes[thread]; });
    return terms_.opaque(mix(instruction.detail, index), values, instruction.width, keepsUnwritten);
  };
  const bool uniform = std::ranges::all_of(operands, &Lanes::uniform);
  for (size_t index = 0; index < instruction.results.size(); ++index) {
    if (uniform) {
      write(instruction.results[index], resultFor(0, index));
      continue;
    }
    charge(group_.threads.size() * (operands.size() + 4));
    Value *results = writeLanes(instruction.results[index]);
    for (const ThreadId thread : group_.threads) {
      results[thread] = resultFor(thread, index);
    }
  }
}

/// The result is an operand that comes from an unwritten cell, or else just some data.
void Evaluator::carry(const Instruction &instruction) {
  const Value other = terms_.dataLeaf(current_, instruction.width);
  Value *results = nullptr;
  for (const Operand &operand : instruction.operands) {
    const Lanes lanes = read(operand);
    if (lanes.many == nullptr && terms_[lanes.one.term].unwritten == 0) {
      continue;
    }
    charge(group_.threads.size());
    for (const ThreadId thread : group_.threads) {
      if (terms_[lanes[thread].term].unwritten == 0) {
        continue;
      }
      if (results == nullptr) {
        results = writeLanes(instruction.results[0]);
        std::ranges::for_each(group_.threads, [&](ThreadId each) { results[each] = other; });
      }
      results[thread] = lanes[thread];
    }
  }
  if (results == nullptr) {
    write(instruction.results[0], other);
  }
}

/// With operands that all threads agree on, the threads are given one result, so that an unknown
/// function cannot make them part where they would not.
void Evaluator::computeFresh(const Instruction &instruction) {
  const bool uniform = std::ranges::all_of(
      instruction.operands, [&](const Operand &operand) { return read(operand).uniform(); });
  for (const uint32_t result : instruction.results) {
    if (uniform || !movesValues()) {
      write(result, terms_.freshLeaf(instruction.width));
      continue;
    }
    Value *lanes = writeLanes(result);
    for (const ThreadId thread : group_.threads) {
      lanes[thread] = terms_.freshLeaf(instruction.width);
    }
  }
}

void Evaluator::computeSpecial(const Instruction &instruction) {
  const auto which = static_cast<SpecialRegister>(instruction.detail);
  const auto axis = static_cast<unsigned>(instruction.detail % 3);
  const auto along = [&](const Dim3 &dim) { return std::array{dim.x, dim.y, dim.z}[axis]; };
  const uint16_t shapeTaint = scenario_.blockAssumed ? kChosen : 0;
  const auto valueFor = [&](ThreadId thread) -> Value {
    const uint32_t flat = thread % geometry_.rankStride;
    const uint32_t inCluster = unflatten(geometry_.rankOf(thread), scenario_.cluster)[axis];
    if (which <= SpecialRegister::ThreadZ) {
      return {unflatten(flat, scenario_.block)[axis]};
    }
    if (which <= SpecialRegister::BlockDimZ) {
      return {.bits = along(scenario_.block), .taint = shapeTaint};
    }
    if (which <= SpecialRegister::BlockZ) {
      const Value index = inputs.blockIndex(axis);
      const uint64_t first =
          terms_.fold(index).bits / along(scenario_.cluster) * along(scenario_.cluster);
      return geometry_.ranks == 1 ? index : Value{.bits = first + inCluster, .taint = index.taint};
    }
    if (which <= SpecialRegister::GridDimZ) {
      return inputs.gridSize(axis);
    }
    if (which <= SpecialRegister::ClusterDimZ) {
      return {which <= SpecialRegister::ClusterBlockZ ? inCluster : along(scenario_.cluster)};
    }
    switch (which) {
    case SpecialRegister::ClusterRank:
      return {geometry_.rankOf(thread)};
    case SpecialRegister::Lane:
      return {flat % kWarpSize};
    case SpecialRegister::Warp:
      return {flat / kWarpSize};
    default:
      constexpr uint64_t kUsualBytes = 48 * 1024;
      return {.bits = scenario_.dynamicBytes.value_or(kUsualBytes),
              .taint = scenario_.dynamicBytes && !scenario_.bytesAssumed ? uint16_t{0}
                                                                         : uint16_t{kAssumed}};
    }
  };
  const bool byThread = which <= SpecialRegister::ThreadZ
                            ? along(scenario_.block) > 1
                            : which == SpecialRegister::Lane || which == SpecialRegister::Warp;
  const bool byBlock =
      geometry_.ranks > 1 && valueFor(0) != valueFor(geometry_.size() - geometry_.rankStride);
  if (!byThread && !byBlock) {
    write(instruction.results[0], valueFor(group_.threads.front()));
    return;
  }
  charge(group_.threads.size() * 2);
  Numbers &known = specials_[which];
  if (known.bits.empty()) {
    known.taint = valueFor(0).taint;
    for (uint32_t thread = 0; thread < geometry_.size(); ++thread) {
      known.bits.push_back(valueFor(thread).bits);
    }
  }
  numbers_ = known;
  write(instruction.results[0], numbers_);
}

bool Evaluator::isOwnData(const Lanes &lanes) const {
  const Threads threads = group_.threads;
  return !lanes.uniform() && threads.size() > 1 &&
         terms_[lanes[threads.back()].term].signature !=
             terms_[lanes[threads[threads.size() - 2]].term].signature;
}

bool Evaluator::isWarpData(const Lanes &lanes) const {
  const Threads threads = group_.threads;
  // The first thread may have multiplied the unknown by 0.
  const uint32_t first = terms_[lanes[threads.front()].term].signature;
  return first != 0 && first != terms_[lanes[threads.back()].term].signature;
}

} // namespace smemlint::execute
