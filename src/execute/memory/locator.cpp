#include "execute/memory/locator.h"

#include <algorithm>

namespace smemlint::execute {

uint64_t Locator::chooseIndex(const Instruction &instruction, const Lanes &addresses,
                              ThreadId thread, uint64_t bytes) {
  const Value address = addresses[thread];
  if (const std::optional<uint64_t> known = terms_.evaluate(address)) {
    return *known;
  }
  constexpr uint64_t kChoiceCost = 48;
  charge(kChoiceCost);
  const uint32_t object = address.object - 1;
  const auto staysInside = [&](uint64_t number) {
    return fits(layout_.offsetOf(number, object), bytes, layout_.limitOf(object)) &&
           subscriptsFit(instruction, thread);
  };
  const std::function<bool(uint64_t)> inside = std::cref(staysInside);
  return values_.ask({Question::Kind::SharedIndex, address, thread, values_.isOwnData(addresses),
                      values_.isWarpData(addresses), thread == group_.threads.back(), &inside});
}

std::optional<uint64_t> Locator::locatePrivate(const Value &address, uint64_t bytes) {
  const uint32_t object = address.object - 1;
  const auto staysInside = [&](uint64_t number) {
    return fits(layout_.offsetOf(number, object), bytes, layout_.limitOf(object));
  };
  const std::function<bool(uint64_t)> inside = std::cref(staysInside);
  journal_.restOn(address.taint);
  const uint64_t bits =
      address.term == 0
          ? address.bits
          : values_.ask({.kind = Question::Kind::PrivateIndex, .value = address, .fits = &inside});
  return staysInside(bits) ? std::optional<uint64_t>(layout_.offsetOf(bits, object)) : std::nullopt;
}

void Locator::noteResolved(const Place &place, uint64_t end) {
  journal_.coverage().instructions[current_] |= kResolved;
  place.storage->reach = std::max(place.storage->reach, end);
  if (!scenario_.dynamicBytes && !touchedDynamic_ && program_.objects[place.object].dynamic) {
    touchedDynamic_ = true;
    journal_.shortcut(Shortcut::Kind::UnknownBytes);
  }
}

uint32_t Locator::circumstancesOf(const Place &place) const {
  return circumstances() | ((place.taint & kAssumed) != 0 ? kAtAssumedAddress : 0) |
         ((place.taint & kData) != 0 ? kAtDataIndex : 0);
}

void Locator::testSpace(const Instruction &instruction) {
  const Lanes addresses = values_.read(instruction.operands[0]);
  const auto valueFor = [&](ThreadId thread) -> Value {
    const Value &address = addresses[thread];
    return {layout_.spaceOf(address) == static_cast<Space>(instruction.detail), 0, 0,
            static_cast<uint16_t>(address.taint & kData)};
  };
  values_.writeEach(instruction.results[0], addresses.uniform(), valueFor);
}

bool Locator::subscriptsFit(const Instruction &instruction, ThreadId thread) const {
  return std::ranges::all_of(instruction.subscripts, [&](const Subscript &subscript) {
    return terms_.recompute(values_.read(subscript.index)[thread]) < subscript.extent;
  });
}

std::optional<Place> Locator::locate(const Instruction &instruction, const Lanes &addresses,
                                     ThreadId thread, uint64_t bytes, uint64_t displacement) {
  const Value &address = addresses[thread];
  const uint32_t object = address.object - 1;
  uint64_t bits = address.bits;
  bool bounded = true;
  bool guessedStride = false;
  if (terms_.isData(address)) {
    detector_.use(address, instruction.site);
    bits = chooseIndex(instruction, addresses, thread, bytes);
    bounded = terms_[address.term].bounded;
    guessedStride = !bounded && !values_.isOwnData(addresses) && !values_.isWarpData(addresses) &&
                    addresses[group_.threads.front()].term != addresses[group_.threads.back()].term;
  } else if (address.term != 0) {
    bits = terms_.fold(address).bits;
  }
  const uint32_t rank = layout_.rankIn(bits, geometry_.rankOf(thread));
  const Place place{&detector_.storageOf(rank, object),
                    static_cast<uint64_t>(layout_.offsetOf(bits, object)) + displacement,
                    rank,
                    terms_[address.term].signature,
                    static_cast<uint16_t>(object),
                    address.taint,
                    guessedStride};
  journal_.restOn(address.taint);
  if (!checkBounds(instruction, thread, place, bytes, bounded)) {
    place.storage->mayBeWritten |= graph_.writes(instruction).shared != 0;
    return std::nullopt;
  }
  if (instruction.alignment > 1) {
    checkAlignment(instruction, thread, place, bytes);
  }
  return place;
}

std::optional<Places> Locator::locateAll(const Instruction &instruction, const Lanes &addresses,
                                         uint64_t bytes) {
  if (geometry_.ranks != 1 || layout_.spaceOf(addresses[group_.threads.front()]) != Space::Shared) {
    return std::nullopt;
  }
  for (const Subscript &subscript : instruction.subscripts) {
    const std::optional<Column> index = values_.columnOf(values_.read(subscript.index));
    if (!index || std::ranges::any_of(group_.threads, [&](ThreadId thread) {
          return (*index)[thread] >= subscript.extent;
        })) {
      return std::nullopt;
    }
  }
  const std::optional<Column> column = values_.columnOf(addresses);
  if (!column) {
    return std::nullopt;
  }
  const auto id = static_cast<uint16_t>(column->one.object - 1);
  const Places places{
      {.storage = &detector_.storageOf(0, id), .object = id, .taint = column->one.taint},
      *column,
      layout_.addressOf(id, 0).bits};
  uint64_t highest = 0;
  uint64_t anyBits = 0;
  for (const ThreadId thread : group_.threads) {
    highest = std::max(highest, places[thread].offset);
    anyBits |= places[thread].offset;
  }
  const Object &object = program_.objects[id];
  const uint64_t limit = std::min(layout_.limitOf(id), kLargestShared);
  if (highest + bytes > (object.dynamic ? kLargestShared : limit) ||
      (anyBits & (std::bit_ceil(instruction.alignment) - 1)) != 0) {
    return std::nullopt;
  }
  journal_.restOn(places.common.taint);
  const auto overruns = [&](ThreadId thread) { return places[thread].offset + bytes > limit; };
  if (highest + bytes <= limit || !std::ranges::all_of(group_.threads, overruns)) {
    noteResolved(places.common, highest + bytes);
  }
  // The access goes ahead beyond a launch's size, and its first thread stands for the rest.
  if (highest + bytes > limit) {
    const ThreadId thread = *std::ranges::find_if(group_.threads, overruns);
    checkBounds(instruction, thread, places[thread], bytes, true);
    places.common.storage->reach = std::max(places.common.storage->reach, highest + bytes);
  }
  if (!object.dynamic && object.alignment < instruction.alignment) {
    checkAlignment(instruction, group_.threads.front(), places[group_.threads.front()], bytes);
  }
  return places;
}

/// Returns whether the access can go ahead.
bool Locator::checkBounds(const Instruction &instruction, ThreadId thread, const Place &place,
                          uint64_t bytes, bool bounded) {
  const auto offset = static_cast<int64_t>(place.offset);
  const bool dynamic = program_.objects[place.object].dynamic;
  const bool inside = fits(offset, bytes, layout_.limitOf(place.object));
  std::optional<OutOfBounds::BadSubscript> badSubscript;
  for (const Subscript &subscript : instruction.subscripts) {
    const Value index = values_.read(subscript.index)[thread];
    const uint64_t number = index.term == 0 ? index.bits : terms_.evaluate(index).value_or(0);
    if (number >= subscript.extent && !badSubscript) {
      badSubscript = {static_cast<int64_t>(number), subscript.extent};
    }
  }
  if (inside && !badSubscript) {
    noteResolved(place, place.offset + bytes);
    return true;
  }
  journal_.coverage().instructions[current_] |= kDropped;
  if (offset >= 0 && bounded) {
    place.storage->reach = std::max(place.storage->reach, place.offset + bytes);
  }
  const bool writes = graph_.writes(instruction).meets(graph_.rootsOfObject(place.object));
  const unsigned flags =
      (writes ? Record::kWrite : 0) | (instruction.op == Op::Atomic ? Record::kAtomic : 0);
  const uint32_t circumstances = circumstancesOf(place) | (bounded ? 0 : kIndexUnbounded) |
                                 (dynamic && scenario_.bytesAssumed ? kAtAssumedAddress : 0) |
                                 (dynamic && !scenario_.dynamicBytes ? kSizeUnknown : 0);
  if (journal_.isNew(current_, Event(OutOfBounds{}).index(), circumstances, 0, 0)) {
    const Access access =
        detector_.describe(detector_.recordFor(thread, place, flags), offset, bytes);
    journal_.add({.event = OutOfBounds{access, badSubscript},
                  .key = current_,
                  .instruction = current_,
                  .circumstances = circumstances});
  }
  return inside || (dynamic && fits(offset, bytes, kLargestShared));
}

void Locator::checkAlignment(const Instruction &instruction, ThreadId thread, const Place &place,
                             uint64_t bytes) {
  const Object &object = program_.objects[place.object];
  const bool offsetIsFine = place.offset % instruction.alignment == 0;
  if (offsetIsFine && (object.dynamic || object.alignment >= instruction.alignment)) {
    return;
  }
  const unsigned flags = graph_.writes(instruction).shared != 0 ? Record::kWrite : 0;
  const Access access = detector_.describe(detector_.recordFor(thread, place, flags),
                                           static_cast<int64_t>(place.offset), bytes);
  journal_.report({.event = Misaligned{access, instruction.alignment, offsetIsFine},
                   .key = mix(current_, offsetIsFine),
                   .instruction = current_,
                   .circumstances = circumstancesOf(place)});
}

void Locator::noteWarpAccesses(const Instruction &instruction, uint64_t bytes) {
  constexpr uint32_t kVisitsShown = 2;
  const Lanes addresses = values_.read(instruction.operands[0]);
  const Threads warp = warpsOf(group_.threads).front();
  if (scheduler_.visits[group_.block] >= kVisitsShown ||
      std::ranges::any_of(warp, [&](ThreadId thread) {
        return layout_.spaceOf(addresses[thread]) != Space::Shared ||
               (addresses[thread].taint & (kData | kAssumed)) != 0;
      })) {
    return;
  }
  const auto object = static_cast<uint16_t>(addresses[warp.front()].object - 1);
  WarpAccess event{.offsets = std::vector<std::optional<int64_t>>(kWarpSize)};
  for (const ThreadId thread : warp) {
    event.offsets[thread % kWarpSize] =
        layout_.offsetOf(terms_.fold(addresses[thread]).bits, object);
  }
  const unsigned flags = instruction.op == Op::Store ? Record::kWrite : 0;
  event.first = detector_.describe(detector_.recordFor(warp.front(), {.object = object}, flags),
                                   *event.offsets[warp.front() % kWarpSize], bytes);
  journal_.report({.event = event,
                   .key = mix(current_, scheduler_.visits[group_.block]),
                   .instruction = current_});
}

} // namespace smemlint::execute
