#include "prove/effects.h"

#include "smemlint/program/arithmetic.h"

#include <algorithm>
#include <numeric>

namespace smemlint::prove {

using namespace symbolic;

namespace {

unsigned bytesOf(const Instruction &instruction) { return (instruction.width + 7U) / 8U; }

/// Whether a value is input data or a constant, with nothing counted or searched for in between.
bool isCopyOfInput(const Graph &graph, const Operand &operand, unsigned depth = 4) {
  if (operand.kind != Operand::Kind::Register) {
    return true;
  }
  const auto isCopy = [&](const Operand &part) {
    return depth != 0 && isCopyOfInput(graph, part, depth - 1);
  };
  const Instruction *from = graph.source(operand);
  if (from == nullptr) {
    const Phi *phi = graph.definition(operand.index).phi;
    return phi != nullptr && std::ranges::all_of(phi->incoming, isCopy, &Phi::Incoming::value);
  }
  if (from->op == Op::Load) {
    return graph.reads(*from).shared == 0 && graph.reads(*from).local.none();
  }
  return from->op >= Op::Move && from->op <= Op::Select &&
         std::ranges::all_of(std::span(from->operands).subspan(from->op == Op::Select ? 1 : 0),
                             isCopy);
}

Range rangeOfTable(const std::vector<uint8_t> &contents, unsigned bytes, int64_t first,
                   int64_t step) {
  Range range{INT64_MAX, INT64_MIN};
  for (int64_t offset = first; offset + bytes <= std::ssize(contents); offset += step) {
    uint64_t bits = 0;
    for (unsigned byte = bytes; byte-- > 0;) {
      bits = bits << 8U | contents[offset + byte];
    }
    range = {std::min(range.low, signExtend(bits, bytes * 8)),
             std::max(range.high, signExtend(bits, bytes * 8))};
  }
  return range.low <= range.high ? range : rangeOfWidth(bytes * 8);
}

} // namespace

Effects::Effects(const Graph &graph, const Slice &slice, Pool &pool, Symbols &symbols, Paths &paths,
                 Model &model)
    : registers(graph.program.registerCount, kNoExpr), graph_(graph), program_(graph.program),
      slice_(slice), pool_(pool), symbols_(symbols), paths_(paths), model_(model) {
  for (const Instruction &instruction : program_.instructions) {
    const Roots roots = graph.writes(instruction);
    const Op op = instruction.op;
    written_.add(roots);
    writesAnywhere_ |=
        op == Op::UnknownCall ||
        (!roots.any() && (op == Op::Store || op == Op::Atomic || op == Op::Copy || op == Op::Fill));
    const bool copies =
        op == Op::Store
            ? std::ranges::all_of(std::span(instruction.operands).subspan(1),
                                  [&](const Operand &value) { return isCopyOfInput(graph, value); })
            : (op == Op::Copy || op == Op::AsyncCopy) && graph.reads(instruction).shared == 0 &&
                  graph.reads(instruction).local.none();
    computedArrays_ |= copies ? 0 : roots.shared;
  }
}

Access *Effects::addAccess(const Instruction &instruction, size_t operand, ExprId bytes,
                           bool writes) {
  const Roots roots = graph_.rootsOf(instruction.operands[operand]);
  if (roots.shared == 0 || at.probing) {
    return nullptr;
  }
  const ExprId address = read(instruction.operands[operand], 64);
  const bool isMixed = roots.global != 0 || roots.local.any();
  const PathId path = paths_.extend(
      at.path,
      pool_.both(pool_.below(Pool::kFalse, bytes),
                 isMixed ? pool_.below(address, pool_.constant(kBeyondShared)) : Pool::kTrue));
  Access &access = model_.accesses.emplace_back(Access{.instruction = current_,
                                                       .reached = paths_.conditionOf(path),
                                                       .address = address,
                                                       .bytes = bytes,
                                                       .roots = {.shared = roots.shared},
                                                       .writes = writes,
                                                       .atomic = instruction.has(kAtomic),
                                                       .warpWide = instruction.has(kWarpWide),
                                                       .counters = at.state.counters,
                                                       .loops = at.loops,
                                                       .literals = paths_.literalsOf(path)});
  for (const Subscript &subscript : instruction.subscripts) {
    access.subscripts.emplace_back(read(subscript.index, 64), subscript.extent);
  }
  return &access;
}

void Effects::forgetLocals(const Roots &roots) {
  std::erase_if(at.state.locals, [&](const auto &entry) {
    return graph_.rootsOfObject(entry.first.first).meets(roots);
  });
}

std::optional<ExprId> Effects::loadFromObject(const Instruction &instruction, ExprId address,
                                              unsigned bytes) {
  const auto place = symbols_.objectAt(address);
  if (!place) {
    return std::nullopt;
  }
  const auto [index, offset] = *place;
  const Object &object = program_.objects[index];
  const std::optional<int64_t> fixed = pool_.constantOf(offset);
  if (object.space == Space::Local) {
    const auto cell = fixed ? at.state.locals.find({index, *fixed}) : at.state.locals.end();
    return cell != at.state.locals.end() && cell->second.second == bytes
               ? std::optional(cell->second.first)
               : std::nullopt;
  }
  const bool inside = fixed && *fixed >= 0 && static_cast<uint64_t>(*fixed) + bytes <= object.bytes;
  if (object.space == Space::Global && graph_.rootsOfObject(index).meets(written_)) {
    return std::nullopt;
  }
  if (inside && (object.space == Space::Parameter || symbols_.lists({index, *fixed}, bytes))) {
    return symbols_.parameter({index, *fixed}, bytes, instruction.flags);
  }
  if (object.contents.empty() || (fixed && !inside)) {
    return std::nullopt;
  }
  const Linear sum = pool_.linear(offset);
  int64_t step = fixed ? std::ssize(object.contents) : 0;
  for (const auto &term : sum.terms) {
    step = std::gcd(step, term.second);
  }
  const Range range = rangeOfTable(object.contents, bytes,
                                   sum.constant - floorDivide(sum.constant, step) * step, step);
  return pool_.call(keyOf({static_cast<uint64_t>(Op::Load), index, bytes}), std::array{offset},
                    range, kOnComputed);
}

/// Threads that read one address at one place see one value: a race in global memory is not our
/// subject, and one in shared memory fails the proof.
ExprId Effects::loadOutside(const Instruction &instruction, ExprId address, unsigned bytes) {
  if (const std::optional<ExprId> known = loadFromObject(instruction, address, bytes)) {
    return *known;
  }
  const Roots roots = graph_.reads(instruction);
  const Range range = rangeOfWidth(bytes * 8);
  if (roots.local.any() || instruction.has(kAtomic) ||
      (instruction.has(kVolatile) && roots.shared == 0)) {
    return freeValue(groupOf(1), range);
  }
  if (roots.shared != 0) {
    return freeValue({address}, range,
                     (roots.shared & computedArrays_) != 0 ? kOnComputed : kOnInputData);
  }
  const bool mayChange =
      writesAnywhere_ || roots.meets(written_) || (!roots.any() && written_.global != 0);
  const ExprId value =
      mayChange ? freeValue({address}, range, kOnInputData)
                : pool_.call(keyOf({static_cast<uint64_t>(Op::Load), bytes}), std::array{address},
                             range, kOnInputData | (bytes == 8 ? Pool::kWraps : 0));
  model_.inputLoads.emplace(pool_[value].value, current_);
  return value;
}

void Effects::load(const Instruction &instruction) {
  const unsigned bytes = bytesOf(instruction);
  addAccess(instruction, 0, pool_.constant(std::ssize(instruction.results) * bytes), false);
  if (!slice_.movesValues[current_]) {
    return;
  }
  if (instruction.has(kWarpWide)) {
    setFree(instruction, groupOf(1));
    return;
  }
  ExprId address = read(instruction.operands[0], 64);
  for (const uint32_t result : instruction.results) {
    const ExprId value = loadOutside(instruction, address, bytes);
    registers[result] =
        instruction.width == bytes * 8 ? value : wrapTo(pool_, value, instruction.width);
    address = pool_.plus(address, bytes);
  }
}

void Effects::store(const Instruction &instruction) {
  const unsigned bytes = bytesOf(instruction);
  const std::span values = std::span(instruction.operands).subspan(1);
  const auto isKnown = [&](const Operand &value) {
    return slice_.movesValues[current_] || value.kind == Operand::Kind::Constant;
  };
  if (Access *access = addAccess(instruction, 0, pool_.constant(std::ssize(values) * bytes), true);
      access != nullptr && values.size() == 1 && isKnown(values[0]) &&
      graph_.loadsBehind(current_).empty()) {
    access->value = read(values[0], instruction.width);
  }
  const Roots roots = graph_.writes(instruction);
  if (roots.shared == 0 && roots.local.none() &&
      std::ranges::any_of(
          values, [&](const Operand &value) { return graph_.rootsOf(value).shared != 0; })) {
    refuse("a shared address in global memory", instruction.site);
  }
  if (roots.local.none()) {
    return;
  }
  const auto place = symbols_.objectAt(read(instruction.operands[0], 64));
  const std::optional<int64_t> offset = place ? pool_.constantOf(place->second) : std::nullopt;
  if (!offset || !slice_.movesValues[current_] || instruction.width != bytes * 8) {
    forgetLocals(roots);
    return;
  }
  std::erase_if(at.state.locals, [&](const auto &entry) {
    const auto [object, start] = entry.first;
    return object == place->first && start < *offset + std::ssize(values) * bytes &&
           *offset < start + entry.second.second;
  });
  for (int64_t index = 0; index < std::ssize(values); ++index) {
    at.state.locals[{place->first, *offset + index * bytes}] = {
        read(values[index], instruction.width), bytes};
  }
}

void Effects::transfer(const Instruction &instruction) {
  const ExprId bytes = read(instruction.operands[2], 64);
  if (instruction.op != Op::Fill) {
    addAccess(instruction, 1, bytes, false);
  }
  if (Access *access = addAccess(instruction, 0, bytes, true)) {
    access->async = instruction.op == Op::AsyncCopy;
  }
  forgetLocals(graph_.writes(instruction));
}

void Effects::accessTile(const Instruction &instruction) {
  const auto operand = [&](size_t index) { return read(instruction.operands[index], 32); };
  const std::optional<int64_t> rows = pool_.constantOf(operand(2));
  if (!rows) {
    refuse("a matrix of unknown shape", instruction.site);
  } else if (Access *access =
                 addAccess(instruction, 0, operand(1), instruction.op == Op::StoreTile)) {
    const ExprId row = model_.privateUnknowns.emplace_back(pool_.unknown({0, *rows - 1}, kOnPart));
    access->address = pool_.add(access->address, pool_.multiply(row, operand(3)));
    access->warpWide = true;
  }
  setFree(instruction, groupOf(1));
}

} // namespace smemlint::prove
