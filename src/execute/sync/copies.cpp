#include "execute/sync/copies.h"

#include "smemlint/program/tensor_maps.h"

namespace smemlint::execute {

namespace {

/// The size of a bulk copy is a multiple of this, so it is all that an unknown box surely covers.
constexpr uint64_t kBulkUnit = 16;

BulkKind kindOf(const Instruction &instruction) {
  return static_cast<BulkKind>(instruction.detail);
}

bool usesTensorMap(const Instruction &instruction) {
  return kindOf(instruction) == BulkKind::Tensor || kindOf(instruction) == BulkKind::FourRows;
}

} // namespace

void Copies::copy(const Instruction &instruction) {
  const Lanes sizes = values_.read(instruction.operands[2]);
  for (const ThreadId thread : group_.threads) {
    transfers_.copyLane(instruction, thread, values_.number(sizes[thread]), Record::kAsync,
                        queues_.issue(thread, Queue::Copy));
  }
}

/// The map lies in a parameter or a variable, or a parameter points to it.
ParameterSlot Copies::slotOf(const Value &map) {
  if (terms_.isData(map)) {
    return {kNone, 0};
  }
  const uint64_t address =
      values_.number({terms_.fold(map).bits, 0, 0, static_cast<uint16_t>(map.taint & ~kPlacement)});
  if (map.object != 0) {
    return {map.object - 1, layout_.offsetOf(address, map.object - 1)};
  }
  for (const TensorMapSlot &slot : findTensorMaps(program_)) {
    if (slot.pointer && address == terms_
                                       .fold(values_.inputs.parameter({slot.object, slot.offset},
                                                                      sizeof address, kPointer))
                                       .bits) {
      return {slot.object, slot.offset};
    }
  }
  return {kNone, 0};
}

std::optional<uint64_t> Copies::boxOf(const Value &map) {
  const auto [object, offset] = slotOf(map);
  for (const symbolic::TensorMap &known : scenario_.launch->tensorMaps) {
    if (known.parameter == object && known.offset == offset &&
        known.boxBytes != symbolic::kNoExpr) {
      // A box that rests on an unknown input would be a guess, unrelated to the kernel's own sizes.
      const Value box = values_.inputs.valueOf(known.boxBytes);
      if ((box.taint & kAssumed) == 0) {
        return values_.number(box);
      }
    }
  }
  journal_.result.shortcuts.insert({.kind = Shortcut::Kind::UnknownBox,
                                    .site = program_.instructions[current_].site,
                                    .object = object,
                                    .offset = offset});
  return std::nullopt;
}

void Copies::checkSize(const Instruction &instruction, ThreadId thread, const Value &size) {
  const uint64_t bytes = values_.number(size);
  if (bytes % kBulkUnit == 0 || (size.taint & kData) != 0) {
    return;
  }
  const bool stores = graph_.writes(instruction).shared != 0;
  const Lanes addresses = values_.read(instruction.operands[stores ? 0 : 1]);
  if (layout_.spaceOf(addresses[thread]) != Space::Shared) {
    return;
  }
  if (const std::optional<Place> place = locator_.locate(instruction, addresses, thread, 1)) {
    const Record record = detector_.recordFor(thread, *place, stores ? Record::kWrite : 0);
    const Access access = detector_.describe(record, static_cast<int64_t>(place->offset), bytes);
    journal_.report({.event = Misaligned{.access = access, .alignment = kBulkUnit, .ofSize = true},
                     .key = current_,
                     .instruction = current_,
                     .circumstances =
                         circumstances() | ((size.taint & kAssumed) != 0 ? kAtAssumedAddress : 0)});
  }
}

std::optional<uint64_t> Copies::sizeOf(const Instruction &instruction, ThreadId thread) {
  const Value size = values_.read(instruction.operands[2])[thread];
  if (usesTensorMap(instruction)) {
    const std::optional<uint64_t> box = boxOf(size);
    return box && kindOf(instruction) == BulkKind::FourRows ? 4 * *box : box;
  }
  if (kindOf(instruction) == BulkKind::Plain) {
    checkSize(instruction, thread, size);
  }
  return values_.number(size);
}

void Copies::copyBulk(const Instruction &instruction) {
  const Lanes targets = values_.read(instruction.operands[0]);
  const Lanes signals = values_.read(instruction.operands[3]);
  for (const ThreadId thread : group_.threads) {
    const std::optional<uint64_t> size = sizeOf(instruction, thread);
    if (instruction.operands[3].kind == Operand::Kind::Undefined) {
      transfers_.copyLane(instruction, thread, size.value_or(kBulkUnit), Record::kAsync,
                          queues_.issue(thread, Queue::Bulk));
      continue;
    }
    const Value target = targets[thread];
    const Value signal = signals[thread];
    if (instruction.operands.size() == 4) {
      deliver(instruction, thread, target, signal, size);
      continue;
    }
    for (const uint32_t rank : cluster_.ranksIn(values_.read(instruction.operands[4])[thread])) {
      // Of each pair of blocks, the one on the side of the given mbarrier is signalled.
      const uint32_t signalled =
          instruction.has(kPair) ? (rank & ~1U) | (cluster_.ownerOf(signal, thread) & 1U) : rank;
      deliver(instruction, thread, cluster_.inBlock(target, rank),
              cluster_.inBlock(signal, signalled), size);
    }
  }
}

void Copies::deliver(const Instruction &instruction, ThreadId thread, const Value &target,
                     const Value &signal, std::optional<uint64_t> size) {
  const std::optional<MBarriers::Transaction> transaction = mbarriers_.begin(signal, thread);
  if (!transaction) {
    return;
  }
  const uint64_t bytes = size.value_or(kBulkUnit);
  // Reductions into one place do not race with each other.
  const bool reduces = instruction.has(kAtomic);
  transfers_.copyLane(instruction, thread, bytes, Record::kAsync | (reduces ? Record::kAtomic : 0),
                      transaction->operation, &target);
  if (!size && layout_.spaceOf(target) == Space::Shared) {
    detector_.storageOf(cluster_.ownerOf(target, thread), target.object - 1).mayBeWritten = true;
  }
  mbarriers_.complete(*transaction, thread, size);
}

} // namespace smemlint::execute
