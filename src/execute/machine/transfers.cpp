#include "execute/machine/machine.h"

#include <algorithm>

namespace smemlint::execute {

using program::AtomicKind;
using program::Op;
using program::Space;

namespace {

constexpr uint64_t kAccessCost = 8;
constexpr uint64_t kLargestCopy = 256 * 1024;

unsigned bytesOf(const program::Instruction &instruction) { return (instruction.width + 7U) / 8U; }

unsigned recordFlags(const program::Instruction &instruction) {
  return (instruction.has(program::kAtomic) ? Record::kAtomic : 0) |
         (instruction.has(program::kVolatile) ? Record::kVolatile : 0) |
         (instruction.has(program::kWarpWide) ? Record::kWarpWide : 0);
}

uint64_t keyOf(const Value &address, unsigned bytes) {
  return mix(mix(address.bits, address.term), bytes);
}

} // namespace

bool Machine::keepsValues(const Place &place) const {
  return slice_.detail != Detail::Addresses ||
         slice_.valuesRead.meets(graph_.rootsOfObject(place.object));
}

Contents &Machine::localOf(const Value &address, ThreadId thread) {
  std::vector<Contents> &copies = locals_[address.object - 1];
  if (copies.empty()) {
    copies.resize(threads_.size());
  }
  return copies[thread];
}

unsigned Machine::loadFlags(const Instruction &instruction) const {
  return recordFlags(instruction) | (shapes_.isPoll[current_] ? Record::kPoll : 0);
}

void Machine::load(const Instruction &instruction) {
  const Lanes addresses = read(instruction.operands[0]);
  const Threads threads = group_.threads;
  const size_t count = instruction.results.size();
  std::vector<Value> values(count);
  if (setup_.warpAccesses) {
    noteWarpAccesses(instruction, count * bytesOf(instruction));
  }
  const Space space = spaceOf(addresses.one);
  const bool strong = instruction.has(program::kAtomic) || shapes_.isPoll[current_];
  if (addresses.uniform() && space != Space::Local &&
      (space != Space::Shared || (ranks_ == 1 && !strong))) {
    // When all threads read one cell, two lanes of each warp stand for the rest.
    for (const Threads warp :
         space == Space::Shared ? warpsOfGroup() : std::vector{threads.first(1)}) {
      loadLane(instruction, addresses, warp.front(), values);
      if (warp.size() > 1) {
        loadLane(instruction, addresses, warp.back(), values);
      }
    }
    for (size_t index = 0; index < count && movesValues(); ++index) {
      write(instruction.results[index], values[index]);
    }
    return;
  }
  const uint64_t bytes = count * bytesOf(instruction);
  const std::optional<Places> places = locateAll(instruction, addresses, bytes);
  if (places && !movesValues() && !isStrong(instruction)) {
    charge(threads.size() * kAccessCost);
    readAll(*places, loadFlags(instruction), bytes);
    return;
  }
  std::vector<Value *> results;
  for (size_t index = 0; index < count && movesValues(); ++index) {
    results.push_back(writeLanes(instruction.results[index]));
  }
  for (const ThreadId thread : threads) {
    loadLane(instruction, addresses, thread, values, places);
    for (size_t index = 0; index < results.size(); ++index) {
      results[index][thread] = values[index];
    }
  }
}

void Machine::loadLane(const Instruction &instruction, const Lanes &addresses, ThreadId thread,
                       std::span<Value> values, const std::optional<Places> &places) {
  const Value &address = addresses[thread];
  const unsigned bytes = bytesOf(instruction);
  const bool shared = spaceOf(address) == Space::Shared;
  std::optional<Place> place = places ? (*places)[thread]
                               : shared
                                   ? locate(instruction, addresses, thread, bytes * values.size())
                                   : std::nullopt;
  uint16_t unwritten = 0;
  charge(kAccessCost);
  if (place) {
    unwritten = readShared(recordFor(thread, *place, loadFlags(instruction)), *place,
                           bytes * values.size());
    observe(instruction, thread, *place);
  }
  for (size_t index = 0; index < values.size() && movesValues(); ++index) {
    Value &value = values[index];
    if (place) {
      value = loadShared(*place, bytes, unwritten);
      place->offset += bytes;
    } else {
      // An access that was dropped gives all threads that made it the same unknown.
      use(address, instruction.site);
      value = shared ? terms_.dataLeaf(keyOf(terms_.fold(address).plus(index), bytes), bytes * 8)
                     : loadElsewhere(address.plus(index * bytes), thread, bytes, instruction.flags);
    }
    if (instruction.width != bytes * 8) {
      const Operation narrow{Op::Trunc, instruction.width, static_cast<uint8_t>(bytes * 8)};
      value = terms_.apply(narrow, value, {}, {}, true);
    }
  }
}

Value Machine::loadShared(const Place &place, unsigned bytes, uint16_t unwritten) {
  charge(kAccessCost);
  // That other data would have stored something else here makes even an old constant data.
  const bool mightDiffer = (storesSkippedByData_ & graph_.rootsOfObject(place.object).shared) != 0;
  return place.storage->contents
      .load(
          terms_, place.offset, bytes,
          [this, unwritten](unsigned width) { return terms_.freshLeaf(width, unwritten); },
          [this](const Value &address, unsigned size) {
            return loadElsewhere(address, 0, size, 0);
          })
      .tainted((mightDiffer ? UINT16_MAX : place.taint) & (kData | kAssumed));
}

Value Machine::loadElsewhere(const Value &address, ThreadId thread, unsigned bytes,
                             uint16_t flags) {
  const Space space = spaceOf(address);
  const program::Object *object =
      address.object == 0 ? nullptr : &program_.objects[address.object - 1];
  const bool known = space != Space::Global ||
                     (object != nullptr && !object->contents.empty() && !terms_.isData(address));
  if (const auto offset = known ? locatePrivate(address, bytes) : std::nullopt) {
    if (space == Space::Parameter) {
      return inputs_.parameter({address.object - 1, *offset}, bytes, flags).tainted(address.taint);
    }
    if (space == Space::Local) {
      const auto dereference = [&](const Value &source, unsigned size) {
        return loadElsewhere(source, thread, size, flags);
      };
      // A cell that only skipped trips would have written must not set the threads apart.
      const uint64_t key = mix(address.object, *offset);
      const auto invent = [this, key](unsigned width) { return terms_.dataLeaf(key, width); };
      return localOf(address, thread)
          .load(terms_, *offset, bytes, invent, dereference)
          .tainted(address.taint);
    }
    if (*offset + bytes <= object->contents.size()) {
      Value value{.taint = address.taint};
      for (unsigned byte = bytes; byte-- > 0;) {
        value.bits = value.bits << 8U | object->contents[*offset + byte];
      }
      return value;
    }
  }
  const uint64_t key = keyOf(terms_.fold(address), bytes);
  if ((flags & (program::kVolatile | program::kAtomic)) != 0) {
    return terms_.dataLeaf(mix(mix(key, current_), visits_[group_.block]), bytes * 8);
  }
  const auto stored = globalStores_.find(key);
  if (stored != globalStores_.end()) {
    return stored->second;
  }
  return slice_.hashes[current_] ? Terms::hashed(key) : terms_.dataLeaf(key, bytes * 8);
}

bool Machine::isUpdate(const Value &address, ThreadId thread) const {
  return std::ranges::any_of(graph_.loadsBehind(current_), [&](uint32_t load) {
    return terms_.fold(read(program_.instructions[load].operands[0])[thread])
        .sameAs(terms_.fold(address));
  });
}

void Machine::store(const Instruction &instruction) {
  const Lanes addresses = read(instruction.operands[0]);
  const unsigned bytes = bytesOf(instruction);
  const size_t count = instruction.operands.size() - 1;
  std::vector<Lanes> values;
  for (size_t index = 0; index < count && movesValues(); ++index) {
    values.push_back(read(instruction.operands[index + 1]));
  }
  const auto valueOf = [&](size_t index, ThreadId thread) {
    const Operation widen{Op::ZExt, static_cast<uint8_t>(bytes * 8), instruction.width};
    // What threads store where their data led them, such as a count, is data too.
    const Value value =
        values[index][thread].tainted(group_.control.data != 0 ? kData | kAssumed : 0);
    return instruction.width == widen.width ? value : terms_.apply(widen, value);
  };
  if (setup_.warpAccesses) {
    noteWarpAccesses(instruction, count * bytes);
  }
  charge(group_.threads.size() * (kAccessCost + values.size() * kAccessCost));
  const std::optional<Places> places = locateAll(instruction, addresses, count * bytes);
  for (const ThreadId thread : group_.threads) {
    const Value &address = addresses[thread];
    if (spaceOf(address) != Space::Shared) {
      for (size_t index = 0; index < values.size(); ++index) {
        storeElsewhere(address.plus(index * bytes), thread, bytes, valueOf(index, thread));
      }
    } else if (const auto place = places ? (*places)[thread]
                                         : locate(instruction, addresses, thread, count * bytes)) {
      const bool updates = isUpdate(address, thread);
      // Storing what was just read from the same cell changes nothing that another thread could
      // see.
      if (updates && graph_.copiesLastLoad(current_)) {
        continue;
      }
      const unsigned flags =
          Record::kWrite | recordFlags(instruction) | (updates ? Record::kUpdate : 0);
      const auto change = [&](Contents &contents) {
        for (size_t index = 0; index < values.size(); ++index) {
          contents.store(place->offset + index * bytes, bytes, valueOf(index, thread));
        }
      };
      writeShared(recordFor(thread, *place, flags), *place, count * bytes, std::cref(change));
      publish(instruction, thread, *place);
    }
  }
}

void Machine::storeElsewhere(const Value &address, ThreadId thread, unsigned bytes,
                             const Value &value) {
  if (spaceOf(address) == Space::Local) {
    if (const std::optional<uint64_t> offset = locatePrivate(address, bytes)) {
      localOf(address, thread).store(*offset, bytes, value);
    }
    return;
  }
  const Instruction &instruction = program_.instructions[current_];
  use(value, instruction.site);
  use(address, instruction.site);
  // A pointer that was found in memory may well point to shared memory.
  if (spaceOf(value) == Space::Shared && instruction.has(program::kPointer) &&
      (address.taint & kData) == 0 && terms_.fold(address).bits != 0) {
    report({.event = PointerEscape{current_, describe(thread), value.object - 1U},
            .key = current_,
            .instruction = current_,
            .assumedControl = underAssumption()});
  }
  if (slice_.valuesRead.meets(graph_.writes(instruction))) {
    globalStores_[keyOf(terms_.fold(address), bytes)] = value;
  }
}

void Machine::copy(const Instruction &instruction) {
  const Lanes sizes = read(instruction.operands[2]);
  for (const ThreadId thread : group_.threads) {
    copyLane(instruction, thread, number(sizes[thread]), 0, 0);
  }
}

void Machine::copyLane(const Instruction &instruction, ThreadId thread, uint64_t bytes,
                       uint16_t flags, uint32_t operation) {
  if (bytes == 0 || bytes > kLargestCopy) {
    return;
  }
  charge(kAccessCost * (2 + bytes / 8));
  const auto operand = [&](size_t index) {
    const bool computed = movesValues() || graph_.rootsOf(instruction.operands[index]).shared != 0;
    const uint16_t sizeTaint = read(instruction.operands[2])[thread].taint & (kAssumed | kData);
    Lanes lanes = computed ? read(instruction.operands[index]) : Lanes{};
    return sizeTaint == 0 ? lanes : Lanes{lanes[thread].tainted(kAssumed)};
  };
  const Lanes targets = operand(0);
  const Lanes sources = operand(1);
  const Value &source = sources[thread];
  Contents *from = nullptr;
  uint64_t fromOffset = 0;
  if (spaceOf(source) == Space::Shared) {
    if (const auto place = locate(instruction, sources, thread, bytes)) {
      const uint16_t unwritten =
          readShared(recordFor(thread, *place, flags, operation), *place, bytes);
      from = &place->storage->contents;
      fromOffset = place->offset;
      // Name the unknown parts now, so that the original and the copy share them.
      const unsigned piece = 1U << std::min(std::countr_zero(bytes | fromOffset), 2);
      for (Place part = *place; movesValues() && part.offset < fromOffset + bytes;
           part.offset += piece) {
        const Value value = loadShared(part, piece, unwritten);
        if (unwritten != 0 && spaceOf(targets[thread]) == Space::Global) {
          use(value, instruction.site);
        }
      }
    }
  } else if (spaceOf(source) == Space::Local && movesValues()) {
    if (const std::optional<uint64_t> offset = locatePrivate(source, bytes)) {
      from = &localOf(source, thread);
      fromOffset = *offset;
    }
  }

  const auto copyTo = [&](Contents &contents, uint64_t offset) {
    if (from != nullptr) {
      contents.copy(offset, *from, fromOffset, bytes);
    } else if (spaceOf(source) == Space::Global || spaceOf(source) == Space::Parameter) {
      contents.refer(offset, bytes, source);
    } else {
      contents.forget(offset, bytes);
    }
  };
  const Value &target = targets[thread];
  if (spaceOf(target) == Space::Shared) {
    if (const auto place = locate(instruction, targets, thread, bytes)) {
      writeShared(recordFor(thread, *place, Record::kWrite | flags, operation), *place, bytes,
                  [&](Contents &contents) { copyTo(contents, place->offset); });
    }
  } else if (spaceOf(target) == Space::Local && movesValues()) {
    if (const std::optional<uint64_t> offset = locatePrivate(target, bytes)) {
      copyTo(localOf(target, thread), *offset);
    }
  }
}

void Machine::fill(const Instruction &instruction) {
  const Lanes patterns = read(instruction.operands[1]);
  const Lanes sizes = read(instruction.operands[2]);
  for (const ThreadId thread : group_.threads) {
    const uint64_t bytes = number(sizes[thread]);
    const Lanes targets{read(instruction.operands[0])[thread].tainted(sizes[thread].taint)};
    const auto fillAt = [&](Contents &contents, uint64_t offset) {
      const unsigned piece = 1U << std::min(std::countr_zero(bytes | offset), 3);
      const uint64_t word = (number(patterns[thread]) & 0xFFU) * 0x0101010101010101ULL;
      for (uint64_t done = 0; done < bytes; done += piece) {
        contents.store(offset + done, piece, {word & program::maskOf(piece * 8)});
      }
    };
    if (bytes == 0 || bytes > kLargestCopy) {
      continue;
    }
    charge(kAccessCost + bytes / 2);
    if (spaceOf(targets.one) == Space::Shared) {
      if (const auto place = locate(instruction, targets, thread, bytes)) {
        writeShared(recordFor(thread, *place, Record::kWrite), *place, bytes,
                    [&](Contents &contents) { fillAt(contents, place->offset); });
      }
    } else if (spaceOf(targets.one) == Space::Local && movesValues()) {
      if (const std::optional<uint64_t> offset = locatePrivate(targets.one, bytes)) {
        fillAt(localOf(targets.one, thread), *offset);
      }
    }
  }
}

Value Machine::combineAtomic(const Instruction &instruction, ThreadId thread, const Value &old) {
  const Value value = read(instruction.operands[1])[thread];
  const auto apply = [&](Op op, const Value &a, const Value &b, const Value &c = {}) {
    return terms_.apply({op, instruction.width}, a, b, c);
  };
  const auto kind = static_cast<AtomicKind>(instruction.detail);
  switch (kind) {
  case AtomicKind::Exchange:
    return value;
  case AtomicKind::CompareExchange:
    return apply(Op::Select, apply(Op::Eq, old, read(instruction.operands[2])[thread]), value, old);
  case AtomicKind::Increment:
    return apply(Op::Select, apply(Op::ULt, old, value), apply(Op::Add, old, {1}), {});
  case AtomicKind::Decrement: {
    const Value less = apply(Op::Sub, old, {1});
    return apply(Op::Select, apply(Op::ULt, less, value), less, value);
  }
  case AtomicKind::FAdd:
  case AtomicKind::Other:
    return terms_.opaque(instruction.detail, std::array{old, value}, instruction.width);
  default:
    constexpr std::array kOps{Op::Add,  Op::Sub,  Op::And,  Op::Or,  Op::Xor,
                              Op::UMin, Op::UMax, Op::SMin, Op::SMax};
    return apply(kOps[instruction.detail - static_cast<size_t>(AtomicKind::Add)], old, value);
  }
}

void Machine::atomic(const Instruction &instruction) {
  const Lanes addresses = read(instruction.operands[0]);
  const unsigned bytes = bytesOf(instruction);
  Value *results =
      movesValues() && !instruction.results.empty() ? writeLanes(instruction.results[0]) : nullptr;
  // What a counter holds depends on how many threads the data let through.
  const uint16_t taint = underAssumption() ? kAssumed : 0;
  charge(group_.threads.size() * kAccessCost * 3);
  for (const ThreadId thread : group_.threads) {
    const bool shared = spaceOf(addresses[thread]) == Space::Shared;
    const auto place = shared ? locate(instruction, addresses, thread, bytes) : std::nullopt;
    Value old;
    if (place) {
      const Record record = recordFor(thread, *place, Record::kAtomic | Record::kWrite);
      const bool replaces = static_cast<AtomicKind>(instruction.detail) == AtomicKind::Exchange;
      const uint16_t unwritten = replaces ? 0 : noteUnwritten(record, *place, bytes);
      old = movesValues() ? loadShared(*place, bytes, unwritten).tainted(taint) : Value{};
      observe(instruction, thread, *place);
      writeShared(record, *place, bytes, [&](Contents &contents) {
        contents.store(place->offset, bytes, combineAtomic(instruction, thread, old));
      });
      publish(instruction, thread, *place);
    } else if (movesValues()) {
      use(read(instruction.operands[1])[thread], instruction.site);
      old = results != nullptr ? terms_.freshLeaf(instruction.width) : Value{};
    }
    if (results != nullptr) {
      results[thread] = old;
    }
  }
}

void Machine::accessTile(const Instruction &instruction) {
  const Lanes addresses = read(instruction.operands[0]);
  for (const Threads warp : warpsOfGroup()) {
    const ThreadId thread = warp.front();
    if (spaceOf(addresses[thread]) != Space::Shared) {
      continue;
    }
    const uint64_t bytes = number(read(instruction.operands[1])[thread]);
    const uint64_t rows = number(read(instruction.operands[2])[thread]);
    const Value stride = read(instruction.operands[3])[thread];
    const Lanes start{addresses[thread].tainted(stride.taint)};
    charge(rows * bytes);
    for (uint64_t row = 0; row < rows; ++row) {
      const auto place = locate(instruction, start, thread, bytes, row * number(stride));
      if (place && instruction.op == Op::LoadTile) {
        readShared(recordFor(thread, *place, Record::kWarpWide), *place, bytes);
      } else if (place) {
        writeShared(recordFor(thread, *place, Record::kWarpWide | Record::kWrite), *place, bytes,
                    [&](Contents &contents) { contents.forget(place->offset, bytes); });
      }
    }
  }
  computeFresh(instruction);
}

} // namespace smemlint::execute
