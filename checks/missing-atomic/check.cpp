#include "checks/check.h"
#include "checks/pictures/pictures.h"
#include "checks/races.h"
#include "checks/repairs/repairs.h"
#include "checks/spelling.h"

#include <algorithm>
#include <array>

namespace smemlint::checks::missing_atomic {
namespace {

/// How far before an update its read is looked for, in instructions.
constexpr uint32_t kMaxUpdateLength = 256;

std::optional<Fault> observe(const Kernel &kernel, const verdict::Observation &observation) {
  const auto *race = std::get_if<execute::Race>(&observation.event);
  if (race == nullptr || !losesUpdate(*race)) {
    return std::nullopt;
  }
  Fault fault = raceFault(kernel, observation, *race, "barrier");
  const std::string cell =
      race->later.dataIndexed
          ? "may update the same cell of '" + kernel.object(fault.object).name + "'"
          : "both update " + spellCell(kernel, race->later);
  fault.finding.message = spell(kernel, race->later.thread) + " and " +
                          spell(kernel, race->earlier.thread) + " " + cell +
                          " with a plain read and write, so an update can be lost";
  fault.weight = race->sameWarp ? 0 : 1;
  return fault;
}

/// Whether the value that `store` writes is computed from what `load` read.
bool feeds(const program::Program &program, uint32_t load, uint32_t store) {
  if (load >= store || store - load > kMaxUpdateLength) {
    return false;
  }
  std::vector<uint32_t> derived = program.instructions[load].results;
  const auto isDerived = [&](const program::Operand &operand) {
    return operand.kind == program::Operand::Kind::Register &&
           std::ranges::find(derived, operand.index) != derived.end();
  };
  auto block = std::ranges::upper_bound(program.blocks, load, {}, &program::Block::end);
  for (; block != program.blocks.end() && block->begin <= store; ++block) {
    for (const program::Phi &phi : block->phis) {
      if (std::ranges::any_of(phi.incoming, isDerived, &program::Phi::Incoming::value)) {
        derived.push_back(phi.result);
      }
    }
    for (uint32_t index = block->begin; index < std::min(block->end, store); ++index) {
      const program::Instruction &step = program.instructions[index];
      if (std::ranges::any_of(step.operands, isDerived)) {
        derived.insert(derived.end(), step.results.begin(), step.results.end());
      }
    }
  }
  return std::ranges::any_of(program.instructions[store].operands, isDerived);
}

/// Whether a store is of a minimum or a maximum that is the same in all threads.
bool isCommonClamp(const program::Program &program, uint32_t store) {
  using program::Op;
  using enum program::SpecialRegister;
  std::vector<bool> differs(program.registerCount);
  const auto isOwn = [&](const program::Operand &operand) {
    return operand.kind == program::Operand::Kind::Register && differs[operand.index];
  };
  const program::Operand &value = program.instructions[store].operands.back();
  bool clamps = false;
  for (const program::Block &block : program.blocks) {
    for (const program::Phi &phi : block.phis) {
      differs[phi.result] =
          std::ranges::any_of(phi.incoming, isOwn, &program::Phi::Incoming::value);
    }
    for (uint32_t id = block.begin; id < block.end; ++id) {
      const program::Instruction &step = program.instructions[id];
      const auto special = static_cast<program::SpecialRegister>(step.detail);
      const bool own = step.op == Op::Special
                           ? special <= ThreadZ || special == Lane || special == Warp
                           : std::ranges::any_of(step.operands, isOwn);
      for (const uint32_t result : step.results) {
        differs[result] = own;
        clamps |= value == program::Operand::reg(result) &&
                  ((step.op >= Op::UMin && step.op <= Op::SMax) || step.op == Op::FMin ||
                   step.op == Op::FMax);
      }
    }
  }
  return clamps && !isOwn(value);
}

/// The read half of an update races with the other threads' updates too. So do the reads that
/// follow a clamp which all threads make, and one thread's clamp would mend both.
bool explains(const Kernel &kernel, const Fault &cause, const Fault &effect) {
  const execute::Race &race = *cause.event<execute::Race>();
  const auto *other = effect.event<execute::Race>();
  if (other == nullptr || effect.object != cause.object) {
    return false;
  }
  const auto isPartOfUpdate = [&](const execute::Access &access) {
    return std::ranges::any_of(std::array{race.earlier.instruction, race.later.instruction},
                               [&](uint32_t update) {
                                 return kernel.onSameLine(access.instruction, update) ||
                                        feeds(kernel.program, access.instruction, update);
                               });
  };
  const bool first = isPartOfUpdate(other->earlier);
  const bool second = isPartOfUpdate(other->later);
  return (first && second) ||
         ((first || second) && isCommonClamp(kernel.program, race.later.instruction));
}

void advise(const Kernel &kernel, Fault &fault) {
  const execute::Race &race = *fault.event<execute::Race>();
  if (race.loop != kNone || race.earlier.instruction != race.later.instruction) {
    fault.help({}, "if the threads are meant to take turns, put a barrier between the updates");
  }
  const std::optional<Fix> atomic = repairs::makeAtomic(kernel, fault);
  fault.help({}, atomic ? atomic->title
                        : "use an atomic operation such as " + vocabularyOf(kernel).atomicAdd +
                              ", or let each thread update a cell of its own");
  repairs::offer(fault, atomic);
  drawTimeline(kernel, fault);
}

} // namespace

Check define() { return {.observe = observe, .explains = explains, .advise = advise}; }

} // namespace smemlint::checks::missing_atomic
