#include "smemlint/program/graph.h"

#include "smemlint/program/arithmetic.h"

#include <algorithm>

namespace smemlint::program {

namespace {

/// Pointers found in memory may alias each other.
constexpr uint64_t kLoadedPointer = uint64_t{1} << 63U;

/// Nothing writes a parameter, so all can share a bit.
constexpr uint64_t kParameters = uint64_t{1} << 62U;

uint64_t bitFor(uint64_t number) { return uint64_t{1} << (number % 62); }

} // namespace

bool synchronises(const Instruction &instruction) {
  const Op op = instruction.op;
  return op == Op::Barrier || op == Op::WarpSync || (op >= Op::Fence && op <= Op::ClusterWait) ||
         (op >= Op::Commit && op <= Op::MBarrierTest) || instruction.has(kMaySync);
}

bool isStrong(const Instruction &instruction) {
  return instruction.op == Op::Atomic || instruction.has(kAtomic) || instruction.has(kVolatile);
}

bool mayBlock(Op op) {
  return op == Op::Barrier || op == Op::WarpSync || op == Op::ClusterWait || op == Op::MBarrierTest;
}

size_t firstWrittenOperand(const Instruction &instruction) {
  return instruction.op == Op::Store       ? 1
         : instruction.op == Op::StoreTile ? 4
                                           : instruction.operands.size();
}

std::vector<uint32_t> successors(const Block &block) {
  switch (block.exit) {
  case Block::Exit::Jump:
    return {block.target};
  case Block::Exit::Branch:
    return {block.target, block.otherwise};
  default:
    return {};
  }
}

std::vector<uint64_t> sharedBases(const Program &program) {
  constexpr uint64_t kAlignment = 1024;
  std::vector<uint64_t> bases;
  uint64_t end = kAlignment;
  for (const Object &object : program.objects) {
    bases.push_back(end);
    if (object.space == Space::Shared && !object.dynamic) {
      end += (object.bytes / kAlignment + 1) * kAlignment;
    }
  }
  for (size_t index = 0; index < bases.size(); ++index) {
    bases[index] = program.objects[index].dynamic ? end : bases[index];
  }
  return bases;
}

Graph::Graph(const Program &program)
    : program(program), definitions_(program.registerCount), blockOf_(program.instructions.size()),
      loadsBehind_(program.instructions.size()), sides_(program.blocks.size() * 2) {
  for (uint32_t index = 0; index < program.blocks.size(); ++index) {
    const Block &block = program.blocks[index];
    for (const Phi &phi : block.phis) {
      definitions_[phi.result] = {index, kNone, &phi};
    }
    for (uint32_t id = block.begin; id < block.end; ++id) {
      blockOf_[id] = index;
      for (const uint32_t result : program.instructions[id].results) {
        definitions_[result] = {index, id, nullptr};
      }
    }
  }
  findRoots();
  for (uint32_t id = 0; id < program.instructions.size(); ++id) {
    const Instruction &instruction = program.instructions[id];
    if (instruction.op == Op::Store && writes(instruction).shared != 0) {
      findLoadsBehind(id);
    }
    if ((instruction.op == Op::Eq || instruction.op == Op::Ne) &&
        instruction.operands[0].kind == Operand::Kind::Register &&
        instruction.operands[1].kind == Operand::Kind::Constant) {
      cases_[instruction.operands[0].index].push_back(instruction.operands[1].bits);
    }
  }
}

const Instruction *Graph::source(const Operand &operand) const {
  if (operand.kind != Operand::Kind::Register || definitions_[operand.index].instruction == kNone) {
    return nullptr;
  }
  return &program.instructions[definitions_[operand.index].instruction];
}

std::span<const uint64_t> Graph::casesOf(const Operand &operand) const {
  const auto found =
      operand.kind == Operand::Kind::Register ? cases_.find(operand.index) : cases_.end();
  return found == cases_.end() ? std::span<const uint64_t>{} : found->second;
}

bool Graph::comparesWithinArray(const Instruction &test) const {
  const Instruction *a = source(test.operands[0]);
  const Instruction *b = source(test.operands[1]);
  return a != nullptr && b != nullptr && (reads(*a).shared & reads(*b).shared) != 0;
}

Roots Graph::rootsOf(const Operand &operand) const {
  switch (operand.kind) {
  case Operand::Kind::Register:
    return registerRoots_[operand.index];
  case Operand::Kind::Address:
    return objectRoots_[operand.index];
  default:
    return {};
  }
}

Roots Graph::reads(const Instruction &instruction) const {
  switch (instruction.op) {
  case Op::Load:
  case Op::Atomic:
  case Op::LoadTile:
  case Op::AsyncRead:
    return rootsOf(instruction.operands[0]);
  case Op::Copy:
  case Op::AsyncCopy:
  case Op::BulkCopy:
    return rootsOf(instruction.operands[1]);
  default:
    return {};
  }
}

Roots Graph::writes(const Instruction &instruction) const {
  switch (instruction.op) {
  case Op::Store:
  case Op::Copy:
  case Op::Fill:
  case Op::Atomic:
  case Op::StoreTile:
  case Op::AsyncCopy:
  case Op::BulkCopy:
    return rootsOf(instruction.operands[0]);
  default:
    return {};
  }
}

void Graph::findRoots() {
  uint64_t sharedCount = 1;
  size_t localCount = 0;
  for (const Object &object : program.objects) {
    Roots roots;
    if (object.space == Space::Shared) {
      roots.shared = bitFor(object.dynamic ? 0 : sharedCount++);
    } else if (object.space == Space::Local) {
      roots.local.set(localCount++ % roots.local.size());
    } else {
      roots.global = object.space == Space::Parameter ? kParameters : bitFor(objectRoots_.size());
    }
    objectRoots_.push_back(roots);
  }
  registerRoots_.resize(program.registerCount);

  for (bool changed = true; changed;) {
    changed = false;
    for (const Block &block : program.blocks) {
      for (const Phi &phi : block.phis) {
        for (const auto &incoming : phi.incoming) {
          changed |= registerRoots_[phi.result].add(rootsOf(incoming.value));
        }
      }
      for (uint32_t id = block.begin; id < block.end; ++id) {
        changed |= propagateRoots(program.instructions[id]);
      }
    }
  }
}

bool Graph::propagateRoots(const Instruction &instruction) {
  const Op op = instruction.op;
  const auto &operands = instruction.operands;
  Roots carried;
  if (instruction.has(kFloat) || isIntegerComparison(op) ||
      (op == Op::Sub && rootsOf(operands[1]).any())) {
    return false;
  }
  if (op <= Op::Select || op == Op::MapShared || op == Op::Shuffle || op == Op::Store) {
    for (size_t index = op == Op::Store ? 1 : 0; index < operands.size(); ++index) {
      carried.add(rootsOf(operands[index]));
    }
  } else if (op == Op::Copy || (op == Op::Load && instruction.width >= 32)) {
    const Roots from = reads(instruction);
    for (const auto &[object, stored] : storedRoots_) {
      if (objectRoots_[object].meets(from)) {
        carried.add(stored);
      }
    }
    if (instruction.has(kPointer)) {
      carried.global |= operands[0].kind == Operand::Kind::Address && from.global != 0
                            ? bitFor(operands[0].index + operands[0].bits * 7)
                            : kLoadedPointer;
    }
  }
  bool changed = false;
  for (const uint32_t result : instruction.results) {
    changed |= registerRoots_[result].add(carried);
  }
  if (carried.any() && (op == Op::Store || op == Op::Copy)) {
    Roots into = writes(instruction);
    into.global = 0;
    for (uint32_t object = 0; object < objectRoots_.size(); ++object) {
      changed |= objectRoots_[object].meets(into) && storedRoots_[object].add(carried);
    }
  }
  return changed;
}

void Graph::findLoadsBehind(uint32_t store) {
  constexpr size_t kSearchLimit = 48;
  const Instruction &instruction = program.instructions[store];
  std::vector<Operand> seen(instruction.operands.begin() + 1, instruction.operands.end());
  for (size_t next = 0; next < seen.size() && next < kSearchLimit; ++next) {
    const Instruction *from = source(seen[next]);
    if (from == nullptr) {
      // The sides of `a > b ? a : b` meet in a phi. What a loop carries is not followed.
      const Definition joined = seen[next].kind == Operand::Kind::Register
                                    ? definitions_[seen[next].index]
                                    : Definition{};
      const uint32_t loop = program.blocks[joined.block].loop;
      if (joined.phi != nullptr && (loop == kNone || program.loops[loop].header != joined.block)) {
        for (const auto &incoming : joined.phi->incoming) {
          seen.push_back(incoming.value);
        }
      }
      continue;
    }
    if (from->op == Op::Load && reads(*from).meets(writes(instruction))) {
      loadsBehind_[store].push_back(definitions_[seen[next].index].instruction);
    } else if (isPure(from->op)) {
      for (const Operand &operand : from->operands) {
        if (std::ranges::find(seen, operand) == seen.end()) {
          seen.push_back(operand);
        }
      }
    }
  }
}

uint64_t Graph::indexedByLoadsBehind(uint32_t store) const {
  std::vector<bool> derived(program.registerCount);
  const auto isDerived = [&](const Operand &operand) {
    return operand.kind == Operand::Kind::Register && derived[operand.index];
  };
  uint64_t objects = 0;
  for (const Block &block : program.blocks) {
    for (const Phi &phi : block.phis) {
      derived[phi.result] = std::ranges::any_of(phi.incoming, isDerived, &Phi::Incoming::value);
    }
    for (uint32_t id = block.begin; id < block.end; ++id) {
      const Instruction &instruction = program.instructions[id];
      if (touchesShared(instruction) && isDerived(instruction.operands[0])) {
        objects |= rootsOf(instruction.operands[0]).shared;
      }
      for (const uint32_t result : instruction.results) {
        derived[result] = std::ranges::count(loadsBehind_[store], id) != 0 ||
                          std::ranges::any_of(instruction.operands, isDerived);
      }
    }
  }
  return objects;
}

bool Graph::copiesLastLoad(uint32_t store) const {
  const Instruction &instruction = program.instructions[store];
  const std::vector<uint32_t> &loads = loadsBehind_[store];
  if (loads.size() != 1 || instruction.operands.size() != 2 ||
      blockOf_[loads[0]] != blockOf_[store] ||
      source(instruction.operands[1]) != &program.instructions[loads[0]]) {
    return false;
  }
  const auto first = program.instructions.begin();
  return std::all_of(first + loads[0] + 1, first + store,
                     [](const Instruction &between) { return between.op <= Op::Special; });
}

Side Graph::summarise(uint32_t start, uint32_t join) const {
  Side side{.onlyTraps = true};
  std::vector<bool> seen(program.blocks.size());
  std::vector<uint32_t> pending{start};
  while (!pending.empty()) {
    const uint32_t index = pending.back();
    pending.pop_back();
    const Block &block = program.blocks[index];
    if (index == join || block.exit == Block::Exit::Return) {
      side.onlyTraps = false;
    }
    if (index == join || seen[index]) {
      continue;
    }
    seen[index] = true;
    for (uint32_t id = block.begin; id < block.end; ++id) {
      const Instruction &instruction = program.instructions[id];
      side.touchesShared |= touchesShared(instruction) || mayBlock(instruction.op);
      side.returns |= instruction.op == Op::KernelReturn;
      side.sharedWrites |= writes(instruction).shared;
    }
    for (const uint32_t next : successors(block)) {
      side.onlyTraps &= next > index;
      pending.push_back(next);
    }
  }
  return side;
}

const Side &Graph::side(uint32_t branch, bool taken) const {
  std::optional<Side> &side = sides_[branch * 2 + (taken ? 1 : 0)];
  if (!side) {
    const Block &block = program.blocks[branch];
    side = summarise(taken ? block.target : block.otherwise, block.join);
  }
  return *side;
}

} // namespace smemlint::program
