#include "checks/witness.h"

#include "checks/witness_inputs.h"

#include <algorithm>

namespace smemlint::checks {
namespace {

using Effect = Witness::Effect;

/// One such event makes every run of the kernel unsafe, even if its rule is turned off.
bool mayHang(const verdict::Observation &observation) {
  const auto *divergence = std::get_if<execute::Divergence>(&observation.event);
  return std::holds_alternative<execute::StuckLoop>(observation.event) ||
         (divergence != nullptr && divergence->kind != execute::Divergence::Kind::Skipped);
}

/// What goes wrong, and at which instructions.
std::pair<Effect, std::vector<uint32_t>> effectOf(const Fault &fault) {
  if (const auto *race = fault.event<execute::Race>()) {
    return {Effect::Race, {race->earlier.instruction, race->later.instruction}};
  }
  if (const auto *overrun = fault.event<execute::OutOfBounds>()) {
    return {Effect::Overrun, {overrun->access.instruction}};
  }
  if (const auto *misaligned = fault.event<execute::Misaligned>()) {
    return {Effect::Misalignment, {misaligned->access.instruction}};
  }
  if (const auto *read = fault.event<execute::UninitializedRead>()) {
    return {Effect::UnwrittenRead, {read->access.instruction}};
  }
  if (const auto *divergence = fault.event<execute::Divergence>()) {
    return {Effect::Divergence, {divergence->instruction}};
  }
  const bool refused = fault.event<execute::ExcessCapacity>() != nullptr;
  return {refused ? Effect::Refusal : Effect::None, {}};
}

} // namespace

Witness witnessOf(const Kernel &kernel, const Fault &fault) {
  const symbolic::Scenario &scenario = fault.scenario();
  const auto [effect, instructions] = effectOf(fault);
  Witness witness{
      .grid = scenario.grid,
      .block = scenario.block,
      .cluster = scenario.cluster,
      .blockIndex = scenario.blockIndex,
      .dynamicBytes = scenario.dynamicBytes.value_or(0),
      .optIn = scenario.optInBytes && scenario.optInBytes >= scenario.dynamicBytes,
      .mayNotEnd = fault.mayNotEnd || std::ranges::any_of(kernel.observations, mayHang),
      .threads = fault.threads,
      .byteOffset = fault.byteOffset,
      .unit = kernel.context.unit,
      .symbol = kernel.program.language == program::Language::Cuda ? kernel.program.symbol : "",
      .effect = effect};
  for (const uint32_t instruction : instructions) {
    if (instruction < kernel.program.instructions.size()) {
      witness.places.push_back(kernel.placeOf(instruction));
    }
  }
  addInputs(witness, kernel.program, *fault.observation);
  return witness;
}

} // namespace smemlint::checks
