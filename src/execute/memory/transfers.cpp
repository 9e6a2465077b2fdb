#include "execute/memory/transfers.h"

#include <algorithm>

namespace smemlint::execute {

namespace {

constexpr uint64_t kAccessCost = 8;

unsigned bytesOf(const Instruction &instruction) { return (instruction.width + 7U) / 8U; }

unsigned recordFlags(const Instruction &instruction) {
  return (instruction.has(kAtomic) ? Record::kAtomic : 0) |
         (instruction.has(kVolatile) ? Record::kVolatile : 0) |
         (instruction.has(kWarpWide) ? Record::kWarpWide : 0);
}

} // namespace

bool Transfers::isWorthMoving(uint64_t bytes) {
  if (bytes > kLargestShared) {
    journal_.shortcut(Shortcut::Kind::HugeCopy);
  }
  return bytes != 0 && bytes <= kLargestShared;
}

Contents &Transfers::localOf(const Value &address, ThreadId thread) {
  std::vector<Contents> &copies = locals_[address.object - 1];
  if (copies.empty()) {
    copies.resize(geometry_.size());
  }
  return copies[thread];
}

unsigned Transfers::loadFlags(const Instruction &instruction) const {
  return recordFlags(instruction) | (shapes_.isPoll[current_] ? Record::kPoll : 0);
}

void Transfers::load(const Instruction &instruction) {
  const Lanes addresses = values_.read(instruction.operands[0]);
  const Threads threads = group_.threads;
  const size_t count = instruction.results.size();
  std::vector<Value> values(count);
  if (setup_.warpAccesses) {
    locator_.noteWarpAccesses(instruction, count * bytesOf(instruction));
  }
  const Space space = layout_.spaceOf(addresses.one);
  const bool strong = instruction.has(kAtomic) || shapes_.isPoll[current_];
  if (addresses.uniform() && space != Space::Local &&
      (space != Space::Shared || (geometry_.ranks == 1 && !strong && !detector_.order.partial))) {
    // When all threads read one cell, two lanes of each warp stand for the rest.
    for (const Threads warp :
         space == Space::Shared ? warpsOf(group_.threads) : std::vector{threads.first(1)}) {
      loadLane(instruction, addresses, warp.front(), values);
      if (warp.size() > 1) {
        loadLane(instruction, addresses, warp.back(), values);
      }
    }
    for (size_t index = 0; index < count && movesValues(); ++index) {
      values_.write(instruction.results[index], values[index]);
    }
    return;
  }
  const uint64_t bytes = count * bytesOf(instruction);
  const std::optional<Places> places = locator_.locateAll(instruction, addresses, bytes);
  if (places && !movesValues() && !isStrong(instruction)) {
    charge(threads.size() * kAccessCost);
    detector_.readAll(*places, loadFlags(instruction), bytes);
    return;
  }
  std::vector<Value *> results;
  for (size_t index = 0; index < count && movesValues(); ++index) {
    results.push_back(values_.writeLanes(instruction.results[index]));
  }
  for (const ThreadId thread : threads) {
    loadLane(instruction, addresses, thread, values, places);
    for (size_t index = 0; index < results.size(); ++index) {
      results[index][thread] = values[index];
    }
  }
}

void Transfers::loadLane(const Instruction &instruction, const Lanes &addresses, ThreadId thread,
                         std::span<Value> values, const std::optional<Places> &places) {
  const Value &address = addresses[thread];
  const unsigned bytes = bytesOf(instruction);
  const bool shared = layout_.spaceOf(address) == Space::Shared;
  std::optional<Place> place =
      places   ? (*places)[thread]
      : shared ? locator_.locate(instruction, addresses, thread, bytes * values.size())
               : std::nullopt;
  const bool strong = instruction.has(kAtomic) || shapes_.isPoll[current_];
  uint16_t unwritten = 0;
  charge(kAccessCost);
  if (place) {
    unwritten = detector_.readShared(detector_.recordFor(thread, *place, loadFlags(instruction)),
                                     *place, bytes * values.size());
    fences_.observe(instruction, thread, *place);
  }
  for (size_t index = 0; index < values.size() && movesValues(); ++index) {
    Value &value = values[index];
    if (place) {
      value = loadShared(*place, bytes, unwritten).tainted(strong ? kOrder : 0);
      place->offset += bytes;
    } else {
      // An access that was dropped gives all threads that made it the same unknown.
      detector_.use(address, instruction.site);
      value = shared ? terms_.dataLeaf(keyOf(terms_.fold(address).plus(index), bytes), bytes * 8)
                     : loadElsewhere(address.plus(index * bytes), thread, bytes, instruction.flags);
    }
    if (instruction.width != bytes * 8) {
      const Operation narrow{Op::Trunc, instruction.width, static_cast<uint8_t>(bytes * 8)};
      value = terms_.apply(narrow, value, {}, {}, true);
    }
  }
}

Value Transfers::loadShared(const Place &place, unsigned bytes, uint16_t unwritten) {
  charge(kAccessCost);
  // That other data would have stored something else here makes even an old constant data.
  const bool mightDiffer =
      (detector_.storesSkippedByData & graph_.rootsOfObject(place.object).shared) != 0;
  return place.storage->contents
      .load(
          terms_, place.offset, bytes,
          [this, unwritten](unsigned width) { return terms_.freshLeaf(width, unwritten); },
          [this](const Value &address, unsigned size) {
            return loadElsewhere(address, 0, size, 0);
          })
      .tainted((mightDiffer ? UINT16_MAX : place.taint) & (kData | kAssumed));
}

Value Transfers::loadElsewhere(const Value &address, ThreadId thread, unsigned bytes,
                               uint16_t flags) {
  const Space space = layout_.spaceOf(address);
  const Object *object = address.object == 0 ? nullptr : &program_.objects[address.object - 1];
  if (object != nullptr && space == Space::Global && !terms_.isData(address)) {
    const ParameterSlot slot{address.object - 1,
                             layout_.offsetOf(terms_.fold(address).bits, address.object - 1)};
    if (values_.inputs.lists(slot, bytes)) {
      return values_.inputs.parameter(slot, bytes, flags).tainted(address.taint);
    }
  }
  const bool known = space != Space::Global ||
                     (object != nullptr && !object->contents.empty() && !terms_.isData(address));
  if (const auto offset = known ? locator_.locatePrivate(address, bytes) : std::nullopt) {
    if (space == Space::Parameter) {
      return values_.inputs.parameter({address.object - 1, *offset}, bytes, flags)
          .tainted(address.taint);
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
  return global_.load(address, bytes, flags);
}

bool Transfers::isUpdate(const Value &address, ThreadId thread) const {
  return std::ranges::any_of(graph_.loadsBehind(current_), [&](uint32_t load) {
    return terms_.fold(values_.read(program_.instructions[load].operands[0])[thread])
        .sameAs(terms_.fold(address));
  });
}

void Transfers::store(const Instruction &instruction) {
  const Lanes addresses = values_.read(instruction.operands[0]);
  const unsigned bytes = bytesOf(instruction);
  const size_t count = instruction.operands.size() - 1;
  std::vector<Lanes> values;
  for (size_t index = 0; index < count && movesValues(); ++index) {
    values.push_back(values_.read(instruction.operands[index + 1]));
  }
  const auto valueOf = [&](size_t index, ThreadId thread) {
    const Operation widen{Op::ZExt, static_cast<uint8_t>(bytes * 8), instruction.width};
    // What threads store where their data led them, such as a count, is data too.
    const Value value =
        values[index][thread].tainted(group_.control.data != 0 ? kData | kAssumed : 0);
    return instruction.width == widen.width ? value : terms_.apply(widen, value);
  };
  if (setup_.warpAccesses) {
    locator_.noteWarpAccesses(instruction, count * bytes);
  }
  charge(group_.threads.size() * (kAccessCost + values.size() * kAccessCost));
  const std::optional<Places> places = locator_.locateAll(instruction, addresses, count * bytes);
  for (const ThreadId thread : group_.threads) {
    const Value &address = addresses[thread];
    if (layout_.spaceOf(address) != Space::Shared) {
      for (size_t index = 0; index < values.size(); ++index) {
        storeElsewhere(address.plus(index * bytes), thread, bytes, valueOf(index, thread));
      }
    } else if (const auto place =
                   places ? (*places)[thread]
                          : locator_.locate(instruction, addresses, thread, count * bytes)) {
      const bool updates = isUpdate(address, thread);
      // Storing what was just read from the same cell is no change to it.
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
      detector_.writeShared(detector_.recordFor(thread, *place, flags), *place, count * bytes,
                            std::cref(change));
      fences_.publish(instruction, thread, *place);
    }
  }
}

void Transfers::storeElsewhere(const Value &address, ThreadId thread, unsigned bytes,
                               const Value &value) {
  if (layout_.spaceOf(address) == Space::Local) {
    if (const std::optional<uint64_t> offset = locator_.locatePrivate(address, bytes)) {
      localOf(address, thread).store(*offset, bytes, value);
    }
    return;
  }
  const Instruction &instruction = program_.instructions[current_];
  detector_.use(value, instruction.site);
  detector_.use(address, instruction.site);
  // A pointer that was found in memory may well point to shared memory.
  if (layout_.spaceOf(value) == Space::Shared && instruction.has(kPointer) &&
      (address.taint & kData) == 0 && terms_.fold(address).bits != 0) {
    journal_.report(
        {.event = PointerEscape{current_, geometry_.describe(thread), value.object - 1U},
         .key = current_,
         .instruction = current_,
         .circumstances = circumstances()});
  }
  if (slice_.valuesRead.meets(graph_.writes(instruction))) {
    global_.store(address, bytes, value);
  }
}

void Transfers::copy(const Instruction &instruction) {
  const Lanes sizes = values_.read(instruction.operands[2]);
  for (const ThreadId thread : group_.threads) {
    copyLane(instruction, thread, values_.number(sizes[thread]), 0, 0);
  }
}

void Transfers::copyLane(const Instruction &instruction, ThreadId thread, uint64_t bytes,
                         uint16_t flags, uint32_t operation, const Value *elsewhere) {
  if (!isWorthMoving(bytes)) {
    return;
  }
  charge(kAccessCost * (2 + bytes / (movesValues() ? 8 : 32)));
  const auto operand = [&](size_t index) {
    const bool computed = movesValues() || graph_.rootsOf(instruction.operands[index]).shared != 0;
    const uint16_t sizeTaint =
        values_.read(instruction.operands[2])[thread].taint & (kAssumed | kData);
    Lanes lanes = index == 0 && elsewhere != nullptr ? Lanes{*elsewhere}
                  : computed                         ? values_.read(instruction.operands[index])
                                                     : Lanes{};
    return sizeTaint == 0 ? lanes : Lanes{lanes[thread].tainted(kAssumed)};
  };
  const Lanes targets = operand(0);
  const Lanes sources = operand(1);
  const Value &source = sources[thread];
  Contents *from = nullptr;
  uint64_t fromOffset = 0;
  if (layout_.spaceOf(source) == Space::Shared) {
    if (const auto place = locator_.locate(instruction, sources, thread, bytes)) {
      const uint16_t unwritten = detector_.readShared(
          detector_.recordFor(thread, *place, flags & ~Record::kAtomic, operation), *place, bytes);
      from = &place->storage->contents;
      fromOffset = place->offset;
      // Name the unknown parts now, so that the original and the copy share them.
      const unsigned piece = 1U << std::min(std::countr_zero(bytes | fromOffset), 2);
      for (Place part = *place; movesValues() && part.offset < fromOffset + bytes;
           part.offset += piece) {
        const Value value = loadShared(part, piece, unwritten);
        if (unwritten != 0 && layout_.spaceOf(targets[thread]) == Space::Global) {
          detector_.use(value, instruction.site);
        }
      }
    }
  } else if (layout_.spaceOf(source) == Space::Local && movesValues()) {
    if (const std::optional<uint64_t> offset = locator_.locatePrivate(source, bytes)) {
      from = &localOf(source, thread);
      fromOffset = *offset;
    }
  }

  // What a reduction or a tensor copy leaves is not known.
  const bool known =
      (flags & Record::kAtomic) == 0 && instruction.operands[1].kind != Operand::Kind::Undefined;
  const auto copyTo = [&](Contents &contents, uint64_t offset) {
    if (known && from != nullptr) {
      contents.copy(offset, *from, fromOffset, bytes);
    } else if (known && (layout_.spaceOf(source) == Space::Global ||
                         layout_.spaceOf(source) == Space::Parameter)) {
      contents.refer(offset, bytes, source);
    } else {
      contents.forget(offset, bytes);
    }
  };
  const Value &target = targets[thread];
  if (layout_.spaceOf(target) == Space::Shared) {
    if (const auto place = locator_.locate(instruction, targets, thread, bytes)) {
      detector_.writeShared(detector_.recordFor(thread, *place, Record::kWrite | flags, operation),
                            *place, bytes,
                            [&](Contents &contents) { copyTo(contents, place->offset); });
    }
  } else if (layout_.spaceOf(target) == Space::Local && movesValues()) {
    if (const std::optional<uint64_t> offset = locator_.locatePrivate(target, bytes)) {
      copyTo(localOf(target, thread), *offset);
    }
  }
}

void Transfers::fill(const Instruction &instruction) {
  const Lanes patterns = values_.read(instruction.operands[1]);
  const Lanes sizes = values_.read(instruction.operands[2]);
  for (const ThreadId thread : group_.threads) {
    const uint64_t bytes = values_.number(sizes[thread]);
    const Lanes targets{values_.read(instruction.operands[0])[thread].tainted(sizes[thread].taint)};
    const auto fillAt = [&](Contents &contents, uint64_t offset) {
      const unsigned piece = 1U << std::min(std::countr_zero(bytes | offset), 3);
      const uint64_t word = (values_.number(patterns[thread]) & 0xFFU) * 0x0101010101010101ULL;
      for (uint64_t done = 0; done < bytes; done += piece) {
        contents.store(offset + done, piece, {word & maskOf(piece * 8)});
      }
    };
    if (!isWorthMoving(bytes)) {
      continue;
    }
    charge(kAccessCost + bytes / 2);
    if (layout_.spaceOf(targets.one) == Space::Shared) {
      if (const auto place = locator_.locate(instruction, targets, thread, bytes)) {
        detector_.writeShared(detector_.recordFor(thread, *place, Record::kWrite), *place, bytes,
                              [&](Contents &contents) { fillAt(contents, place->offset); });
      }
    } else if (layout_.spaceOf(targets.one) == Space::Local && movesValues()) {
      if (const std::optional<uint64_t> offset = locator_.locatePrivate(targets.one, bytes)) {
        fillAt(localOf(targets.one, thread), *offset);
      }
    }
  }
}

Value Transfers::combineAtomic(const Instruction &instruction, ThreadId thread, const Value &old) {
  const Value value = values_.read(instruction.operands[1])[thread];
  const auto apply = [&](Op op, const Value &a, const Value &b, const Value &c = {}) {
    return terms_.apply({op, instruction.width}, a, b, c);
  };
  const auto kind = static_cast<AtomicKind>(instruction.detail);
  switch (kind) {
  case AtomicKind::Exchange:
    return value;
  case AtomicKind::CompareExchange:
    return apply(Op::Select, apply(Op::Eq, old, values_.read(instruction.operands[2])[thread]),
                 value, old);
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

void Transfers::atomic(const Instruction &instruction) {
  const Lanes addresses = values_.read(instruction.operands[0]);
  const unsigned bytes = bytesOf(instruction);
  Value *results = movesValues() && !instruction.results.empty()
                       ? values_.writeLanes(instruction.results[0])
                       : nullptr;
  // What a counter holds depends on how many threads the data let through.
  const uint16_t taint = kOrder | (underAssumption() ? kAssumed : 0);
  charge(group_.threads.size() * kAccessCost * 3);
  for (const ThreadId thread : group_.threads) {
    const bool shared = layout_.spaceOf(addresses[thread]) == Space::Shared;
    const auto place =
        shared ? locator_.locate(instruction, addresses, thread, bytes) : std::nullopt;
    Value old;
    if (place) {
      const Record record = detector_.recordFor(thread, *place, Record::kAtomic | Record::kWrite);
      const bool replaces = static_cast<AtomicKind>(instruction.detail) == AtomicKind::Exchange;
      bool written = false;
      place->storage->shadow.forEachCell(
          place->offset, bytes, [&](const Shadow::Cell &cell) { written |= cell.written; });
      const uint16_t unwritten =
          replaces || written ? 0 : detector_.noteUnwritten(record, *place, bytes);
      old = movesValues() ? loadShared(*place, bytes, unwritten).tainted(taint) : Value{};
      fences_.observe(instruction, thread, *place);
      detector_.writeShared(record, *place, bytes, [&](Contents &contents) {
        contents.store(place->offset, bytes,
                       combineAtomic(instruction, thread, old).tainted(kOrder));
      });
      fences_.publish(instruction, thread, *place);
    } else if (movesValues()) {
      detector_.use(values_.read(instruction.operands[1])[thread], instruction.site);
      old = results != nullptr ? terms_.freshLeaf(instruction.width) : Value{};
    }
    if (results != nullptr) {
      results[thread] = old;
    }
  }
}

void Transfers::accessTile(const Instruction &instruction) {
  const Lanes addresses = values_.read(instruction.operands[0]);
  for (const Threads warp : warpsOf(group_.threads)) {
    const ThreadId thread = warp.front();
    if (layout_.spaceOf(addresses[thread]) != Space::Shared) {
      continue;
    }
    const uint64_t bytes = values_.number(values_.read(instruction.operands[1])[thread]);
    const uint64_t rows = values_.number(values_.read(instruction.operands[2])[thread]);
    const Value stride = values_.read(instruction.operands[3])[thread];
    const Lanes start{addresses[thread].tainted(stride.taint)};
    charge(rows * bytes);
    for (uint64_t row = 0; row < rows; ++row) {
      const auto place =
          locator_.locate(instruction, start, thread, bytes, row * values_.number(stride));
      if (place && instruction.op == Op::LoadTile) {
        detector_.readShared(detector_.recordFor(thread, *place, Record::kWarpWide), *place, bytes);
      } else if (place) {
        detector_.writeShared(
            detector_.recordFor(thread, *place, Record::kWarpWide | Record::kWrite), *place, bytes,
            [&](Contents &contents) { contents.forget(place->offset, bytes); });
      }
    }
  }
  values_.computeFresh(instruction);
}

void Transfers::callUnknown(const Instruction &instruction) {
  bool getsShared = false;
  for (const Operand &operand : instruction.operands) {
    if (graph_.rootsOf(operand).shared == 0 && !movesValues()) {
      continue;
    }
    const Lanes lanes = values_.read(operand);
    for (const ThreadId thread : group_.threads) {
      detector_.use(lanes[thread], instruction.site);
      if (layout_.spaceOf(lanes[thread]) == Space::Local) {
        localOf(lanes[thread], thread).forget(0, layout_.limitOf(lanes[thread].object - 1));
      }
      if (layout_.spaceOf(lanes[thread]) == Space::Shared) {
        detector_.storageOf(geometry_.rankOf(thread), lanes[thread].object - 1).mayBeWritten = true;
        getsShared = true;
      }
    }
  }
  if (getsShared || instruction.has(kMaySync)) {
    journal_.shortcut(Shortcut::Kind::UnknownCall, instruction.detail);
    journal_.loseOrder(0, step_);
  }
  if (instruction.has(kMaySync)) {
    journal_.leavePath();
  }
  values_.computeFresh(instruction);
}

} // namespace smemlint::execute
