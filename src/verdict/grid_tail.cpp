#include "verdict/grid_tail.h"

#include <set>

namespace smemlint::verdict {
namespace {

/// Supposes that each block takes `share` of the input.
std::optional<GridTail> tryShare(Experiments &experiments, const Plan &last, const Sighting &fault,
                                 const Input &input, int64_t share) {
  const auto run = [&](const Dim3 &block, int64_t tail) {
    std::optional<Plan> plan =
        experiments.change(last, input, last.scenario.blockIndex.x * share + tail);
    if (!plan) {
      return Experiments::Result{};
    }
    plan->scenario.blockIndex = block;
    return experiments.testOneBlock(*plan, fault);
  };
  const Dim3 &end = last.scenario.blockIndex;
  const Experiments::Result full = run(end, share);
  if (!full.clean() || !run(kOrigin, 0).clean()) {
    return std::nullopt;
  }
  // Round tails only: a kernel may well work in pairs or in warps.
  for (const int64_t tail : {share / 2, share / 4 * 3, int64_t{kWarpSize}}) {
    const Experiments::Result ragged =
        tail > 0 && tail < share ? run(end, tail) : Experiments::Result{};
    if (ragged.faulty() &&
        ragged.outcome->result.coverage.splitsWhereNot(full.outcome->result.coverage)) {
      return GridTail{input, ragged};
    }
  }
  return run(end, 0).faulty() ? std::optional(GridTail{input}) : std::nullopt;
}

} // namespace

std::optional<GridTail> findGridTail(Experiments &experiments, const Outcome &outcome,
                                     const Sighting &fault) {
  Plan last = outcome.plan;
  symbolic::Scenario &scenario = last.scenario;
  scenario.blockIndex.x = scenario.grid.x - scenario.cluster.x;
  if (!fault.is<UninitializedRead>() || fault.has(kAtDataIndex) || !scenario.blockInferred ||
      scenario.blockIndex.x == 0 || experiments.testOneBlock(last, fault).clean()) {
    return std::nullopt;
  }
  for (const Input &input : outcome.inputs) {
    for (const uint32_t share : std::set{scenario.block.x, scenario.block.y}) {
      if (input.kind != Input::Kind::Argument || input.max == 1 || share == 1) {
        continue;
      }
      if (std::optional<GridTail> tail = tryShare(experiments, last, fault, input, share)) {
        return tail;
      }
    }
  }
  return std::nullopt;
}

} // namespace smemlint::verdict
