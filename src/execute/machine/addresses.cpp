#include "execute/machine/machine.h"

#include <algorithm>

namespace smemlint::execute {

using program::Op;
using program::Space;

namespace {

/// More than any GPU has. A dynamic array of unknown size is followed this far.
constexpr uint64_t kLargestShared = 256 * 1024;
/// An address in another block of the cluster holds that block's rank, plus one, from this bit on.
constexpr unsigned kRankShift = 24;
constexpr unsigned kLowBits = 32;

uint32_t rankFieldOf(uint64_t address) {
  return (static_cast<uint32_t>(address) + (1U << (kRankShift - 1))) >> kRankShift;
}

bool fits(int64_t offset, uint64_t bytes, uint64_t limit) {
  return offset >= 0 && bytes <= limit && static_cast<uint64_t>(offset) <= limit - bytes;
}

} // namespace

Space Machine::spaceOf(const Value &address) const {
  return address.object == 0 ? Space::Global : program_.objects[address.object - 1].space;
}

Value Machine::addressOf(uint32_t object, uint64_t offset) const {
  return {bases_[object] + offset, 0, static_cast<uint16_t>(object + 1)};
}

int64_t Machine::offsetOf(uint64_t address, uint32_t object) const {
  const uint32_t field = rankFieldOf(address);
  if (field <= ranks_ && program_.objects[object].space == Space::Shared) {
    address -= uint64_t{field} << kRankShift;
  }
  return program::signExtend(address - bases_[object], kLowBits);
}

uint64_t Machine::limitOf(uint32_t object) const {
  return program_.objects[object].dynamic ? scenario_.dynamicBytes.value_or(kLargestShared)
                                          : program_.objects[object].bytes;
}

Storage &Machine::storageOf(uint32_t rank, uint32_t object) {
  return storages_[rank * program_.objects.size() +
                   (program_.objects[object].dynamic ? dynamicObject_ : object)];
}

Value Machine::inBlock(const Value &address, uint32_t rank) {
  const uint64_t bits = number(address);
  const uint64_t own = bits - (uint64_t{rankFieldOf(bits)} << kRankShift);
  return {own + (uint64_t{rank + 1} << kRankShift), 0, address.object, address.taint};
}

void Machine::computeAddress(const Instruction &instruction) {
  const Lanes addresses = read(instruction.operands[0]);
  const Lanes ranks = instruction.op == Op::MapShared ? read(instruction.operands[1]) : Lanes{};
  if (instruction.op == Op::MapShared && ranks_ == 1) {
    result_.gaps.insert("no launch gives the size of the cluster that is used at " +
                        placeOf(program_.siteOf(current_)));
    approximate_ = true;
    unorderedUntil_ = UINT32_MAX;
  }
  const auto valueFor = [&](ThreadId thread) -> Value {
    const Value &address = addresses[thread];
    if (instruction.op == Op::InSpace) {
      return {spaceOf(address) == static_cast<Space>(instruction.detail)};
    }
    return inBlock(address, number(ranks[thread]) % ranks_).tainted(ranks[thread].taint);
  };
  if (addresses.uniform() && ranks.uniform()) {
    write(instruction.results[0], valueFor(group_.threads.front()));
    return;
  }
  charge(group_.threads.size());
  Value *results = writeLanes(instruction.results[0]);
  for (const ThreadId thread : group_.threads) {
    results[thread] = valueFor(thread);
  }
}

bool Machine::subscriptsFit(const Instruction &instruction, ThreadId thread) const {
  return std::ranges::all_of(instruction.subscripts, [&](const program::Subscript &subscript) {
    return terms_.recompute(read(subscript.index)[thread]) < subscript.extent;
  });
}

/// Gives a data index a value: outside the array if the source's own bounds allow that, else
/// inside. Some threads of each warp choose the same one, since nothing says that they cannot.
uint64_t Machine::chooseIndex(const Instruction &instruction, const Lanes &addresses,
                              ThreadId thread, uint64_t bytes) {
  const Value &address = addresses[thread];
  const uint32_t object = address.object - 1;
  const auto inside = [&](uint64_t number) {
    return fits(offsetOf(number, object), bytes, limitOf(object)) &&
           subscriptsFit(instruction, thread);
  };
  if (const std::optional<uint64_t> known = terms_.evaluate(address)) {
    return *known;
  }
  constexpr uint64_t kChoiceCost = 48;
  charge(kChoiceCost);
  // One thread is enough to show an overrun; the others go on to show races.
  if (terms_[address.term].bounded && thread == group_.threads.back()) {
    chooser_.misplace(address, inside);
  }
  // With no bound in the source, a large index might land in the next part of a carved buffer.
  const uint64_t spread = terms_[address.term].bounded ? 1024 : 4;
  const uint64_t own = thread % 16 < 2 ? 0 : mix(0, thread) % spread;
  const bool sharedByAll = !isOwnData(addresses) && !isWarpData(addresses);
  return chooser_.place(address, sharedByAll ? dataScale(false) : own, inside);
}

std::optional<Place> Machine::locate(const Instruction &instruction, const Lanes &addresses,
                                     ThreadId thread, uint64_t bytes, uint64_t displacement) {
  const Value &address = addresses[thread];
  const uint32_t object = address.object - 1;
  uint64_t bits = address.bits;
  bool bounded = true;
  bool guessedStride = false;
  if (terms_.isData(address)) {
    use(address, instruction.site);
    bits = chooseIndex(instruction, addresses, thread, bytes);
    bounded = terms_[address.term].bounded;
    guessedStride = !bounded && !isOwnData(addresses) && !isWarpData(addresses) &&
                    addresses[group_.threads.front()].term != addresses[group_.threads.back()].term;
  } else if (address.term != 0) {
    bits = terms_.fold(address).bits;
  }
  const uint32_t field = rankFieldOf(bits);
  const uint32_t rank = field != 0 && field <= ranks_ ? field - 1 : rankOf(thread);
  const Place place{&storageOf(rank, object),
                    static_cast<uint64_t>(offsetOf(bits, object)) + displacement,
                    rank,
                    terms_[address.term].signature,
                    static_cast<uint16_t>(object),
                    address.taint,
                    guessedStride};
  result_.taints |= address.taint;
  if (!checkBounds(instruction, thread, place, bytes, bounded)) {
    place.storage->mayBeWritten |= graph_.writes(instruction).shared != 0;
    return std::nullopt;
  }
  result_.coverage.instructions[current_] |= kResolved;
  if (instruction.alignment > 1) {
    checkAlignment(instruction, thread, place, bytes);
  }
  return place;
}

std::optional<Places> Machine::locateAll(const Instruction &instruction, const Lanes &addresses,
                                         uint64_t bytes) {
  if (ranks_ != 1 || spaceOf(addresses[group_.threads.front()]) != Space::Shared) {
    return std::nullopt;
  }
  for (const program::Subscript &subscript : instruction.subscripts) {
    const std::optional<Column> index = columnOf(read(subscript.index));
    if (!index || std::ranges::any_of(group_.threads, [&](ThreadId thread) {
          return (*index)[thread] >= subscript.extent;
        })) {
      return std::nullopt;
    }
  }
  const std::optional<Column> column = columnOf(addresses);
  if (!column) {
    return std::nullopt;
  }
  const auto id = static_cast<uint16_t>(column->one.object - 1);
  const Places places{{.storage = &storageOf(0, id), .object = id, .taint = column->one.taint},
                      *column,
                      bases_[id]};
  uint64_t highest = 0;
  uint64_t anyBits = 0;
  for (const ThreadId thread : group_.threads) {
    highest = std::max(highest, places[thread].offset);
    anyBits |= places[thread].offset;
  }
  const program::Object &object = program_.objects[id];
  if (highest + bytes > std::min(limitOf(id), kLargestShared) ||
      (anyBits & (std::bit_ceil(instruction.alignment) - 1)) != 0) {
    return std::nullopt;
  }
  result_.taints |= places.common.taint;
  result_.coverage.instructions[current_] |= kResolved;
  places.common.storage->reach = std::max(places.common.storage->reach, highest + bytes);
  if (!object.dynamic && object.alignment < instruction.alignment) {
    checkAlignment(instruction, group_.threads.front(), places[group_.threads.front()], bytes);
  }
  return places;
}

/// Returns whether the access can go ahead.
bool Machine::checkBounds(const Instruction &instruction, ThreadId thread, const Place &place,
                          uint64_t bytes, bool bounded) {
  const auto offset = static_cast<int64_t>(place.offset);
  const bool dynamic = program_.objects[place.object].dynamic;
  const bool inside = fits(offset, bytes, limitOf(place.object));
  std::optional<OutOfBounds::BadSubscript> badSubscript;
  for (const program::Subscript &subscript : instruction.subscripts) {
    const Value index = read(subscript.index)[thread];
    const uint64_t number = index.term == 0 ? index.bits : terms_.evaluate(index).value_or(0);
    if (number >= subscript.extent && !badSubscript) {
      badSubscript = {static_cast<int64_t>(number), subscript.extent};
    }
  }
  if (inside && !badSubscript) {
    place.storage->reach = std::max(place.storage->reach, place.offset + bytes);
    return true;
  }

  // An index from data or from an unknown argument is taken to be right, unless the source bounds
  // it, or the launch computes the size from the same unknowns, or gives no memory at all.
  const bool sizeAtFault = dynamic && !badSubscript && offset >= 0 && scenario_.dynamicBytes;
  const bool noMemory = sizeAtFault && *scenario_.dynamicBytes == 0 && !scenario_.bytesAssumed;
  const bool fromData = (place.taint & kData) != 0;
  const bool assumedAddress = (place.taint & kAssumed) != 0;
  const bool invented = !bounded || approximate_ ||
                        (dynamic && offset >= 0 && !badSubscript && !sizeAtFault) ||
                        (assumedAddress && (fromData || !sizeAtFault || !scenario_.bytesAssumed));
  if (invented && !noMemory) {
    result_.coverage.instructions[current_] |= kDropped;
    return false;
  }
  result_.coverage.instructions[current_] |= kResolved;
  if (offset >= 0) {
    place.storage->reach = std::max(place.storage->reach, place.offset + bytes);
  }
  const bool writes = graph_.writes(instruction).meets(graph_.rootsOfObject(place.object));
  const unsigned flags =
      (writes ? Record::kWrite : 0) | (instruction.op == Op::Atomic ? Record::kAtomic : 0);
  report(
      {.event = OutOfBounds{describe(recordFor(thread, place, flags), offset, bytes), badSubscript},
       .key = current_,
       .instruction = current_,
       .assumedControl = underAssumption() && !noMemory,
       .assumedAddress = !noMemory && (assumedAddress || (dynamic && scenario_.bytesAssumed)),
       .needsData = fromData && !noMemory});
  return inside || (dynamic && fits(offset, bytes, kLargestShared));
}

void Machine::checkAlignment(const Instruction &instruction, ThreadId thread, const Place &place,
                             uint64_t bytes) {
  const program::Object &object = program_.objects[place.object];
  const bool offsetIsFine = place.offset % instruction.alignment == 0;
  if ((offsetIsFine && (object.dynamic || object.alignment >= instruction.alignment)) ||
      (place.taint & (kData | kAssumed)) != 0 || approximate_) {
    return;
  }
  const unsigned flags = graph_.writes(instruction).shared != 0 ? Record::kWrite : 0;
  const Access access =
      describe(recordFor(thread, place, flags), static_cast<int64_t>(place.offset), bytes);
  report({.event = Misaligned{access, instruction.alignment, offsetIsFine},
          .key = mix(current_, offsetIsFine),
          .instruction = current_,
          .assumedControl = underAssumption()});
}

/// The offset into a local, a parameter or a global variable, if the access stays inside it.
std::optional<uint64_t> Machine::locatePrivate(const Value &address, uint64_t bytes) {
  const uint32_t object = address.object - 1;
  const auto inside = [&](uint64_t number) {
    return fits(offsetOf(number, object), bytes, limitOf(object));
  };
  const uint64_t bits = address.term == 0 ? address.bits : chooser_.place(address, 1, inside);
  return inside(bits) ? std::optional<uint64_t>(offsetOf(bits, object)) : std::nullopt;
}

void Machine::noteWarpAccesses(const Instruction &instruction, uint64_t bytes) {
  constexpr uint32_t kVisitsShown = 2;
  const Lanes addresses = read(instruction.operands[0]);
  const Threads warp = warpsOfGroup().front();
  if (visits_[group_.block] >= kVisitsShown || std::ranges::any_of(warp, [&](ThreadId thread) {
        return spaceOf(addresses[thread]) != Space::Shared ||
               (addresses[thread].taint & (kData | kAssumed)) != 0;
      })) {
    return;
  }
  const auto object = static_cast<uint16_t>(addresses[warp.front()].object - 1);
  WarpAccess event{.offsets = std::vector<std::optional<int64_t>>(kWarpSize)};
  for (const ThreadId thread : warp) {
    event.offsets[thread % kWarpSize] = offsetOf(terms_.fold(addresses[thread]).bits, object);
  }
  const unsigned flags = instruction.op == Op::Store ? Record::kWrite : 0;
  event.first = describe(recordFor(warp.front(), {.object = object}, flags),
                         *event.offsets[warp.front() % kWarpSize], bytes);
  report({.event = event, .key = mix(current_, visits_[group_.block]), .instruction = current_});
}

} // namespace smemlint::execute
