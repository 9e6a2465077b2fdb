#include "execute/machine/machine.h"

#include <algorithm>

namespace smemlint::execute {

using program::Op;
using program::SpecialRegister;

namespace {

std::array<uint32_t, 3> unflatten(uint32_t index, const Dim3 &shape) {
  return {index % shape.x, index / shape.x % shape.y, index / shape.x / shape.y};
}

} // namespace

Lanes Machine::read(const Operand &operand) const {
  switch (operand.kind) {
  case Operand::Kind::Register:
    return registers_.read(operand.index);
  case Operand::Kind::Address:
    return {addressOf(operand.index, operand.bits)};
  default:
    return {{operand.bits}};
  }
}

uint64_t Machine::number(const Value &value) {
  if (value.term == 0) {
    return value.bits;
  }
  result_.taints |= value.taint;
  return chooser_.settle(value, dataScale(true));
}

/// The first and last threads of a group keep their values as terms over the inputs, for the search
/// for others.
bool Machine::tracksInputs() const {
  constexpr size_t kMostTrackedTerms = 40'000;
  return terms_.size() < kMostTrackedTerms;
}

void Machine::compute(const Instruction &instruction) {
  const Operation operation{instruction.op, instruction.width, instruction.sourceWidth};
  const Lanes a = read(instruction.operands[0]);
  const Lanes b = instruction.operands.size() > 1 ? read(instruction.operands[1]) : Lanes{};
  if (const uint32_t loop = shapes_.boundOf[current_]; loop != kNone) {
    watchBound(instruction, loop);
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

std::optional<Column> Machine::columnOf(const Lanes &lanes) {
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
  bits.resize(threads_.size());
  for (const ThreadId thread : group_.threads) {
    const Value value = terms_.fold(lanes.many[thread]);
    if (value != Value{value.bits, 0, like.object, like.taint}) {
      return std::nullopt;
    }
    bits[thread] = value.bits;
  }
  return Column{bits.data(), like};
}

void Machine::computeSelect(const Instruction &instruction) {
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

void Machine::computeOpaque(const Instruction &instruction) {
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
void Machine::carry(const Instruction &instruction) {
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
void Machine::computeFresh(const Instruction &instruction) {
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

void Machine::computeSpecial(const Instruction &instruction) {
  const auto which = static_cast<SpecialRegister>(instruction.detail);
  const auto axis = static_cast<unsigned>(instruction.detail % 3);
  const auto along = [&](const Dim3 &dim) { return std::array{dim.x, dim.y, dim.z}[axis]; };
  const uint16_t shapeTaint = scenario_.blockAssumed ? kChosen : 0;
  const auto valueFor = [&](ThreadId thread) -> Value {
    const uint32_t flat = thread % rankStride_;
    const uint32_t inCluster = unflatten(rankOf(thread), scenario_.cluster)[axis];
    if (which <= SpecialRegister::ThreadZ) {
      return {unflatten(flat, scenario_.block)[axis]};
    }
    if (which <= SpecialRegister::BlockDimZ) {
      return {.bits = along(scenario_.block), .taint = shapeTaint};
    }
    if (which <= SpecialRegister::BlockZ) {
      const Value index = inputs_.blockIndex(axis);
      const uint64_t first =
          terms_.fold(index).bits / along(scenario_.cluster) * along(scenario_.cluster);
      return ranks_ == 1 ? index : Value{.bits = first + inCluster, .taint = index.taint};
    }
    if (which <= SpecialRegister::GridDimZ) {
      return inputs_.gridSize(axis);
    }
    if (which <= SpecialRegister::ClusterDimZ) {
      return {which <= SpecialRegister::ClusterBlockZ ? inCluster : along(scenario_.cluster)};
    }
    switch (which) {
    case SpecialRegister::ClusterRank:
      return {rankOf(thread)};
    case SpecialRegister::Lane:
      return {flat % kWarpSize};
    case SpecialRegister::Warp:
      return {flat / kWarpSize};
    default:
      constexpr uint64_t kUsualBytes = 48 * 1024;
      return {.bits = scenario_.dynamicBytes.value_or(kUsualBytes),
              .taint = scenario_.dynamicBytes ? uint16_t{0} : uint16_t{kAssumed}};
    }
  };
  const bool byThread = which <= SpecialRegister::ThreadZ
                            ? along(scenario_.block) > 1
                            : which == SpecialRegister::Lane || which == SpecialRegister::Warp;
  const bool byBlock = ranks_ > 1 && valueFor(0) != valueFor(threads_.size() - rankStride_);
  if (!byThread && !byBlock) {
    write(instruction.results[0], valueFor(group_.threads.front()));
    return;
  }
  charge(group_.threads.size() * 2);
  Numbers &known = specials_[which];
  if (known.bits.empty()) {
    known.taint = valueFor(0).taint;
    for (uint32_t thread = 0; thread < threads_.size(); ++thread) {
      known.bits.push_back(valueFor(thread).bits);
    }
  }
  numbers_ = known;
  write(instruction.results[0], numbers_);
}

void Machine::callUnknown(const Instruction &instruction) {
  bool getsShared = false;
  for (const Operand &operand : instruction.operands) {
    const bool mayBeShared = graph_.rootsOf(operand).shared != 0;
    if (!mayBeShared && !movesValues()) {
      continue;
    }
    const Lanes lanes = read(operand);
    for (const ThreadId thread : group_.threads) {
      use(lanes[thread], instruction.site);
      if (spaceOf(lanes[thread]) == program::Space::Shared) {
        storageOf(rankOf(thread), lanes[thread].object - 1).mayBeWritten = true;
        getsShared = true;
      }
    }
  }
  if (getsShared || instruction.has(program::kMaySync)) {
    result_.gaps.insert("cannot follow " + program_.texts[instruction.detail] + " at " +
                        placeOf(program_.siteOf(current_)));
    unorderedUntil_ = std::max(unorderedUntil_, step_);
  }
  approximate_ |= instruction.has(program::kMaySync);
  computeFresh(instruction);
}

} // namespace smemlint::execute
